"""`rfmcp proxy`: a proxy before a real server, as a program of its own."""

import argparse
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Failure, UsageError
from ..masking import secrets
from ..runtime import sdk
from . import server

if TYPE_CHECKING:
    from ..client.targets import Target
    from ..servers.proxy.running import Proxy

# A shell gives this plus the signal's number as the exit code of a process that a signal has ended.
_BY_SIGNAL = 128


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "proxy",
        usage=server.USAGE,
        help="stand between a client and a server, to judge or record them",
        description="Passes on all that a client and a server say, and tells of breaches on stderr.",
        epilog="A client starts this command as its stdio server, or with --port reaches it at the URL that it prints.",
    )
    server.add_options(parser)
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a recording, which a fake can replay")
    parser.add_argument("--port", type=int, metavar="N", help="serve HTTP on 127.0.0.1; 0 picks a free port")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if options.protocol not in (None, "auto"):
        raise UsageError("A proxy has no --protocol of its own: each client agrees on a revision with the server.")
    secrets.learn_environment()
    target = server.target_of(options)
    _refuse_circle(target, options)
    connection, seconds = server.connection_to(target, options)

    sdk.load()
    from ..runtime import loop, scopes
    from ..servers.front import standalone
    from ..servers.front.judge import Judge
    from ..servers.proxy.running import Proxy
    from ..servers.recordings.recorder import Recorder

    is_over_stdio = options.port is None
    # Nobody could ask for the requests, and they would pile up for as long as the process runs.
    proxy = Proxy(target, connection, seconds, keeps_requests=False)
    judge = Judge(proxy.label, connection.tolerated)
    proxy.front.judge = proxy.server.judge = judge
    proxy.front.record.observers.append(judge)
    judge.tell = proxy.server.tell = _tell
    proxy.server.tell_stderr = _print
    if options.record:
        # A host may start its stdio server many times in one sitting, and even several times at once.
        proxy.record_with(Recorder(options.record, adding=is_over_stdio, on_failure=_tell))
    signal.signal(signal.SIGTERM, _exit_for_signal)
    try:
        return loop.run(standalone.over_stdio(proxy.front) if is_over_stdio else _over_http(proxy, options.port))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        loop.run(proxy.stop())
        _tell_if_any(judge.take_failure(scopes.current(), at_its_end=True))


async def _over_http(proxy: "Proxy", port: int) -> int:
    running = await proxy.listen(port)
    # This is the one place where the key in a URL is shown.
    print(f"MCP proxy listening on {proxy.entrance.url}", flush=True)
    print(f"For the older HTTP+SSE: {proxy.entrance.sse_url}", flush=True)
    crash = await running.crashed
    return crash.code


def _refuse_circle(target: "Target", options: argparse.Namespace) -> None:
    """It is an easy slip to put this command in the very entry that it names, and each would start the next."""
    if not options.config or "proxy" not in target.args or "--config" not in target.args:
        return
    position = list(target.args).index("--config")
    named = target.args[position + 1 : position + 3]
    file, name = options.config
    if len(named) == 2 and Path(named[0]).name == Path(file).name and named[1] == name:
        raise UsageError(f"The entry '{secrets.quote(name)}' starts this proxy. Name the real server's entry.")


def _exit_for_signal(number: int, _frame: object) -> None:
    sys.exit(_BY_SIGNAL + number)


def _tell_if_any(failure: Failure | None) -> None:
    if failure:
        _tell(str(failure))


def _tell(text: str) -> None:
    _print(f"rfmcp: {text}")


def _print(text: str) -> None:
    print(secrets.mask(text), file=sys.stderr, flush=True)
