"""What the checks of authorization share: how one is declared, and what it needs to be known before it applies."""

from collections.abc import Collection

from ...errors import Failure
from ...values.json_values import Json
from ..check import Check, Level, since
from ..discovery import Discovery, discover
from ..probe import Probe
from ..verdict import Skip, Undecided

_WITH_RESOURCE_METADATA = since("2025-06-18")


def auth_check(
    name: str,
    level: Level,
    rule: str,
    *,
    fix: str,
    heading: str,
    page: str = "",
    heading_in_2025_03_26: str = "",
    revisions: Collection[str] = _WITH_RESOURCE_METADATA,
    level_since: str = "",
) -> Check:
    """`heading` is on the page about authorization, and `page` is the subpage that the stateless era moved it to."""
    return Check(
        f"auth.{name}",
        level,
        rule,
        fix=fix,
        clause=f"basic/authorization#{heading}",
        stateless_clause=f"basic/authorization{page}#{heading}",
        clause_in={"2025-03-26": f"basic/authorization#{heading_in_2025_03_26 or heading}"},
        revisions=revisions,
        level_since=level_since,
        transports=("http",),
        needs_connection=False,
    )


async def require_discovery(probe: Probe) -> Discovery:
    if not probe.is_locked_out:
        await probe.connect()
    try:
        return await discover(probe)
    except Failure as failure:
        raise Undecided(str(failure)) from None


async def require_oauth(probe: Probe) -> Discovery:
    found = await require_discovery(probe)
    if not found.uses_oauth:
        raise Skip("The server doesn't use OAuth.")
    return found


async def require_resource_metadata(probe: Probe) -> Json:
    found = await require_oauth(probe)
    if found.resource.content is None:
        raise Skip("It needs the resource metadata.")
    return found.resource.content
