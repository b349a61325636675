"""Keywords that look into a result."""

import copy
from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn

from ..assertions import absence, content, results
from ..assertions.matching import spelt_by
from ..assertions.operators import introduced_by
from ..assertions.results import Source
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.results import Result
from ..errors import UsageError
from .assertions import NOTHING, OperatorName, assertion_of, refuse_dropped_backslashes
from .base import Keywords, json_value, keyword, reveal
from .dotted import dotted
from .latest_result import searched

Searchable = Result | list[Any] | dict[str, Any]


class ResultKeywords(Keywords, tag="Results"):
    def _time_limit(self) -> TimeLimit:
        return TimeLimit(self.seconds(None, registry.peek()))

    @keyword("Get Result Text")
    def get_result_text(
        self,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        result: Result | None = None,
    ) -> str:
        """Returns the text of the latest result, or of `result`, and can assert on it. Blocks are joined by newlines.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    add    a=2    b=3
        Get Result Text    ==    5
        ```
        """
        assertion = assertion_of(assertion_operator, assertion_expected, self._time_limit())
        found = registry.result(result)
        if assertion:
            with introduced_by(message):
                results.check_text(found, assertion)
        return found.text

    @keyword("Get Result Value")
    def get_result_value(
        self,
        path: str,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        result: Result | None = None,
        source: Source | None = None,
    ) -> Any:
        """Returns the value at a JSONPath, and can assert on it. A path that matches nothing fails.

        It looks in the structured content, else in text that is JSON. `source=text` or `source=structured` insists
        on one. A path with a wildcard, a slice, a filter or `..` always returns the list of its matches. `contains`
        then looks for one match, an expected list is compared with them all, and the other operators must hold for
        each. See `Assertions`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Get Result Value    $.price    ==    36
        Get Result Value    $.tags[*]    contains    kitchen
        ```
        """
        limit = self._time_limit()
        assertion = assertion_of(assertion_operator, assertion_expected, limit)
        with introduced_by(message):
            value = results.value_at(registry.result(result), path, assertion, limit, source)
        # A suite may sort or trim what it is given, and later assertions must still see what the server sent.
        return copy.deepcopy(value)

    @keyword("Get Result Match")
    def get_result_match(self, regexp: str, *, result: Result | None = None) -> Any:
        """Searches the result's text. Returns the group, a list if there are several, or else the whole match.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    place_order    product=teapot
        ${id}=    Get Result Match    with ID (\\\\d+)
        ```
        """
        return results.find_in_text(registry.result(result), regexp, self._time_limit())

    @keyword("Result Should Match")
    def result_should_match(self, expected: Any, *, result: Result | None = None, source: Source | None = None) -> None:
        """Compares the result's data with a subset of it, given as JSON or a dictionary, and lists each difference.

        Objects may have more keys than expected, but `{}` stands for an empty one. Lists must have the same length
        and order. Types must agree. `source` is as in `Get Result Value`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Result Should Match    {"name": "teapot", "price": 36}
        ```
        """
        if isinstance(spelt_by(expected), str) and not expected.lstrip().startswith(("{", "[", '"', "'")):
            raise UsageError(
                'Result Should Match takes JSON, such as {"name": "teapot"}. '
                "For text, use Get Result Text with 'starts', 'contains' or 'matches'."
            )
        results.check_subset(registry.result(result), json_value(expected, "expected"), source)

    @keyword("Result Should Not Contain")
    def result_should_not_contain(self, text: Any, *, result: Searchable | None = None) -> None:
        """Fails if `text` is anywhere in the result as it came: in any block, key or value, at any depth.

        It also looks behind escapes, spacing and wrapped lines, and in the decoded bytes of images and blobs. It
        works on an error too. Text with `*` or `REGEXP:` is also read as a pattern. Given JSON or a dictionary, it
        fails on any object that has those fields. Whole words are found in any case. `EQUALS:` asks for plain text.
        `result` may also be a list or a dictionary, such as `Get Fake Requests` returns.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Result Should Not Contain    wholesale
        ```
        """
        refuse_dropped_backslashes()
        absence.check_lacks(searched(result), reveal(text, "text"), self._time_limit())

    @keyword("Result Should Not Have")
    def result_should_not_have(
        self, path: str, *, result: Searchable | None = None, source: Source | None = None
    ) -> None:
        """Fails if a JSONPath matches anything, even null.

        All of the path but its last step must exist, and so must each field that a filter compares, so that a
        misspelt path fails. `api_key` also finds `apiKey`. Without `source`, it looks in every block and page, in
        data inside text, and in the rows of a list or a wrapper such as `{"result": [...]}`. `result` may also be a
        list or a dictionary.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Result Should Not Have    $.supplier
        Result Should Not Have    $.tags[?@ == "sale"]
        ```
        """
        refuse_dropped_backslashes()
        absence.check_lacks_path(searched(result), path, self._time_limit(), source)

    @keyword("Get Result Content")
    def get_result_content(
        self,
        type: str,
        field: str | None = None,
        assertion_operator: OperatorName | None = None,
        assertion_expected: Any = NOTHING,
        *,
        message: str | None = None,
        index: int | None = None,
        result: Result | None = None,
    ) -> Any:
        """Returns a content block, or one `field` of it, and can assert on that. Fails if there is no such block.

        `type` is `text`, `image`, `audio`, `resource` or `resource_link`, and `index` counts blocks of that type.
        Without it, the first is meant, but `!=` and `not contains` must hold for them all.
        An embedded resource's `uri`, `mimeType` and `text` are fields of its block. A block with a payload also has
        `bytes`, decoded, and their `size`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_picture    name=teapot
        Get Result Content    image    mimeType    ==    image/png
        Get Result Content    image    size    >    0
        ```
        """
        assertion = assertion_of(assertion_operator, assertion_expected, self._time_limit())
        with introduced_by(message):
            return content.value_of(registry.result(result), type, field, index, assertion, wrap=dotted)

    @keyword("Save Result Content")
    def save_result_content(self, type: str, path: Path, *, index: int = 0, result: Result | None = None) -> str:
        """Writes a block's payload, as it came, to a file, and returns the file's full path.

        A relative `path` is under Robot's output folder. `type` and `index` are as in `Get Result Content`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_picture    name=teapot
        Save Result Content    image    pictures/teapot.png
        ```
        """
        block = content.block_of(registry.result(result), type, index)
        if "bytes" not in block:
            raise UsageError("A link has no payload. Use Read Resource on its uri, and save that.")
        file = Path(BuiltIn().get_variable_value("${OUTPUT_DIR}"), path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(block["bytes"])
        except OSError as error:
            raise UsageError(f"The {type} can't be saved as '{file}': {error.strerror}.") from None
        return str(file)
