"""A fake's MCP methods, on the SDK's low-level server."""

import contextlib
import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp.server.subscriptions import ListenHandler

from ...protocol.error_codes import RESOURCE_NOT_FOUND
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...schema import examples, validation
from ...values.json_values import Json, as_dict
from ..front.backend import ClientOf, Context
from .answers import Answer, fill
from .catalog import KINDS, PROMPT, RESOURCE, TEMPLATE, TOOL, Call, Item, Kind
from .engine import Fake
from .peers import Peer
from .replay_methods import Replayed, ReplayMethods
from .step_runner import InputRequired, StepRunner
from .task import TaskRunner
from .task_methods import TaskCreated, TaskMethods

# Nothing may be cached, since a test can change anything at any moment.
_UNCACHED = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
_COMPLETE = {"resultType": "complete"}
_MAX_COMPLETIONS = 100
_MAX_CURSOR_DIGITS = 9


class FakeServer(Server[Any]):
    def __init__(self, fake: Fake, client_of: ClientOf) -> None:
        super().__init__(
            fake.name,
            version=fake.version,
            title=fake.title,
            instructions=fake.instructions,
            get_tool_input_schema=self._input_schema,
            on_subscriptions_listen=ListenHandler(fake.bus),
            lifespan=self._ending_tasks,
        )
        self._tasks = TaskMethods(fake, client_of)
        self._tasks.add_to(self)
        self._replayed = ReplayMethods(fake, client_of, self._tasks)
        self._fake = fake
        self._client_of = client_of
        sealing = RequestStateBoundary(RequestStateSecurity.ephemeral(), default_audience=fake.name)
        # The SDK calls this list provisional. A plain assignment would go unnoticed if it were renamed.
        self.middleware[:] = [sealing, self._around_request]
        for kind in KINDS:
            self.add_request_handler(kind.list_method, types.PaginatedRequestParams, partial(self._list, kind))
        self.add_request_handler("tools/call", types.CallToolRequestParams, self._call_tool)
        self.add_request_handler("resources/read", types.ReadResourceRequestParams, self._read_resource)
        self.add_request_handler("resources/subscribe", types.SubscribeRequestParams, self._subscribe)
        self.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe)
        self.add_request_handler("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        self.add_request_handler("completion/complete", types.CompleteRequestParams, self._complete)
        self.add_request_handler("logging/setLevel", types.SetLevelRequestParams, self._set_level)

    def get_capabilities(self, _: object = None, /, *args: Any, **named: Any) -> types.ServerCapabilities:
        changes = NotificationOptions(prompts_changed=True, resources_changed=True, tools_changed=True)
        capabilities = super().get_capabilities(changes, *args, **named)
        lacking = [kind.capability for kind in KINDS if self._fake.lacks(kind.capability)]
        return capabilities.model_copy(update=dict.fromkeys(lacking))

    @contextlib.asynccontextmanager
    async def _ending_tasks(self, _: Server[Any]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._tasks.cancel_all()

    async def _around_request(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "initialize":
            return await self._shake_hands(ctx, call_next)
        if ctx.method == "server/discover":
            return self._with_tasks(await call_next(ctx), ctx.protocol_version)
        if self._fake.lacks(ctx.method.partition("/")[0]):
            raise MCPError(types.METHOD_NOT_FOUND, "Method not found")
        if ctx.method == "subscriptions/listen":
            self._client_of(ctx).settle(ctx)
        try:
            return await call_next(ctx)
        except (InputRequired, TaskCreated, Replayed) as early:
            if ctx.protocol_version in HANDSHAKE_REVISIONS:
                return early.result
            stamp = {types.SERVER_INFO_META_KEY: self.server_info_stamp}
            return early.result | {"_meta": as_dict(early.result.get("_meta")) | stamp}

    def _with_tasks(self, greeting: Any, revision: str) -> Json:
        return {**greeting, "capabilities": greeting["capabilities"] | self._tasks.capabilities(revision)}

    async def _shake_hands(self, context: Context, call_next: CallNext) -> HandlerResult:
        result: Any = await call_next(context)
        if self._fake.protocol in HANDSHAKE_REVISIONS:
            result = {**result, "protocolVersion": self._fake.protocol}
        greeting = self._with_tasks(result, result["protocolVersion"])
        client = self._client_of(context)
        self._fake.peers.setdefault(client, Peer(client, context.session, greeting["capabilities"]))
        return greeting

    def _peer_of(self, context: Context) -> Peer:
        return self._fake.peer_of(self._client_of(context), context)

    def _runner(self, context: Context, arguments: Json) -> StepRunner:
        return StepRunner(self._fake, self._client_of(context), self._peer_of(context), context, arguments)

    def _input_schema(self, name: str) -> Json | None:
        tool = self._fake.catalog[TOOL].get(name)
        return tool.definition["inputSchema"] if tool else None

    def _item(self, kind: Kind, name: str) -> Item:
        item = self._fake.catalog[kind].get(name)
        if not item:
            raise MCPError(types.INVALID_PARAMS, f"Unknown {kind.noun}: {name}")
        return item

    async def _list(self, kind: Kind, context: Context, params: types.PaginatedRequestParams) -> Json:
        items = list(self._fake.catalog[kind].values())
        cursor = "0" if params.cursor is None else params.cursor
        if not cursor.isdecimal() or len(cursor) > _MAX_CURSOR_DIGITS:
            raise MCPError(types.INVALID_PARAMS, "Invalid cursor")
        start = int(cursor)
        end = start + (self._fake.page_size_of(kind) or len(items))
        page = [item.definition for item in items[start:end]]
        if context.protocol_version in HANDSHAKE_REVISIONS:
            page = [_with_object_output(definition) for definition in page]
        next_cursor = str(end) if end < len(items) else None
        return {kind.field: page, "nextCursor": next_cursor, **_UNCACHED}

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Json:
        arguments = params.arguments or {}
        await self._replayed.answer_call(context, TOOL, params.name, arguments)
        tool = self._item(TOOL, params.name)
        client = self._client_of(context)
        peer = self._peer_of(context)
        task = self._tasks.new_task(context, peer, tool)
        problem = validation.problem(arguments, tool.definition["inputSchema"])
        refusal = f"Invalid arguments for {tool.name}: {problem}" if problem else None
        client.settle(context, refusal)
        if not task:
            return await self._run_tool(context, self._runner(context, arguments), tool, arguments, refusal)
        runner = TaskRunner(task, self._fake, client, peer, context, arguments)
        task.start(partial(self._run_tool, context, runner, tool, arguments, refusal))
        self._tasks.keep(task)
        raise TaskCreated(task)

    async def _run_tool(
        self, context: Context, runner: StepRunner, tool: Item, arguments: Json, refusal: str | None
    ) -> Json:
        if refusal:
            return Answer(error=refusal).tool_result({}, runner.stateless) | _COMPLETE
        answer = await runner.run(tool)
        if answer and answer.has_parts:
            return answer.tool_result(runner.values, runner.stateless) | _COMPLETE
        # These answers may quote the client, so they get no values for what looks like a placeholder.
        if not answer and tool.answers and not tool.function:
            answer = Answer(error=_no_answer(tool, arguments))
        else:
            answer = await self._unprogrammed_answer(context, tool, arguments)
        return answer.tool_result({}, runner.stateless) | _COMPLETE

    async def _unprogrammed_answer(self, context: Context, tool: Item, arguments: Json) -> Answer:
        if tool.function:
            client = self._client_of(context)
            environment = {**client.environment, **self._fake.environment}
            return await tool.function(Call(arguments, environment, client.web_request(context)))
        schema = tool.definition.get("outputSchema")
        if not schema:
            return Answer(text="OK")
        try:
            return Answer(data=examples.example(schema))
        except ValueError as error:
            return Answer(error=f"Give the fake {tool} an answer: none can be made from its schema ({error}).")

    async def _read_resource(self, context: Context, params: types.ReadResourceRequestParams) -> Json:
        await self._replayed.answer_call(context, RESOURCE, params.uri, {})
        resource, variables = self._find_resource(context, params.uri)
        answer, values = await self._answer_or_raise(context, resource, variables)
        return answer.resource_result(values, params.uri, resource.definition.get("mimeType")) | _UNCACHED

    def _find_resource(self, context: Context, uri: str) -> tuple[Item, Json]:
        found = self._fake.find(RESOURCE, uri)
        if found:
            return found
        code = types.INVALID_PARAMS if context.protocol_version in STATELESS_REVISIONS else RESOURCE_NOT_FOUND
        raise MCPError(code, "Resource not found", {"uri": uri})

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> Json:
        arguments = params.arguments or {}
        await self._replayed.answer_call(context, PROMPT, params.name, arguments)
        prompt = self._item(PROMPT, params.name)
        for argument in prompt.definition.get("arguments") or ():
            if argument.get("required") and argument["name"] not in arguments:
                raise MCPError(types.INVALID_PARAMS, f"Missing required argument: {argument['name']}")
        answer, values = await self._answer_or_raise(context, prompt, arguments)
        return answer.prompt_result(values) | _COMPLETE

    async def _answer_or_raise(self, context: Context, item: Item, arguments: Json) -> tuple[Answer, Json]:
        """Returns an answer and the values for its placeholders. Resources and prompts have no error results."""
        runner = self._runner(context, arguments)
        self._client_of(context).settle(context)
        answer = await runner.run(item)
        if not answer and item.answers:
            raise MCPError(types.INVALID_PARAMS, _no_answer(item, arguments))
        if not answer or not answer.has_parts:
            answer = Answer(text="OK")
        if answer.error is not None:
            raise MCPError(types.INTERNAL_ERROR, fill(answer.error, runner.values))
        return answer, runner.values

    async def _complete(self, context: Context, params: types.CompleteRequestParams) -> Json:
        await self._replayed.answer_completion(context, params)
        if isinstance(params.ref, types.PromptReference):
            item = self._item(PROMPT, params.ref.name)
        else:
            item = self._fake.catalog[RESOURCE].get(params.ref.uri) or self._item(TEMPLATE, params.ref.uri)
        typed = params.argument.value.casefold()
        offered = item.completions.get(params.argument.name, ())
        found = [value for value in offered if value.casefold().startswith(typed)]
        completion = {"values": found[:_MAX_COMPLETIONS], "total": len(found), "hasMore": len(found) > _MAX_COMPLETIONS}
        return {"completion": completion, **_COMPLETE}

    async def _subscribe(self, context: Context, params: types.SubscribeRequestParams) -> None:
        self._peer_of(context).subscriptions.add(params.uri)

    async def _unsubscribe(self, context: Context, params: types.UnsubscribeRequestParams) -> None:
        self._peer_of(context).subscriptions.discard(params.uri)

    async def _set_level(self, context: Context, params: types.SetLevelRequestParams) -> None:
        self._peer_of(context).log_level = params.level


def _no_answer(item: Item, arguments: Json) -> str:
    known = [answer.when for answer in item.answers]
    return f"The fake {item} has no answer for {json.dumps(arguments)}. It has answers for {json.dumps(known)}."


def _with_object_output(definition: Json) -> Json:
    """Before the stateless era, an output schema can only describe an object."""
    schema = definition.get("outputSchema") or {}
    if schema.get("type") == "object":
        return definition
    return {key: value for key, value in definition.items() if key != "outputSchema"}
