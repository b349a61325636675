"""The faults that wait for a request. The transports carry them out."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from ...values.json_values import Json
from ..fake.catalog import KINDS
from ..models import Model, Seconds

LOOP_CURSOR = "again"
TOKEN_PATH = "/token"
LIST_METHODS = [kind.list_method for kind in KINDS]


class _Kind(NamedTuple):
    places: tuple[str, ...]
    details: Json  # what it can be given, with the defaults


_MCP = ("stdio", "http")
_WEB = ("http", "oauth")
_KINDS = {
    "crash": _Kind(_MCP, {"code": 1, "message": "Injected crash"}),
    "hang": _Kind((*_MCP, "oauth"), {}),
    "delay": _Kind((*_MCP, "oauth"), {"delay": 1}),
    "junk": _Kind((*_MCP, "oauth"), {"message": "Injected junk"}),
    "malformed": _Kind((*_MCP, "oauth"), {"data": None}),
    "rpc_error": _Kind(_MCP, {"code": -32603, "message": "Injected error", "data": None}),
    "http_status": _Kind(_WEB, {"status": 503, "message": "Injected status", "headers": {}}),
    "drop_connection": _Kind(_WEB, {}),
    "expire_session": _Kind(("http",), {}),
    "cursor_loop": _Kind(_MCP, {}),
    "token_error": _Kind(("oauth",), {"status": 400, "error": "invalid_grant", "message": "Injected error"}),
}
_PLACES = {"stdio": "over stdio", "http": "on an MCP request over HTTP", "oauth": "on an OAuth endpoint"}

_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
_HeaderValue = Annotated[str, StringConstraints(pattern=r"^[ -~]*$", strip_whitespace=True)]


class Fault(Model):
    kind: str
    times: int | Literal["always"] = 1
    on: str | None = None
    delay: Seconds = 0
    code: int = 0
    status: Annotated[int, Field(ge=200, le=599)] = 200
    error: str = ""
    message: str = ""
    data: Any = None
    headers: dict[_HeaderName, _HeaderValue] = Field(default_factory=dict)

    _struck: int = 0

    @field_validator("headers", mode="before")
    @classmethod
    def _numbers_as_text(cls, headers: Any) -> Any:
        if not isinstance(headers, dict):
            return headers
        return {name: str(value) if type(value) is int else value for name, value in headers.items()}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind not in _KINDS:
            raise ValueError(f"The kinds are {', '.join(_KINDS)}")
        if isinstance(self.times, int) and self.times < 1:
            raise ValueError("It must strike at least once: times is 1 or more, or always")
        details = _KINDS[self.kind].details
        if unused := self.model_fields_set - {"kind", "times", "on", *details}:
            raise ValueError(f"It takes {', '.join(['times', 'on', *details])}, but not {min(unused)}")
        for name in details.keys() - self.model_fields_set:
            setattr(self, name, details[name])
        if self.kind == "token_error":
            self.on = self.on or TOKEN_PATH
        if self.kind == "crash" and not 0 <= self.code <= 255:
            raise ValueError("An exit code is between 0 and 255")
        if self.kind == "cursor_loop" and self.on not in (None, *LIST_METHODS):
            raise ValueError(f"Only these have cursors: {', '.join(LIST_METHODS)}")
        return self

    @property
    def has_struck(self) -> bool:
        return self._struck > 0

    def check_place(self, place: str) -> None:
        if place not in _KINDS[self.kind].places:
            possible = [name for name, kind in _KINDS.items() if place in kind.places]
            raise ValueError(f"It can't happen {_PLACES[place]}. These can: {', '.join(possible)}")

    def strikes(self, names: Collection[str | None], in_session: bool) -> bool:
        """Whether it strikes a request that goes by these names, which uses up one of its times."""
        fits = (
            self._struck != self.times
            and self.on in names
            and (self.kind != "expire_session" or in_session)
            and (self.kind != "cursor_loop" or any(name in LIST_METHODS for name in names))
        )
        self._struck += fits
        return fits

    def reply(self, request: Json) -> Json | None:
        """What is sent in place of the answer, for the kinds that are the same on every transport."""
        if self.kind == "rpc_error":
            return error_reply(request, self.code, self.message, self.data)
        if self.kind != "malformed":
            return None
        if self.data is None:
            return {"id": request["id"], "result": {}}
        return {"jsonrpc": "2.0", "id": request["id"], "result": self.data}


def error_reply(request: Json, code: int, message: str, data: Any = None) -> Json:
    error = {"code": code, "message": message} | ({} if data is None else {"data": data})
    return {"jsonrpc": "2.0", "id": request["id"], "error": error}


def looping(request: Json) -> Json:
    """The request for the page that names itself as the next one."""
    return request | {"params": params_of(request) | {"cursor": LOOP_CURSOR}}


def params_of(message: Json) -> Json:
    return params if isinstance(params := message.get("params"), dict) else {}
