"""Confirms, without the SDK, that a server names the issuer of a saved login as it did before.

It knows only the usual case. In any other it says no, and then the SDK's discovery decides and explains.
"""

import json
import re

import httpx2

from ..protocol import envelope, headers, meta
from ..protocol.revisions import STATELESS_REVISIONS
from ..values.json_values import Json, as_dict, as_list
from .options import is_plain_http
from .route import Route
from .steps import Step
from .tokens import Tokens

_METADATA_URL = re.compile(r'Bearer (?:\w+="[^"\\]*", ?)*resource_metadata="([^"\\]+)"(?:, ?\w+="[^"\\]*")*')
_MOST_BYTES = 65536


async def is_confirmed(user: str, route: Route, tokens: Tokens, allow_http: bool) -> bool:
    issuer = tokens.authorization_server.issuer
    if not allow_http and (is_plain_http(route.url) or is_plain_http(issuer)):
        return False
    step = Step("discovery", user, route.url, route)
    try:
        async with step.running(route.seconds), step.new_client() as client:
            url = await _metadata_url(client, route.url)
            metadata = await _document_at(client, url) if url else {}
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError):
        return False
    first_issuer = as_list(metadata.get("authorization_servers"))[:1]
    return first_issuer == [issuer] and metadata.get("resource", "") == tokens.resource


async def _metadata_url(client: httpx2.AsyncClient, server: str) -> str | None:
    """Returns the URL that the server names when it refuses a request with no token, if that URL is its own."""
    revision = STATELESS_REVISIONS[-1]
    message = envelope.message("server/discover", {"_meta": meta.stateless_stamp(revision, {})}, 0)
    sent = {"Accept": "application/json, text/event-stream", **headers.for_message(revision, message["method"], None)}
    async with client.stream("POST", server, json=message, headers=sent) as response:
        named = _METADATA_URL.fullmatch(response.headers.get("WWW-Authenticate", ""))
    origin = f"{response.url.scheme}://{response.url.netloc.decode()}/"
    if response.status_code == 401 and named and named[1].startswith(origin):
        return named[1]
    return None


async def _document_at(client: httpx2.AsyncClient, url: str) -> Json:
    body = b""
    async with client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response:
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > _MOST_BYTES:
                return {}
    return as_dict(json.loads(body)) if response.is_success else {}
