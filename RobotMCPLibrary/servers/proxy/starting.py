"""Starts a proxy on the background loop, until the current test or suite ends."""

from pathlib import Path

from ...client.connection import Connection
from ...client.started_server import StartedServer
from ...client.targets import Target
from ...runtime import handles, loop, private_folder
from ..front.handle import FrontHandle
from ..recordings.recorder import Recorder
from .handle import ProxyHandle
from .running import Proxy


def start(target: Target, connection: Connection, seconds: float, port: int, record: Path | None) -> ProxyHandle:
    """`connection` is not open. Its tolerated breaches are those of both sides."""
    proxy = Proxy(target, connection, seconds, keeps_requests=True)
    handle = ProxyHandle(label=proxy.label, front=proxy.front, server=proxy.server)
    behind = handles.reached_by(target.target, target.args)
    if not target.is_url or isinstance(target.server, StartedServer) or (target.server and target.server.stderr_behind):
        handle.stderr_behind = proxy.server.stderr
    handle.stop_with_scope(proxy.stop)
    handle.watch_clients(connection.tolerated)
    assert proxy.front.judge and handle.entry
    proxy.server.judge = proxy.front.judge
    if isinstance(behind, FrontHandle) and behind.front.judge:
        behind.front.judge.ahead.add(proxy.front.judge)
    try:
        if record:
            proxy.record_with(Recorder(record))
        if target.user:
            # A login runs keywords, which it can't while Robot is busy with the client.
            loop.run(proxy.server.ask_for_tools())
        over_http = loop.run(proxy.listen(port))
        over_stdio = loop.run(proxy.take_relays(private_folder.private()))
    except Exception:
        handle.entry.undo()
        raise
    handle.recover_after_tests(over_http)
    handle.url = proxy.entrance.url
    handle.sse_url = proxy.entrance.sse_url
    handle.command = over_stdio.command
    handle.args = over_stdio.args
    return handle
