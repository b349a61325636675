"""What a test can ask about the requests that a front has got during the current test or suite."""

import re
from typing import Any, Literal, NamedTuple

from ...assertions import matching, unwanted_calls
from ...assertions.time_limit import TimeLimit
from ...client import started_client
from ...errors import Failure, NoAnswer, UsageError
from ...masking import secrets
from ...runtime import loop, scopes
from ...runtime.own_client import Sender
from ...schema import conversion
from ...values.json_values import Json, as_dict
from .explaining import explained
from .handle import FrontHandle
from .received import HTTP_METHODS, REPLY, Received

During = Literal["test", "suite"]

_SHOWN_CALLS = 10
_ROUND_SECONDS = 3
_MOST_ROUNDS = 20
_LEADING_ZERO = re.compile(r"[+-]?0\d")
_ANY_TYPE = {"additionalProperties": True}
_ANY_TYPE_BUT_TEXT = {"additionalProperties": {"type": ["number", "boolean", "null", "array", "object"]}}


class _Attempt(NamedTuple):
    """One call of a tool, and what it came in."""

    arguments: Any
    received: Received
    # This is why it fits no tool of a real server, which has no way to say that it has refused a call.
    unfit: str | None = None

    @property
    def was_made(self) -> bool:
        return not self.received.refused and not self.unfit and not self.received.got_input_required

    def __str__(self) -> str:
        if self.received.got_input_required:
            return f"{secrets.quote(self.arguments)}, answered with input_required"
        refused = self.received.refused or self.unfit
        return secrets.quote(self.arguments) + (f", refused: {secrets.quote(refused)}" if refused else "")


def requests(server: FrontHandle, on: str | None = None, during: During = "test") -> list[Json]:
    """Returns all that clients have sent, or what has the name `on`."""
    if on is not None:
        _check_name(server, on)
    found = [received for received in _received(server, during) if on is None or received.goes_by(on)]
    _let_settle(server, found)
    return [received.describe() for received in found]


def blind_spot(server: FrontHandle, during: During = "test") -> str:
    """Returns why the record may lack what a client has tried, or nothing if it is whole."""
    front = server.front
    has_been_down = any(received.verb and received.fault == "crash" for received in front.record.during(_scope(during)))
    if not front.is_down and not has_been_down:
        return ""
    return (
        f"Server '{server}' was down after its crash, and saw nothing that a client tried then. "
        "To see what a client does next, inject drop_connection in place of crash."
    )


@explained
def wait_for_request(
    server: FrontHandle, on: str, seconds: float, during: During = "test", arguments: Json | None = None
) -> Json:
    wanted = _Wanted(arguments or {})

    def fits(received: Received) -> bool:
        return received.goes_by(on) and wanted.matches(as_dict(received.params.get("arguments")))

    _check_name(server, on)
    server.raise_breaches(scopes.current())
    waiting = server.front.record.wait_for(fits, _scope(during), seconds)
    found = loop.run(started_client.unless_crashed(waiting))
    all_received = _received(server, during)
    if found:
        return found.describe()
    names = dict.fromkeys(received.names[-1] if received.message else received.title for received in all_received)
    came = ", ".join(names) or "nothing"
    # A wait in the same test is in plain sight, but one in an earlier test is not.
    is_taken = during == "suite" and any(received.waited_for and fits(received) for received in all_received)
    hint = " An earlier wait has returned each one that fits. Get Fake Requests lists them all." if is_taken else ""
    until = "before its client crashed" if started_client.none_left_after_crash() else f"in {seconds:g} s"
    raise NoAnswer(
        f"Server '{server}' got no new '{secrets.quote(on)}'{wanted} {until}. "
        f"In this {during} it got: {secrets.quote(came)}.{hint}"
    ).add(blind_spot(server, during))


