"""Judges the headers of a client's request over Streamable HTTP. Each text follows "sent tools/call" in a sentence."""

import base64
import contextlib
from collections.abc import Mapping
from typing import Any

from ..masking.secrets import quote
from ..values.json_values import Json
from . import headers
from .breaches import Flaw, Kind
from .revisions import REVISIONS

_VERSION_HEADER_FROM = "2025-06-18"
_ACCEPTED = {"POST": ("application/json", "text/event-stream"), "GET": ("text/event-stream",)}


def media_flaws(verb: str, sent: Mapping[str, str]) -> list[Flaw]:
    """Judges what a request says of its own body, and of the answers that it takes."""
    flaws = _accept_flaws(verb, sent)
    media_type = sent.get("content-type", "").partition(";")[0].strip().lower()
    if verb == "POST" and media_type != "application/json":
        flaws.append(_flaw("content-type", sent, "must be application/json"))
    return flaws


def _accept_flaws(verb: str, sent: Mapping[str, str]) -> list[Flaw]:
    needed = _ACCEPTED.get(verb, ())
    listed = {part.partition(";")[0].strip().lower() for part in sent.get("accept", "").split(",")}
    if listed.issuperset(needed):
        return []
    return [_flaw("accept", sent, f"must list {' and '.join(needed)}")]


def session_flaws(revision: str, sent: Mapping[str, str]) -> list[Flaw]:
    """Judges a request after the handshake. To name the very revision that was agreed is only recommended."""
    if revision < _VERSION_HEADER_FROM or sent.get(headers.VERSION) in REVISIONS:
        return []
    return [_flaw(headers.VERSION, sent, f"must name the revision after the handshake: {revision}")]


def mirror_flaws(revision: str, request: Json, sent: Mapping[str, str]) -> list[Flaw]:
    """Judges the headers in which a stateless request repeats parts of its body."""
    expected = headers.for_message(revision, request["method"], request.get("params"))
    return [
        _flaw(name, sent, f"must repeat '{quote(value)}' from the body")
        for name, value in expected.items()
        if _in_our_spelling(name, sent.get(name)) != value
    ]


def argument_flaws(input_schema: Any, arguments: Json, sent: Mapping[str, str]) -> list[Flaw]:
    """Judges the `Mcp-Param-*` headers that were sent. A client that lacks the tool's schema can't know to send one."""
    from mcp.shared.inbound import validate_mcp_param_headers

    expected = {name.lower(): value for name, value in headers.for_arguments(input_schema, arguments).items()}
    rejection = validate_mcp_param_headers(input_schema, arguments, {**expected, **sent})
    if not rejection:
        return []
    return [Flaw(Kind.HTTP_HEADER, f"sent tools/call, whose {quote(rejection.message)}")]


def _in_our_spelling(name: str, value: str | None) -> str | None:
    """A client may send a name as base64 even if it needn't."""
    if name == headers.NAME and value and value.startswith("=?base64?") and value.endswith("?="):
        with contextlib.suppress(ValueError):
            encoded = value.removeprefix("=?base64?").removesuffix("?=")
            return headers.encode(base64.b64decode(encoded, validate=True).decode())
    return value


def _flaw(name: str, sent: Mapping[str, str], rule: str) -> Flaw:
    found = f"with {name.title()}: {quote(sent[name])}" if name in sent else f"without {name.title()}"
    return Flaw(Kind.HTTP_HEADER, f"{found}, a header that {rule}")
