"""A dispatcher that notes what the server does wrong instead of failing, and sends requests exactly as given."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..client.dispatcher import NOT_SUPPORTED, Dispatcher
from ..errors import Breach, HttpError, RpcError
from ..masking.secrets import quote
from ..protocol import envelope
from ..transports.base import Outgoing, Transport
from ..values import json_text
from ..values.json_values import Json, as_dict
from .check import Undecided

_MOST_KEPT = 1000


@dataclass
class Reply:
    """What came back for `title`: a JSON-RPC message, an HTTP error, or both."""

    title: str
    message: Json
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def result(self) -> Json | None:
        return self.message.get("result")

    @property
    def error(self) -> Json:
        return dict(self.message.get("error", {}))

    @property
    def code(self) -> int | None:
        return self.error.get("code")

    def __str__(self) -> str:
        parts = [f"HTTP {self.status}"] if self.status else []
        if self.error:
            parts.append(f"error {self.code} ({' '.join(quote(self.error['message'], 200).split())})")
        elif self.result is not None:
            parts.append(f"the result {quote(self.result, 120)}")
        return f"It answered {self.title} with {' and '.join(parts)}."


@dataclass
class Record:
    """What a server has sent, on all lines."""

    unasked: list[Json] = field(default_factory=list)  # its requests and notifications
    errors: list[Json] = field(default_factory=list)
    results: list[tuple[str, Json]] = field(default_factory=list)  # with their methods
    junk_on_stdout: list[str] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)


class LenientDispatcher(Dispatcher):
    """It is its own listener: it notes what the server sends unasked, and declines its requests."""

    def __init__(self, transport: Transport, label: str, max_bytes: int, record: Record) -> None:
        super().__init__(transport, label, self, strict=False, max_bytes=max_bytes)
        self._noted = record
        self._strays: list[Json] | None = None

    async def ask(self, message: Json, headers: Mapping[str, str], title: str, seconds: float) -> Reply:
        try:
            answer = await self.exchange(Outgoing(envelope.dump(message), message, title, headers), seconds)
        except RpcError as error:
            self._noted.errors.append(error.error)
            return Reply(title, {"error": error.error}, error.status)
        except HttpError as error:
            return refusal(title, error)
        return Reply(title, answer, None if self.transport.name != "http" else 200)

    async def exchange(self, outgoing: Outgoing, seconds: float | None, *, any_error: bool = False) -> Json:
        answer = await super().exchange(outgoing, seconds, any_error=any_error)
        if "error" in answer:
            self._noted.errors.append(answer["error"])
        else:
            self._noted.results.append((outgoing.message["method"], answer["result"]))
        return answer

    @contextlib.contextmanager
    def catching_strays(self) -> Iterator[list[Json]]:
        """Answers without an id, which would otherwise be taken for those of the request that waits."""
        self._strays = []
        try:
            yield self._strays
        finally:
            self._strays = None

    def receive(self, data: bytes | bytearray | str, *, on_stdout: bool = False) -> None:
        if len(self._noted.junk_on_stdout) >= _MOST_KEPT and data.lstrip()[:1] != b"{":
            return None  # more of a flood, which would be slow to parse
        if self._strays is not None:
            with contextlib.suppress(ValueError):
                message = as_dict(json_text.parse(data if isinstance(data, str) else data.decode()))
                if message.keys() & {"result", "error"} and message.get("id") is None:
                    return _keep(self._strays, message)
        return super().receive(data, on_stdout=on_stdout)

    def forgive(self) -> None:
        """We are about to break the protocol ourselves, so later messages aren't held against the server."""
        self.give_up(None)
        self._noted = Record(junk_on_stdout=self._noted.junk_on_stdout)

    def junk(self, evidence: Any, on_stdout: bool, why: str = "") -> None:
        if on_stdout:
            finding = f"It wrote something that is not a JSON-RPC message on stdout{why}: {quote(evidence, 200)}"
            _keep(self._noted.junk_on_stdout, finding)
        else:
            super().junk(evidence, on_stdout, why)

    def breach(self, what: str, evidence: Any = None) -> None:
        finding = f"It {what}: {quote(evidence, 200)}"
        _keep(self._noted.breaches, finding)
        if isinstance(evidence, dict) and "id" in evidence and envelope.problem(evidence | {"jsonrpc": "2.0"}):
            # It was probably the answer, so waiting on is no use.
            self.interrupt(lambda _: Breach(finding))

    def warn(self, text: str) -> None:
        """The checks say the same, each under its own id."""

    def on_notification(self, message: Json, size: int) -> None:
        _keep(self._noted.unasked, message)

    async def on_request(self, message: Json) -> Json:
        _keep(self._noted.unasked, message)
        if message["method"] == "ping":
            return {"result": {}}
        return NOT_SUPPORTED


def _keep(kept: list[Any], item: Any) -> None:
    """A flood must not fill the memory."""
    if len(kept) < _MOST_KEPT:
        kept.append(item)


def refusal(title: str, error: HttpError) -> Reply:
    if error.status == 429:
        raise Undecided(str(error))
    return Reply(title, {"error": error.error} if error.error else {}, error.status, error.headers)
