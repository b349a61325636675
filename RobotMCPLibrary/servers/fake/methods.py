"""A fake's MCP methods, on the SDK's low-level server."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity
from mcp.server.subscriptions import ListenHandler

from ...protocol.error_codes import RESOURCE_NOT_FOUND
from ...protocol.revisions import HANDSHAKE_REVISIONS, REVISIONS, STATELESS_REVISIONS
from ...schema import examples, problems, validation
from ...values.json_values import Json
from ..front.faults import LOOP_CURSOR
from .answers import Answer, fill
from .catalog import KINDS, PROMPT, RESOURCE, TEMPLATE, TOOL, Call, Item, Kind
from .engine import Fake, Peer
from .step_runner import Context, InputRequired, Play

# A test can change anything at any moment.
_UNCACHED = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
_COMPLETE = {"resultType": "complete"}
_MAX_COMPLETIONS = 100


class FakeServer(Server[Any]):
    def __init__(self, fake: Fake, peer_of: Callable[[Context], Peer]) -> None:
        super().__init__(
            fake.name,
            version=fake.version,
            instructions=fake.instructions,
            get_tool_input_schema=self._input_schema,
            on_subscriptions_listen=ListenHandler(fake.bus),
        )
        self._fake = fake
        self._peer_of = peer_of
        sealing = RequestStateBoundary(RequestStateSecurity.ephemeral(), default_audience=fake.name)
        self.middleware = [sealing, self._around]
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
        return super().get_capabilities(NotificationOptions(True, True, True), *args, **named)

    async def _around(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "initialize":
            result: Any = await call_next(ctx)
            self._peer_of(ctx).session = ctx.session
            pinned = {"protocolVersion": self._fake.protocol} if self._fake.protocol in HANDSHAKE_REVISIONS else {}
            return {**result, **pinned}
        try:
            return await call_next(ctx)
        except InputRequired as question:
            return question.result | {"_meta": {types.SERVER_INFO_META_KEY: self.server_info_stamp}}

    def _input_schema(self, name: str) -> Json | None:
        return tool.definition["inputSchema"] if (tool := self._fake.catalog[TOOL].get(name)) else None

    def _item(self, kind: Kind, name: str) -> Item:
        if item := self._fake.catalog[kind].get(name):
            return item
        raise MCPError(types.INVALID_PARAMS, f"Unknown {kind.noun}: {name}")

    async def _list(self, kind: Kind, context: Context, params: types.PaginatedRequestParams) -> Json:
        items = list(self._fake.catalog[kind].values())
        looping = params.cursor == LOOP_CURSOR
        cursor = "0" if looping or params.cursor is None else params.cursor
        if not (cursor.isdecimal() and len(cursor) < 10):
            raise MCPError(types.INVALID_PARAMS, "Invalid cursor")
        end = int(cursor) + (self._fake.page_size or len(items))
        page = [item.definition for item in items[int(cursor) : end]]
        if context.protocol_version in HANDSHAKE_REVISIONS:
            page = [_with_object_output(definition) for definition in page]
        following = LOOP_CURSOR if looping else str(end) if end < len(items) else None
        return {kind.field: page, "nextCursor": following, **_UNCACHED}

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Json:
        tool, arguments, peer = self._item(TOOL, params.name), params.arguments or {}, self._peer_of(context)
        play = Play(self._fake, peer, context, arguments)
        # Like most servers, a fake reads its own schemas in whichever draft fits, and enforces no `format`.
        problem = await validation.judge(arguments, tool.definition["inputSchema"], REVISIONS[0])
        if isinstance(problem, problems.InvalidSchema | problems.Undecided):
            answer = Answer(error=f"The fake can't judge the arguments for {tool.name}: {problem}")
        elif isinstance(problem, problems.Mismatch):
            answer = Answer(error=f"Invalid arguments for {tool.name}: {problem}")
        elif programmed := await play.answer(tool):
            return programmed.tool_result(play.values, play.stateless) | _COMPLETE
        elif tool.function:
            answer = await tool.function(Call(arguments, peer.environment, context.request))
        elif tool.answers:
            answer = Answer(error=_no_answer(tool, arguments))
        elif schema := tool.definition.get("outputSchema"):
            try:
                answer = Answer(data=examples.example(schema, REVISIONS[0]))
            except ValueError as error:
                answer = Answer(error=f"Give the fake {tool} an answer: none can be made from its schema ({error}).")
        else:
            answer = Answer(text="OK")
        return answer.tool_result({}, play.stateless) | _COMPLETE

    async def _read_resource(self, context: Context, params: types.ReadResourceRequestParams) -> Json:
        variables: Json | None = {}
        if not (resource := self._fake.catalog[RESOURCE].get(params.uri)):
            for resource in self._fake.catalog[TEMPLATE].values():
                if (variables := resource.template.match(params.uri)) is not None:
                    break
        if not resource or variables is None:
            code = types.INVALID_PARAMS if context.protocol_version in STATELESS_REVISIONS else RESOURCE_NOT_FOUND
            raise MCPError(code, "Resource not found", {"uri": params.uri})
        answer, values = await self._play(context, resource, variables)
        return answer.resource_result(values, params.uri, resource.definition.get("mimeType")) | _UNCACHED

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> Json:
        prompt, arguments = self._item(PROMPT, params.name), params.arguments or {}
        for argument in prompt.definition.get("arguments") or ():
            if argument.get("required") and argument["name"] not in arguments:
                raise MCPError(types.INVALID_PARAMS, f"Missing required argument: {argument['name']}")
        answer, values = await self._play(context, prompt, arguments)
        return answer.prompt_result(values) | _COMPLETE

    async def _play(self, context: Context, item: Item, arguments: Json) -> tuple[Answer, Json]:
        """For resources and prompts, which have no error results."""
        play = Play(self._fake, self._peer_of(context), context, arguments)
        if not (answer := await play.answer(item)):
            if item.answers:
                raise MCPError(types.INVALID_PARAMS, _no_answer(item, arguments))
            answer = Answer(text="OK")
        if answer.error is not None:
            raise MCPError(types.INTERNAL_ERROR, fill(answer.error, play.values))
        return answer, play.values

    async def _complete(self, context: Context, params: types.CompleteRequestParams) -> Json:
        if isinstance(params.ref, types.PromptReference):
            item = self._item(PROMPT, params.ref.name)
        else:
            item = self._fake.catalog[RESOURCE].get(params.ref.uri) or self._item(TEMPLATE, params.ref.uri)
        typed = params.argument.value.casefold()
        found = [
            value for value in item.completions.get(params.argument.name, ()) if value.casefold().startswith(typed)
        ]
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
    if (definition.get("outputSchema") or {}).get("type", "") == "object":
        return definition
    return {key: value for key, value in definition.items() if key != "outputSchema"}
