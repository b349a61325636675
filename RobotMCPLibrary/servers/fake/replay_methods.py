"""Answers the calls that a fake leaves to its recording."""

from functools import partial

from mcp import types

from ...protocol.revisions import HANDSHAKE_REVISIONS
from ...values.json_values import Json
from ..front.backend import ClientOf, Context
from ..recordings.entries import Recorded, essential_params
from .catalog import PROMPT, RESOURCE, TEMPLATE, TOOL, Item, Kind
from .engine import Fake
from .replay import Replay
from .replay_runner import ReplayRunner
from .step_runner import StepRunner
from .task import TaskRunner
from .task_methods import TaskCreated, TaskMethods


class Replayed(Exception):
    """Answers a call with `result` as it is. The SDK would drop the fields that it doesn't know."""

    def __init__(self, result: Json) -> None:
        self.result = result


class ReplayMethods:
    """Each method raises the answer, or returns if the call is not the recording's to answer."""

    def __init__(self, fake: Fake, client_of: ClientOf, tasks: TaskMethods) -> None:
        self._fake = fake
        self._client_of = client_of
        self._tasks = tasks

    async def answer_call(self, context: Context, kind: Kind, name: str, arguments: Json) -> None:
        """The arguments aren't held to a schema, since the recording has what the server made of them."""
        replay = self._fake.replay_for(kind, name, arguments)
        if replay:
            await self._answer(context, replay, self._fake.catalog[TOOL].get(name) if kind is TOOL else None)

    async def answer_completion(self, context: Context, params: types.CompleteRequestParams) -> None:
        catalog = self._fake.catalog
        if isinstance(params.ref, types.PromptReference):
            item = catalog[PROMPT].get(params.ref.name)
        else:
            item = catalog[RESOURCE].get(params.ref.uri) or catalog[TEMPLATE].get(params.ref.uri)
        is_programmed = item and (not item.is_replayed or params.argument.name in item.completions)
        if self._fake.replay and not is_programmed:
            await self._answer(context, self._fake.replay)

    async def _answer(self, context: Context, replay: Replay, tool: Item | None = None) -> None:
        method = context.method
        params = essential_params(dict(context.params or {}))
        series = replay.index.find(method, params)
        if not series:
            raise replay.miss(Recorded(method, params), replay.index.describe_nearest(method, params))
        client = self._client_of(context)
        peer = self._fake.peer_of(client, context)
        task = self._tasks.new_task(context, peer, tool) if tool else None
        client.settle(context)
        # The SDK knows only the revision that the client asked for.
        revision = self._fake.protocol if self._fake.protocol in HANDSHAKE_REVISIONS else context.protocol_version
        if not task:
            runner = StepRunner(self._fake, client, peer, context, {})
            raise Replayed(await ReplayRunner(replay, runner, method, params).result(series, revision))
        runner = TaskRunner(task, self._fake, client, peer, context, {})
        task.start(partial(ReplayRunner(replay, runner, method, params).result, series, revision))
        self._tasks.keep(task)
        raise TaskCreated(task)
