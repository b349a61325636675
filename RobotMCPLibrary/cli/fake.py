"""`rfmcp fake`: the fake servers as programs of their own."""

import argparse
import os
from pathlib import Path

from ..errors import UsageError
from ..protocol.revisions import REVISIONS
from ..runtime import sdk

_PORTS = {"http": 3002, "oauth": 4002}


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("fake", help="run a fake MCP server", description="Run a fake MCP server.")
    parser.add_argument("kind", choices=["stdio", *_PORTS], help="stdio, Streamable HTTP, or HTTP behind OAuth")
    parser.add_argument("--port", help="default: $PORT, else 3002 for http and 4002 for oauth; 0 picks a free one")
    parser.add_argument("--config", type=Path, metavar="FILE", help="tools, resources, prompts and faults, as JSON")
    parser.add_argument("--contract", type=Path, metavar="FILE", help="offer what this contract lists")
    parser.add_argument("--protocol", choices=["auto", *REVISIONS], metavar="REVISION", help="speak only this one")
    parser.add_argument("--page-size", type=int, metavar="N", help="the most items on a page of a list")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    try:
        return _serve(options)
    except KeyboardInterrupt:
        return 130


def _serve(options: argparse.Namespace) -> int:
    if options.kind == "stdio" and options.port:
        raise UsageError("The stdio fake has no port.")
    port = port_of(options) if options.kind in _PORTS else 0

    sdk.load()
    import asyncio

    from ..contracts import contract_file
    from ..servers.fake import config
    from ..servers.front import standalone

    fake = config.build(
        "stdio" if options.kind == "stdio" else "http",
        dict(os.environ),
        options.config,
        contract_file.read(options.contract) if options.contract else None,
        options.protocol,
        options.page_size,
    )
    fake.recording = False
    if options.kind == "stdio":
        return asyncio.run(standalone.over_stdio(fake))
    surround = None
    if options.kind == "oauth":
        from ..servers.oauth.fake import from_environment

        surround = from_environment(fake, os.environ)
    return asyncio.run(standalone.over_http(fake, port, surround))


def port_of(options: argparse.Namespace) -> int:
    text = (options.port or os.environ.get("PORT") or str(_PORTS[options.kind])).strip()
    if not text.isdecimal():
        raise UsageError(f"{'--port' if options.port else 'PORT'} is '{text}', which is not a port number.")
    return int(text)
