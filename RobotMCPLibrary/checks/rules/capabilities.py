"""Checks that a server has what it declares, and declares what it has."""

import contextlib
import re

from ...errors import Failure
from ...protocol.error_codes import METHOD_NOT_FOUND
from ...protocol.revisions import HANDSHAKE_REVISIONS
from ...values.json_values import Json, as_dict, as_list, canonical
from ..check import Check, Findings, since
from ..probe import UNKNOWN, EndlessList, Probe, items_of
from ..reply import Reply
from ..verdict import Skip, Undecided

_CAPABILITIES = ("tools", "resources", "prompts")
_COMPLETIONS_DECLARED_FROM = "2025-03-26"
_MOST_COMPLETED = 10
_FIRST_VARIABLE = re.compile(r"\{[+#./;?&]?(\w+)")
UNKNOWN_URI = f"{UNKNOWN}://resource"


async def refusals_of_list(probe: Probe, kind: str) -> Findings:
    # A list without an end is a matter for pagination.ends.
    with contextlib.suppress(EndlessList):
        pages = await probe.pages(kind)
        if pages[-1].result is None:
            yield str(pages[-1])
        for page in pages:
            if page.result is not None and not isinstance(page.result.get(kind), list):
                yield f"{page} It has no list of {kind}."


@Check(
    "capabilities.declared",
    "MUST",
    "What the server declares, it lists",
    fix="Answer the list request, with an empty list if need be, or drop the capability.",
    clause="architecture#capability-negotiation",
)
async def declared(probe: Probe) -> Findings:
    kinds = [kind for kind in _CAPABILITIES if kind in probe.capabilities]
    if not kinds:
        raise Skip("The server declares no tools, resources or prompts.")
    for kind in kinds:
        async for refusal in refusals_of_list(probe, kind):
            yield refusal


@Check(
    "capabilities.undeclared",
    "MUST",
    "What the server lists or completes, it declares",
    fix="Declare the capability. Hosts don't ask for what isn't declared.",
    clause="server/tools#capabilities",
)
async def undeclared(probe: Probe) -> Findings:
    for kind in _CAPABILITIES:
        if kind in probe.capabilities:
            continue
        # A server owes no answer about a capability that it hasn't declared.
        with contextlib.suppress(Failure):
            items = items_of(await probe.pages(kind), kind)
            if items:
                yield f"It lists {len(items):,} {kind}, but doesn't declare the {kind} capability."
    if "completions" not in probe.capabilities and probe.revision >= _COMPLETIONS_DECLARED_FROM:
        with contextlib.suppress(Failure, Skip):
            for params in await _things_to_complete(probe):
                reply = await probe.ask("completion/complete", params)
                if as_dict(as_dict(reply.result).get("completion")).get("values"):
                    yield f"{reply} It doesn't declare the completions capability."
                    return
                if reply.code == METHOD_NOT_FOUND:
                    return


async def _things_to_complete(probe: Probe) -> list[Json]:
    """Returns the params of completion/complete for the first few arguments of prompts and templates."""
    found: list[tuple[Json, object]] = [({"type": "ref/prompt", "name": UNKNOWN}, UNKNOWN)]
    with contextlib.suppress(Skip):
        for prompt in map(as_dict, await probe.items("prompts")):
            ref = {"type": "ref/prompt", "name": prompt.get("name")}
            found += [(ref, as_dict(argument).get("name")) for argument in as_list(prompt.get("arguments"))]
    with contextlib.suppress(Skip):
        for template in map(as_dict, await probe.items("resourceTemplates")):
            uri = str(template.get("uriTemplate"))
            found += [({"type": "ref/resource", "uri": uri}, name) for name in _FIRST_VARIABLE.findall(uri)]
    return [{"ref": ref, "argument": {"name": name, "value": ""}} for ref, name in found[:_MOST_COMPLETED]]


@Check(
    "capabilities.tool-calls",
    "MUST",
    "A server that declares tools knows tools/call",
    fix="Answer tools/call. For an unknown tool the error is -32602, since -32601 says that the method is missing.",
    clause="server/tools#calling-tools",
)
async def tool_calls(probe: Probe) -> Findings:
    await probe.items("tools")  # With no tool to call, nobody misses the method.
    reply = await probe.ask("tools/call", {"name": UNKNOWN, "arguments": {}}, "for an unknown tool")
    if _lacks_method(reply, "tools/call", "tool"):
        yield str(reply)


