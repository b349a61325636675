"""Starting fakes, and looking at what they were sent."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from robot.api import logger

from ..errors import UsageError
from ..lifetime.swallowed import breach_kept
from ..masking import secrets
from ..protocol.breaches import TOLERABLE, Kind, parse_tolerated
from ..runtime import sdk
from ..runtime.programs import default_environment
from ..runtime.settings import STRICT, TOLERATE, Settings
from ..servers.fake.handle import FakeHandle
from ..servers.front import questions
from ..servers.front.handle import FrontHandle
from ..servers.proxy.handle import ProxyHandle
from ..values.booleans import parse_boolean
from ..values.json_values import Json
from .argument_types import Duration, JsonObject, Names, Switch, Text
from .base import Keywords, json_object, keyword, parsed, reveal, texts
from .dotted import dotted

if TYPE_CHECKING:
    from ..servers.fake.engine import Fake

H = TypeVar("H", bound=FrontHandle)


class FakeKeywords(Keywords, tag="Fakes"):
    @keyword("Start Fake Stdio Server")
    def start_fake_stdio_server(
        self,
        env: JsonObject | None = None,
        *,
        config: Path | None = None,
        contract: Path | None = None,
        replay: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
        strict: Switch | None = None,
        tolerate: Names | None = None,
    ) -> FakeHandle:
        """Starts a fake MCP server that clients reach over stdio, and returns its handle.

        Pass the handle to `Connect To MCP Server`, or have any MCP host start `${fake.command}` with `@{fake.args}`.
        Each process that is started so is a connection to this one fake. Its `print_envs` tool shows the environment
        that the host gave the process, with `env` on top. The other arguments are as in `Start Fake HTTP Server`.

        ```robotframework
        ${fake}=    Start Fake Stdio Server    env={"REGION": "eu"}
        Connect To MCP Server    ${fake.command}    @{fake.args}
        Call Tool    print_envs
        Get Result Value    $.REGION    ==    eu
        ```
        """
        fake = new_fake(_environment(env), config, contract, replay, protocol, page_size)
        from ..servers.fake import starting

        return logged(starting.over_stdio(fake, tolerated(self.settings, strict, tolerate)))

    @keyword("Start Fake HTTP Server")
    def start_fake_http_server(
        self,
        env: JsonObject | None = None,
        port: int = 0,
        *,
        config: Path | None = None,
        contract: Path | None = None,
        replay: Path | None = None,
        protocol: str | None = None,
        page_size: int | None = None,
        strict: Switch | None = None,
        tolerate: Names | None = None,
        token: Text | None = None,
        allow_host: Names | None = None,
        transport: Literal["http", "sse"] | None = None,
        resumable: Switch | None = None,
    ) -> FakeHandle:
        """Starts a fake MCP server on Streamable HTTP, and returns its handle. Its address is `${fake.url}`.

        It stops with the test or suite that started it. Unless it has a `config`, a `contract` or a `replay`, it offers
        `calculator_add` and `print_envs`.

        - `env`: what `print_envs` shows, besides a small default environment.
        - `port`: on 127.0.0.1. By default, a free one.
        - `config`: a JSON file with tools, resources, prompts and faults, as for `rfmcp fake --config`.
        - `contract`: a file written by `Server Should Match Contract`. The fake offers what that server did.
        - `replay`: a file written by `Start MCP Proxy` with `record`. The fake answers as that server did, and a call
          that wasn't recorded fails the test. See docs/recordings.md.
        - `protocol`: the only revision that it speaks, such as `2025-06-18`. By default it speaks all.
        - `page_size`: the most items on a page of a list. By default there is one page.
        - `strict`, `tolerate`: a client that breaks the specification fails the test. As at `Connect To MCP Server`,
          `tolerate` has the ids of the breaches that only warn, and with `strict=False` all do.
        - `token`: an API key. A request gets 401 unless it has that as its bearer token, or in `X-API-Key`.
        - `allow_host`: more names to admit in `Host` and `Origin`, such as `host.docker.internal`. It still listens on
          127.0.0.1 only.
        - `transport`: `sse` is the older HTTP+SSE.
        - `resumable`: events get ids, and a client can resume a broken stream with `Last-Event-ID`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake.url}
        Call Tool    calculator_add    a=1    b=2
        Get Result Text    ==    3
        ```
        """
        access = access_options(allow_host, transport, resumable) | {"token": reveal(token, "token")}
        fake = new_fake(
            default_environment() | _environment(env), config, contract, replay, protocol, page_size, access
        )
        from ..servers.fake import starting

        return logged(starting.over_http(fake, port, tolerated(self.settings, strict, tolerate)))

    @keyword("Get Fake Requests")
    def get_fake_requests(
        self, fake: FrontHandle, on: str | None = None, *, during: Literal["test", "suite"] = "test"
    ) -> list[dict[str, Any]]:
        """Returns all that clients have sent to the fake during this test, oldest first, even what it refused.

        | Field | Holds |
        |---|---|
        | `method` | The MCP method, `reply` for an answer to the fake's own request, or else the HTTP method |
        | `params`, `id` | Those of the message. An OAuth request's `params` are its query and its form |
        | `body` | All that was sent, as JSON or else as text |
        | `headers`, `path`, `status` | Those of HTTP. The headers' names are in lower case |
        | `time` | When it came, in seconds since 1970 |
        | `response` | The whole answer, or `None` while there is none |
        | `refused` | Why the fake refused it, or `None` |

        `on` keeps only those of one method, one tool or one OAuth endpoint, such as `/token`. With `during=suite`, the
        list starts with the suite's setup. After a `crash` over HTTP it warns, since the fake sees nothing more.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}    headers={"X-Team": "blue"}
        Call Tool    calculator_add    a=1    b=2
        ${requests}=    Get Fake Requests    ${fake}    on=tools/call
        Should Be Equal    ${requests}[0][headers][x-team]    blue
        Should Be Equal    ${requests}[0][params][name]    calculator_add
        ```
        """
        with breach_kept():
            found = questions.requests(checked(fake, FrontHandle), on, during)
        blind_spot = questions.blind_spot(fake, during)
        if blind_spot:
            logger.warn(blind_spot)
        return [dotted(request) for request in found]

    @keyword("Wait For Fake Request")
    def wait_for_fake_request(
        self,
        fake: FrontHandle,
        on: str,
        timeout: Duration | None = None,
        *,
        during: Literal["test", "suite"] = "test",
        arguments: JsonObject | None = None,
    ) -> dict[str, Any]:
        """Waits until the fake gets a request or notification of the method or tool `on`, and returns it.

        Use it when the client under test runs on its own. A request that came earlier in this test counts too, but
        only for one wait, even across tests with `during=suite`. Its fields, `on` and `during` are as in
        `Get Fake Requests`. With `arguments`, it waits for a request that has at least those.

        A request that the fake refused counts too: see its `refused`. To show that a tool ran, follow this with
        `Fake Tool Should Have Been Called`, which matches arguments in the same way.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        ${request}=    Wait For Fake Request    ${fake}    calculator_add    timeout=5s    arguments={"b": 2}
        Should Be Equal As Numbers    ${request}[params][arguments][a]    1
        ```
        """
        wanted = json_object(arguments, "arguments")
        with breach_kept():
            found = questions.wait_for_request(checked(fake, FrontHandle), on, self.seconds(timeout), during, wanted)
        return dotted(found)

    @keyword("Fake Tool Should Have Been Called")
    def fake_tool_should_have_been_called(self, fake: FrontHandle, name: str, /, **arguments: Any) -> None:
        """Fails unless the tool has been called during this test, with at least these arguments.

        A call that the fake refused doesn't count: one with a redirect, an HTTP error or a JSON-RPC error for an
        answer, or with arguments that break the tool's schema. Nor does a round that only got `input_required`.

        Text matches the same string, or the value that it spells: `a=2` matches `2` and `"2"`. To tell them apart,
        write `a:=2` or `a:="2"`. An object may have more keys than are given.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Fake Tool Should Have Been Called    ${fake}    calculator_add    b=2
        ```
        """
        with breach_kept():
            questions.check_called(checked(fake, FrontHandle), name, reveal(arguments, "the arguments"))

    @keyword("Fake Tool Should Not Have Been Called")
    def fake_tool_should_not_have_been_called(self, fake: FrontHandle, name: str, /, **arguments: Any) -> None:
        """Fails if the tool has been called during this test, with at least these arguments.

        Arguments match widely: a value is found at any depth of the argument, in any spelling, unless that cuts a
        word in two. It may be a pattern such as `/etc/*`.
        With `:=`, text and types are exact. A misspelt tool, argument or key fails.

        A call that the fake refused counts, since the client tried. It also fails if the fake couldn't have seen a
        call: after a `crash` over HTTP, or if no client has reached it in this test. A client from the suite's setup
        will do while it has its stdio process or an HTTP stream open.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Fake Tool Should Not Have Been Called    ${fake}    print_envs
        ```
        """
        unwanted = reveal(arguments, "the arguments")
        with breach_kept():
            questions.check_not_called(checked(fake, FrontHandle), name, unwanted, self.seconds())


def new_fake(
    environment: dict[str, str],
    config: Path | None,
    contract: Path | None,
    replay: Path | None,
    protocol: str | None,
    page_size: int | None,
    access: Json | None = None,
) -> "Fake":
    sdk.load()
    from ..contracts import contract_file
    from ..servers.fake.config import build

    lists = contract_file.read(contract) if contract else None
    origin = contract_file.read_origin(contract) if contract else None
    return build(environment, config, lists, protocol, page_size, origin, access, replay)


def access_options(allow_host: Names | None, transport: str | None, resumable: Switch | None) -> Json:
    """Returns the arguments that every fake over HTTP takes, as a config file would have them."""
    is_resumable = None if resumable is None else parsed("resumable", resumable, parse_boolean)
    return {"allowHost": allow_host, "transport": transport, "resumable": is_resumable}


def tolerated(settings: Settings, strict: Switch | None, tolerate: Names | None) -> frozenset[Kind]:
    """Returns the breaches of a client that only warn. The arguments win over the settings."""
    by_id = settings[TOLERATE] if tolerate is None else parsed("tolerate", tolerate, parse_tolerated)
    is_strict = settings[STRICT] if strict is None else parsed("strict", strict, parse_boolean)
    return by_id if is_strict else TOLERABLE


def logged(handle: H) -> H:
    logger.info(f"Started server '{handle}'.")
    return handle


def checked(handle: object, kind: type[H], source: str = "a 'Start Fake ...' keyword") -> H:
    """Returns the handle if it is of this kind. Robot doesn't check an argument whose type it doesn't know."""
    if isinstance(handle, ProxyHandle) and not isinstance(handle, kind):
        raise UsageError(
            f"Server '{handle}' passes on what a real server says, so it can be questioned and broken, but not "
            f"programmed. This takes what {source} returned."
        )
    if not isinstance(handle, kind):
        raise UsageError(f"Expected what {source} returned, but got '{secrets.quote(str(handle))}'.")
    return handle


def _environment(env: JsonObject | None) -> dict[str, str]:
    variables = texts(env, "env")
    secrets.learn(variables)
    return variables
