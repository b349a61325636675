"""The wiki's MCP server, and its rules of access."""

import itertools
from dataclasses import dataclass
from typing import Any, cast

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.requests import Request

ROLES = {"Vera": "viewer", "Eddie": "editor", "Ada": "admin"}


@dataclass
class Note:
    id: int
    owner: str
    text: str


server: MCPServer[Any] = MCPServer("wiki", version="1.0", log_level="WARNING")
pages: dict[str, str] = {}
notes: dict[int, Note] = {}
note_ids = itertools.count(1)


def caller(ctx: Context) -> str:
    return str(cast(Request, ctx.request_context.request).auth.account.name)


def require_role(ctx: Context, tool: str, *roles: str) -> None:
    if ROLES.get(caller(ctx)) not in roles:
        raise ToolError(f"Your role may not call {tool}.")


def own_note(ctx: Context, note_id: int) -> Note:
    """Another member's note gets the same answer as one that doesn't exist."""
    note = notes.get(note_id)
    if note is None or note.owner != caller(ctx):
        raise ToolError("There is no such note.")
    return note


@server.tool()
async def whoami(ctx: Context) -> dict[str, str | None]:
    """Your name and role."""
    return {"name": caller(ctx), "role": ROLES.get(caller(ctx))}


@server.tool()
async def read_page(title: str) -> str:
    """The text of a shared page."""
    if title not in pages:
        raise ToolError("There is no such page.")
    return pages[title]


@server.tool()
async def write_page(ctx: Context, title: str, text: str) -> str:
    """Make or replace a shared page."""
    require_role(ctx, "write_page", "editor", "admin")
    pages[title] = text
    return "Saved."


@server.tool()
async def delete_page(ctx: Context, title: str) -> str:
    """Delete a shared page."""
    require_role(ctx, "delete_page", "admin")
    if pages.pop(title, None) is None:
        raise ToolError("There is no such page.")
    return "Deleted."


@server.tool()
async def list_members(ctx: Context) -> dict[str, str]:
    """Each member's role."""
    require_role(ctx, "list_members", "admin")
    return ROLES


@server.tool()
async def add_note(ctx: Context, text: str) -> Note:
    """Keep a note that only you can see."""
    note = Note(next(note_ids), caller(ctx), text)
    notes[note.id] = note
    return note


@server.tool()
async def get_note(ctx: Context, id: int) -> Note:
    """One of your notes."""
    return own_note(ctx, id)


@server.tool()
async def find_notes(ctx: Context, containing: str = "") -> dict[str, list[Note]]:
    """Your notes: all of them, or those with this text."""
    visible = [note for note in notes.values() if note.owner == caller(ctx)]
    return {"notes": [note for note in visible if containing in note.text]}


@server.tool()
async def delete_note(ctx: Context, id: int) -> str:
    """Delete one of your notes."""
    del notes[own_note(ctx, id).id]
    return "Deleted."
