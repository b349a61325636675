"""Checks of all that the server has sent during the run, and of how a stdio server ends. They come last."""

import asyncio
from collections.abc import AsyncIterator
from typing import cast

from ...client.queued_answers import CAPABILITY_FOR
from ...masking.secrets import quote
from ...protocol import shapes
from ...protocol.breaches import Flaw, Kind
from ...protocol.expectations import CAPABILITIES_BIND_FROM
from ...protocol.lists import LISTS
from ...protocol.meta import VALID_KEY
from ...protocol.revisions import STATELESS_REVISIONS
from ...transports.stdio import StdioTransport
from ...values.json_values import as_dict, as_list
from ..check import Check, Findings, since
from ..probe import Probe

_EXIT_SECONDS = 5.0
_RETIRED_CODES = (-32002, -32042)
_UNASSIGNED_CODES = range(-32099, -32022)
_OF_JSON_RPC = (Kind.JUNK, Kind.ENVELOPE, Kind.STRAY_ANSWER, Kind.REUSED_ID)
# These kinds of breach have checks of their own, so the checks of a message's form leave them out.
_OF_LOGS = (Kind.UNDECLARED_LOG, Kind.STRAY_LOG)
_UNWANTED = (Kind.STRAY_PROGRESS, Kind.PROGRESS_ORDER, Kind.UNDECLARED_CHANGE, Kind.STRAY_CHANGE, Kind.STRAY_CANCEL)


async def _noted(probe: Probe, faults: list[Flaw]) -> AsyncIterator[Flaw]:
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
    fix='Send "jsonrpc": "2.0", one answer for each request, and errors with a whole-number code and a message. '
    "Give each request of your own a new id.",
    clause="basic#messages",
    needs_connection=False,
)
async def json_rpc(probe: Probe) -> Findings:
    async for breach in _noted(probe, probe.record.breaches):
        if breach.kind in _OF_JSON_RPC:
            yield breach


@Check(
    "messages.schema",
    "MUST",
    "Results and notifications fit the schema of the revision",
    fix="Send the field that is named as the schema describes it. Leave an optional field out, and don't send null. "
    "Cut text only between characters.",
    clause="basic#schema",
    needs_connection=False,
)
async def schema(probe: Probe) -> Findings:
    record = await probe.everything()
    for breach in record.breaches:
        if breach.kind not in _OF_JSON_RPC + _OF_LOGS + _UNWANTED:
            yield breach
    for method, result in record.results:
        for flaw in shapes.result_flaws(method, probe.revision, result, with_tools=False):
            yield Flaw(flaw.kind, f"In the result of {method}, {flaw}.")
    for flaw in record.flaws_of_notifications:
        if flaw.kind not in _OF_LOGS + _UNWANTED:
            yield flaw
    for message in record.unasked:
        if "id" in message:
            for flaw in shapes.request_flaws(probe.revision, message):
                yield Flaw(flaw.kind, f"In its request {quote(message['method'])}, {flaw}.")


@Check(
    "messages.meta-keys",
    "MUST",
    "Each key in _meta has the form that MCP prescribes",
    fix="Write a key like com.example/my-name. Its name begins and ends with a letter or a digit.",
    clause="basic#meta",
    revisions=since("2025-06-18"),
    needs_connection=False,
)
async def meta_keys(probe: Probe) -> Findings:
    record = await probe.everything()
    holders = [(message["method"], message.get("params")) for message in record.unasked]
    for method, result in record.results:
        holders.append((method, result))
        for key in (*LISTS, "contents", "content"):
            holders += [(method, item) for item in as_list(result.get(key))]
    for method, holder in holders:
        for key in as_dict(as_dict(holder).get("_meta")):
            if not VALID_KEY.fullmatch(key):
                yield f"In {quote(method, 200)}, it sent the key '{quote(key, 200)}'."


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
    clause="basic/lifecycle#operation",
    stateless_clause="basic/patterns/mrtr",
    level_since=CAPABILITIES_BIND_FROM,
    needs_connection=False,
)
async def requests(probe: Probe) -> Findings:
    for message in (await probe.everything()).unasked:
        if "id" not in message:
            continue
        finding = f"It sent the request {quote(message['method'])}."
        if probe.is_stateless:
            yield Flaw(Kind.STATELESS_REQUEST, finding)
        elif message["method"] in CAPABILITY_FOR:  # The checks declare no capability.
            yield Flaw(Kind.UNOFFERED_REQUEST, finding)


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
    for message in record.unasked:
        if message["method"] != "notifications/message":
            continue
        finding = f"It sent the log message {quote(message.get('params'), 200)}."
        if probe.capabilities.get("logging") is None:
            yield Flaw(Kind.UNDECLARED_LOG, finding)
        if probe.is_stateless:  # No request of the checks names a level.
            yield Flaw(Kind.STRAY_LOG, finding)


@Check(
    "messages.notifications",
    "MUST",
    "Progress and changes are reported only where they are agreed",
    fix="Report progress only for an open request's token, and a change only if you declare it. "
    "Cancel only requests of your own. "
    "In the stateless era, a change goes only to a subscription that asks for it.",
    clause="basic/lifecycle#operation",
    stateless_clause="basic/patterns/subscriptions",
    needs_connection=False,
)
async def notifications(probe: Probe) -> Findings:
    record = await probe.everything()
    # What came before the server had declared anything is among the breaches.
    for flaw in record.breaches + record.flaws_of_notifications:
        if flaw.kind in _UNWANTED:
            yield flaw
