"""The site's MCP tools. `create_server` has them all; `server.py` decides which of them are served."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from mcp.server.mcpserver import Context, MCPServer

from .api import Api, Json, open_api

Call = Context[Api, Any]


def _api(call: Call) -> Api:
    return call.request_context.lifespan_context


async def list_item_types(call: Call, project_id: int) -> Json:
    """List a project's custom item types."""
    return await _api(call).send("GET", f"/projects/{project_id}/types")


async def get_item_type(call: Call, type_id: int) -> Json:
    """Read a custom item type. `schema_reads` is how often the site has been asked for its fields."""
    item_type = await _api(call).send("GET", f"/types/{type_id}")
    return {**item_type, "meta": {"webLink": _api(call).link(f"/types/{type_id}")}}


async def create_item_type(call: Call, project_id: int, name: str) -> str:
    """Create a custom item type in a project."""
    made = await _api(call).send("POST", f"/projects/{project_id}/types", name=name)
    return f"Custom item type created with ID {made['id']}"


async def delete_item_type(call: Call, type_id: int) -> str:
    """Delete a custom item type, with whatever fields and records it still has."""
    await _api(call).send("DELETE", f"/types/{type_id}")
    return f"Custom item type {type_id} deleted"


async def list_fields(call: Call, type_id: int) -> Json:
    """List a type's fields, with the labels of each dropdown's options."""
    fields = (await _api(call).fetch_schema(type_id)).fields
    return {"fields": [{"id": f.id, "name": f.name, "kind": f.kind, "options": [*f.options.values()]} for f in fields]}


async def create_field(
    call: Call, type_id: int, name: str, kind: Literal["short_text", "dropdown"], options: Sequence[str] = ()
) -> str:
    """Add a field to a type. A dropdown needs the labels of its options."""
    made = await _api(call).send("POST", f"/types/{type_id}/fields", name=name, kind=kind, options=options)
    return f"Field created with ID {made['id']}"


async def delete_field(call: Call, type_id: int, field_id: int) -> str:
    """Delete a field and its values."""
    await _api(call).send("DELETE", f"/types/{type_id}/fields/{field_id}")
    return f"Field {field_id} deleted"


async def list_records(call: Call, type_id: int) -> Json:
    """List a type's records."""
    answer = await _api(call).send("GET", f"/types/{type_id}/records")
    return {"records": [await _api(call).readable(record) for record in answer["records"]]}


async def get_record(call: Call, type_id: int, record_id: int) -> Json:
    """Read a record."""
    return await _api(call).readable(await _api(call).send("GET", f"/types/{type_id}/records/{record_id}"))


async def create_record(call: Call, type_id: int, name: str, fields: Json | None = None) -> str:
    """Create a record. `fields` maps field names to text or option labels."""
    made = await _api(call).write_record("POST", f"/types/{type_id}/records", type_id, name, fields or {})
    return f"Record created with ID {made['id']}"


async def update_record(
    call: Call, type_id: int, record_id: int, name: str | None = None, fields: Json | None = None
) -> str:
    """Change a record's name or the fields given. Null clears a field."""
    await _api(call).write_record("PATCH", f"/types/{type_id}/records/{record_id}", type_id, name, fields or {})
    return f"Record {record_id} updated"


async def delete_records(call: Call, type_id: int, record_ids: list[int]) -> str:
    """Delete all of these records or, if one is missing, none."""
    await _api(call).send("POST", f"/types/{type_id}/records/delete", ids=record_ids)
    return f"{len(record_ids)} deleted"


Tools = Sequence[Callable[..., Any]]
READING: Tools = (list_item_types, get_item_type, list_fields, list_records, get_record)
WRITING: Tools = (create_item_type, create_field, create_record, update_record)
DELETING: Tools = (delete_item_type, delete_field, delete_records)


def create_server(site: str, token: str, tools: Tools = (*READING, *WRITING, *DELETING)) -> MCPServer[Api]:
    server = MCPServer("project-site", lifespan=lambda _: open_api(site, token))
    for tool in tools:
        # Tools that change something answer in a sentence, with no structured content.
        server.add_tool(tool, structured_output=tool in READING)
    return server
