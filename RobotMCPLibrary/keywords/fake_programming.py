"""Programming a running fake, and making it misbehave."""

import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from robot.api.types import Secret
from robot.running import EXECUTION_CONTEXTS

from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import loop, scopes
from ..servers.fake.handle import FakeHandle
from .base import Keywords, json_value, keyword, reveal
from .fakes import engine_of

if TYPE_CHECKING:
    from ..servers.fake.engine import Fake

_restored_here = scopes.ScopedValue[set["Fake"]]()


class FakeProgrammingKeywords(Keywords, tag="Fakes"):
    @keyword("Add Fake Tool")
    def add_fake_tool(
        self,
        fake: object,
        name: str,
        text: str | Secret | None = None,
        data: object = None,
        error: str | None = None,
        input_schema: object = None,
        delay: timedelta | None = None,
        *,
        description: str | None = None,
        output_schema: object = None,
        annotations: object = None,
        file: str | None = None,
        content: object = None,
        steps: object = None,
    ) -> None:
        """Gives the fake a tool, or replaces one, until the current test or suite ends. Its clients are notified.

        - `text`, `data`, `error`: answer with text, with structured content, or with an error result.
        - `file`, `content`: add an image, audio or embedded resource from a file, or a list of MCP content blocks.
        - `input_schema`: arguments that break it get an error result. By default all are accepted.
        - `steps`, `delay`: what happens before the answer. Steps are `progress`, `log`, `wait`, `sample`, `elicit`,
          `roots` and more: see docs/fakes.md.

        `{{name}}` stands for the argument of that name, or for the client's reply to a step. Lists and objects are
        JSON text or Robot's own. For further answers, use `Add Fake Answer`.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Add Fake Tool    ${fake}    get_weather    data={"city": "{{city}}", "celsius": 21}
        ...    steps=[{"progress": 1, "total": 2}, {"log": "Looking up {{city}}"}]
        Connect To MCP Server    ${fake}
        Call Tool    get_weather    city=Oslo
        Get Result Value    $.city    ==    Oslo
        ```
        """
        engine = _changing(fake)
        from ..servers.fake import catalog

        fields = _plain(name=name, description=description, text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(inputSchema=input_schema, outputSchema=output_schema, annotations=annotations)
        fields |= _json(data=data, content=content, steps=steps)
        loop.run(engine.put(catalog.written(catalog.TOOL, fields, Path())))

    @keyword("Add Fake Resource")
    def add_fake_resource(
        self,
        fake: object,
        uri: str,
        text: str | Secret | None = None,
        data: object = None,
        error: str | None = None,
        delay: timedelta | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        mime_type: str | None = None,
        file: str | None = None,
        completions: object = None,
        steps: object = None,
    ) -> None:
        """Gives the fake a resource, or a template if `uri` has `{variables}`, until the current test or suite ends.

        Adding one again replaces it, and tells its subscribers. `error` answers with a JSON-RPC error. `completions`
        has a list of values for each variable. The rest is as in `Add Fake Tool`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Resource    ${fake}    notes://today    text=Buy milk
        Add Fake Resource    ${fake}    users://{id}    data={"id": "{{id}}"}    completions={"id": ["ann", "bob"]}
        Connect To MCP Server    ${fake}
        Read Resource    users://ann
        Get Result Value    $.id    ==    ann
        ```
        """
        engine = _changing(fake)
        from ..servers.fake import catalog

        kind = catalog.resource_kind(uri)
        fields = _plain(**{kind.key: uri}, name=name, description=description, mimeType=mime_type)
        fields |= _plain(text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(data=data, completions=completions, steps=steps)
        loop.run(engine.put(catalog.written(kind, fields, Path())))

    @keyword("Add Fake Prompt")
    def add_fake_prompt(
        self,
        fake: object,
        name: str,
        text: str | Secret | None = None,
        error: str | None = None,
        arguments: object = None,
        delay: timedelta | None = None,
        *,
        description: str | None = None,
        file: str | None = None,
        content: object = None,
        completions: object = None,
        steps: object = None,
    ) -> None:
        """Gives the fake a prompt, or replaces one, until the current test or suite ends.

        `arguments` lists the names of required arguments, or MCP's own objects. `text`, `file` and each block of
        `content` become a message from the user; an item of `content` with a `role` is a whole message. The rest is
        as in `Add Fake Resource`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Prompt    ${fake}    plan_trip    text=Plan a day in {{city}}.    arguments=["city"]
        Connect To MCP Server    ${fake}
        Get Prompt    plan_trip    city=Oslo
        Get Result Text    ==    Plan a day in Oslo.
        ```
        """
        engine = _changing(fake)
        from ..servers.fake import catalog

        fields = _plain(name=name, description=description, text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(arguments=arguments, content=content, completions=completions, steps=steps)
        loop.run(engine.put(catalog.written(catalog.PROMPT, fields, Path())))

    @keyword("Add Fake Answer")
    def add_fake_answer(
        self,
        fake: object,
        name: str,
        text: str | Secret | None = None,
        data: object = None,
        error: str | None = None,
        delay: timedelta | None = None,
        *,
        when: object = None,
        file: str | None = None,
        content: object = None,
        steps: object = None,
        of: Literal["tool", "resource", "prompt"] = "tool",
    ) -> None:
        """Gives one of the fake's tools a further answer, until the current test or suite ends.

        With `when`, it is only for calls that have those arguments; the `when` that names most arguments wins. Answers
        with the same `when`, or with none, are given in turn, and the last one repeats. With `of`, `name` is that of a
        prompt or the URI of a resource. The rest is as in `Add Fake Tool`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Tool    ${fake}    get_status    text=queued
        Add Fake Answer    ${fake}    get_status    text=done
        Add Fake Answer    ${fake}    get_status    error=No such job    when={"job": "lost"}
        Connect To MCP Server    ${fake}
        Call Tool    get_status    job=first
        Get Result Text    ==    queued
        Call Tool    get_status    job=first
        Get Result Text    ==    done
        Call Tool And Expect Error    No such job    get_status    job=lost
        ```
        """
        engine = _changing(fake)
        fields = _plain(text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(when=when, data=data, content=content, steps=steps)
        loop.run(engine.put(engine.item(of, name).with_answer(fields, Path())))

    @keyword("Remove Fake Tool")
    def remove_fake_tool(self, fake: object, name: str) -> None:
        """Takes a tool away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Remove Fake Tool    ${fake}    print_envs
        Connect To MCP Server    ${fake}
        Tool Should Not Exist    print_envs
        ```
        """
        loop.run(_changing(fake).remove("tool", name))

    @keyword("Remove Fake Resource")
    def remove_fake_resource(self, fake: object, uri: str) -> None:
        """Takes a resource or template away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Resource    ${fake}    notes://today    text=Buy milk
        Remove Fake Resource    ${fake}    notes://today
        ```
        """
        loop.run(_changing(fake).remove("resource", uri))

    @keyword("Remove Fake Prompt")
    def remove_fake_prompt(self, fake: object, name: str) -> None:
        """Takes a prompt away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Prompt    ${fake}    greet    text=Say hello.
        Remove Fake Prompt    ${fake}    greet
        ```
        """
        loop.run(_changing(fake).remove("prompt", name))

    @keyword("Inject Fault")
    def inject_fault(
        self,
        fake: object,
        kind: str,
        times: int | Literal["always"] = 1,
        on: str | None = None,
        *,
        delay: timedelta | None = None,
        code: int | None = None,
        status: int | None = None,
        error: str | None = None,
        message: str | None = None,
        data: object = None,
        headers: object = None,
    ) -> None:
        """Makes the fake misbehave on its next `times` requests, or on those of the method or tool `on`.

        The fault ends with the current test or suite, which fails if the fault never struck.

        | Kind | The fake | Takes |
        |---|---|---|
        | `crash` | Exits over stdio, with `message` on stderr. Stops for good over HTTP | `code`, `message` |
        | `hang` | Never answers | |
        | `delay` | Answers late, by default after a second | `delay` |
        | `junk` | Prints a line before its answer over stdio. Answers with an HTML page over HTTP | `message` |
        | `malformed` | Answers without `jsonrpc`, or with `data` as the whole result | `data` |
        | `rpc_error` | Answers with a JSON-RPC error | `code`, `message`, `data` |
        | `cursor_loop` | Gives a list's page a cursor that leads to the same page | |
        | `http_status` | Answers with an HTTP status, by default 503 | `status`, `message`, `headers` |
        | `drop_connection` | Cuts the HTTP connection | |
        | `expire_session` | Forgets the HTTP session, and answers 404 for it from then on | |
        | `token_error` | Refuses an OAuth token, by default with `invalid_grant` | `error`, `status`, `message` |

        On the OAuth fake, `on=/token` puts `hang`, `delay`, `junk`, `malformed`, `http_status` or `drop_connection`
        on the token endpoint. A kind that the fake's transport can't have is refused.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Inject Fault    ${fake}    http_status    on=calculator_add    status=429    headers={"Retry-After": "1"}
        Call Tool And Expect Error    HTTP 429*    calculator_add    a=1    b=2
        Call Tool    calculator_add    a=1    b=2
        ```
        """
        engine = _running(fake)
        fields = _plain(kind=kind, times=times, on=on, delay=delay, code=code, status=status, error=error)
        fault = engine.inject(fields | _plain(message=message) | _json(data=data, headers=headers))
        subject = f"'{kind}'" + (f" on '{secrets.quote(fault.on)}'" if fault.on else "")

        def withdraw() -> None:
            engine.withdraw(fault)
            if not fault.has_struck:
                hint = " Only revisions before 2026-07-28 have sessions." if kind == "expire_session" else ""
                raise Failure(f"The fault {subject} never struck: server '{fake}' got no request that it fits.{hint}")

        scopes.current().defer(f"fault {subject}", withdraw)


def _running(handle: object) -> "Fake":
    fake, entry = engine_of(handle), cast(FakeHandle, handle).entry
    if not entry or not entry.pending:
        raise UsageError(f"Server '{handle}' has been stopped.")
    return fake


def _changing(handle: object) -> "Fake":
    """The fake, which goes back to what it offers now when the current scope ends."""
    fake, scope = _running(handle), scopes.current()
    restored = _restored_here.here() or set()
    if fake not in restored and cast(FakeHandle, handle).entry not in scope.entries:
        _restored_here.set(restored | {fake})
        snapshot = fake.snapshot()

        def restore() -> None:
            _restored_here.set((_restored_here.here() or set()) - {fake})
            loop.run(fake.restore(snapshot))

        scope.defer(f"changes to server '{handle}'", restore)
    return fake


def _text(text: str | Secret | None) -> str | Secret | None:
    """Robot passes a misspelt option, such as `eror=Busy`, as the text. Only the suite's own cells can tell."""
    if isinstance(text, str) and (option := re.match(r"\w+ ?=", text)):
        context: Any = EXECUTION_CONTEXTS.current
        cells = [cell for cell in context.steps[-1][0].args if isinstance(cell, str)]
        if any(cell.startswith(option[0]) for cell in cells) and not any(cell.startswith("text=") for cell in cells):
            raise UsageError(
                f"There is no option '{option[0][:-1]}'. If that is the answer's text, put text= before it."
            )
    return text


def _plain(**arguments: Any) -> dict[str, Any]:
    given = {name: reveal(value, name) for name, value in arguments.items() if value is not None}
    return {name: value.total_seconds() if isinstance(value, timedelta) else value for name, value in given.items()}


def _json(**arguments: Any) -> dict[str, Any]:
    fields = {name: json_value(value, name) for name, value in arguments.items() if value is not None}
    secrets.learn(fields)
    return fields
