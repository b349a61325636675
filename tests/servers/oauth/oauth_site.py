"""An application that mounts the authorization server, and a client that goes through it step by step."""

import base64
import hashlib
import secrets
from urllib.parse import parse_qsl, urlsplit

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from RobotMCPLibrary.servers.oauth import AuthorizationServer, Config

ISSUER = "http://localhost:4002"
REDIRECT = "http://127.0.0.1:5000/callback"


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def query_of(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


def present(fields):
    return {name: value for name, value in fields.items() if value is not None}


async def echo_grant(scope, receive, send):
    grant = Request(scope).auth
    await JSONResponse({"user": grant.account.name, "scopes": grant.scopes})(scope, receive, send)


class Site:
    def __init__(self, **config):
        self.server = server = AuthorizationServer(
            Config(issuer=ISSUER, resources=[f"{ISSUER}/mcp", f"{ISSUER}/other"], **config)
        )

        async def me(request):
            account = server.account_of(request)
            return JSONResponse(vars(account)) if account else server.sign_in_page()

        routes = [
            Route("/mcp", server.protect(echo_grant, f"{ISSUER}/mcp")),
            Route("/other", server.protect(echo_grant, f"{ISSUER}/other", ["write"])),
            Route("/me", me),
        ]
        self.http = TestClient(Starlette(routes=[*server.routes, *routes]), ISSUER, follow_redirects=False)
        self.client_id = config.get("client_id") or self.register().json()["client_id"]
        self.verifier = secrets.token_urlsafe(48)

    def register(self, **changes):
        metadata = {"client_name": "App", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        return self.http.post("/register", json=present(metadata | changes))

    def authorize(self, form=None, headers=None, **changes):
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT,
            "code_challenge": base64url(hashlib.sha256(self.verifier.encode()).digest()),
            "code_challenge_method": "S256",
            "resource": f"{ISSUER}/mcp",
            "scope": "read",
            "state": "a b&c",
        }
        method = "POST" if form else "GET"
        return self.http.request(method, "/authorize", params=present(query | changes), data=form, headers=headers)

    def code(self, **changes):
        return query_of(self.authorize(**changes))["code"]

    def token(self, auth=None, **form):
        return self.http.post("/token", data=present({"client_id": self.client_id} | form), auth=auth)

    def swap(self, code, **changes):
        form = {"grant_type": "authorization_code", "code_verifier": self.verifier, "redirect_uri": REDIRECT}
        return self.token(code=code, **form | changes)

    def tokens(self, **changes):
        return self.swap(self.code(**changes)).json()

    def refresh(self, tokens, **changes):
        return self.token(grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def call(self, tokens, path="/mcp"):
        return self.http.get(path, headers={"Authorization": f"Bearer {tokens['access_token']}"})
