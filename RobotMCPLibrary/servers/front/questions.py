"""What a test can ask about the requests that a front has got during the current test or suite."""

from typing import Any

from ...assertions import matching, unwanted_calls
from ...assertions.time_limit import TimeLimit
from ...errors import Failure, NoAnswer, UsageError
from ...masking import secrets
from ...runtime import loop, scopes
from ...schema import conversion
from ...values.json_values import Json
from .handle import FrontHandle
from .record import Received

_SHOWN_CALLS = 10
_ANY_TYPE = {"additionalProperties": True}
_ANY_TYPE_BUT_TEXT = {"additionalProperties": {"type": ["number", "boolean", "null", "array", "object"]}}


def requests(server: FrontHandle, on: str | None = None) -> list[Json]:
    """Returns all requests and notifications, or those of the method or tool `on`."""
    if on is None:
        return [_described(received) for received in _received(server)]
    _check_name(server, on)
    return [_described(received) for received in _received(server) if on in received.names]


def wait_for_request(server: FrontHandle, on: str, seconds: float) -> Json:
    _check_name(server, on)
    found = loop.run(server.front.record.wait_for(on, scopes.current(), seconds))
    if found:
        return _described(found)
    names = dict.fromkeys(received.names[-1] for received in _received(server))
    came = ", ".join(names) or "nothing"
    raise NoAnswer(
        f"Server '{server}' got no new '{secrets.quote(on)}' in {seconds:g} s. "
        f"In this test it got: {secrets.quote(came)}."
    )


def check_called(server: FrontHandle, tool: str, arguments: Json) -> None:
    """Fails unless some call of the tool had at least `arguments`, which are as a tester typed them."""
    wanted = _Wanted(arguments)
    calls = _calls(server, tool)
    if not any(wanted.matches(call) for call in calls):
        raise Failure(
            f"Tool '{secrets.quote(tool)}' of server '{server}' has not been called{wanted}.{_listing(calls)}"
        )


def check_not_called(server: FrontHandle, tool: str, arguments: Json, seconds: float) -> None:
    """Fails if some call of the tool may be meant by `arguments`, or if one of them must be misspelt."""
    wanted = _Wanted(arguments)
    calls = _calls(server, tool)
    definition = server.front.backend.tools().get(tool, {})
    schema = definition.get("inputSchema")
    known = conversion.names_in(schema).union(*calls)
    unknown = {name.removesuffix(":") for name in arguments} - known
    if known and unknown:
        raise UsageError(
            f"Tool '{secrets.quote(tool)}' has no argument '{min(unknown)}' in its schema or its calls, so this "
            f"could not fail. It has: {secrets.quote(', '.join(sorted(known)))}."
        )
    exact = {name.removesuffix(":") for name in arguments if name.endswith(":")}
    found = unwanted_calls.among(calls, wanted.as_typed, exact, TimeLimit(seconds))
    if found:
        raise Failure(f"Tool '{secrets.quote(tool)}' of server '{server}' has been called{wanted}.{_listing(found)}")
    unwanted_calls.refuse_misspelt_keys(wanted.as_typed, schema, calls)


class _Wanted:
    """Arguments that a call should have. Typed text stands both for itself and for the value that it spells."""

    def __init__(self, arguments: Json) -> None:
        self.as_typed = conversion.convert(arguments, _ANY_TYPE)
        self._as_spelt = conversion.convert(arguments, _ANY_TYPE_BUT_TEXT)
        secrets.learn([self.as_typed, self._as_spelt])

    def matches(self, call: Any) -> bool:
        def has(name: str, value: Any) -> bool:
            return not any(matching.differences(call, {name: value}))

        return all(has(name, self.as_typed[name]) or has(name, self._as_spelt[name]) for name in self.as_typed)

    def __str__(self) -> str:
        return f" with {secrets.quote(self.as_typed)}" if self.as_typed else ""


def _received(server: FrontHandle) -> list[Received]:
    return server.front.record.during(scopes.current())


def _check_name(server: FrontHandle, name: str) -> None:
    try:
        server.front.check_name(name, notifications=True)
    except ValueError as error:
        has_come = any(name in received.names for received in server.front.record.received)
        if not has_come:
            raise UsageError(f"The name {error}.") from None


def _described(received: Received) -> Json:
    message = received.message
    described = {
        "method": message["method"],
        "params": message.get("params", {}),
        "id": message.get("id"),
        "headers": dict(received.headers),
    }
    secrets.learn(described)
    return described


def _calls(server: FrontHandle, tool: str) -> list[Any]:
    """Returns the arguments of each call. A misspelt tool must not pass for one that was never called."""
    received_calls = [received for received in _received(server) if received.names == ("tools/call", tool)]
    backend = server.front.backend
    if not received_calls and not backend.has_offered(tool):
        others = secrets.quote(", ".join(backend.tools())) or "none"
        raise UsageError(f"The fake has no tool '{secrets.quote(tool)}'. Its tools: {others}.")
    calls = [received.params.get("arguments") or {} for received in received_calls]
    secrets.learn(calls)
    return calls


def _listing(calls: list[Any]) -> str:
    if not calls:
        return ""
    lines = [f"\n  {secrets.quote(call)}" for call in calls[-_SHOWN_CALLS:]]
    return f"\nIts calls in this test ({len(lines)} of {len(calls)}):{''.join(lines)}"
