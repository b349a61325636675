"""Programming a running fake, and making it misbehave."""

from datetime import timedelta
from typing import Any, Literal

from robot.api.types import Secret

from ..client.results import Result
from ..masking import secrets
from ..servers.fake.handle import FakeHandle
from ..servers.front.handle import FrontHandle
from ..values.json_values import Json
from . import misspelt_options
from .argument_types import JsonObject, Text
from .base import Keywords, json_value, keyword, reveal
from .fakes import checked

JsonList = list[Any] | str | Secret


class FakeProgrammingKeywords(Keywords, tag="Fakes"):
    @keyword("Add Fake Tool")
    def add_fake_tool(
        self,
        fake: FakeHandle,
        name: str,
        text: Text | None = None,
        data: Any = None,
        error: str | None = None,
        input_schema: JsonObject | None = None,
        delay: timedelta | None = None,
        *,
        description: str | None = None,
        output_schema: JsonObject | None = None,
        annotations: JsonObject | None = None,
        file: str | None = None,
        content: JsonList | None = None,
        steps: JsonList | None = None,
        result: Result | JsonObject | None = None,
        task: Literal["optional", "required"] | None = None,
    ) -> None:
        """Gives the fake a tool, or replaces one, until the current test or suite ends. Its clients are notified.

        - `text`, `data`, `error`: answer with text, with structured content, or with an error result.
        - `file`, `content`: add an image, audio or embedded resource from a file, or a list of MCP content blocks.
        - `result`: answer with this whole result, as it is. It may be one that `Call Tool` has returned.
        - `input_schema`: arguments that break it get an error result. By default all are accepted.
        - `steps`, `delay`: what happens before the answer. Steps are `progress`, `log`, `wait`, `sample`, `elicit`,
          `roots` and more: see docs/fakes.md.
        - `task`: whether a client may or must call it as a task. Add such a tool before the client connects.

        `{{name}}` stands for the argument of that name, or for the client's reply to a step, and `{{{{name}}}}` for
        the text `{{name}}`. Lists and objects are JSON text or Robot's own. For further answers, use `Add Fake Answer`.

        ```robotframework
        ${fake}=    Start Fake Stdio Server
        Add Fake Tool    ${fake}    get_weather    data={"city": "{{city}}", "celsius": 21}
        ...    steps=[{"progress": 1, "total": 2}, {"log": "Looking up {{city}}"}]
        Connect To MCP Server    ${fake}
        Call Tool    get_weather    city=Oslo
        Get Result Value    $.city    ==    Oslo
        ```
        """
        fields = _plain(name=name, description=description, text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(inputSchema=input_schema, outputSchema=output_schema, annotations=annotations)
        fields |= _json(data=data, content=content, steps=steps, result=_raw(result))
        if task:
            fields["execution"] = {"taskSupport": task}
        checked(fake, FakeHandle).add("tool", fields)

    @keyword("Add Fake Resource")
    def add_fake_resource(
        self,
        fake: FakeHandle,
        uri: str,
        text: Text | None = None,
        data: Any = None,
        error: str | None = None,
        delay: timedelta | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        mime_type: str | None = None,
        file: str | None = None,
        completions: JsonObject | None = None,
        steps: JsonList | None = None,
        result: Result | JsonObject | None = None,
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
        fields = _plain(uri=uri, name=name, description=description, mimeType=mime_type)
        fields |= _plain(text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(data=data, completions=completions, steps=steps, result=_raw(result))
        checked(fake, FakeHandle).add("resource", fields)

    @keyword("Add Fake Prompt")
    def add_fake_prompt(
        self,
        fake: FakeHandle,
        name: str,
        text: Text | None = None,
        error: str | None = None,
        arguments: JsonList | None = None,
        delay: timedelta | None = None,
        *,
        description: str | None = None,
        file: str | None = None,
        content: JsonList | None = None,
        completions: JsonObject | None = None,
        steps: JsonList | None = None,
        result: Result | JsonObject | None = None,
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
        fields = _plain(name=name, description=description, text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(arguments=arguments, content=content, completions=completions, steps=steps, result=_raw(result))
        checked(fake, FakeHandle).add("prompt", fields)

    @keyword("Add Fake Answer")
    def add_fake_answer(
        self,
        fake: FakeHandle,
        name: str,
        text: Text | None = None,
        data: Any = None,
        error: str | None = None,
        delay: timedelta | None = None,
        *,
        when: JsonObject | None = None,
        file: str | None = None,
        content: JsonList | None = None,
        steps: JsonList | None = None,
        result: Result | JsonObject | None = None,
        of: Literal["tool", "resource", "prompt"] = "tool",
    ) -> None:
        """Gives one of the fake's tools a further answer, until the current test or suite ends.

        With `when`, it is only for calls that have those arguments; the `when` that names most arguments wins. Answers
        with the same `when`, or with none, are given in turn, and the last one repeats. With `of`, `name` is that of a
        prompt or the URI of a resource. With `replay`, the recording answers only the calls that no such answer fits.
        The rest is as in `Add Fake Tool`.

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
        fields = _plain(text=_text(text), error=error, file=file, delay=delay)
        fields |= _json(when=when, data=data, content=content, steps=steps, result=_raw(result))
        checked(fake, FakeHandle).add_answer(of, name, fields)

    @keyword("Remove Fake Tool")
    def remove_fake_tool(self, fake: FakeHandle, name: str) -> None:
        """Takes a tool away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Remove Fake Tool    ${fake}    print_envs
        Connect To MCP Server    ${fake}
        Tool Should Not Exist    print_envs
        ```
        """
        checked(fake, FakeHandle).remove("tool", name)

    @keyword("Remove Fake Resource")
    def remove_fake_resource(self, fake: FakeHandle, uri: str) -> None:
        """Takes a resource or template away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Resource    ${fake}    notes://today    text=Buy milk
        Remove Fake Resource    ${fake}    notes://today
        ```
        """
        checked(fake, FakeHandle).remove("resource", uri)

    @keyword("Remove Fake Prompt")
    def remove_fake_prompt(self, fake: FakeHandle, name: str) -> None:
        """Takes a prompt away until the current test or suite ends, and notifies the fake's clients.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Add Fake Prompt    ${fake}    greet    text=Say hello.
        Remove Fake Prompt    ${fake}    greet
        ```
        """
        checked(fake, FakeHandle).remove("prompt", name)

    @keyword("Inject Fault")
    def inject_fault(
        self,
        fake: FrontHandle,
        kind: str,
        times: int | Literal["always"] = 1,
        on: str | None = None,
        *,
        after: int | None = None,
        delay: timedelta | None = None,
        code: int | None = None,
        status: int | None = None,
        error: str | None = None,
        message: str | None = None,
        data: Any = None,
        headers: JsonObject | None = None,
    ) -> None:
        """Makes the fake misbehave on its next `times` requests, or on those of the method or tool `on`.

        `after` lets that many of them pass first. The fault ends with the current test or suite, which fails if the
        fault struck fewer than `times` times, or never.

        | Kind | The fake | Takes |
        |---|---|---|
        | `crash` | Exits over stdio, with `message` on stderr. Over HTTP, is down for this test | `code`, `message` |
        | `hang` | Never answers | |
        | `delay` | Answers late, by default after a second | `delay` |
        | `junk` | Prints a line before its answer over stdio. Answers with an HTML page over HTTP | `message` |
        | `malformed` | Answers without `jsonrpc`, or with `data` as the whole result | `data` |
        | `rpc_error` | Answers with a JSON-RPC error | `code`, `message`, `data` |
        | `cursor_loop` | Gives a list's page a cursor that leads to the same page | |
        | `http_status` | Answers with an HTTP status, by default 503 | `status`, `message`, `headers` |
        | `drop_connection` | Cuts the HTTP connection | |
        | `cut_stream` | Runs the request, and cuts the HTTP connection in the middle of the answer | |
        | `drop_stream` | Cuts an open GET or `subscriptions/listen` stream, or else the next one | |
        | `expire_session` | Forgets the HTTP session, and answers 404 for it from then on | |
        | `token_error` | Refuses an OAuth token, by default with `invalid_grant` | `error`, `status`, `message` |

        On the OAuth fake, `on=/token` puts `hang`, `delay`, `junk`, `malformed`, `http_status` or `drop_connection`
        on the token endpoint, and `on=/.well-known/oauth-protected-resource` on that document. `on=GET` strikes the
        request for the GET stream. A kind that the fake's transport can't have is refused. See docs/faults.md.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Inject Fault    ${fake}    http_status    on=calculator_add    status=429    headers={"Retry-After": "1"}
        Call Tool And Expect Error    HTTP 429*    calculator_add    a=1    b=2
        Call Tool    calculator_add    a=1    b=2
        ```
        """
        fields = _plain(kind=kind, times=times, on=on, delay=delay, code=code, status=status, error=error)
        fields |= _plain(after=after, message=message) | _json(data=data, headers=headers)
        checked(fake, FrontHandle).inject_for_scope(fields)


def _text(text: Text | None) -> Text | None:
    misspelt_options.check_text(text)
    return text


def _raw(result: Result | JsonObject | None) -> JsonObject | None:
    return result.raw if isinstance(result, Result) else result


def _plain(**arguments: object) -> Json:
    """Returns the arguments that were given, as a config file would have them."""
    given = {name: reveal(value, name) for name, value in arguments.items() if value is not None}
    return {name: value.total_seconds() if isinstance(value, timedelta) else value for name, value in given.items()}


def _json(**arguments: object) -> Json:
    """Does the same for arguments that may be typed as JSON text."""
    fields = {name: json_value(value, name) for name, value in arguments.items() if value is not None}
    secrets.learn(fields)
    return fields
