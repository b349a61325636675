"""The pages that a user sees. Tests click on their ids, so those are part of the interface."""

from collections.abc import Sequence
from html import escape

from starlette.responses import HTMLResponse, Response

from .wire import NO_STORE, Rejection

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 24rem; margin: 12vh auto; padding: 1.5rem 2rem; border: 1px solid #8885; border-radius: 12px }
h1 { font-size: 1.4rem; margin: 0 } small { opacity: .7; overflow-wrap: anywhere }
input, button { box-sizing: border-box; width: 100%; margin-top: .6rem; padding: .6rem; font: inherit;
  border: 1px solid #8888; border-radius: 6px }
button { cursor: pointer } .primary { background: #2457d6; border-color: #2457d6; color: white }
#error { color: #d22 }
"""

_SCRIPT = """
const $ = id => document.getElementById(id);
async function post(path, body) {
  const response = await fetch(path, {method: "POST", body: JSON.stringify(body)});
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error_description);
  return answer;
}
async function signIn(create) {
  $("error").hidden = true;
  try {
    const {ceremony, options} = await post("/passkey/begin", {create, name: $("name").value});
    const credential = await (create
      ? navigator.credentials.create({publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options)})
      : navigator.credentials.get({publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options)}));
    await post("/passkey/finish", {ceremony, credential});
    location.reload();
  } catch (error) {
    $("error").textContent = error.name === "NotAllowedError"
      ? "No passkey was given: there is none, or you could not be verified." : error.message;
    $("error").hidden = false;
  }
}
async function signOut() {
  await fetch("/sign-out", {method: "POST"});
  location.reload();
}
"""


def sign_in(site: str, client: str | None = None) -> Response:
    purpose = f"<p>to connect <b>{escape(client)}</b></p>" if client else ""
    return _page(
        site,
        "Sign in",
        f"""{purpose}<label>Name <input id="name" autocomplete="username"></label>
        <button id="create-account" class="primary" onclick="signIn(true)">Create an account with a passkey</button>
        <button id="sign-in" onclick="signIn(false)">Sign in with a passkey</button>
        <p id="error" role="alert" hidden></p>""",
    )


def consent(site: str, account: str, client: str, redirect_uri: str, scopes: Sequence[str], form_key: str) -> Response:
    return _page(
        site,
        "Allow this app?",
        f"""<p><b id="client">{escape(client)}</b> wants to act as <b id="account">{escape(account)}</b>.</p>
        <p>Scopes: <span id="scopes">{escape(" ".join(scopes) or "none")}</span></p>
        <form method="post"><input type="hidden" name="form_key" value="{form_key}">
        <button id="allow" name="decision" value="allow" class="primary">Allow</button>
        <button id="deny" name="decision" value="deny">Deny</button></form>
        <button id="sign-out" onclick="signOut()">Use another account</button>
        <p><small>You will be sent to {escape(redirect_uri)}</small></p>""",
    )


def error(site: str, refusal: Rejection) -> Response:
    text = escape(": ".join(refusal.fields.values()))
    return _page(site, "This request can't be authorized", f'<p id="error" role="alert">{text}</p>', refusal.status)


def _page(site: str, title: str, content: str, status: int = 200) -> Response:
    return HTMLResponse(
        f"""<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
        <link rel="icon" href="data:,"><title>{title} - {escape(site)}</title>
        <style>{_STYLE}</style><script>{_SCRIPT}</script>
        <main><small>{escape(site)}</small><h1>{title}</h1>{content}</main></html>""",
        status,
        {**NO_STORE, "X-Frame-Options": "DENY"},
    )
