"""Names the option of `New OAuth User` that would get past a provider's refusal.

Advice is only added to a failure. No verdict depends on how a provider words its refusal.
"""

import re
from typing import TYPE_CHECKING

from .options import ClientOptions

if TYPE_CHECKING:
    from mcp.client.oauth import AuthorizationServerMetadata, OAuthError

_GIVE = "Give New OAuth User"
_ABOUT_RESOURCE = re.compile(r"invalid_target|\bresource\b.{0,20}\bparameter", re.IGNORECASE)
_ABOUT_CONSENT = re.compile(r"consent|prompt|approval|permission", re.IGNORECASE)
_NO_RESOURCE = f"{_GIVE} resource=${{EMPTY}} to send no resource, or resource= with the one that the server knows."


def on_login(said: str, sent: dict[str, str], app: ClientOptions) -> str | None:
    """`said` is what the redirect or the page said, and `sent` is the query of the authorize URL."""
    if "resource" in sent and _ABOUT_RESOURCE.search(said):
        return _NO_RESOURCE
    consent_was_our_idea = sent.get("prompt") == "consent" and "prompt" not in app.parameters
    if consent_was_our_idea and _ABOUT_CONSENT.search(said):
        return f'The scope offline_access adds prompt=consent. {_GIVE} parameters={{"prompt": ""}} to leave it out.'
    return None


def on_step(error: "OAuthError", server: "AuthorizationServerMetadata | None", app: ClientOptions) -> str | None:
    """`server` is None until it has been discovered."""
    if error.reason == "resource_mismatch":
        return f"{_GIVE} resource= with the one to ask for, if they are meant to differ."
    if error.reason == "pkce_not_advertised" and server and not server.code_challenge_methods_supported:
        return (
            f"{_GIVE} assume_pkce=True, or rfmcp login --assume-pkce, if it supports S256 all the same, "
            "as Cognito and Entra do."
        )
    if error.reason not in ("client_rejected", "token_request_refused", "revocation_refused"):
        return None
    if error.error_code == "invalid_client" and app.private_key:
        return _on_assertion(app)
    said = f"{error.error_code} {error.description}"
    if app.resource != "" and _ABOUT_RESOURCE.search(said):
        return _NO_RESOURCE
    if "audience" in said.lower() and "audience" not in app.token_parameters:
        return f'{_GIVE} token_parameters={{"audience": "..."}} with the identifier of the API.'
    return None


def on_new_token_refused(app: ClientOptions) -> str:
    option = "token_parameters" if app.grant == "client_credentials" else "parameters"
    return f'If the token is for another audience, see resource= and {option}={{"audience": "..."}} of New OAuth User.'


def _on_assertion(app: ClientOptions) -> str:
    untried = []
    if not app.key_id:
        untried.append("key_id= with the kid of the key")
    if app.assertion_audience == "issuer":
        untried.append("assertion_audience=endpoint")
    lines = []
    if app.key_id:
        lines.append(f"Check that the provider knows this private_key as key_id={app.key_id}.")
    if untried:
        lines.append(f"Some providers, such as Okta, need {' and '.join(untried)} at New OAuth User.")
    return "\n".join(lines)
