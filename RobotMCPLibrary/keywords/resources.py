"""Keywords for resources, prompts and completion."""

from typing import Any

from ..client import prompts, registry, uri_templates
from ..client.results import PromptResult, ResourceResult, Result, unreadable
from ..errors import UsageError
from ..masking.secrets import quote
from ..protocol.envelope import title_of
from ..protocol.lists import LISTS
from ..runtime import loop, scopes
from ..values.json_values import as_dict
from .base import Keywords, keyword, texts
from .listed import Listed


class RequestKeywords(Keywords):
    """The base of keywords that send one request, and make its answer the latest result."""

    def _request(self, method: str, params: dict[str, Any] | None, kind: type[Result] = Result) -> Result:
        connection = registry.begin_call()
        raw = loop.run(connection.request(method, params, self.seconds(None, connection)))
        origin = f"{quote(title_of(method, params))} on server '{connection.label}'"
        return registry.set_result(connection, kind(raw, origin))


class ResourceKeywords(RequestKeywords, tag="Resources and prompts"):
    def _list(self, key: str) -> list[dict[str, Any]]:
        method = LISTS[key].method
        connection = registry.begin_call()
        items = loop.run(connection.list_all(method, key, self.seconds(None, connection)))
        result = Result({key: items}, f"{method} on server '{connection.label}'")
        return Listed(items, registry.set_result(connection, result))

    @keyword("List Resources")
    def list_resources(self) -> list[dict[str, Any]]:
        """Returns the server's resources, from every page. The latest result has them as `resources`.

        ```robotframework
        Connect To MCP Server    python    server.py
        List Resources
        Get Result Value    $.resources[*].uri    contains    shop://hours
        ```
        """
        return self._list("resources")

    @keyword("List Resource Templates")
    def list_resource_templates(self) -> list[dict[str, Any]]:
        """Returns the server's resource templates. The latest result has them as `resourceTemplates`.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${templates}=    List Resource Templates
        Should Be Equal    ${templates[0].uriTemplate}    shop://products/{name}
        ```
        """
        return self._list("resourceTemplates")

    @keyword("Read Resource")
    def read_resource(self, uri: str, /, **variables: Any) -> Result:
        """Reads a resource. With `variables`, `uri` is a template, which they fill in.

        The result works with `Get Result Text` and `Get Result Value`. For binary content, use `Get Result Content`
        or `Save Result Content` with the type `resource`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Read Resource    shop://products/{name}    name=teapot
        Get Result Value    $.price    ==    36
        ```
        """
        if variables:
            uri = uri_templates.expand(uri, texts(variables, "the variables"))
        return self._request("resources/read", {"uri": uri}, ResourceResult)

    @keyword("Subscribe To Resource")
    def subscribe_to_resource(self, uri: str) -> None:
        """Asks for `resources/updated` notifications about a resource, until this test or suite ends.

        ```robotframework
        Connect To MCP Server    python    server.py
        Subscribe To Resource    shop://hours
        Call Tool    set_hours    hours=9-17
        Wait For Notification    resources/updated
        ```
        """
        connection = registry.connection()
        subscriptions = connection.subscriptions
        seconds = self.seconds(None, connection)
        if loop.run(subscriptions.subscribe(uri, seconds)):

            def end() -> None:
                if connection.is_open and uri in subscriptions.uris:
                    loop.run(subscriptions.unsubscribe(uri, seconds))

            scopes.current().defer(f"the subscription to '{quote(uri)}'", end)

    @keyword("Unsubscribe From Resource")
    def unsubscribe_from_resource(self, uri: str) -> None:
        """Ends a subscription.

        ```robotframework
        Connect To MCP Server    python    server.py
        Subscribe To Resource    shop://hours
        Unsubscribe From Resource    shop://hours
        ```
        """
        connection = registry.connection()
        loop.run(connection.subscriptions.unsubscribe(uri, self.seconds(None, connection)))

    @keyword("List Prompts")
    def list_prompts(self) -> list[dict[str, Any]]:
        """Returns the server's prompts, from every page. The latest result has them as `prompts`.

        ```robotframework
        Connect To MCP Server    python    server.py
        List Prompts
        Get Result Value    $.prompts[*].name    contains    review
        ```
        """
        return self._list("prompts")

    @keyword("Get Prompt")
    def get_prompt(self, name: str, /, **arguments: Any) -> Result:
        """Gets a prompt. The result's text is that of all its messages, and its data is the whole answer.

        An argument whose name nearly matches one that the prompt lists fails, as in `Call Tool`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Prompt    review    product=teapot
        Get Result Text    contains    teapot
        Get Result Value    $.messages[0].role    ==    user
        ```
        """
        params = {"name": name, "arguments": texts(arguments, "the arguments")}
        result = self._request("prompts/get", params, PromptResult)
        if arguments:
            connection = registry.connection()
            loop.run(prompts.refuse_near_miss(connection, name, arguments, self.seconds(None, connection)))
        return result

    @keyword("Get Completions")
    def get_completions(self, target: str, argument: str, /, value: str = "", **context: Any) -> list[str]:
        """Returns what the server suggests for an `argument` of which `value` has been typed.

        `target` is a prompt's name, or a resource template's URI. `context` holds the arguments already chosen.
        The latest result has `values`, and `total` and `hasMore` if the server gave them.

        ```robotframework
        Connect To MCP Server    python    server.py
        Get Completions    review    product    tea
        Get Result Value    $.values    ==    ["teapot", "teaspoon"]
        ```
        """
        connection = registry.begin_call()
        is_template = ":/" in target or "{" in target
        ref = {"type": "ref/resource", "uri": target} if is_template else {"type": "ref/prompt", "name": target}
        params: dict[str, Any] = {"ref": ref, "argument": {"name": argument, "value": value}}
        if context:
            if connection.revision < "2025-06-18":
                raise UsageError(
                    f"Get Completions has no context in MCP {connection.revision}, which the server speaks."
                )
            params["context"] = {"arguments": texts(context, "the context")}
        answer = self._request("completion/complete", params)
        if not isinstance(as_dict(answer.raw.get("completion")).get("values"), list):
            raise unreadable(answer.origin, "$.completion.values is no list", answer.raw)
        completion = registry.set_result(connection, Result(answer.raw["completion"], answer.origin))
        return list(completion.raw["values"])
