"""Scripting the model of the application under test."""

from typing import Any

from ..runtime import scopes, sdk
from ..servers.model.handle import ModelHandle
from . import misspelt_options
from .argument_types import JsonObject, Names, Text
from .base import Keywords, json_value, keyword, reveal
from .dotted import dotted
from .fake_programming import JsonList
from .fakes import checked, logged


class FakeModelKeywords(Keywords, tag="Fakes"):
    @keyword("Start Fake Model")
    def start_fake_model(self, *, port: int = 0, allow_host: Names | None = None) -> ModelHandle:
        """Starts a language model that gives the replies of `Queue Model Reply`, and returns its handle.

        It speaks OpenAI's Chat Completions and Responses and Anthropic's Messages, plain and streamed, at
        `${model.url}`. `${model.env}` has the environment variables that send the usual SDKs there, with dummy keys.
        It stops with the test or suite that started it. `Inject Fault` works on it. `port` and `allow_host` are as in
        `Start Fake HTTP Server`.

        A test fails as it ends if a request found no reply queued, if a reply was never asked for, or if a reply
        called a tool that the request didn't offer.

        ```robotframework
        ${model}=    Start Fake Model
        Queue Model Reply    ${model}    text=Hello.
        Start MCP Client    python    chat.py    Say hello.    env=${model.env}
        Wait For Client Output    Hello
        Wait For MCP Client
        ```
        """
        sdk.load()
        from ..servers.model import starting

        return logged(starting.start(port, allow_host or ""))

    @keyword("Queue Model Reply")
    def queue_model_reply(
        self,
        model: ModelHandle,
        text: Text | None = None,
        tool: str | None = None,
        arguments: JsonObject | None = None,
        *,
        calls: JsonList | None = None,
    ) -> None:
        """Adds a reply for the model to give. Each request takes the oldest, so queue them before the client asks.

        - `text`: what the model says. It may come with calls.
        - `tool`, `arguments`: one call of a tool, by the name under which the client offers it to the model.
        - `calls`: several calls at once, as in `[{"tool": "a", "arguments": {"n": 1}}, {"tool": "b"}]`.

        The current test or suite fails as it ends if no request has taken the reply.

        ```robotframework
        ${model}=    Start Fake Model
        Queue Model Reply    ${model}    tool=get_time    arguments={"city": "Oslo"}
        Queue Model Reply    ${model}    text=It is noon.
        Start MCP Client    python    chat.py    What time is it?    env=${model.env}
        Wait For Client Output    It is noon
        Wait For MCP Client
        ```
        """
        handle = _checked(model)
        misspelt_options.check_text(text)
        from ..servers.model.replies import reply_from

        fields = {"text": reveal(text, "text"), "tool": reveal(tool, "tool")}
        fields |= {"arguments": json_value(arguments, "arguments"), "calls": json_value(calls, "calls")}
        handle.queue_for_scope(reply_from(fields))

    @keyword("Get Model Requests")
    def get_model_requests(self, model: ModelHandle) -> list[dict[str, Any]]:
        """Returns the requests for a reply that the model has got during this test, oldest first.

        | Field | Holds, alike for every API |
        |---|---|
        | `tools` | The names of the tools that were offered |
        | `tool_results` | The text of each tool result in the conversation so far |
        | `messages` | Each has a `role` (`system`, `user`, `assistant` or `tool`), `text` and `calls` |
        | `raw` | The body, as it came |
        | `api` | `chat`, `responses` or `messages` |
        | `fault` | The kind of the fault that struck it, or `None` |

        It doesn't wait, so wait for the client first.

        ```robotframework
        ${model}=    Start Fake Model
        Queue Model Reply    ${model}    tool=get_time    arguments={"city": "Oslo"}
        Queue Model Reply    ${model}    text=It is noon.
        Start MCP Client    python    chat.py    What time is it?    env=${model.env}
        Wait For MCP Client
        ${requests}=    Get Model Requests    ${model}
        Should Be Equal    ${requests}[0][messages][-1][text]    What time is it?
        Should Be Equal    ${requests}[1][tool_results][0]    12:00 in Oslo
        ```
        """
        return [dotted(request) for request in _checked(model).requests_during(scopes.current())]


def _checked(handle: object) -> ModelHandle:
    return checked(handle, ModelHandle, "'Start Fake Model'")
