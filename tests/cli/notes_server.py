"""A Python SDK server whose ids differ at each start. Each call is noted in calls.txt.

With a file named `flaw` beside it, it gives each note the title that the file has.
"""

import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Elicit, ElicitationResult, ListRoots, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CreateMessageResult, ListRootsResult, SamplingMessage, TextContent, ToolAnnotations
from pydantic import BaseModel

server = MCPServer("notes")
notes = {}
READS = ToolAnnotations(read_only_hint=True)


class Reason(BaseModel):
    reason: str
    days: int = 1


def find(id):
    if id not in notes:
        raise ToolError(f"There is no note {id}")
    return notes[id]


@server.tool()
def create_note(title: str, tags: list[str] | None = None, password: str = "") -> str:
    Path("calls.txt").touch()
    id = str(uuid.uuid4())
    title = Path("flaw").read_text() if Path("flaw").exists() else title
    notes[id] = {
        "id": id,
        "title": title,
        "tags": tags,
        "size": len(password),
        "created": datetime.now(UTC).isoformat(),
    }
    return f"Created note {id}"


@server.tool(annotations=READS)
def get_note(id: str) -> dict[str, Any]:
    return find(id)


@server.tool(annotations=READS)
def list_notes(limit: int = 10) -> list[dict[str, Any]]:
    return list(notes.values())[:limit]


def ask_for_summary():
    return Sample([SamplingMessage(role="user", content=TextContent(type="text", text="Sum up"))], max_tokens=9)


def ask_for_roots():
    return ListRoots()


@server.tool(annotations=READS)
def sum_up(
    summary: Annotated[CreateMessageResult, Resolve(ask_for_summary)],
    offered: Annotated[ListRootsResult, Resolve(ask_for_roots)],
) -> str:
    return f"{summary.content.text} ({offered.roots[0].uri})"


def ask_why():
    return Elicit("Why?", Reason)


@server.tool()
def delete_note(id: str, why: Annotated[ElicitationResult[Reason], Resolve(ask_why)]) -> str:
    del notes[find(id)["id"]]
    return f"Deleted {id}: {why.data.reason}, {why.data.days}"


@server.resource("notes://{id}")
def note(id: str) -> str:
    return find(id)["title"]


@server.prompt()
def review(id: str) -> str:
    return f"Review '{find(id)['title']}'."


server.run()
