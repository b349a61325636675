"""The authorization endpoint, where a user lets a client in and the client gets its code."""

import re
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response

from . import pages
from .clients import Client, Clients
from .config import Config
from .grants import Account, Grant, Grants
from .resources import Resources
from .wire import Parameters, Rejection, read_form, redirect

if TYPE_CHECKING:
    from .passkeys import PasskeyLogin

DEFAULT_ACCOUNT = "tester"


class AuthorizeEndpoint:
    def __init__(
        self, config: Config, clients: Clients, grants: Grants, resources: Resources, login: "PasskeyLogin | None"
    ) -> None:
        self._config = config
        self._clients = clients
        self._grants = grants
        self._resources = resources
        self._login = login

    async def handle(self, request: Request) -> Response:
        """The consent form posts back to the same URL, so both methods check the same query."""
        try:
            query = Parameters(request.url.query)
            client = self._clients.find(query["client_id"])
            uri = _redirect_uri(client, query)
            asked = query.get("scope", "").split()
            missing = [scope for scope in self._config.required_scopes if scope not in asked]
            if missing:
                raise Rejection("invalid_scope", f"The scope must include {' '.join(missing)}.")
        except Rejection as refusal:
            wants_page = "text/html" in request.headers.get("accept", "")
            return pages.error(self._config.name, refusal) if wants_page else refusal.response()

        try:
            outcome = await self._decide(request, query, client, uri)
        except Rejection as refusal:
            outcome = refusal.fields
        if isinstance(outcome, Response):
            return outcome
        state = {"state": query["state"]} if "state" in query else {}
        status = 303 if request.method == "POST" else 302
        return redirect(uri, {**outcome, **state, "iss": self._config.issuer_for(request)}, status)

    async def _decide(self, request: Request, query: Parameters, client: Client, uri: str) -> Response | dict[str, str]:
        """Returns a page for the user, or the fields of the answer for the client."""
        if query["response_type"] != "code":
            raise Rejection("unsupported_response_type", "The response_type must be code.")
        challenge = query["code_challenge"]
        if query.get("code_challenge_method") != "S256" or not re.fullmatch(r"[\w-]{43}", challenge, re.ASCII):
            raise Rejection("invalid_request", "PKCE with S256 is required.")
        resource = self._resources.named(query.get("resource")) or self._config.resources[0]
        scopes = known_scopes(self._config, query)

        if self._login:
            session = self._login.session(request)
            if not session:
                return pages.sign_in(self._config.name, client.name)
            account = session.account
            decision = await _decision(request, session.form_key)
            if decision is None:
                return pages.consent(self._config.name, account.name, client.name, uri, scopes, session.form_key)
            if decision != "allow":
                raise Rejection("access_denied", "The user denied the request.")
        else:
            name = query.get("login_hint", DEFAULT_ACCOUNT)
            account = Account(name, name)
        grant = Grant(account, client, resource, scopes)
        return {"code": self._grants.new_code(grant, challenge, uri)}


async def _decision(request: Request, form_key: str) -> str | None:
    """Returns the button that the user pressed, or None if the request did not come from our consent page."""
    if request.method != "POST":
        return None
    form = await read_form(request)
    return form["decision"] if form.get("form_key") == form_key else None


def known_scopes(config: Config, parameters: Parameters) -> tuple[str, ...]:
    scopes = tuple(dict.fromkeys(parameters.get("scope", "").split()))
    if not set(scopes) <= {*config.all_scopes, "offline_access"}:
        raise Rejection("invalid_scope", f"The scopes are {' '.join(config.all_scopes)}.")
    return scopes


def _redirect_uri(client: Client, query: Parameters) -> str:
    if "redirect_uri" not in query and client.redirect_uris and len(client.redirect_uris) == 1:
        return client.redirect_uris[0]
    if not client.allows(query["redirect_uri"]):
        raise Rejection("invalid_request", "The redirect_uri isn't registered for this client.")
    return query["redirect_uri"]
