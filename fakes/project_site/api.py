"""The handlers' client of the REST API, with its cache of each type's fields."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx
from mcp.server.mcpserver.exceptions import ToolError

from .schema import Field, Schema

Json = dict[str, Any]


class StaleSchema(ToolError):
    pass


class Api:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._schemas: dict[int, Schema] = {}

    async def send(self, method: str, path: str, **body: object) -> Json:
        try:
            response = await self._client.request(method, path, json=body or None)
        except httpx.TransportError as error:
            raise ToolError(f"Can't reach the site at {self.link('')}: {error!r}") from error
        if not response.is_success:
            refusal = StaleSchema if response.status_code == httpx.codes.PRECONDITION_FAILED else ToolError
            raise refusal(f"The site answered {response.status_code}: {response.text[:200]}")
        answer: Json = response.json()
        return answer

    def link(self, path: str) -> str:
        return str(self._client.base_url.copy_with(userinfo=b"")).rstrip("/") + path

    async def fetch_schema(self, type_id: int) -> Schema:
        answer = await self.send("GET", f"/types/{type_id}/fields")
        schema = Schema(answer["schema_version"], [Field(**field) for field in answer["fields"]])
        self._schemas[type_id] = schema
        return schema

    async def write_record(
        self, method: str, path: str, type_id: int, name: str | None, values: Mapping[str, object]
    ) -> Json:
        """Writes by the cached schema. If that lacks a name, or the site calls it stale, writes by a fresh one."""
        cached = self._schemas.get(type_id)
        if cached:
            try:
                encoded = cached.encode(values)
            except ToolError:
                pass
            else:
                with contextlib.suppress(StaleSchema):
                    return await self.send(method, path, name=name, **encoded)
        fresh = await self.fetch_schema(type_id)
        return await self.send(method, path, name=name, **fresh.encode(values))

    async def readable(self, record: Json) -> Json:
        """Returns the record with names and labels in place of opaque ids."""
        schema = self._schemas.get(record["type_id"])
        if schema is None or schema.version != record["schema_version"]:
            schema = await self.fetch_schema(record["type_id"])
        return {
            "id": record["id"],
            "name": record["name"],
            "fields": schema.decode(record["values"]),
            "meta": {"webLink": self.link(f"/types/{record['type_id']}/records/{record['id']}")},
        }


@contextlib.asynccontextmanager
async def open_api(site: str, token: str) -> AsyncIterator[Api]:
    """A token of the form `user:password` goes as basic auth, any other as a bearer token."""
    user, basic, password = token.partition(":")
    url = httpx.URL(site)
    async with httpx.AsyncClient(
        base_url=url,
        auth=(user, password) if basic else None,
        headers={} if basic else {"Authorization": f"Bearer {token}"},
        trust_env=url.host not in ("127.0.0.1", "localhost", "::1"),  # A proxy can't reach our loopback.
        timeout=20,
    ) as client:
        yield Api(client)
