"""The stateless era's rules for HTTP, which the proxy keeps in the place of a server that sees no headers."""

import json
from typing import Any

from starlette.responses import Response

from ...protocol import client_headers, envelope, error_codes, headers, meta
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import Json, as_dict
from ..front.exchange import error_reply
from . import refusals
from .parcel import Parcel


def is_claimed_by(parcel: Parcel) -> bool:
    """A revision that we don't know counts too, so that the server can say which ones it has."""
    has_stamp = _claimed_revision(parcel) not in (None, *HANDSHAKE_REVISIONS)
    if parcel.method == "initialize":
        return has_stamp and parcel.received.headers.get(headers.VERSION) in STATELESS_REVISIONS
    return bool(parcel.message) and (parcel.is_stateless or has_stamp)


def refusal_of(parcel: Parcel) -> Response | None:
    """Refuses a request whose headers contradict its body.

    A server over stdio would take some of these for the older era, and hold the shared process to that from then on.
    """
    if not parcel.awaited:
        return None
    claimed = _claimed_revision(parcel)
    sent = parcel.received.headers
    if parcel.method == "initialize":
        return _error(parcel, error_codes.METHOD_NOT_FOUND, "The stateless era has no initialize.")
    if not isinstance(claimed, str):
        return _error(parcel, error_codes.INVALID_PARAMS, f"The request's _meta lacks {meta.PROTOCOL_VERSION}.")
    if claimed in STATELESS_REVISIONS:
        problems = list(map(str, client_headers.mirror_flaws(claimed, parcel.message, sent)))
    else:
        problems = [] if sent.get(headers.VERSION) == claimed else ["with another revision in its header"]
    return _error(parcel, error_codes.HEADER_MISMATCH, f"The request came {problems[0]}.") if problems else None


def status_of(answer: Json) -> int:
    if not envelope.is_error_object(answer.get("error")):
        return 200
    return next((status for status in (400, 404) if error_codes.has_status(answer["error"]["code"], status)), 200)


def _claimed_revision(parcel: Parcel) -> Any:
    return as_dict(parcel.params.get("_meta")).get(meta.PROTOCOL_VERSION)


def _error(parcel: Parcel, code: int, text: str) -> Response:
    parcel.received.is_made_up = True
    error = error_reply(parcel.message, code, refusals.in_words(text))
    return Response(json.dumps(error), status_of(error), media_type="application/json")
