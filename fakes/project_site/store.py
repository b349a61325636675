"""The site's data, in SQLite. Values are kept by opaque field and option ids: names mean nothing here."""

import json
import sqlite3
import uuid
from typing import Any

from starlette.exceptions import HTTPException

Json = dict[str, Any]

PROJECTS = (1, 2)
MAX_TEXT = 255

_TABLES = """
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS type (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER, name TEXT,
    schema_version INTEGER DEFAULT 1, schema_reads INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS field (
    id INTEGER PRIMARY KEY AUTOINCREMENT, type_id INTEGER REFERENCES type ON DELETE CASCADE,
    key TEXT UNIQUE, name TEXT, kind TEXT, options TEXT);
CREATE TABLE IF NOT EXISTS record (
    id INTEGER PRIMARY KEY AUTOINCREMENT, type_id INTEGER REFERENCES type ON DELETE CASCADE, name TEXT);
CREATE TABLE IF NOT EXISTS value (
    record_id INTEGER REFERENCES record ON DELETE CASCADE, key TEXT REFERENCES field (key) ON DELETE CASCADE,
    value TEXT, PRIMARY KEY (record_id, key));
CREATE INDEX IF NOT EXISTS records_of_type ON record (type_id);
-- Each table counts from its own thousand, so an id of the wrong kind finds nothing.
INSERT INTO sqlite_sequence SELECT * FROM (VALUES ('type', 1000), ('field', 2000), ('record', 3000))
    WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence);
"""


class Store:
    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path)
        self.db.row_factory = sqlite3.Row
        self.db.executescript(_TABLES)

    def list_types(self, project_id: int) -> Json:
        _check_project(project_id)
        return {"types": self._rows("SELECT * FROM type WHERE project_id = ?", project_id)}

    def create_type(self, project_id: int, name: str) -> Json:
        _check_project(project_id)
        return self._rows("INSERT INTO type (project_id, name) VALUES (?, ?) RETURNING *", project_id, name)[0]

    def get_type(self, type_id: int) -> Json:
        return self._one(f"custom item type {type_id}", "SELECT * FROM type WHERE id = ?", type_id)

    def delete_type(self, type_id: int) -> Json:
        return self._one(f"custom item type {type_id}", "DELETE FROM type WHERE id = ? RETURNING id", type_id)

    def list_fields(self, type_id: int) -> Json:
        self.db.execute("UPDATE type SET schema_reads = schema_reads + 1 WHERE id = ?", [type_id])
        return {"schema_version": self.get_type(type_id)["schema_version"], "fields": self._fields(type_id)}

    def create_field(self, type_id: int, name: str, kind: str, options: list[str]) -> Json:
        if (kind, bool(options)) not in (("short_text", False), ("dropdown", True)):
            raise HTTPException(422, "A field is a short_text with no options, or a dropdown with some.")
        for names in ([name, *(field["name"] for field in self._fields(type_id))], options):
            if len({each.strip().casefold() for each in names}) < len(names):
                raise HTTPException(409, f"Names must differ by more than case: {', '.join(names)}.")
        self._change_schema(type_id)
        keyed = json.dumps({f"opt_{uuid.uuid4().hex}": label for label in options})
        insert = "INSERT INTO field (type_id, key, name, kind, options) VALUES (?, ?, ?, ?, ?) RETURNING id"
        return self._rows(insert, type_id, f"fld_{uuid.uuid4().hex}", name, kind, keyed)[0]

    def delete_field(self, type_id: int, field_id: int) -> Json:
        self._change_schema(type_id)
        delete = "DELETE FROM field WHERE id = ? AND type_id = ? RETURNING id"
        return self._one(f"field {field_id}", delete, field_id, type_id)

    def list_records(self, type_id: int) -> Json:
        self.get_type(type_id)
        rows = self._rows("SELECT id FROM record WHERE type_id = ?", type_id)
        return {"records": [self.get_record(type_id, row["id"]) for row in rows]}

    def create_record(self, type_id: int, name: str, values: Json, schema_version: int) -> Json:
        self.get_type(type_id)
        record = self._rows("INSERT INTO record (type_id, name) VALUES (?, ?) RETURNING id", type_id, name)[0]
        return self.update_record(type_id, record["id"], values, schema_version)

    def get_record(self, type_id: int, record_id: int) -> Json:
        select = """SELECT record.*, schema_version FROM record JOIN type ON type.id = type_id
            WHERE record.id = ? AND type_id = ?"""
        record = self._one(f"record {record_id}", select, record_id, type_id)
        values = self.db.execute("SELECT key, value FROM value WHERE record_id = ?", [record_id])
        return {**record, "values": dict(values.fetchall())}

    def update_record(
        self, type_id: int, record_id: int, values: Json, schema_version: int, name: str | None = None
    ) -> Json:
        if schema_version != self.get_record(type_id, record_id)["schema_version"]:
            raise HTTPException(412, "The fields have changed since they were read.")
        self.db.execute("UPDATE record SET name = coalesce(?, name) WHERE id = ?", [name, record_id])
        fields = {field["key"]: field for field in self._fields(type_id)}
        for key, value in values.items():
            if key not in fields:
                raise HTTPException(422, f"There is no field with the id {key}.")
            if value is None:
                self.db.execute("DELETE FROM value WHERE record_id = ? AND key = ?", [record_id, key])
                continue
            if not isinstance(value, str) or len(value) > MAX_TEXT:
                raise HTTPException(422, f"A value must be text of at most {MAX_TEXT} characters.")
            if fields[key]["kind"] == "dropdown" and value not in fields[key]["options"]:
                raise HTTPException(422, f"There is no option with the id {value}.")
            self.db.execute("REPLACE INTO value VALUES (?, ?, ?)", [record_id, key, value])
        return self.get_record(type_id, record_id)

    def delete_records(self, type_id: int, ids: list[int]) -> Json:
        for each in ids:
            self._one(f"record {each}", "DELETE FROM record WHERE id = ? AND type_id = ? RETURNING id", each, type_id)
        return {"ids": ids}

    def _fields(self, type_id: int) -> list[Json]:
        rows = self._rows("SELECT id, key, name, kind, options FROM field WHERE type_id = ?", type_id)
        return [{**row, "options": json.loads(row["options"])} for row in rows]

    def _change_schema(self, type_id: int) -> None:
        self.get_type(type_id)
        self.db.execute("UPDATE type SET schema_version = schema_version + 1 WHERE id = ?", [type_id])

    def _rows(self, sql: str, *values: object) -> list[Json]:
        return [dict(row) for row in self.db.execute(sql, values)]

    def _one(self, what: str, sql: str, *values: object) -> Json:
        rows = self._rows(sql, *values)
        if rows:
            return rows[0]
        raise HTTPException(404, f"There is no {what}.")


def _check_project(project_id: int) -> None:
    if project_id not in PROJECTS:
        raise HTTPException(404, f"There is no project {project_id}.")
