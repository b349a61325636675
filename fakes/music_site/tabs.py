"""The open tabs, each on a WebSocket over which the tools call the page."""

import asyncio
import itertools
from typing import Any

from starlette.websockets import WebSocket

from RobotMCPLibrary.servers.oauth import Account

from .errors import Refused

ANSWER_SECONDS = 15


class Tab:
    def __init__(self, session: str, listener: Account | None, socket: WebSocket) -> None:
        self.session = session
        self.listener = listener
        self._socket = socket
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}

    async def call(self, method: str, **params: object) -> Any:
        call_id = next(self._ids)
        self._waiting[call_id] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._socket.send_json({"id": call_id, "method": method, "params": params})
                reply = await self._waiting[call_id]
        except TimeoutError:
            raise Refused(f"Tab '{self.session}' did not answer within {ANSWER_SECONDS} s.") from None
        finally:
            del self._waiting[call_id]
        if "error" in reply:
            raise Refused(reply["error"])
        return reply.get("result")

    async def take_replies(self) -> None:
        """Runs until the tab closes."""
        try:
            async for reply in self._socket.iter_json():
                waiting = self._waiting.get(reply["id"])
                if waiting and not waiting.done():
                    waiting.set_result(reply)
        finally:
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_result({"error": f"Tab '{self.session}' was closed."})


class Tabs:
    """A `caller` is a listener, who reaches only their own tabs, or None for the hub, which reaches all."""

    def __init__(self) -> None:
        # The page chooses its session id, so the listener is part of the key: nobody takes over another's tab.
        self._open: dict[tuple[Account | None, str], Tab] = {}

    async def serve(self, socket: WebSocket, session: str, listener: Account | None) -> None:
        await socket.accept()
        tab = self._open[listener, session] = Tab(session, listener, socket)
        try:
            await tab.take_replies()
        finally:
            if self._open.get((listener, session)) is tab:
                del self._open[listener, session]

    def reachable_by(self, caller: Account | None) -> list[Tab]:
        return [tab for tab in self._open.values() if caller is None or tab.listener == caller]

    def find(self, caller: Account | None, session: str | None) -> Tab:
        match [tab for tab in self.reachable_by(caller) if session in (None, tab.session)]:
            case [tab]:
                return tab
            case []:
                raise Refused(f"You have no open tab '{session}'." if session else "You have no open tab.")
            case _:
                raise Refused("Several tabs are open. Give `session` an id that only one of them has.")
