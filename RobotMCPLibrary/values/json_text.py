"""JSON as the standard has it, and as testers type it."""

import ast
import json
import warnings
from typing import Any
from urllib.parse import unquote

MAX_DEPTH = 200
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"


class TooDeep(ValueError):
    """The text may be JSON, but it is beyond our limit."""


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse).decode
encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def parse(text: str) -> Any:
    """Raises ValueError."""
    try:
        value = _decode(text)
    except RecursionError:
        raise TooDeep(TOO_DEEP) from None
    if len(text) > 2 * MAX_DEPTH and is_deeper(value, MAX_DEPTH):
        raise TooDeep(TOO_DEEP)
    return value


def is_deeper(value: Any, depth: int) -> bool:
    """Whether objects and arrays nest more than `depth` levels deep."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(depth):
        if not level:
            break
        level = [
            child
            for node in level
            for child in (node.values() if type(node) is dict else node)
            if type(child) is dict or type(child) is list
        ]
    return bool(level)


def parse_typed(text: str) -> Any:
    """JSON, or the same in Python's spelling, such as `{'a': True}`. Raises ValueError."""
    try:
        return parse(text)
    except ValueError as error:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text.strip(), mode="eval")
            # To Python, `1,5` is a tuple.
            if isinstance(tree.body, ast.Tuple):
                raise error
            return parse(encode(ast.literal_eval(_JsonWords().visit(tree))))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise error from None


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(parse(node.id))


def type_of(value: Any) -> str:
    """The name that JSON Schema has for the value's type."""
    match value:
        case None:
            return "null"
        case bool():
            return "boolean"
        case int():
            return "integer"
        case float():
            return "number"
        case str():
            return "string"
        case dict():
            return "object"
        case list():
            return "array"
    return type(value).__name__


def pointed_at(pointer: Any, root: Any) -> Any:
    """Returns what a pointer such as `#/a/0` names within `root`, or None if it is no pointer or names nothing."""
    if not isinstance(pointer, str) or not (pointer == "#" or pointer.startswith("#/")):
        return None
    try:
        for step in pointer_steps(pointer):
            is_index = isinstance(root, list) and step.isdecimal()
            root = root[int(step) if is_index else step]
    except (LookupError, TypeError, ValueError):
        return None
    return root


def pointer_steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in unquote(pointer).split("/")[1:]]


def path_of(parts: Any) -> str:
    """Keys and indexes as a JSONPath."""
    return "$" + "".join(
        f".{part}" if isinstance(part, str) and part.isidentifier() else f"[{json.dumps(part)}]" for part in parts
    )
