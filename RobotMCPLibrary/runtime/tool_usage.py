"""Counts which tools each server listed, and how the calls to them went."""

from dataclasses import dataclass, field

from ..values.json_values import as_dict
from .event import Event


@dataclass(slots=True)
class Calls:
    count: int = 0
    errors: int = 0
    seconds: float = 0  # This is the time of all calls together.
    slowest: float = 0

    def add(self, other: "Calls") -> None:
        self.count += other.count
        self.errors += other.errors
        self.seconds += other.seconds
        self.slowest = max(self.slowest, other.slowest)


@dataclass
class Server:
    listed: set[str] = field(default_factory=set)
    calls: dict[str, Calls] = field(default_factory=dict)

    @property
    def called(self) -> set[str]:
        """A call to a tool that the server doesn't list covers nothing."""
        return self.listed & self.calls.keys()

    @property
    def never_called(self) -> list[str]:
        return sorted(self.listed - self.calls.keys())

    @property
    def percent(self) -> float:
        return 100 * len(self.called) / len(self.listed) if self.listed else 0

    def add(self, other: "Server") -> None:
        self.listed |= other.listed
        for tool, calls in other.calls.items():
            self.calls.setdefault(tool, Calls()).add(calls)


@dataclass(frozen=True)
class Requirement:
    percent: float
    server: str | None = None


servers: dict[str, Server] = {}
requirements: set[Requirement] = set()
"""This process leaves these for the merged result to meet."""


def count(event: Event) -> None:
    """Notes what a response tells about tools. It may be as malformed as anything that a server sends."""
    request = event.request
    if request is None or not isinstance(request.body, dict):
        return
    method = request.body.get("method")
    tool = as_dict(request.body.get("params")).get("name")
    result = as_dict(as_dict(event.body).get("result"))
    if method == "tools/call" and isinstance(tool, str):
        # The client answers such a request for input by repeating the call, and that one counts.
        if result.get("resultType") != "input_required":
            seconds = event.time - request.time
            _server(event).calls.setdefault(tool, Calls()).add(Calls(1, event.failed, seconds, seconds))
    elif method == "tools/list" and isinstance(result.get("tools"), list):
        names = (as_dict(listed).get("name") for listed in result["tools"])
        _server(event).listed.update(name for name in names if isinstance(name, str))


def snapshot() -> dict[str, Server]:
    """Returns a copy to read while the loop's thread goes on counting."""
    return {name: Server(set(server.listed), dict(server.calls)) for name, server in dict(servers).items()}


def _server(event: Event) -> Server:
    name = event.server_name or event.source
    if name not in servers:
        servers[name] = Server()
    return servers[name]
