"""Tool coverage as suite metadata, which the report, the log and the xUnit file all show.

Metadata is also what pabot and rebot carry into a merged result, so a table is written such that it can be read back.
"""

import math
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from ..masking import secrets
from ..runtime.tool_usage import Calls, Requirement, Server

_COLUMNS = "| =Tool= | =Calls= | =Errors= | =Mean (ms)= | =Slowest (ms)= |"
_NOT_LISTED = " _(not listed)_"
_NEVER_CALLED = "_Never called:_ "
# Robot's markup has no escapes, so what it would take for a cell, a link, an image or emphasis is percent-encoded.
_MARKUP = r"""[%|*\[\]`,=]|:(?=//)|(?:^|(?<=[ "'(]))_|[^\S ]|^ | $"""


@dataclass
class Table:
    servers: dict[str, Server] = field(default_factory=dict)
    requirements: set[Requirement] = field(default_factory=set)

    def __str__(self) -> str:
        parts = []
        for name, server in sorted(self.servers.items()):
            parts.append(f"Server *{_encode(name)}*: {share(server)}.")
            if server.calls:
                rows = (_row(tool, calls, tool in server.listed) for tool, calls in sorted(server.calls.items()))
                parts.append("\n".join([_COLUMNS, *rows]))
            if never_called := server.never_called:
                parts.append(_NEVER_CALLED + ", ".join(map(_encode, never_called)))
        for requirement in sorted(self.requirements, key=repr):
            whose = "each server" if requirement.server is None else f"*{_encode(requirement.server)}*"
            parts.append(f"Required of {whose}: {requirement.percent:g}%.")
        return "\n\n".join(parts)

    def add(self, text: str) -> None:
        """Add what another table has written."""
        server = Server()
        for line in text.splitlines():
            if found := re.match(r"Server \*(.*)\*: ", line):
                server = self.servers.setdefault(_decode(found[1]), Server())
            elif found := re.fullmatch(r"\| (.*) \| (\d+) \| (\d+) \| ([\d.]+) \| ([\d.]+) \|", line):
                tool, count = _decode(found[1].removesuffix(_NOT_LISTED)), int(found[2])
                calls = Calls(count, int(found[3]), count * float(found[4]) / 1000, float(found[5]) / 1000)
                server.add(Server(set() if found[1].endswith(_NOT_LISTED) else {tool}, {tool: calls}))
            elif line.startswith(_NEVER_CALLED):
                server.listed.update(map(_decode, line.removeprefix(_NEVER_CALLED).split(", ")))
            elif found := re.fullmatch(r"Required of (?:each server|\*(.*)\*): (.+)%\.", line):
                self.requirements.add(Requirement(float(found[2]), found[1] and _decode(found[1])))


def share(server: Server) -> str:
    if not server.listed:
        return "no tools were listed"
    # Rounded down, so that 100% means all.
    percent = math.floor(server.percent * 10) / 10
    return f"{len(server.called):,} of {len(server.listed):,} tools called ({percent:g}%)"


def _row(tool: str, calls: Calls, listed: bool) -> str:
    mean, slowest = 1000 * calls.seconds / calls.count, 1000 * calls.slowest
    name = _encode(tool) + ("" if listed else _NOT_LISTED)
    return f"| {name} | {calls.count} | {calls.errors} | {mean:.1f} | {slowest:.1f} |"


def _encode(name: str) -> str:
    text = secrets.visible(secrets.mask(name))
    return re.sub(_MARKUP, lambda found: quote(found[0], safe="").replace("_", "%5F"), text) or "%"


def _decode(text: str) -> str:
    return "" if text == "%" else unquote(text)
