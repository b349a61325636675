"""Joins a client over stdio or HTTP+SSE to the real server."""

import asyncio
import json
from typing import Any

from starlette.responses import Response

from ...errors import HttpError
from ...masking import secrets
from ...protocol import error_codes
from ..front.backend import Outlet
from ..front.received import Received, parse_body
from . import refusals
from .opening import open_upstream
from .parcel import Parcel, on_one_line
from .real_server import RealServer

# A server may give its status only with its answer, and some clients post nothing more until they have one.
_STATUS_SECONDS = 1.0
_NOT_UNDERSTOOD = (400, 404, 405)


class ProxyLine:
    def __init__(self, server: RealServer, outlet: Outlet) -> None:
        self._server = server
        self._outlet = outlet
        # The POSTs of these have yet to get their status, which may be the server's own.
        self._awaiting_status: set[Parcel] = set()
        for name, value in outlet.environment.items():
            secrets.learn_variable(name, value)
        self._upstream = open_upstream(server, self, outlet.sender, outlet.environment if outlet.is_stdio else None)

    def take(self, data: bytes, received: Received) -> None:
        self._upstream.send(Parcel(data, received))

    async def take_posted(self, data: bytes, received: Received) -> Response | None:
        parcel = Parcel(data, received)
        self._awaiting_status.add(parcel)
        self._upstream.send(parcel)
        try:
            await asyncio.wait([parcel.receipt], timeout=_STATUS_SECONDS)
        finally:
            self._awaiting_status.discard(parcel)
        failure = parcel.receipt.result() if parcel.receipt.done() else None
        return refusals.as_response(received, failure) if failure and _takes_a_status(parcel, failure) else None

    async def close(self) -> None:
        await asyncio.shield(self._upstream.close())

    def deliver(self, data: bytes, body: Any, carrier: Parcel | None) -> None:
        if self._outlet.is_stdio:
            data = on_one_line(data) or data
        self._outlet.pass_back(data, carrier.received if carrier and carrier.received.is_request else None)

    def fail(self, parcel: Parcel, failure: Exception) -> None:
        was_accepted = parcel.receipt.result() is None
        if parcel in self._awaiting_status and not was_accepted and _takes_a_status(parcel, failure):
            return
        is_about_junk = isinstance(failure, HttpError) and failure.error and not parcel.message
        if isinstance(failure, HttpError) and (parcel.is_answered_by(failure) or is_about_junk):
            self.deliver(failure.body, parse_body(failure.body), parcel)
        elif parcel.awaited:
            parcel.received.is_made_up = True
            errors = [refusals.as_rpc_error(request_id, failure) for request_id in parcel.awaited]
            self._outlet.pass_back(json.dumps(errors if isinstance(parcel.body, list) else errors[0]).encode())
        else:
            self._server.note(str(failure))

    def end(self, failure: Exception, exit_code: int | None) -> None:
        if exit_code is None and not self._server.tell:
            self._outlet.write_stderr(refusals.in_words(failure))
        self._outlet.end(1 if exit_code is None else exit_code)

    def write_stderr(self, lines: str) -> None:
        self._outlet.write_stderr(lines)


def _takes_a_status(parcel: Parcel, failure: Exception) -> bool:
    """Streamable HTTP gives some answers an error status, which HTTP+SSE doesn't, and at which its clients give up."""
    if isinstance(failure, HttpError) and parcel.method == "server/discover" and failure.status in _NOT_UNDERSTOOD:
        return False
    if not isinstance(failure, HttpError) or not failure.error or not parcel.is_answered_by(failure):
        return True
    return not error_codes.has_status(failure.error["code"], failure.status)
