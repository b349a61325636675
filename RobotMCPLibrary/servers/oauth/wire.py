"""Reads OAuth's requests and writes its answers."""

import json
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from ...values.json_values import Json

MAX_BODY_BYTES = 64 * 1024
NO_STORE = {"Cache-Control": "no-store"}


class Rejection(Exception):
    """An OAuth error response."""

    def __init__(self, error: str, description: str, status: int = 400, headers: Mapping[str, str] | None = None):
        super().__init__(description)
        self.fields = {"error": error, "error_description": description}
        self.status = status
        self.headers = headers or {}

    def response(self) -> Response:
        return JSONResponse(self.fields, self.status, {**NO_STORE, **self.headers})


class Parameters(dict[str, str]):
    """A query or a form. Looking up a missing parameter rejects the request."""

    def __init__(self, text: str) -> None:
        for name, value in parse_qsl(text):
            if name in self:
                raise Rejection("invalid_request", "A parameter is repeated.")
            self[name] = value

    def __missing__(self, name: str) -> str:
        raise Rejection("invalid_request", f"The parameter {name} is missing.")


async def read_form(request: Request) -> Parameters:
    if not request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded"):
        raise Rejection("invalid_request", "The body must be application/x-www-form-urlencoded.")
    return Parameters((await request.body()).decode(errors="replace"))


async def read_object(request: Request, error: str) -> Json:
    try:
        data = json.loads(await request.body())
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise Rejection(error, "The body must be a JSON object.")
    return data


def redirect(uri: str, fields: Mapping[str, str], status: int = 302) -> Response:
    separator = "&" if "?" in uri else "?"
    return RedirectResponse(f"{uri}{separator}{urlencode(fields)}", status, NO_STORE)
