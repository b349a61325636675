"""Translates between what an LLM writes (field names, option labels, loose values) and the site's opaque ids."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

T = TypeVar("T")


@dataclass(frozen=True)
class Field:
    id: int
    key: str
    name: str
    kind: str
    options: dict[str, str]  # The keys are opaque ids, and the values are labels.

    def encode(self, value: object) -> str | None:
        """Returns the value as the site stores it. Null and blank text give None, which clears the field."""
        if isinstance(value, list | dict):
            raise ToolError(f"Field '{self.name}' takes one value, not {json.dumps(value)}.")
        text = value if isinstance(value, str) else json.dumps(value)
        if value is None or not text.strip():
            return None
        if self.kind == "dropdown":
            return _find(f"{self.name} option", text, {label: key for key, label in self.options.items()})
        return text

    def decode(self, value: str | None) -> str | None:
        return self.options[value] if value and self.kind == "dropdown" else value


@dataclass(frozen=True)
class Schema:
    version: int
    fields: list[Field]

    def encode(self, values: Mapping[str, object]) -> dict[str, Any]:
        by_name = {field.name: field for field in self.fields}
        encoded = {}
        for name, value in values.items():
            field = _find("field", name, by_name)
            if field.key in encoded:
                raise ToolError(f"Field '{field.name}' is given twice.")
            encoded[field.key] = field.encode(value)
        return {"values": encoded, "schema_version": self.version}

    def decode(self, values: Mapping[str, str]) -> dict[str, str | None]:
        return {field.name: field.decode(values.get(field.key)) for field in self.fields}


def _find(what: str, wanted: str, known: Mapping[str, T]) -> T:
    for name, found in known.items():
        if name.strip().casefold() == wanted.strip().casefold():
            return found
    raise ToolError(f"Unknown {what} '{wanted}'. Known: {', '.join(known) or 'none'}.")
