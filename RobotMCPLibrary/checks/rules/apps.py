"""Checks of MCP Apps. They read each UI that a tool names, as a client that declares the extension."""

import contextlib
from dataclasses import dataclass
from functools import partial

from ...client.cursors import Cursors
from ...masking.secrets import quote
from ...protocol import apps
from ...protocol.meta import APP_TYPE, APPS_EXTENSION, capabilities_for
from ...values.json_values import Json, as_dict, as_list
from ..check import Check, Findings
from ..probe import Probe
from ..reply import Reply
from ..verdict import Skip, Undecided

_SPECIFICATION = f"https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/{apps.REVISION}/apps.mdx"
_DECLARED = {"apps": None}


@dataclass
class _Ui:
    tool: Json
    reply: Reply | None  # A URI that isn't ui:// is not read.

    @property
    def uri(self) -> str:
        return str(apps.resource_uri(self.tool))

    @property
    def content(self) -> Json | None:
        return apps.content_of(self.reply.result, self.uri) if self.reply else None

    def finding(self, problem: str) -> str:
        return f"Tool '{quote(self.tool.get('name'), 200)}' has the UI '{quote(self.uri, 200)}': {problem}."


async def _listed(probe: Probe, kind: str) -> list[Json]:
    with contextlib.suppress(Skip):
        return list(map(as_dict, await probe.items(kind)))
    return []


async def _read_uis(probe: Probe) -> list[_Ui]:
    # Only a server that shows a sign of apps is started once more.
    may_have_apps = (
        APPS_EXTENSION in as_dict(probe.capabilities.get("extensions"))
        or any(apps.resource_uri(tool) is not None for tool in await _listed(probe, "tools"))
        or any(apps.is_ui_uri(resource.get("uri")) for resource in await _listed(probe, "resources"))
    )
    if not may_have_apps:
        return []
    async with probe.fresh_start() as dispatcher:
        greeting = await probe.greet(dispatcher, declared=_DECLARED)
        capabilities = {"clientCapabilities": capabilities_for(_DECLARED, probe.revision)}
        ask = partial(probe.ask, meta=capabilities, dispatcher=dispatcher)
        cursors = Cursors("It", "tools/list")
        pages = [await ask("tools/list") if greeting.result else greeting]
        while (cursor := as_dict(pages[-1].result).get("nextCursor")) is not None:
            pages.append(await ask("tools/list", {"cursor": cursors.follow(cursor)}))
        if pages[-1].result is None:
            raise Undecided(f"With the extension declared: {pages[-1]}")
        tools = [tool for page in pages for tool in as_list(as_dict(page.result).get("tools"))]
        uis = [_Ui(tool, None) for tool in tools if apps.resource_uri(tool) is not None]
        uris = dict.fromkeys(ui.uri for ui in uis if apps.is_ui_uri(ui.uri))
        replies = {uri: await ask("resources/read", {"uri": uri}) for uri in uris}
        return [_Ui(ui.tool, replies.get(ui.uri)) for ui in uis]


async def _uis(probe: Probe) -> list[_Ui]:
    probe.require_opening()
    probe.require("tools")
    uis = await probe.once("apps", lambda: _read_uis(probe))
    if not uis:
        raise Skip("No tool names a UI.")
    return uis


async def _readable_uis(probe: Probe) -> list[tuple[_Ui, Json]]:
    readable = [(ui, ui.content) for ui in await _uis(probe) if ui.content]
    if not readable:
        raise Skip("No UI can be read.")
    return readable


@Check(
    "apps.resource",
    "MUST",
    "The UI that a tool names is a ui:// resource that can be read",
    fix="Serve a resource with the very URI that is in the tool's _meta.ui.resourceUri.",
    clause=f"{_SPECIFICATION}#resource-discovery",
    needs_connection=False,
)
async def resource(probe: Probe) -> Findings:
    for ui in await _uis(probe):
        if not ui.reply:
            yield ui.finding("it doesn't start with ui://")
        elif not ui.content:
            yield f"{ui.finding('it can not be read')} {ui.reply}"


@Check(
    "apps.content",
    "MUST",
    f"Each UI is HTML of the type {APP_TYPE}",
    fix="Give that mimeType, and text or blob, in the result of resources/read.",
    clause=f"{_SPECIFICATION}#content-requirements",
    needs_connection=False,
)
async def content(probe: Probe) -> Findings:
    for ui, item in await _readable_uis(probe):
        for problem in apps.content_problems(item):
            yield ui.finding(problem)


@Check(
    "apps.csp",
    "portability",
    "The CSP of a UI is where hosts read it, and lists origins",
    fix="Put it in _meta.ui.csp of the item that resources/read returns.",
    clause=f"{_SPECIFICATION}#ui-resource-format",
    needs_connection=False,
)
async def csp(probe: Probe) -> Findings:
    listed = await _listed(probe, "resources")
    with_csp = [resource.get("uri") for resource in listed if "csp" in apps.ui_of(resource)]
    for ui, item in await _readable_uis(probe):
        problems = [*apps.csp_problems(item), *apps.ignored_csp(ui.tool, item)]
        if "csp" not in apps.ui_of(item):
            if ui.uri in with_csp:
                problems.append("its CSP is only in resources/list, where a host need not look")
            if ui.reply and "csp" in apps.ui_of(ui.reply.result):
                problems.append("its CSP is beside contents, where hosts ignore it")
        for problem in problems:
            yield ui.finding(problem)