@Check(
    "capabilities.resource-reads",
    "MUST",
    "A server that lists resources knows resources/read",
    fix="Answer resources/read. For an unknown resource, don't use -32601, which says that the method is missing.",
    clause="architecture#capability-negotiation",
)
async def resource_reads(probe: Probe) -> Findings:
    try:
        await probe.items("resources")
    except Skip:
        await probe.items("resourceTemplates")
    reply = await probe.ask("resources/read", {"uri": UNKNOWN_URI}, "for an unknown resource")
    if _lacks_method(reply, "resources/read", "resource"):
        yield str(reply)


@Check(
    "capabilities.prompt-gets",
    "MUST",
    "A server that lists prompts knows prompts/get",
    fix="Answer prompts/get. For an unknown prompt the error is -32602, since -32601 says that the method is missing.",
    clause="architecture#capability-negotiation",
)
async def prompt_gets(probe: Probe) -> Findings:
    await probe.items("prompts")
    reply = await probe.ask("prompts/get", {"name": UNKNOWN}, "for an unknown prompt")
    if _lacks_method(reply, "prompts/get", "prompt"):
        yield str(reply)


@Check(
    "capabilities.subscribe",
    "MUST",
    "A server that declares subscribe knows resources/subscribe",
    fix="Answer resources/subscribe, or drop subscribe from the resources capability.",
    clause="architecture#capability-negotiation",
    revisions=HANDSHAKE_REVISIONS,
)
async def subscribe(probe: Probe) -> Findings:
    if not as_dict(probe.capabilities.get("resources")).get("subscribe"):
        raise Skip("The server doesn't declare resources.subscribe.")
    reply = await probe.ask("resources/subscribe", {"uri": UNKNOWN_URI}, "for an unknown resource")
    if _lacks_method(reply, "resources/subscribe", "resource"):
        yield str(reply)
    elif reply.result is not None:
        await probe.ask("resources/unsubscribe", {"uri": UNKNOWN_URI})


@Check(
    "capabilities.log-level",
    "SHOULD",
    "A server that declares logging knows logging/setLevel",
    fix="Answer logging/setLevel. Clients may send it to any server that declares logging.",
    clause="server/utilities/logging#setting-log-level",
    revisions=HANDSHAKE_REVISIONS,
)
async def log_level(probe: Probe) -> Findings:
    reply = await reply_to_unknown_level(probe)
    if reply.code == METHOD_NOT_FOUND:
        yield str(reply)


async def reply_to_unknown_level(probe: Probe) -> Reply:
    probe.require("logging")
    params = {"level": UNKNOWN}
    return await probe.once("unknown level", lambda: probe.ask("logging/setLevel", params, "for an unknown level"))


def _lacks_method(reply: Reply, method: str, thing: str) -> bool:
    """Judges the reply to a request for a `thing`, such as a tool, that the server doesn't have."""
    if reply.status == 403:
        raise Skip(f"{reply} The server wants credentials that allow it.")
    if not reply.message:
        if reply.status in (405, 501):
            return True
        raise Undecided(f"{reply} That doesn't show whether it knows the method.")
    # Many servers use the code of a missing method for a missing thing too, and only their words tell which it is.
    words = canonical(reply.error).lower().replace(method, "")
    is_about_the_thing = UNKNOWN in words or re.search(rf"(?<![a-z]){thing}(?![a-z])", words) is not None
    return reply.code == METHOD_NOT_FOUND and not is_about_the_thing


@Check(
    "capabilities.completions",
    "SHOULD",
    "A server that declares completions knows completion/complete",
    fix="Answer completion/complete, or drop the capability.",
    clause="server/utilities/completion#capabilities",
    revisions=since(_COMPLETIONS_DECLARED_FROM),
)
async def completions(probe: Probe) -> Findings:
    probe.require("completions")
    params = {"ref": {"type": "ref/prompt", "name": UNKNOWN}, "argument": {"name": UNKNOWN, "value": ""}}
    reply = await probe.ask("completion/complete", params)
    if reply.code == METHOD_NOT_FOUND:
        yield str(reply)
