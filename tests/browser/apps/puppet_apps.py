"""Apps that run the `script` which their tool is given.

`python puppet_apps.py` serves stdio. With `PORT ISSUER`, it serves HTTP to the users of that authorization server.
"""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.apps import Apps, ResourceCsp
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings

CLIENT = (Path(__file__).parents[3] / "fakes/budget_app/client.js").read_text("utf-8")
PAGE = f"""<!doctype html><button id="go">Go</button><input id="field"><p id="out"></p><script>{CLIENT}
const heard = [];
addEventListener("message", ({{ data }}) => heard.push(data));
const show = (value) => (out.textContent = typeof value === "string" ? value : JSON.stringify(value));
on["ui/notifications/tool-input"] = ({{ arguments: {{ script }} }}) =>
  document.body.append(Object.assign(document.createElement("script"), {{ text: script }}));
start();
</script>"""
ALLOWED = os.environ.get("ALLOWED", "https://allowed.invalid")

apps = Apps()
apps.add_html_resource("ui://plain", PAGE)
apps.add_html_resource("ui://connected", PAGE, csp=ResourceCsp(connect_domains=[ALLOWED]))
apps.add_html_resource("ui://loose", PAGE, csp=ResourceCsp(connect_domains=["https://a.invalid; script-src *"]))
apps.add_html_resource("ui://throws", "<script>missing()</script>")
apps.add_html_resource("ui://half", PAGE.replace('tell("ui/notifications/initialized");', ""))
apps.add_html_resource("ui://hasty", PAGE.replace("start();", "callTool('slow'); start();"))


def show(script: str = "", password: str = "") -> str:
    return f"A password of {len(password)}"


for name in ("plain", "connected", "loose", "throws", "half", "hasty"):
    apps.tool(resource_uri=f"ui://{name}", name=name)(show)
apps.tool(resource_uri="ui://plain", name="for_apps", visibility=["app"])(show)


class AnyToken:
    async def verify_token(self, token):
        return AccessToken(token=token, client_id="any", scopes=[])


options = {}
if sys.argv[1:]:
    auth = AuthSettings(issuer_url=sys.argv[2], resource_server_url=f"http://127.0.0.1:{sys.argv[1]}/mcp")
    options = {"auth": auth, "token_verifier": AnyToken()}
server = MCPServer("puppet", extensions=[apps], log_level="WARNING", **options)
server.tool("misplaced", meta={"ui": {"resourceUri": "ui://plain", "csp": {"connectDomains": [ALLOWED]}}})(show)
server.tool("lost", meta={"ui": {"resourceUri": "ui://lost"}})(show)


@server.tool()
async def slow() -> str:
    await asyncio.sleep(0.5)
    return "late"


@server.tool()
async def endless() -> str:
    try:
        await asyncio.Event().wait()
    finally:
        print("The endless call has ended", file=sys.stderr, flush=True)


@server.tool()
def token(whole: bool = False) -> str:
    text = get_access_token().token
    return text if whole else f"A token of {len(text)}"


@server.tool(meta={"ui": {"visibility": ["model"]}})
def for_model() -> str:
    sys.exit("No app may get here.")


@server.tool()
def crash() -> str:
    print("Private words", file=sys.stderr, flush=True)
    os._exit(3)


if options:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
