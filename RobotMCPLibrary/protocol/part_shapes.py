"""The shapes of the parts that several messages share: content, resources, tools, prompts and tasks."""

from typing import Any, TypeVar

from ..masking.secrets import quote
from . import headers
from .breaches import Kind
from .grammar import (
    BASE64,
    BOOLEAN,
    FRACTION,
    INTEGER,
    MEDIA_TYPE,
    NUMBER,
    OBJECT,
    TEXT,
    TEXTS,
    TIMESTAMP,
    URI,
    URI_TEMPLATE,
    Fields,
    Place,
    Report,
    Shape,
    any_of,
    choice,
    depending,
    is_integer,
    list_of,
    map_of,
    of_type,
    record,
    tagged,
)
from .revisions import STATELESS_REVISIONS

T = TypeVar("T")

ROLE = choice("user", "assistant")
_ICON = record({"src": URI, "mimeType?": TEXT, "sizes?": TEXTS, "theme?": choice("light", "dark")})
FIRST_REVISION_OF_BLOCK = {
    "audio": "2025-03-26",
    "resource_link": "2025-06-18",
    "tool_use": "2025-11-25",
    "tool_result": "2025-11-25",
}


class Parts:
    """The shapes as one revision has them. To a revision that doesn't know a field, it is extra and may be anything."""

    def __init__(self, revision: str) -> None:
        self.revision = revision
        self.is_stateless = revision in STATELESS_REVISIONS
        self.meta = self.since("2025-06-18", {"_meta?": OBJECT})
        self._named = {"name": TEXT} | self.since("2025-06-18", {"title?": TEXT})
        self._icons = self.since("2025-11-25", {"icons?": list_of(_ICON)})
        self._listed = self._named | {"description?": TEXT} | self._icons | self.meta
        hints = {"audience?": list_of(ROLE), "priority?": FRACTION} | self.since("2025-06-18", {"lastModified?": TEXT})
        self._annotated = {"annotations?": record(hints)} | self.meta

    def since(self, first: str, entries: dict[str, T]) -> dict[str, T]:
        return entries if self.revision >= first else {}

    def until(self, last: str, entries: dict[str, T]) -> dict[str, T]:
        return entries if self.revision <= last else {}

    def only(self, revision: str, entries: dict[str, T]) -> dict[str, T]:
        return entries if self.revision == revision else {}

    def implementation(self) -> Shape:
        later = self.since("2025-11-25", {"description?": TEXT, "websiteUrl?": URI})
        return record(self._named | {"version": TEXT} | self._icons | later)

    def capabilities(self) -> Shape:
        changing = {"listChanged?": BOOLEAN}
        requests = record({"tools?": record({"call?": OBJECT})})
        return record(
            {"tools?": record(changing), "prompts?": record(changing)}
            | {"resources?": record(changing | {"subscribe?": BOOLEAN})}
            | {"logging?": OBJECT, "experimental?": map_of(OBJECT)}
            | self.since("2025-03-26", {"completions?": OBJECT})
            | self.only("2025-11-25", {"tasks?": record({"list?": OBJECT, "cancel?": OBJECT, "requests?": requests})})
            | self.since("2026-07-28", {"extensions?": map_of(OBJECT)})
        )

    def resource(self) -> Shape:
        return record(self._listed | self._annotated | {"uri": URI, "mimeType?": TEXT, "size?": INTEGER})

    def resource_template(self) -> Shape:
        return record(self._listed | self._annotated | {"uriTemplate": URI_TEMPLATE, "mimeType?": TEXT})

    def resource_contents(self) -> Shape:
        common = {"uri": URI, "mimeType?": TEXT} | self.meta
        text = record(common | {"text": TEXT})
        blob = record(common | {"blob": BASE64})
        either = any_of(text, blob)

        def pick(value: Any) -> Shape:
            if not isinstance(value, dict) or "blob" not in value:
                return text
            return blob if value.get("text") is None else either

        return depending(pick)

    def prompt(self) -> Shape:
        argument = record(self._named | {"description?": TEXT, "required?": BOOLEAN})
        return record(self._listed | {"arguments?": list_of(argument)})

    def tool(self) -> Shape:
        dialect = self.since("2025-11-25", {"$schema?": TEXT})
        members = self.until("2025-11-25", {"properties?": map_of(OBJECT), "required?": TEXTS})
        input_schema = record({"type": choice("object")} | dialect | members)
        output_schema = record(dialect) if self.is_stateless else input_schema
        hints = dict.fromkeys(["readOnlyHint?", "destructiveHint?", "idempotentHint?", "openWorldHint?"], BOOLEAN)
        execution = record({"taskSupport?": choice("forbidden", "optional", "required")})
        fields = (
            self._listed
            | {"inputSchema": input_schema}
            | self.since("2025-03-26", {"annotations?": record({"title?": TEXT} | hints)})
            | self.since("2025-06-18", {"outputSchema?": output_schema})
            | self.only("2025-11-25", {"execution?": execution})
        )
        return record(fields, _header_annotations) if self.is_stateless else record(fields)

    def plain_blocks(self) -> dict[str, Shape]:
        """Returns the kinds of content block that results and sampling have in common, by their `type`."""
        media = record({"data": BASE64, "mimeType": MEDIA_TYPE} | self._annotated)
        return {"text": record({"text": TEXT} | self._annotated), "image": media, "audio": media}

    def content(self) -> Shape:
        embedded = record({"resource": self.resource_contents()} | self._annotated)
        return self.block(self.plain_blocks() | {"resource": embedded, "resource_link": self.resource()})

    def block(self, by_type: dict[str, Shape]) -> Shape:
        """A block that is newer than the revision is a flaw of its own kind, and its fields are still judged."""
        newer = [name for name in by_type if FIRST_REVISION_OF_BLOCK.get(name, "") > self.revision]
        known = choice(*(name for name in by_type if name not in newer))

        def judge_type(name: Any, place: Place, report: Report) -> None:
            if name in newer:
                report.add(Kind.NEWER_CONTENT, place, f"is '{name}', which came in {FIRST_REVISION_OF_BLOCK[name]}")
            else:
                known(name, place, report)

        return tagged("type", by_type, judge_type)

    def task(self) -> Fields:
        """Tasks are part of 2025-11-25. Since then they are an extension, which renames two fields."""
        common = {
            "taskId": TEXT,
            "status": choice("working", "input_required", "completed", "failed", "cancelled"),
            "statusMessage?": TEXT,
            "createdAt": TIMESTAMP,
            "lastUpdatedAt": TIMESTAMP,
        }
        if self.is_stateless:
            lifetime = of_type("a number or null", lambda value: value is None or type(value) in (int, float))
            return common | {"ttlMs": lifetime, "pollIntervalMs?": NUMBER}
        lifetime = of_type("an integer or null", lambda value: value is None or is_integer(value))
        return common | {"ttl": lifetime, "pollInterval?": INTEGER}


def _header_annotations(tool: Any, place: Place, report: Report) -> None:
    problem = headers.annotation_problem(tool.get("inputSchema"))
    if problem:
        report.add(Kind.HEADER_ANNOTATION, (place, "inputSchema"), f"misuses x-mcp-header: {quote(problem)}")
