"""The kinds of fault, where each can happen, and which requests it strikes. `exchange.py` carries them out."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from ...protocol.error_codes import INTERNAL_ERROR
from ...values.json_values import Json
from ..models import Model, Seconds
from .cursor_loop import LIST_METHODS

TOKEN_PATH = "/token"
# These requests open a stream that stays open, and on which the server speaks when it has something to say.
LISTEN = "subscriptions/listen"
STREAMS = ("GET", LISTEN)

Place = Literal["stdio", "http", "get", "oauth", "model"]


class _Kind(NamedTuple):
    """A kind can happen in these `places`, and can be given these `details`, which are here with their defaults."""

    places: tuple[Place, ...]
    details: Json


_MCP: tuple[Place, ...] = ("stdio", "http")
_WEB: tuple[Place, ...] = ("http", "get", "oauth", "model")
_ANYWHERE: tuple[Place, ...] = ("stdio", *_WEB)
_WITH_ANSWER: tuple[Place, ...] = (*_MCP, "oauth", "model")
_KINDS = {
    "crash": _Kind(_MCP, {"code": 1, "message": "Injected crash"}),
    "hang": _Kind(_ANYWHERE, {}),
    "delay": _Kind(_ANYWHERE, {"delay": 1}),
    "junk": _Kind(_WITH_ANSWER, {"message": "Injected junk"}),
    "malformed": _Kind(_WITH_ANSWER, {"data": None}),
    "rpc_error": _Kind(_MCP, {"code": INTERNAL_ERROR, "message": "Injected error", "data": None}),
    "http_status": _Kind(_WEB, {"status": 503, "message": "Injected status", "headers": {}}),
    "drop_connection": _Kind(_WEB, {}),
    "cut_stream": _Kind(("http", "model"), {}),
    "drop_stream": _Kind(("http", "get"), {}),
    "expire_session": _Kind(("http",), {}),
    "cursor_loop": _Kind(_MCP, {}),
    "token_error": _Kind(("oauth",), {"status": 400, "error": "invalid_grant", "message": "Injected error"}),
}
_PLACES = {
    "stdio": "over stdio",
    "http": "on an MCP request over HTTP",
    "get": "on a GET stream",
    "oauth": "on an OAuth endpoint",
    "model": "on a model",
}

_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
_HeaderValue = Annotated[str, StringConstraints(pattern=r"^[ -~]*$", strip_whitespace=True)]


class Fault(Model):
    """A fault as `Inject Fault` or a config file gives it."""

    kind: str
    times: int | Literal["always"] = 1
    on: str | None = None
    after: Annotated[int, Field(ge=0)] = 0
    delay: Seconds = 0
    code: int = 0
    status: Annotated[int, Field(ge=200, le=599)] = 200
    error: str = ""
    message: str = ""
    data: Any = None
    headers: dict[_HeaderName, _HeaderValue] = Field(default_factory=dict)

    _strikes: int = 0
    _meetings: int = 0

    @field_validator("headers", mode="before")
    @classmethod
    def _numbers_as_text(cls, headers: Any) -> Any:
        if not isinstance(headers, dict):
            return headers
        return {name: str(value) if type(value) is int else value for name, value in headers.items()}

    @model_validator(mode="after")
    def _check_and_add_defaults(self) -> Self:
        if self.kind not in _KINDS:
            raise ValueError(f"The kinds are {', '.join(_KINDS)}")
        if isinstance(self.times, int) and self.times < 1:
            raise ValueError("It must strike at least once: times is 1 or more, or always")
        details = _KINDS[self.kind].details
        unused = self.model_fields_set - {"kind", "times", "on", "after", *details}
        if unused:
            raise ValueError(f"It takes {', '.join(['times', 'on', 'after', *details])}, but not {min(unused)}")
        for name in details.keys() - self.model_fields_set:
            setattr(self, name, details[name])
        if self.kind == "token_error":
            self.on = self.on or TOKEN_PATH
        if self.kind == "crash" and not 0 <= self.code <= 255:
            raise ValueError("An exit code is between 0 and 255")
        if self.kind == "cursor_loop" and self.on not in (None, *LIST_METHODS):
            raise ValueError(f"Only these have cursors: {', '.join(LIST_METHODS)}")
        if self.kind == "drop_stream" and self.on not in (None, *STREAMS):
            raise ValueError(f"It is for the streams {' and '.join(STREAMS)}. To cut an answer, use cut_stream")
        if self.kind == "cut_stream" and self.on in STREAMS:
            raise ValueError(f"{self.on} has no answer to cut. To cut its stream, use drop_stream")
        return self

    @property
    def has_struck(self) -> bool:
        return self._strikes > 0

    @property
    def strikes(self) -> int:
        return self._strikes

    @property
    def meetings(self) -> int:
        """This counts the requests that it has fitted, with those that it let pass."""
        return self._meetings

    @property
    def withholds_answer(self) -> bool:
        return self.kind in ("crash", "hang", "delay", "drop_connection")

    def can_happen(self, place: Place) -> bool:
        return place in _KINDS[self.kind].places

    def check_place(self, place: Place) -> None:
        if not self.can_happen(place):
            possible = [name for name, kind in _KINDS.items() if place in kind.places]
            raise ValueError(f"It can't happen {_PLACES[place]}. These can: {', '.join(possible)}")

    def fits(self, names: Collection[str | None], in_session: bool) -> bool:
        """Tells whether it would strike a request of these names. With None among them, it needs no `on`."""
        if self.kind == "drop_stream" or not self._is_for(names):
            return False
        if self.kind == "cut_stream":
            return LISTEN not in names
        if self.kind == "expire_session":
            return in_session
        if self.kind == "cursor_loop":
            return any(name in LIST_METHODS for name in names)
        return True

    def fits_open_stream(self, name: str) -> bool:
        """Tells whether it would cut a stream that one of `STREAMS` has opened."""
        return self.kind == "drop_stream" and self._is_for((None, name))

    def meet(self) -> bool:
        """Counts a request that it fits, and tells whether it has let enough pass."""
        self._meetings += 1
        return self._meetings > self.after

    def count_strike(self) -> None:
        self._strikes += 1

    def _is_for(self, names: Collection[str | None]) -> bool:
        return self._strikes != self.times and self.on in names


def first_due(fitting: Iterable[Fault]) -> Fault | None:
    """Returns the fault that strikes a request, of those that fit it. The request counts toward each one's `after`."""
    due = [fault for fault in fitting if fault.meet()]
    if not due:
        return None
    due[0].count_strike()
    return due[0]
