"""Starting fakes, and looking at what they were sent."""

import asyncio
import contextlib
import weakref
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from robot.api import logger
from robot.utils import DotDict

from ..assertions import matching
from ..errors import Failure, NoAnswer, UsageError
from ..masking import secrets
from ..runtime import loop, scopes, sdk
from ..runtime.programs import default_environment
from ..schema import conversion as typed
from ..servers.fake.handle import FakeHandle
from .base import Keywords, keyword, reveal, texts

if TYPE_CHECKING:
    from ..servers.fake.engine import Fake, Received

H = TypeVar("H", bound=FakeHandle)

_SHOWN_CALLS = 10
_NO_STRING = {"type": ["number", "boolean", "null", "array", "object"]}
_waited_for: "weakref.WeakSet[Received]" = weakref.WeakSet()


class FakeKeywords(Keywords, tag="Fakes"):
    @keyword("Start Fake Stdio Server")
    def start_fake_stdio_server(
        self,
        env: Any = None,
        *,
        config: Path | None = None,
        contract: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
    ) -> FakeHandle:
        """Starts a fake MCP server that clients reach over stdio, and returns its handle.

        Pass the handle to `Connect To MCP Server`, or have any MCP host start `${fake.command}` with `@{fake.args}`.
        Each process that is started so is a connection to this one fake. Its `print_envs` tool shows the environment
        that the host gave the process, with `env` on top. The other arguments are those of `Start Fake HTTP Server`.

        ```robotframework
        ${fake}=    Start Fake Stdio Server    env={"REGION": "eu"}
        Connect To MCP Server    ${fake.command}    @{fake.args}
        Call Tool    print_envs
        Get Result Value    $.REGION    ==    eu
        ```
        """
        fake = new_fake("stdio", env, config, contract, protocol, page_size)
        from ..runtime import private_folder
        from ..servers.front import relayed

        running = loop.run(relayed.start(fake, private_folder.private()))
        handle = FakeHandle(label="stdio fake", command=running.command, args=running.args, fake=fake)
        return owned(handle, running.stop)

    @keyword("Start Fake HTTP Server")
    def start_fake_http_server(
        self,
        env: Any = None,
        port: int = 0,
        *,
        config: Path | None = None,
        contract: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
    ) -> FakeHandle:
        """Starts a fake MCP server on Streamable HTTP, and returns its handle. Its address is `${fake.url}`.

        It stops with the test or suite that started it. Unless it has a `config` or a `contract`, it offers
        `calculator_add` and `print_envs`.

        - `env`: what `print_envs` shows, besides a small default environment.
        - `port`: on 127.0.0.1. By default, a free one.
        - `config`: a JSON file with tools, resources, prompts and faults, as for `rfmcp fake --config`.
        - `contract`: a file written by `Server Should Match Contract`. The fake offers what that server did.
        - `protocol`: the only revision that it speaks, such as `2025-06-18`. By default it speaks all.
        - `page_size`: the most items on a page of a list. By default there is one page.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake.url}
        Call Tool    calculator_add    a=1    b=2
        Get Result Text    ==    3
        ```
        """
        fake = new_fake("http", env, config, contract, protocol, page_size)
        from ..servers.front import http

        running = loop.run(http.start(fake, port))
        return owned(FakeHandle(label=running.url, url=running.url, fake=fake), running.stop)

    @keyword("Get Fake Requests")
    def get_fake_requests(self, fake: object, on: str | None = None) -> list[dict[str, Any]]:
        """Returns the requests and notifications that the fake has got during this test, oldest first.

        Each has `method`, `params`, `id` (`None` in a notification) and `headers` (with names in lower case; empty
        over stdio). `on` keeps only those of one method or tool.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}    headers={"X-Team": "blue"}
        Call Tool    calculator_add    a=1    b=2
        ${requests}=    Get Fake Requests    ${fake}    on=tools/call
        Should Be Equal    ${requests}[0][headers][x-team]    blue
        Should Be Equal    ${requests}[0][params][name]    calculator_add
        ```
        """
        return [_shown(received) for received in _received(engine_of(fake), on)]

    @keyword("Wait For Fake Request")
    def wait_for_fake_request(self, fake: object, on: str, timeout: object = None) -> dict[str, Any]:
        """Waits until the fake gets a request or notification of the method or tool `on`, and returns it.

        Use it when the client under test runs on its own. A request that came earlier in this test counts too, but
        only for one wait. It has the fields that `Get Fake Requests` describes.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        ${request}=    Wait For Fake Request    ${fake}    calculator_add    timeout=5s
        Should Be Equal As Numbers    ${request}[params][arguments][a]    1
        ```
        """
        engine, seconds = engine_of(fake), self.seconds(timeout)
        _check_name(engine, on)
        if found := loop.run(_arrival(engine, on, engine.first_during(scopes.current()), seconds)):
            return _shown(found)
        came = ", ".join(dict.fromkeys(received.names[-1] for received in _received(engine, None))) or "nothing"
        raise NoAnswer(
            f"Server '{fake}' got no new '{secrets.quote(on)}' in {seconds:g} s. "
            f"In this test it got: {secrets.quote(came)}."
        )

    @keyword("Fake Tool Should Have Been Called")
    def fake_tool_should_have_been_called(self, fake: object, name: str, /, **arguments: Any) -> None:
        """Fails unless the tool has been called during this test, with at least these arguments.

        Text matches the same string, or the value that it spells: `a=2` matches `2` and `"2"`. To tell them apart,
        write `a:=2` or `a:="2"`. An object may have more keys than are given.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Fake Tool Should Have Been Called    ${fake}    calculator_add    b=2
        ```
        """
        calls, found, wanted = _calls(engine_of(fake), name, arguments)
        if not found:
            raise Failure(
                f"Tool '{secrets.quote(name)}' of server '{fake}' has not been called{wanted}.{_listing(calls)}"
            )

    @keyword("Fake Tool Should Not Have Been Called")
    def fake_tool_should_not_have_been_called(self, fake: object, name: str, /, **arguments: Any) -> None:
        """Fails if the tool has been called during this test, with at least these arguments.

        Arguments match as in `Fake Tool Should Have Been Called`. A misspelt tool or argument fails too.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Fake Tool Should Not Have Been Called    ${fake}    print_envs
        ```
        """
        from ..servers.fake.catalog import TOOL

        calls, found, wanted = _calls(engine := engine_of(fake), name, arguments)
        listed = engine.catalog[TOOL].get(name)
        known = typed.names_in(listed and listed.definition["inputSchema"]).union(*calls)
        if known and (unknown := {given.removesuffix(":") for given in arguments} - known):
            raise UsageError(
                f"Tool '{secrets.quote(name)}' has no argument '{min(unknown)}' in its schema or its calls, so this "
                f"could not fail. It has: {secrets.quote(', '.join(sorted(known)))}."
            )
        if found:
            raise Failure(f"Tool '{secrets.quote(name)}' of server '{fake}' has been called{wanted}.{_listing(found)}")