@explained
def check_called(server: FrontHandle, tool: str, arguments: Json) -> None:
    """Fails unless the server took a call of the tool with at least `arguments`, which are as a tester typed them."""
    wanted = _Wanted(arguments)
    _wait_for_last_round(server, tool, wanted)
    attempts = _attempts(server, tool)
    fitting = [attempt for attempt in attempts if wanted.matches(attempt.arguments)]
    if server.front.is_raw:
        attempts = [_with_fitness(server, tool, attempt) for attempt in attempts]
        fitting = [attempt for attempt in attempts if wanted.matches(attempt.arguments)]
    if any(attempt.was_made for attempt in fitting):
        return
    said = f"Tool '{secrets.quote(tool)}' of server '{server}' has not been called{wanted}."
    if any(attempt.received.got_input_required for attempt in fitting):
        said += " The client was asked for input, and no call with that input was taken."
        said += " If it may yet send one, wait for the client first."
    elif fitting:
        said += " The client tried, and was refused."
    raise Failure(said + _listing(attempts))


@explained
def check_not_called(server: FrontHandle, tool: str, arguments: Json, seconds: float) -> None:
    """Fails if some call, even a refused one, may be meant by `arguments`, or if one of them must be misspelt."""
    wanted = _Wanted(arguments)
    attempts = _attempts(server, tool)
    calls = [attempt.arguments for attempt in attempts]
    definition = server.front.backend.tools().get(tool, {})
    schema = definition.get("inputSchema")
    known = conversion.names_in(schema).union(*map(as_dict, calls))
    unknown = {name.removesuffix(":") for name in arguments} - known
    # Arguments that are no object, such as JSON inside a string, may hold anything.
    unreadable = [call for call in calls if not isinstance(call, dict)]
    if known and unknown and not unreadable:
        raise UsageError(
            f"Tool '{secrets.quote(tool)}' has no argument '{min(unknown)}' in its schema or its calls, so this "
            f"could not fail. It has: {secrets.quote(', '.join(sorted(known)))}."
        )
    exact = {name.removesuffix(":") for name in arguments if name.endswith(":")}
    found = unreadable + unwanted_calls.among(calls, wanted.as_typed, exact, TimeLimit(seconds))
    if found:
        identities = set(map(id, found))
        listing = _listing([attempt for attempt in attempts if id(attempt.arguments) in identities])
        raise Failure(f"Tool '{secrets.quote(tool)}' of server '{server}' has been called{wanted}.{listing}")
    unwanted_calls.refuse_misspelt_keys(wanted.as_typed, schema, calls)
    unseen = blind_spot(server)
    if unseen:
        raise Failure(f"Nothing shows that '{secrets.quote(tool)}' has not been called. {unseen}")
    _require_a_client(server, tool)


def _wait_for_last_round(server: FrontHandle, tool: str, wanted: "_Wanted") -> None:
    """An outside client that has just been asked for input is about to call again, with that input."""
    record = server.front.record
    while True:
        count = len(record.received)
        rounds = [attempt.received for attempt in _attempts(server, tool) if wanted.matches(attempt.arguments)]
        _let_settle(server, rounds)
        if not rounds or not all(one.got_input_required and one.sender is Sender.OUTSIDE for one in rounds):
            return
        if len(rounds) > _MOST_ROUNDS or not loop.run(record.wait_for_more(count, rounds[-1].time + _ROUND_SECONDS)):
            return


def _require_a_client(server: FrontHandle, tool: str) -> None:
    """A client from a suite's setup may rightly be silent, while it is there. One from an earlier test is no proof."""
    record = server.front.record
    ever_sent = [received for received in record.received if received.is_request]
    sent = [received for received in ever_sent if received.during[-1]() in scopes.stack]
    taken = [received for received in sent if not received.refused]
    has_come_in_this_test = any(received.during[-1]() is scopes.current() for received in taken)
    if has_come_in_this_test or record.still_connected(taken):
        return
    if taken:
        raise Failure(
            f"No client has reached server '{server}' in this test, and none from the suite's setup still has a "
            f"process or a stream open, so it proves nothing that '{secrets.quote(tool)}' has not been called. "
            "Have the client send a request in this test."
        )
    said = f"No client has ever connected to server '{server}'"
    if any(not received.refused for received in ever_sent):
        said = f"No client has reached server '{server}' in this test or in the suite's setup"
    said += f", so it proves nothing that '{secrets.quote(tool)}' has not been called."
    if sent:
        said += f" The last attempt was refused: {secrets.quote(sent[-1].refused)}"
    raise Failure(said)


