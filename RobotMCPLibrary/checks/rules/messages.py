"""Checks of all that the server has sent during the run, and of how a stdio server ends. They come last."""

import asyncio
from typing import cast

from ...masking.secrets import quote
from ...protocol.revisions import STATELESS_REVISIONS
from ...transports.stdio import StdioTransport
from ..check import Check, Findings
from ..probe import Probe

_EXIT_SECONDS = 5.0
_RETIRED_CODES = (-32002, -32042)
_UNASSIGNED_CODES = range(-32099, -32022)


async def _noted(probe: Probe, faults: list[str]) -> Findings:
    """Yields the faults even if there is no connection, since they may be the reason for that."""
    if not (probe.failure and faults):
        await probe.everything()
    for fault in faults:
        yield fault


@Check(
    "stdio.exits",
    "SHOULD",
    "The server exits when its stdin closes",
    fix="Stop timers and listeners at end-of-file. Otherwise each host has to kill the server, or leaves it running.",
    clause="basic/lifecycle#shutdown",
    stateless_clause="basic/transports/stdio#shutdown",
    level_since=STATELESS_REVISIONS[0],
    transports=("stdio",),
)
async def exits(probe: Probe) -> Findings:
    await probe.everything()
    await probe.connect()
    seconds = min(probe.seconds, _EXIT_SECONDS)
    child = cast(StdioTransport, probe.dispatcher.transport).child
    assert child
    child.close_stdin()
    await asyncio.wait([child.exited], timeout=seconds)
    if not child.exited.done():
        yield f"It still runs {seconds:g} s after end-of-file."
    await probe.close()


@Check(
    "stdio.clean-stdout",
    "MUST",
    "Only MCP messages go to stdout",
    fix="Send banners, logs and print output to stderr.",
    clause="basic/transports#stdio",
    stateless_clause="basic/transports/stdio",
    transports=("stdio",),
    needs_connection=False,
)
async def clean_stdout(probe: Probe) -> Findings:
    async for junk in _noted(probe, probe.record.junk_on_stdout):
        yield junk


@Check(
    "messages.json-rpc",
    "MUST",
    "Each message is JSON-RPC 2.0, and each answer is to a request",
    fix='Send "jsonrpc": "2.0", one answer for each request, and errors with a whole-number code and a message.',
    clause="basic#messages",
    needs_connection=False,
)
async def json_rpc(probe: Probe) -> Findings:
    async for breach in _noted(probe, probe.record.breaches):
        yield breach


@Check(
    "messages.schema",
    "MUST",
    "Results and notifications fit the schema of the revision",
    fix="Send the field that is named, with the type that the schema gives it.",
    clause="basic#schema",
    needs_connection=False,
)
async def schema(probe: Probe) -> Findings:
    from ...protocol import shapes

    record = await probe.everything()
    for method, result in record.results:
        problem = shapes.result_problem(method, probe.revision, result)
        if problem:
            yield f"In the result of {method}, {problem}."
    for message in record.unasked:
        problem = shapes.notification_problem(probe.revision, message)
        if problem:
            yield f"In {quote(message['method'])}, {problem}."


@Check(
    "messages.error-codes",
    "MUST",
    "No error has a retired or unassigned code",
    fix="Use -32602 for a missing resource. Keep your own codes outside -32768 to -32000.",
    clause="basic#error-codes",
    revisions=STATELESS_REVISIONS,
    needs_connection=False,
)
async def error_codes(probe: Probe) -> Findings:
    for error in (await probe.everything()).errors:
        if error["code"] in _RETIRED_CODES or error["code"] in _UNASSIGNED_CODES:
            yield f"It sent the error {quote(error, 200)}."


@Check(
    "messages.requests",
    "MUST",
    "The server asks the client for nothing that it hasn't declared",
    fix="Look at the client's capabilities first. In the stateless era, answer with input_required instead.",
    clause="architecture#capability-negotiation",
    stateless_clause="basic/patterns/mrtr",
    needs_connection=False,
)
async def requests(probe: Probe) -> Findings:
    for message in (await probe.everything()).unasked:
        is_allowed = message["method"] == "ping" and not probe.is_stateless
        if "id" in message and not is_allowed:
            yield f"It sent the request {quote(message['method'])}."


@Check(
    "messages.logs",
    "MUST",
    "Log messages come only where they are agreed",
    fix="Declare the logging capability. In the stateless era, log only for a request that names a logLevel.",
    clause="server/utilities/logging#capabilities",
    stateless_clause="server/utilities/logging#per-request-log-level",
    needs_connection=False,
)
async def logs(probe: Probe) -> Findings:
    record = await probe.everything()
    if "logging" in probe.capabilities and not probe.is_stateless:
        return
    for message in record.unasked:
        if message["method"] == "notifications/message":
            yield f"It sent the log message {quote(message.get('params'), 200)}."
