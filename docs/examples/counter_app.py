"""A server with one small MCP App: `python counter_app.py`."""

from mcp.server import MCPServer
from mcp.server.apps import Apps

PAGE = """<!doctype html>
<p id="count"></p>
<button id="add">Add one</button>
<script>
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
let lastId = 0;
const ask = (method, params) => post({ id: ++lastId, method, params });

addEventListener("message", ({ data: { id, method, params, result } }) => {
  const { hostContext, content } = result ?? params ?? {};
  const theme = (hostContext ?? params)?.theme;
  if (theme) document.body.className = theme;
  if (content) count.textContent = content[0].text;
  if (hostContext) post({ method: "ui/notifications/initialized" });
  if (method && id) post({ id, result: {} });
});
add.onclick = () => ask("tools/call", { name: "add_one", arguments: { count: Number(count.textContent) } });
const appInfo = { name: "counter", version: "1" };
ask("ui/initialize", { protocolVersion: "2026-01-26", appInfo, appCapabilities: {} });
</script>
"""

apps = Apps()
apps.add_html_resource("ui://counter", PAGE)


@apps.tool(resource_uri="ui://counter")
def show_counter(start: int = 0) -> int:
    """Show a counter."""
    return start


@apps.tool(resource_uri="ui://counter", visibility=["app"])
def add_one(count: int) -> int:
    """Count on."""
    return count + 1


MCPServer("counter", extensions=[apps], log_level="WARNING").run()