class _Wanted:
    """Arguments that a call should have. Typed text stands both for itself and for the value that it spells."""

    def __init__(self, arguments: Json) -> None:
        self.as_typed = conversion.convert(arguments, _ANY_TYPE)
        self._as_spelt = conversion.convert(arguments, _ANY_TYPE_BUT_TEXT)
        for name, value in self.as_typed.items():
            # A client that sends 1234 for the zip code 01234 has lost a digit.
            if isinstance(value, str) and _LEADING_ZERO.match(value):
                self._as_spelt[name] = value
        secrets.learn([self.as_typed, self._as_spelt])

    def matches(self, call: Any) -> bool:
        def has(name: str, value: Any) -> bool:
            return not any(matching.differences(call, {name: value}))

        return all(has(name, self.as_typed[name]) or has(name, self._as_spelt[name]) for name in self.as_typed)

    def __str__(self) -> str:
        return f" with {secrets.quote(self.as_typed)}" if self.as_typed else ""


def _scope(during: During) -> scopes.Scope:
    if during == "test":
        return scopes.current()
    return next(scope for scope in reversed(scopes.stack) if scope.kind != "test")


def _received(server: FrontHandle, during: During = "test") -> list[Received]:
    """A client's breach comes first, since it may be why something else is missing."""
    server.raise_breaches(scopes.current())
    return server.front.record.during(_scope(during))


def _let_settle(server: FrontHandle, found: list[Received]) -> None:
    unsettled = [received for received in found if not received.is_settled]
    if unsettled:
        loop.run(server.front.record.wait_until_settled(unsettled))


def _check_name(server: FrontHandle, name: str) -> None:
    front = server.front
    is_of_http = front.transport != "stdio" and name in HTTP_METHODS
    if name == REPLY or is_of_http or name in front.endpoints:
        return
    try:
        front.check_name(name, notifications=True)
    except ValueError as error:
        has_come = any(name in received.names for received in front.record.received)
        if not has_come:
            raise UsageError(f"The name {error}.") from None


def _attempts(server: FrontHandle, tool: str) -> list[_Attempt]:
    """Returns each call, taken or refused. A misspelt tool must not pass for one that was never called."""
    front = server.front
    attempts = [
        _Attempt(arguments, received) for received in _received(server) for arguments in received.arguments_for(tool)
    ]
    is_offered = front.backend.has_offered(tool)
    if not attempts and not is_offered:
        others = secrets.quote(", ".join(front.backend.tools())) or "none"
        raise UsageError(f"The {front.noun} has no tool '{secrets.quote(tool)}'. Its tools: {others}.")
    secrets.learn([attempt.arguments for attempt in attempts])
    return attempts


def _with_fitness(server: FrontHandle, tool: str, attempt: _Attempt) -> _Attempt:
    """A real server may refuse an unknown tool or bad arguments with an error result, as if the tool had run."""
    result = as_dict(attempt.received.response).get("result")
    has_succeeded = isinstance(result, dict) and result.get("isError") is not True
    if has_succeeded and attempt.received.fault != "malformed":
        return attempt
    return attempt._replace(unfit=server.front.why_unfit(tool, attempt.arguments))


def _listing(attempts: list[_Attempt]) -> str:
    if not attempts:
        return ""
    lines = [f"\n  {attempt}" for attempt in attempts[-_SHOWN_CALLS:]]
    return f"\nIts calls in this test ({len(lines)} of {len(attempts)}):{''.join(lines)}"
