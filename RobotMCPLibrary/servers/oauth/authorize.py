"""The authorization endpoint."""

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
            if missing := [s for s in self._config.required_scopes if s not in query.get("scope", "").split()]:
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
        return redirect(uri, {**outcome, **state, "iss": self._config.issuer}, 303 if request.method == "POST" else 302)

    async def _decide(self, request: Request, query: Parameters, client: Client, uri: str) -> Response | dict[str, str]:
        """A page for the user, or the answer for the client."""
        if query["response_type"] != "code":
            raise Rejection("unsupported_response_type", "The response_type must be code.")
        challenge = query["code_challenge"]
        if query.get("code_challenge_method") != "S256" or not re.fullmatch(r"[\w-]{43}", challenge, re.ASCII):
            raise Rejection("invalid_request", "PKCE with S256 is required.")
        resource = self._resources.named(query.get("resource")) or self._config.resources[0]
        scopes = known_scopes(self._config, query)

        if not self._login:
            name = query.get("login_hint", DEFAULT_ACCOUNT)
            account = Account(name, name)
        elif not (session := self._login.session(request)):
            return pages.sign_in(self._config.name, client.name)
        elif request.method != "POST" or (form := await read_form(request)).get("form_key") != session.form_key:
            return pages.consent(self._config.name, session.account.name, client.name, uri, scopes, session.form_key)
        elif form["decision"] != "allow":
            raise Rejection("access_denied", "The user denied the request.")
        else:
            account = session.account
        return {"code": self._grants.new_code(Grant(account, client, resource, scopes), challenge, uri)}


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
