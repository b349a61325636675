"""`rfmcp fake`: the fake servers as programs of their own."""

import argparse
import contextlib
import os
import sys
from pathlib import Path

from ..errors import UsageError
from ..masking import secrets
from ..protocol.revisions import REVISIONS
from ..runtime import sdk

_PORTS = {"http": 3002, "oauth": 4002}


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("fake", help="run a fake MCP server", description="Run a fake MCP server.")
    parser.add_argument("kind", choices=["stdio", *_PORTS], help="stdio, Streamable HTTP, or HTTP behind OAuth")
    parser.add_argument("--port", help="default: $PORT, else 3002 for http and 4002 for oauth; 0 picks a free one")
    parser.add_argument("--config", type=Path, metavar="FILE", help="tools, resources, prompts and faults, as JSON")
    parser.add_argument("--contract", type=Path, metavar="FILE", help="offer what this contract lists")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="answer as the server in this recording did")
    parser.add_argument("--protocol", choices=["auto", *REVISIONS], metavar="REVISION", help="speak only this one")
    parser.add_argument("--page-size", type=int, metavar="N", help="the most items on a page of a list")
    parser.add_argument("--transport", choices=["http", "sse"], help="sse is the older HTTP+SSE")
    parser.add_argument("--resumable", action="store_const", const=True, help="let clients resume event streams")
    parser.add_argument("--token", metavar="KEY", help="require this API key; default for http: $FAKE_TOKEN")
    parser.add_argument("--allow-host", action="append", metavar="NAME", help="admit this name in Host and Origin")
    parser.add_argument("--log", type=Path, metavar="FILE", help="add each exchange to it, as a line of masked JSON")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    try:
        with contextlib.ExitStack() as at_exit:
            return _serve(options, at_exit)
    except KeyboardInterrupt:
        return 130


def _serve(options: argparse.Namespace, at_exit: contextlib.ExitStack) -> int:
    if options.kind == "stdio" and options.port:
        raise UsageError("The stdio fake has no port.")
    port = port_of(options) if options.kind in _PORTS else 0

    sdk.load()
    import asyncio

    from ..contracts import contract_file
    from ..servers.fake import config
    from ..servers.fake.backend import front_for
    from ..servers.front import standalone
    from . import fake_log

    contract = contract_file.read(options.contract) if options.contract else None
    origin = contract_file.read_origin(options.contract) if options.contract else None
    environment = standalone.given_environment()
    access = _access(options)
    fake = config.build(
        environment, options.config, contract, options.protocol, options.page_size, origin, access, options.replay
    )
    misses = _Misses()
    if fake.replay:
        secrets.learn_environment()
        fake.replay.on_miss = misses.report
    # Nobody could ask for the record, and it would grow for as long as the process runs.
    front = front_for(fake, "stdio" if options.kind == "stdio" else "http", recording=False)
    if options.log:
        at_exit.enter_context(fake_log.kept(options.log, front.record))
    if options.kind == "stdio":
        return asyncio.run(standalone.over_stdio(front)) or misses.exit_code
    surround = None
    if options.kind == "oauth":
        from ..servers.oauth.fake import OAuthFake
        from ..servers.oauth.options import Options

        surround = OAuthFake(fake, Options.from_environment(os.environ))
        surround.check_tool_scopes()
    return asyncio.run(standalone.over_http(front, port, surround))


class _Misses:
    """Tells of the calls that a recording lacks, since the client may keep its errors to itself."""

    exit_code = 0

    def report(self, said: str) -> None:
        self.exit_code = 1
        with contextlib.suppress(BrokenPipeError):
            print(secrets.mask(f"rfmcp: {said}"), file=sys.stderr, flush=True)


def _access(options: argparse.Namespace) -> dict[str, object]:
    token = options.token
    if token is None and options.kind == "http":
        token = os.environ.get("FAKE_TOKEN")
    return {
        "transport": options.transport,
        "resumable": options.resumable,
        "token": token,
        "allowHost": options.allow_host,
    }


def port_of(options: argparse.Namespace) -> int:
    text = (options.port or os.environ.get("PORT") or str(_PORTS[options.kind])).strip()
    if not text.isdecimal():
        source = "--port" if options.port else "PORT"
        raise UsageError(f"{source} is '{text}', which is not a port number.")
    return int(text)
