"""Looking into results."""

import base64
import itertools
from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn
from robot.utils import DotDict

from ..assertions import matching
from ..client import registry
from ..client.results import Result
from ..errors import Breach, Failure, UsageError
from ..masking.secrets import quote
from .assertions import NOTHING, AssertionOperator, verify
from .assertions import regexp as compiled
from .base import Keywords, json_value, keyword
from .servers import groups_of

_SHOWN_DIFFERENCES = 20
_CONTENT_TYPES = ("text", "image", "audio", "resource", "resource_link")


def data_of(result: Result) -> Any:
    try:
        return result.json()
    except ValueError:
        raise Failure(
            f"The result of {result.origin} has no structured content, and its text isn't JSON: {result!r}"
        ) from None


def verify_text(result: Result, operator: AssertionOperator | None, expected: Any, message: str | None) -> str:
    if operator and not result.texts and not (operator.value == "==" and expected == "" and not result.content):
        raise Failure(f"The result of {result.origin} has no text: {result!r}")
    text: str = verify(result.text, operator, expected, message, f"The text of {result.origin}")
    return text


def verify_value(
    result: Result, path: str, operator: AssertionOperator | None, expected: Any, message: str | None
) -> Any:
    found, singular = matching.select(data := data_of(result), path)
    if not found:
        raise Failure(f"The path {quote(path)} matches nothing in the result of {result.origin}: {quote(data)}")
    value = compared = found[0] if singular else found
    wants_list = isinstance(expected, list) or str(expected).lstrip().startswith("[")
    if len(found) == 1 and operator and operator.value not in ("*=", "not contains", "validate") and not wants_list:
        compared = found[0]  # as from a filter that picks one item
    elif not singular and operator and operator.value == "!=" and not wants_list:
        raise Failure(
            f"The path {quote(path)} matches {len(found)} values, which no single one equals. Use 'not contains'."
        )
    verify(compared, operator, expected, message, f"{quote(path)} of {result.origin}")
    return value


class ResultKeywords(Keywords, tag="Results"):
    @keyword("Get Result Text")
    def get_result_text(
        self,
        assertion_operator: AssertionOperator | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        result: Any = None,
    ) -> str:
        """Returns the text of the latest result, or of `result`, and can assert on it. Blocks are joined by newlines.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    add    a=2    b=3
        Get Result Text    ==    5
        ```
        """
        return verify_text(registry.result(result), assertion_operator, assertion_expected, message)

    @keyword("Get Result Value")
    def get_result_value(
        self,
        path: str,
        assertion_operator: AssertionOperator | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        result: Any = None,
    ) -> Any:
        """Returns the value at a JSONPath, and can assert on it. A path that matches nothing fails.

        It looks in the structured content, else in text that is JSON. A path with a wildcard, a slice or a filter
        returns a list; if that has one item, it can be compared as that item.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Get Result Value    $.price    ==    36
        Get Result Value    $.tags[*]    contains    kitchen
        ```
        """
        return verify_value(registry.result(result), path, assertion_operator, assertion_expected, message)

    @keyword("Get Result Match")
    def get_result_match(self, regexp: str, *, result: Any = None) -> Any:
        """Searches the result's text. Returns the group, a list if there are several, or else the whole match.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    place_order    product=teapot
        ${id}=    Get Result Match    with ID (\\\\d+)
        ```
        """
        found = registry.result(result)
        if not found.texts or not (match := compiled(regexp).search(found.text)):
            raise Failure(f"The text of {found.origin} should match '{quote(regexp)}', but is '{quote(found.text)}'.")
        return groups_of(match)

    @keyword("Result Should Match")
    def result_should_match(self, expected: Any, *, result: Any = None) -> None:
        """Compares the result's data with a subset of it, given as JSON or a dictionary, and lists each difference.

        Objects may have more keys than expected. Lists must have the same length and order. Types must agree.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Result Should Match    {"name": "teapot", "price": 36}
        ```
        """
        found, subset = registry.result(result), json_value(expected, "expected")
        if subset == {}:
            raise UsageError("An empty object is a subset of any other. Use: Get Result Value    $    ==    {}")
        differences = list(itertools.islice(matching.differences(data_of(found), subset), _SHOWN_DIFFERENCES + 1))
        if differences:
            differences[_SHOWN_DIFFERENCES:] = ["and more"] * len(differences[_SHOWN_DIFFERENCES:])
            raise Failure("\n  ".join([f"The result of {found.origin} does not match:", *differences]))

    @keyword("Get Result Content")
    def get_result_content(
        self,
        type: str,
        field: str | None = None,
        assertion_operator: AssertionOperator | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        index: int = 0,
        result: Any = None,
    ) -> Any:
        """Returns a content block, or one `field` of it, and can assert on that. Fails if there is no such block.

        `type` is `text`, `image`, `audio`, `resource` or `resource_link`, and `index` counts blocks of that type.
        An embedded resource's `uri`, `mimeType` and `text` are fields of its block. A block with a payload also has
        `bytes`, decoded, and their `size`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_picture    name=teapot
        Get Result Content    image    mimeType    ==    image/png
        Get Result Content    image    size    >    0
        ```
        """
        found = registry.result(result)
        block = _block(found, type, index)
        if field is not None and field not in block:
            raise Failure(
                f"The {type} of {found.origin} has no field '{quote(field)}'. It has: {quote(', '.join(block))}."
            )
        value, what = (DotDict(block), "The") if field is None else (block[field], f"The {field} of the")
        return verify(value, assertion_operator, assertion_expected, message, f"{what} {type} of {found.origin}")

    @keyword("Save Result Content")
    def save_result_content(self, type: str, path: Path, *, index: int = 0, result: Any = None) -> str:
        """Writes a block's payload, as it came, to a file, and returns the file's full path.

        A relative `path` is under Robot's output folder. `type` and `index` are as in `Get Result Content`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_picture    name=teapot
        Save Result Content    image    pictures/teapot.png
        ```
        """
        if "bytes" not in (block := _block(registry.result(result), type, index)):
            raise UsageError("A link has no payload. Use Read Resource on its uri, and save that.")
        file = Path(BuiltIn().get_variable_value("${OUTPUT_DIR}"), path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(block["bytes"])
        except OSError as error:
            raise UsageError(f"The {type} can't be saved as '{file}': {error.strerror}.") from None
        return str(file)


def _block(result: Result, kind: str, index: int) -> dict[str, Any]:
    if kind not in _CONTENT_TYPES:
        raise UsageError(f"Argument type is '{kind}': expected one of {', '.join(_CONTENT_TYPES)}.")
    blocks = [block for block in result.content if block.get("type") == kind]
    if not -len(blocks) <= index < len(blocks):
        present = ", ".join(str(block.get("type")) for block in result.content) or "nothing"
        which = f" at index {index}" if index else ""
        raise Failure(f"The result of {result.origin} has no {kind}{which}. It has: {quote(present)}.")
    block: dict[str, Any] = {**blocks[index], **blocks[index].get("resource", {})}
    if (encoded := block.get("data", block.get("blob"))) is not None:
        try:
            block["bytes"] = base64.b64decode("".join(encoded.split()), validate=True)
        except ValueError:
            raise Breach(f"The {kind} of {result.origin} is not valid base64: {quote(encoded, 100)}") from None
    elif "text" in block:
        block["bytes"] = block["text"].encode(errors="replace")
    return {**block, "size": len(block["bytes"])} if "bytes" in block else block
