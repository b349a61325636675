"""What a client gets when the server has refused a message by an HTTP status, or has given no answer at all."""

from collections.abc import Iterable

from starlette.responses import PlainTextResponse, Response

from ...errors import HttpError
from ...masking import secrets
from ...protocol.error_codes import INTERNAL_ERROR
from ...values.json_values import Json
from ..front.received import Received
from .real_server import is_end_to_end

_FIRST_ERROR_STATUS = 400
_BAD_GATEWAY = 502


def in_words(failure: Exception | str) -> str:
    """Returns a text for the client. It is masked, since that client must not learn the proxy's credentials."""
    return secrets.mask(f"From the MCP proxy: {failure}")


def own_response(received: Received, status: int, why: Exception | str) -> Response:
    received.is_made_up = True
    return PlainTextResponse(in_words(why), status)


def as_response(received: Received, failure: Exception) -> Response:
    """A redirect is not passed on, since it would lead the client past the proxy."""
    if not isinstance(failure, HttpError) or failure.status < _FIRST_ERROR_STATUS:
        return own_response(received, _BAD_GATEWAY, failure)
    response = Response(failure.body, failure.status)
    response.raw_headers += headers_for_client(failure.headers.items())
    return response


def headers_for_client(given: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower().encode(), value.encode()) for name, value in given if is_end_to_end(name.lower())]


def as_rpc_error(request_id: object, failure: Exception) -> Json:
    error: Json = {"code": INTERNAL_ERROR, "message": in_words(failure)}
    if isinstance(failure, HttpError):
        named = {name: failure.headers[name] for name in ("www-authenticate", "retry-after") if name in failure.headers}
        error["data"] = {"httpStatus": failure.status, "headers": named}
        error["code"] = failure.error["code"] if failure.error else INTERNAL_ERROR
    return {"jsonrpc": "2.0", "id": request_id, "error": error}
