"""Checks of lists, resources, prompts and logging. They read, and change nothing."""

import contextlib
import re

from ...errors import Failure
from ...masking.secrets import quote
from ...protocol import shapes
from ...protocol.breaches import Flaw
from ...protocol.error_codes import INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND
from ...protocol.lists import KEYS, LISTS
from ...protocol.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from ...values.json_values import as_dict, as_list
from ..check import Check, Findings
from ..probe import UNKNOWN, EndlessList, OverlongList, Probe, items_of
from ..reply import Reply
from ..verdict import Skip, Undecided
from .capabilities import UNKNOWN_URI, refusals_of_list, reply_to_unknown_level

# By RFC 3986, a URI is a scheme and then only these characters.
_URI = re.compile(r"[a-z][a-z\d+.-]*:(?:[\w\-.~:/?#\[\]@!$&'()*+,;=]|%[\da-f]{2})*", re.ASCII | re.IGNORECASE)


@Check(
    "pagination.ends",
    "MUST",
    "Each list has a last page",
    fix="Move the cursor on with each page, and leave nextCursor out of the last.",
    clause="server/utilities/pagination#response-format",
)
async def ends(probe: Probe) -> Findings:
    for kind in probe.declared_lists():
        try:
            await probe.pages(kind)
        except OverlongList as overlong:
            raise Undecided(str(overlong)) from None
        except EndlessList as endless:
            yield str(endless)
        except Failure:
            continue


async def _paged_lists(probe: Probe) -> dict[str, list[Reply]]:
    paged = {}
    for kind in probe.declared_lists():
        with contextlib.suppress(Failure):
            pages = await probe.pages(kind)
            if len(pages) > 1:
                paged[kind] = pages
    if not paged:
        raise Skip("No list has a second page.")
    return paged


@Check(
    "pagination.stable",
    "SHOULD",
    "A cursor gives the same page again",
    fix="Make the cursor name a position, and keep no state for it.",
    clause="server/utilities/pagination#implementation-guidelines",
)
async def stable(probe: Probe) -> Findings:
    for kind, pages in (await _paged_lists(probe)).items():
        cursor = as_dict(pages[0].result)["nextCursor"]
        again = await probe.ask(LISTS[kind].method, {"cursor": cursor}, "for its second page")
        before = _keys_on(pages[1], kind)
        after = _keys_on(again, kind)
        if before != after:
            yield f"The second page of {kind} held {quote(before, 200)}, and then {quote(after, 200)}."


@Check(
    "pagination.cache-scope",
    "MUST",
    "All pages of a list have the same cacheScope",
    fix="Choose the scope for the whole list. If any page is private, all are.",
    clause="server/utilities/caching#interaction-with-pagination",
    revisions=STATELESS_REVISIONS,
)
async def cache_scope(probe: Probe) -> Findings:
    for kind, (first, *later) in (await _paged_lists(probe)).items():
        for page in later:
            for flaw in shapes.page_flaws(probe.revision, as_dict(first.result), as_dict(page.result)):
                yield Flaw(flaw.kind, f"It answered {LISTS[kind].method} with {flaw}.")


def _keys_on(page: Reply, kind: str) -> list[object]:
    return [as_dict(item).get(KEYS[kind]) for item in items_of([page], kind)]


@Check(
    "pagination.invalid-cursor",
    "SHOULD",
    "An invalid cursor gets error -32602",
    fix="Refuse a cursor that you didn't issue.",
    clause="server/utilities/pagination#error-handling",
)
async def invalid_cursor(probe: Probe) -> Findings:
    for kind in await _paged_lists(probe):
        reply = await probe.ask(LISTS[kind].method, {"cursor": UNKNOWN}, "with an invalid cursor")
        if reply.code != INVALID_PARAMS:
            yield str(reply)


@Check(
    "resources.uris",
    "MUST",
    "Each resource has a valid URI",
    fix="Give each URI a scheme, and percent-encode spaces and whatever else RFC 3986 doesn't allow.",
    clause="server/resources#resource",
    stateless_clause="server/resources#custom-uri-schemes",
)
async def uris(probe: Probe) -> Findings:
    for resource in await probe.items("resources"):
        uri = as_dict(resource).get("uri")
        if isinstance(uri, str) and not _URI.fullmatch(uri):
            yield f"'{quote(uri)}' is not a URI."


@Check(
    "resources.templates",
    "portability",
    "A server with resources answers resources/templates/list",
    fix="Answer with an empty list if there are none. Hosts ask every server that declares resources.",
    clause="server/resources#resource-templates",
)
async def templates(probe: Probe) -> Findings:
    probe.require("resources")
    async for refusal in refusals_of_list(probe, "resourceTemplates"):
        yield refusal


@Check(
    "resources.not-found",
    "MUST",
    "An unknown resource gets the error for that",
    fix="Answer with error -32602. Before the stateless era, -32002 is right too.",
    clause="server/resources#error-handling",
    level_since=STATELESS_REVISIONS[0],
)
async def not_found(probe: Probe) -> Findings:
    probe.require("resources")
    reply = await probe.ask("resources/read", {"uri": UNKNOWN_URI}, "for an unknown resource")
    # The newer code is right in older revisions too, so that nobody is told to go back from it.
    right_codes = [INVALID_PARAMS] if probe.is_stateless else [INVALID_PARAMS, RESOURCE_NOT_FOUND]
    if reply.code not in right_codes:
        yield str(reply)


@Check(
    "prompts.unknown",
    "SHOULD",
    "An unknown prompt gets error -32602",
    fix="Answer prompts/get for a name that you don't list with error -32602.",
    clause="server/prompts#error-handling",
)
async def unknown_prompt(probe: Probe) -> Findings:
    probe.require("prompts")
    reply = await probe.ask("prompts/get", {"name": UNKNOWN}, "for an unknown prompt")
    if reply.code != INVALID_PARAMS:
        yield str(reply)


@Check(
    "prompts.missing-argument",
    "SHOULD",
    "A prompt without a required argument gets error -32602",
    fix="Check a prompt's required arguments, and answer with error -32602 if one is missing.",
    clause="server/prompts#error-handling",
)
async def missing_argument(probe: Probe) -> Findings:
    for prompt in map(as_dict, await probe.items("prompts")):
        name = prompt.get("name")
        needs_argument = any(as_dict(argument).get("required") for argument in as_list(prompt.get("arguments")))
        if needs_argument and isinstance(name, str):
            reply = await probe.ask("prompts/get", {"name": name}, f"'{quote(name)}' without arguments")
            if reply.code != INVALID_PARAMS:
                yield str(reply)
            return
    raise Skip("No prompt has a required argument.")


@Check(
    "logging.invalid-level",
    "SHOULD",
    "An unknown log level gets error -32602",
    fix="Answer logging/setLevel with -32602, and no other code, for a level that is not one of syslog's eight.",
    clause="server/utilities/logging#error-handling",
    revisions=HANDSHAKE_REVISIONS,
)
async def invalid_level(probe: Probe) -> Findings:
    reply = await reply_to_unknown_level(probe)
    if reply.code == METHOD_NOT_FOUND:
        raise Skip("The server doesn't know logging/setLevel.")
    if reply.code != INVALID_PARAMS:
        yield str(reply)
