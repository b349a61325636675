"""Sends requests of any method, supplies the input that they ask for, and waits for what a server sends."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..errors import Disconnected, Failure, NoAnswer, OverLimit, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol import shapes
from ..protocol.envelope import title_of
from ..protocol.error_codes import MISSING_CAPABILITY
from ..protocol.lists import KEYS
from ..protocol.meta import LOG_LEVEL
from ..runtime import scopes
from ..runtime.waits import within
from ..transports.base import Transport
from ..values.json_values import Json, as_dict
from .cursors import Cursors
from .inbound import Inbound
from .link import Link
from .results import unreadable
from .started_server import StartedServer

T = TypeVar("T")

MAX_INPUT_ROUNDS = 20
_RETRY_SECONDS = 0.1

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
        self,
        method: str,
        params: Json | None,
        seconds: float | None,
        headers: Mapping[str, str] | None = None,
        *,
        with_tools: bool = True,
    ) -> Json:
        """Returns the raw result, once the server has had all the input that it asks for."""
        with self.explaining():
            started = time.monotonic()
            rounds = 0
            sent = params
            while True:
                result = await self._one_round(method, sent, seconds, headers, with_tools)
                if result.get("resultType") != "input_required" or not self.is_stateless:
                    return result
                title = quote(title_of(method, params), 200)
                sent = dict(params or {})
                if result.get("requestState") is not None:
                    sent["requestState"] = result["requestState"]
                asked = as_dict(result.get("inputRequests"))
                if asked:
                    rounds += 1
                    if rounds > MAX_INPUT_ROUNDS:
                        limit = f"our limit of {MAX_INPUT_ROUNDS} rounds"
                        raise OverLimit(f"{self.subject} still wants input for {title} after {limit}.")
                    sent["inputResponses"] = self.inbound.supply(asked, title)
                elif seconds is None or time.monotonic() - started < seconds:
                    await asyncio.sleep(_RETRY_SECONDS)  # The server is only asking for time.
                else:
                    said = f"{self.subject} did not answer {title} within {seconds:g} s."
                    raise NoAnswer(said).add("It kept answering input_required, and asked for no input.")

    async def _one_round(
        self,
        method: str,
        params: Json | None,
        seconds: float | None,
        headers: Mapping[str, str] | None,
        with_tools: bool,
    ) -> Json:
        try:
            params = self._with_meta(method, params)
            return await self.session.request(method, params, seconds, headers, with_tools=with_tools)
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
        """Returns the items under `key` of every page. Tools are not judged here, but one by one."""
        items: list[Any] = []
        cursors = Cursors(self.subject, method)
        params = None
        first_page = None
        while True:
            page = await self.request(method, params, seconds, with_tools=False)
            first_page = first_page or page
            self.dispatcher.reject(f"answered {method} with", shapes.page_flaws(self.revision, first_page, page))
            if not isinstance(page.get(key), list):
                raise self.unreadable(method, f"$.{key} is no list", page)
            if key != "tools":
                self.require_named(method, key, page[key])
            items += page[key]
            if page.get("nextCursor") is None:
                return items
            params = {"cursor": cursors.follow(page["nextCursor"])}

    def require_named(self, method: str, key: str, items: list[Any]) -> None:
        """An item with no name may be the very one that a test expects to be absent."""
        for item in items:
            if not isinstance(as_dict(item).get(KEYS[key]), str):
                raise self.unreadable(method, f"an item has no {KEYS[key]}", item)

    def unreadable(self, method: str, why: str, evidence: Any) -> Failure:
        return unreadable(f"{method} on server '{self.label}'", why, evidence)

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
                raise failure.add(instead()).add(self.transport.hint()) from None
