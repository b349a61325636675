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
_HEADING = r"Server \*(?P<server>.*)\*: .*"
_ROW = r"\| (?P<tool>.*) \| (?P<calls>\d+) \| (?P<errors>\d+) \| (?P<mean>[\d.]+) \| (?P<slowest>[\d.]+) \|"
_REQUIRED = r"Required of (?:each server|\*(?P<server>.*)\*): (?P<percent>[\d.e-]+)%\."
# Robot's markup has no escapes, so what it would take for a cell, a link, an image or emphasis is percent-encoded.
_MARKUP = r"""[%|*\[\]`,=]|:(?=//)|(?:^|(?<=[ "'(]))_|[^\S ]|^ | $"""


class UnreadableTable(ValueError):
    """A table in a result is not as this module writes it."""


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
            if server.never_called:
                parts.append(_NEVER_CALLED + ", ".join(map(_encode, server.never_called)))
        for requirement in sorted(self.requirements, key=repr):
            whose = "each server" if requirement.server is None else f"*{_encode(requirement.server)}*"
            parts.append(f"Required of {whose}: {requirement.percent:g}%.")
        return "\n\n".join(parts)

    def add(self, text: str) -> None:
        """Adds what another table has written. A line that can't be read is an error, since it may hold calls."""
        server = Server()
        for line in text.splitlines():
            heading = re.fullmatch(_HEADING, line)
            row = re.fullmatch(_ROW, line)
            required = re.fullmatch(_REQUIRED, line)
            if heading:
                server = self.servers.setdefault(_decode(heading["server"]), Server())
            elif row:
                server.add(_read_row(row))
            elif required:
                name = None if required["server"] is None else _decode(required["server"])
                self.requirements.add(Requirement(float(required["percent"]), name))
            elif line.startswith(_NEVER_CALLED):
                server.listed.update(map(_decode, line.removeprefix(_NEVER_CALLED).split(", ")))
            elif line not in ("", _COLUMNS):
                raise UnreadableTable(
                    f"The merged tool coverage is incomplete, since a table has the line '{secrets.quote(line)}'. "
                    "Merge only results that one version of the library wrote, and that nothing else has edited."
                )


def _read_row(row: re.Match[str]) -> Server:
    tool = _decode(row["tool"].removesuffix(_NOT_LISTED))
    listed = set() if row["tool"].endswith(_NOT_LISTED) else {tool}
    count = int(row["calls"])
    calls = Calls(count, int(row["errors"]), count * float(row["mean"]) / 1000, float(row["slowest"]) / 1000)
    return Server(listed, {tool: calls})


def share(server: Server) -> str:
    if not server.listed:
        return "no tools were listed"
    # It is rounded down, so that 100% means all.
    percent = math.floor(server.percent * 10) / 10
    return f"{len(server.called):,} of {len(server.listed):,} tools called ({percent:g}%)"


def _row(tool: str, calls: Calls, listed: bool) -> str:
    mean = 1000 * calls.seconds / calls.count
    slowest = 1000 * calls.slowest
    name = _encode(tool) + ("" if listed else _NOT_LISTED)
    return f"| {name} | {calls.count} | {calls.errors} | {mean:.1f} | {slowest:.1f} |"


def _encode(name: str) -> str:
    """An empty name is written as `%`, which no other name gives."""
    text = secrets.visible(secrets.mask(name))  # Once it is encoded, a secret would not be recognised.
    return re.sub(_MARKUP, lambda found: quote(found[0], safe="").replace("_", "%5F"), text) or "%"


def _decode(text: str) -> str:
    return "" if text == "%" else unquote(text)
