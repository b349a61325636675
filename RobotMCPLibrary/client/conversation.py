"""Sends requests of any method, supplies the input that they ask for, and waits for what a server sends."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..errors import Breach, Disconnected, NoAnswer, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol.envelope import title_of
from ..protocol.error_codes import MISSING_CAPABILITY
from ..protocol.meta import LOG_LEVEL
from ..runtime import scopes
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json, as_list
from .cursors import Cursors
from .inbound import Inbound
from .link import Link
from .started_server import StartedServer

T = TypeVar("T")

MAX_INPUT_ROUNDS = 20

request_meta = scopes.ScopedValue[Json]()


class Conversation(Link):
    """The part of a `Connection` that tools, tasks and subscriptions build on.

    Its coroutines run on the library's loop. Where they take `seconds`, that is for each request.
    """

    def __init__(self, transport: Transport, label: str, **options: Any) -> None:
        super().__init__(transport, label, **options)
        self.inbound = Inbound(self)
        self.log_level: str | None = None

    async def request(
        self, method: str, params: Json | None, seconds: float | None, headers: Mapping[str, str] | None = None
    ) -> Json:
        """Returns the raw result, once the server has had all the input that it asks for."""
        with self.explaining():
            sent = params
            for _ in range(MAX_INPUT_ROUNDS):
                result = await self._one_round(method, sent, seconds, headers)
                if result.get("resultType") != "input_required" or not self.is_stateless:
                    return result
                sent = dict(params or {})
                if "requestState" in result:
                    sent["requestState"] = result["requestState"]
                if result.get("inputRequests"):
                    sent["inputResponses"] = self.inbound.supply(result["inputRequests"], title_of(method, params))
                else:
                    await asyncio.sleep(0.1)  # The server is only asking for time.
            raise Breach(f"{self.subject} still wants input for {quote(method)} after {MAX_INPUT_ROUNDS} rounds.")

    async def _one_round(
        self, method: str, params: Json | None, seconds: float | None, headers: Mapping[str, str] | None
    ) -> Json:
        try:
            return await self.session.request(method, self._with_meta(method, params), seconds, headers)
        except Disconnected as failure:
            if isinstance(self.server, StartedServer):
                failure.add(await self.server.ending_soon())
            raise
        except RpcError as error:
            if error.code == MISSING_CAPABILITY:
                error.add("Declare it when you connect, as in: capabilities=sampling,elicitation,roots,tasks")
            raise

    def _with_meta(self, method: str, params: Json | None) -> Json | None:
        own = (params or {}).get("_meta", {})
        if not isinstance(own, dict):
            raise UsageError("_meta must be an object. To send anything else, use Send Raw MCP Message.")
        meta = dict(request_meta.get() or {})
        if self.log_level and self.is_stateless:
            meta.setdefault(LOG_LEVEL, self.log_level)
        meta |= own
        if method == "tools/call" or "progressToken" in meta:
            meta["progressToken"] = self.inbound.expect_progress(meta.get("progressToken"))
        if not meta:
            return params
        return {**(params or {}), "_meta": meta}

    async def notify(self, method: str, params: Json | None, seconds: float) -> None:
        self.dispatcher.raise_if_broken(f"before {method}")
        await self.session.notify(method, params, seconds)

    async def list_all(self, method: str, key: str, seconds: float | None) -> list[Any]:
        """Returns the items under `key` of every page."""
        items: list[Any] = []
        cursors = Cursors(self.subject, method)
        params = None
        while True:
            page = await self.request(method, params, seconds)
            items += as_list(page.get(key))
            if page.get("nextCursor") is None:
                return items
            params = {"cursor": cursors.follow(page["nextCursor"])}

    async def set_log_level(self, level: str | None, seconds: float) -> None:
        """The handshake era can't unset a level, so there None asks for `debug`."""
        if not self.is_stateless:
            await self.request("logging/setLevel", {"level": level or "debug"}, seconds)
        self.log_level = level

    async def wait_for(
        self, find: Callable[[], T | None], what: str, seconds: float, instead: Callable[[], str] = str
    ) -> T:
        """Tries `find` each time that the server has sent or written something. `instead` says what did come."""

        def check() -> None:
            self.dispatcher.raise_if_broken(f"and did not {what}")

        with self.explaining():
            self.dispatcher.raise_unreported()
            try:
                async with within(seconds, f"{self.subject} did not {what}"):
                    return await self.stderr.until(find, check)
            except NoAnswer as failure:
                raise failure.add(instead()) from None
