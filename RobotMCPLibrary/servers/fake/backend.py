"""Puts a fake behind a front."""

from collections.abc import Mapping

from ...values.json_values import Json
from ..front.backend import Client, ClientOf
from ..front.core import Front, Transport
from ..recordings.entries import TOOL_CALL
from . import replay_runner, steps
from .catalog import TOOL
from .engine import Fake
from .methods import FakeServer


class _FakeBackend:
    def __init__(self, fake: Fake) -> None:
        self._fake = fake
        self.protocol = fake.protocol

    def new_server(self, client_of: ClientOf) -> FakeServer:
        return FakeServer(self._fake, client_of)

    async def on_listening(self, client: Client) -> None:
        if client in self._fake.peers:
            await self._fake.peers[client].tell()

    def on_gone(self, client: Client) -> None:
        self._fake.peers.pop(client, None)

    def tools(self) -> Mapping[str, Json]:
        return {name: tool.definition for name, tool in self._fake.catalog[TOOL].items()}

    def capabilities_needed(self, tool: str, arguments: Json) -> list[Json]:
        replay = self._fake.replay_for(TOOL, tool, arguments)
        if replay:
            series = replay.index.find(TOOL_CALL, {"name": tool, "arguments": arguments})
            return replay_runner.needs_of(series.calls[series.coming_turn]) if series else []
        item = self._fake.catalog[TOOL].get(tool)
        answer = item.coming_answer(arguments) if item else None
        if not answer:
            return []
        questions = [question for step in answer.steps for question in steps.questions(step)]
        return [question.needs() for question in questions if not question.optional]

    def has_offered(self, tool: str) -> bool:
        return tool in self._fake.tools_ever


def front_for(fake: Fake, transport: Transport, *, recording: bool = True) -> Front:
    return Front(
        _FakeBackend(fake), transport, access=fake.access, planned_faults=fake.planned_faults, recording=recording
    )
