"""The shapes of what a server asks of a client: sampling, elicitation, roots and ping."""

from typing import Any

from ..values.json_values import as_dict, as_list
from .breaches import Kind
from .grammar import (
    ANYTHING,
    BOOLEAN,
    FRACTION,
    ID,
    INTEGER,
    NUMBER,
    OBJECT,
    TEXT,
    TEXTS,
    URI,
    Fields,
    Place,
    Report,
    Shape,
    any_of,
    choice,
    depending,
    list_of,
    map_of,
    record,
    tagged,
)
from .part_shapes import ROLE, Parts


def requests(parts: Parts) -> dict[str, Shape]:
    """Returns the shape of each request by its method. The stateless era sends the same inside a result."""
    meta = parts.until("2025-11-25", {"_meta?": record({"progressToken?": ID})})
    common = meta | parts.only("2025-11-25", {"task?": record({"ttl?": INTEGER})})
    return (
        {"sampling/createMessage": record({"params": _sampling(parts, common)})}
        | {"roots/list": record({"params?": record({"_meta?": OBJECT} | meta)})}
        | parts.since("2025-06-18", {"elicitation/create": record({"params": _elicitation(parts, common)})})
        | parts.until("2025-11-25", {"ping": record({"params?": record(meta)})})
    )


def _sampling(parts: Parts, common: Fields) -> Shape:
    priorities = dict.fromkeys(["costPriority?", "speedPriority?", "intelligencePriority?"], FRACTION)
    tool_choice = record({"mode?": choice("auto", "required", "none")})
    fields = common | {
        "messages": list_of(sampling_message(parts)),
        "maxTokens": INTEGER,
        "systemPrompt?": TEXT,
        "temperature?": NUMBER,
        "stopSequences?": TEXTS,
        "metadata?": OBJECT,
        "includeContext?": choice("none", "thisServer", "allServers"),
        "modelPreferences?": record({"hints?": list_of(record({"name?": TEXT}))} | priorities),
    }
    fields |= parts.since("2025-11-25", {"tools?": list_of(parts.tool()), "toolChoice?": tool_choice})
    return record(fields, _tool_uses_are_paired)


def sampling_message(parts: Parts) -> Shape:
    use = {"id": TEXT, "name": TEXT, "input": OBJECT}
    outcome = {
        "toolUseId": TEXT,
        "content": list_of(parts.content()),
        "isError?": BOOLEAN,
        "structuredContent?": ANYTHING if parts.is_stateless else OBJECT,
    }
    of_tools = {"tool_use": record(use | parts.meta), "tool_result": record(outcome | parts.meta)}
    block = parts.block(parts.plain_blocks() | of_tools)
    blocks = list_of(block)
    one_or_several = depending(lambda content: blocks if isinstance(content, list) else block)
    later = parts.since("2025-11-25", {"content": one_or_several, "_meta?": OBJECT})
    return record({"role": ROLE, "content": block} | later)


def _tool_uses_are_paired(params: Any, place: Place, report: Report) -> None:
    """The message after one that uses tools holds the result of each use, and nothing else."""
    unanswered: set[str] = set()
    messages = as_list(params.get("messages"))
    for index, message in enumerate(messages):
        content = as_dict(message).get("content")
        blocks = [as_dict(block) for block in as_list(content) or [content]]
        results = [str(block.get("toolUseId")) for block in blocks if block.get("type") == "tool_result"]
        is_mixed = 0 < len(results) < len(blocks)
        if is_mixed or unanswered.difference(results):
            said = "should hold a result for each tool use of the message before it, and nothing else"
            report.add(Kind.UNPAIRED_TOOL_USE, ((place, "messages"), index), said)
        unanswered = {str(block.get("id")) for block in blocks if block.get("type") == "tool_use"}
    if unanswered:
        report.add(Kind.UNPAIRED_TOOL_USE, (place, "messages"), "ends in a tool use that has no result")


def _elicitation(parts: Parts, common: Fields) -> Shape:
    schema = {"type": choice("object"), "properties": map_of(_form_field(parts)), "required?": TEXTS}
    form = common | {"message": TEXT, "requestedSchema": record(schema | parts.since("2025-11-25", {"$schema?": TEXT}))}
    if parts.revision < "2025-11-25":
        return record(form)
    link = common | {"message": TEXT, "url": URI} | parts.only("2025-11-25", {"elicitationId": TEXT})
    by_url = record(link)
    by_form = record({"mode?": choice("form", "url")} | form)
    return depending(lambda params: by_url if as_dict(params).get("mode") == "url" else by_form)


def _form_field(parts: Parts) -> Shape:
    def field(fields: Fields, default: Shape) -> Shape:
        later = parts.since("2025-11-25", {"default?": default})
        return record({"title?": TEXT, "description?": TEXT} | later | fields)

    options = list_of(record({"const": TEXT, "title": TEXT}))
    formats = choice("email", "uri", "date", "date-time")
    strings = [field({"minLength?": INTEGER, "maxLength?": INTEGER, "format?": formats}, TEXT)]
    if parts.revision < "2025-11-25":
        strings.append(field({"enum": TEXTS, "enumNames?": TEXTS}, TEXT))
    else:
        strings += [field({"enum": TEXTS}, TEXT), field({"oneOf": options}, TEXT)]
    number = field({"minimum?": NUMBER, "maximum?": NUMBER}, NUMBER)
    by_type = {
        "string": any_of(*strings),
        "number": number,
        "integer": number,
        "boolean": field({"default?": BOOLEAN}, BOOLEAN),
    }
    items = any_of(record({"type": choice("string"), "enum": TEXTS}), record({"anyOf": options}))
    several = field({"items": items, "minItems?": INTEGER, "maxItems?": INTEGER}, TEXTS)
    flat = tagged("type", by_type | parts.since("2025-11-25", {"array": several}))

    def judge(value: Any, place: Place, report: Report) -> None:
        if as_dict(value).get("type") == "array" and parts.revision < "2025-11-25":
            report.add(Kind.NESTED_FORM, place, "is a list, but a form has no multiple choice before 2025-11-25")
        elif _is_nested(as_dict(value), parts.revision):
            report.add(Kind.NESTED_FORM, place, "is nested, but a form's fields must be flat")
        else:
            flat(value, place, report)

    return judge


def _is_nested(field: dict[str, Any], revision: str) -> bool:
    if field.get("type") == "array":
        return revision < "2025-11-25" or _is_nested(as_dict(field.get("items")), "")
    return field.get("type") == "object" or ("$ref" in field and "type" not in field)