def new_fake(
    transport: Literal["stdio", "http"],
    env: Any = None,
    config: Path | None = None,
    contract: Path | None = None,
    protocol: str | None = None,
    page_size: int | None = None,
) -> "Fake":
    sdk.load()
    from ..contracts import contract_file
    from ..servers.fake.config import build

    given = texts(env, "env")
    secrets.learn(given)
    # Over stdio the default comes from the host that starts the relay.
    environment = given if transport == "stdio" else default_environment() | given
    return build(
        transport, environment, config, contract_file.read(contract) if contract else None, protocol, page_size
    )


def owned(handle: H, stop: Callable[[], Coroutine[Any, Any, None]]) -> H:
    """Stop the fake when the current test or suite ends."""

    def undo(_held: H = handle) -> None:
        loop.run(stop())

    handle.entry = scopes.current().defer(f"server '{handle}'", undo)
    logger.info(f"Started server '{handle}'.")
    return handle


def engine_of(handle: object) -> "Fake":
    if not isinstance(handle, FakeHandle):
        raise UsageError(f"Expected what a 'Start Fake ...' keyword returned, but got '{secrets.quote(str(handle))}'.")
    return handle.fake


def _check_name(fake: "Fake", name: str) -> None:
    try:
        fake.check_name(name, notifications=True)
    except ValueError as error:
        if not any(name in received.names for received in fake.received):
            raise UsageError(f"The name {error}.") from None


def _received(fake: "Fake", on: str | None) -> list["Received"]:
    if on is not None:
        _check_name(fake, on)
    in_scope = fake.received[fake.first_during(scopes.current()) :]
    return [received for received in in_scope if on is None or on in received.names]


async def _arrival(fake: "Fake", on: str, seen: int, seconds: float) -> "Received | None":
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                for received in fake.received[seen:]:
                    if on in received.names and received not in _waited_for:
                        _waited_for.add(received)
                        return received
                seen = len(fake.received)
                fake.arrival.clear()
                await fake.arrival.wait()
    return None


def _shown(received: "Received") -> dict[str, Any]:
    message = received.message
    shown = {"method": message["method"], "params": message.get("params", {}), "id": message.get("id")}
    shown["headers"] = dict(received.headers)
    secrets.learn(shown)
    return DotDict(shown)


def _calls(fake: "Fake", name: str, arguments: dict[str, Any]) -> tuple[list[Any], list[Any], str]:
    """The arguments of each call of the tool, those that match, and what was asked for in words."""
    given = reveal(arguments, "the arguments")
    # Each argument as it is where a schema allows any type, and where it allows any but a string.
    readings = [typed.convert(given, {"additionalProperties": schema}) for schema in (True, _NO_STRING)]
    requests = [received.message for received in _received(fake, None) if received.names == ("tools/call", name)]
    if not requests and name not in fake.tools_ever:
        fake.item("tool", name)  # a misspelt name must not pass as a tool that was never called
    calls = [request["params"].get("arguments") or {} for request in requests]
    secrets.learn([*readings, calls])
    found = [
        call
        for call in calls
        if all(any(not any(matching.differences(call, {key: one[key]})) for one in readings) for key in readings[0])
    ]
    return calls, found, f" with {secrets.quote(readings[0])}" if given else ""


def _listing(calls: list[Any]) -> str:
    lines = [f"\n  {secrets.quote(call)}" for call in calls[-_SHOWN_CALLS:]]
    return f"\nIts calls in this test ({len(lines)} of {len(calls)}):{''.join(lines)}" if calls else ""
