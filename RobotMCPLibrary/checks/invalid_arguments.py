"""Spoils a valid example of a tool's arguments in one way at a time, and sees whether the server notices."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..client.connection import Connection
from ..errors import Failure, HttpError, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol.error_codes import INTERNAL_ERROR
from ..schema import parts, validation
from ..schema.parts import Schema
from ..values.json_values import as_dict, as_list, canonical

# A longer text or list would test the size of messages, not the tool.
_LONGEST = 100_000
# The first that a schema forbids is used. No server would convert it to a valid value, as many turn "1" into 1.
_OF_OTHER_TYPES: tuple[Any, ...] = ("wrong type", {"wrong": "type"}, ["wrong type"], 12345, None)
_UNKNOWN = "rfmcp_unknown"


class Case(NamedTuple):
    what: str  # such as: items[0].count above its maximum (11)
    arguments: Any


async def try_all(connection: Connection, tool: dict[str, Any], example: dict[str, Any], seconds: float) -> int:
    """Fails unless the server refuses each spoiled example and accepts the valid one. Returns how many it refused."""
    name, schema = tool["name"], tool["inputSchema"]
    if problem := validation.problem(example, schema):
        raise UsageError(f"The example for tool '{quote(name)}' must fit its input schema, but {problem}.")
    if not (spoiled := cases(schema, example)):
        raise Failure(f"The input schema of tool '{quote(name)}' forbids nothing that could be tried.")
    faults = []
    for what, arguments in spoiled:
        if fault := await _fault(connection, name, arguments, seconds):
            faults.append(f"{what}: {fault}".replace("\n", "\n    "))
        if not connection.is_open:
            await connection.open(seconds)
    if faults:
        said = f"did not refuse {len(faults)} of {len(spoiled)} invalid calls of tool '{quote(name)}':"
        raise Failure("\n  ".join([f"{connection.subject} {said}", *faults]))
    # Last, or a tool that creates something would refuse all the others as duplicates.
    try:
        if error := (await connection.call_tool(name, example, seconds)).error:
            raise error
    except Failure as failure:
        raise failure.add("That was the valid example, so the refusals of the invalid ones prove nothing.") from None
    return len(spoiled)


async def _fault(connection: Connection, name: str, arguments: Any, seconds: float) -> str | None:
    try:
        result = await connection.call_tool(name, arguments, seconds)
    except (RpcError, HttpError) as error:
        if (error.status or 0) >= 500 or (isinstance(error, RpcError) and error.code == INTERNAL_ERROR):
            return f"an internal error, which is no refusal. {error}"
        if error.status not in (None, 400, 422):
            raise  # such as 401 or 429, which say nothing of the arguments
        return None
    except Failure as failure:
        return str(failure)
    return None if result.is_error else f"accepted, with the result {result!r}"


def cases(schema: Schema, example: dict[str, Any]) -> list[Case]:
    """Each differs from `example` in one place, and the whole schema forbids it."""
    unique: dict[str, Case] = {}
    for case in _inside(schema, example, "", schema):
        unique.setdefault(canonical(case.arguments), case)
    return [case for case in unique.values() if validation.problem(case.arguments, schema)]


def _spoiled(schema: Any, value: Any, path: str, root: Schema) -> Iterator[Case]:
    variants = _variants(schema, root)
    kinds = {variant["type"] for variant in variants}
    for wrong in _OF_OTHER_TYPES:
        if not any(parts.within(parts.type_of(wrong), kind) for kind in kinds):
            yield Case(f"{path} of the wrong type ({canonical(wrong)})", wrong)
            break
    for variant in variants:
        for fault, wrong in _out_of_range(variant, value):
            yield Case(f"{path} {fault} ({quote(canonical(wrong), 40)})", wrong)
    yield from _inside(schema, value, path, root)


def _inside(schema: Any, value: Any, path: str, root: Schema) -> Iterator[Case]:
    for variant in _variants(schema, root):
        if variant["type"] == "array" and as_list(value):
            item = next(iter(as_list(variant.get("prefixItems"))), variant.get("items"))
            for what, wrong in _spoiled(item, value[0], f"{path}[0]", root):
                yield Case(what, [wrong, *value[1:]])
        elif variant["type"] == "object" and isinstance(value, dict):
            prefix = f"{path}." if path else ""
            for name in parts.required(variant):
                yield Case(f"{prefix}{quote(name)} missing", {key: value[key] for key in value if key != name})
            others = variant.get("additionalProperties")
            for name, inner in (dict.fromkeys(value, others) | as_dict(variant.get("properties"))).items():
                for what, wrong in _spoiled(inner, value.get(name), prefix + quote(name), root):
                    yield Case(what, value | {name: wrong})


def _variants(schema: Any, root: Schema) -> list[Schema]:
    found = parts.variants(schema, root)
    return found + [
        inner for part in found for each in as_list(part.get("allOf")) for inner in parts.variants(each, root)
    ]


def _out_of_range(schema: Schema, value: Any) -> Iterator[tuple[str, Any]]:
    kind = schema["type"]
    limits = {name: limit for name, limit in schema.items() if parts.type_of(limit) in ("integer", "number")}
    if kind in ("integer", "number"):
        for name, fault, step in (("minimum", "below its minimum", -1), ("maximum", "above its maximum", 1)):
            if name in limits:
                yield fault, math.floor(limits[name]) + 1 if step > 0 else math.ceil(limits[name]) - 1
            if (exclusive := f"exclusive{name.title()}") in limits:
                yield f"at its exclusive {name}", limits[exclusive]
        number = value if type(value) in (int, float) else 0
        if "enum" in schema:
            yield "not among its choices", max(schema["enum"]) + 1
        elif kind == "integer":
            yield "not a whole number", number + 0.5
        if "multipleOf" in limits:
            yield "not a multiple", number + (1 if kind == "integer" else limits["multipleOf"] / 2)
    elif kind == "string":
        yield from _wrong_lengths(limits, "Length", value if isinstance(value, str) and value else "a")
        if "enum" in schema:
            yield "not among its choices", _UNKNOWN
        if "pattern" in schema:
            yield "against its pattern", "~ ~"
    elif kind == "array":
        yield from _wrong_lengths(limits, "Items", as_list(value))
        if schema.get("uniqueItems") and as_list(value):
            yield "with a repeated item", [*value, value[0]]


def _wrong_lengths(limits: dict[str, Any], unit: str, sample: str | list[Any]) -> Iterator[tuple[str, Any]]:
    for name, fault, step in ((f"min{unit}", "too short", -1), (f"max{unit}", "too long", 1)):
        if name in limits and 0 <= (length := int(limits[name]) + step) <= _LONGEST:
            yield fault, (sample * (length // max(len(sample), 1) + 1))[:length]
