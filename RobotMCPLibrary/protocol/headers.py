"""The HTTP headers that mirror a message, so that a gateway can route it without reading the body."""

import base64
import re
from typing import Any

from ..values.json_values import as_dict
from .revisions import STATELESS_REVISIONS

VERSION = "mcp-protocol-version"
METHOD = "mcp-method"
NAME = "mcp-name"
SESSION = "mcp-session-id"

# For these methods, the NAME header repeats the given parameter.
_NAMING_PARAMETERS = {
    "tools/call": "name",
    "prompts/get": "name",
    "resources/read": "uri",
    "tasks/get": "taskId",
    "tasks/update": "taskId",
    "tasks/cancel": "taskId",
}
_ENCODED = re.compile(r"=\?base64\?.*\?=")
_ANNOTATION = "x-mcp-header"


def for_message(revision: str, method: Any, params: Any) -> dict[str, str]:
    """Returns the headers that `revision` asks for. The method and params may be malformed, as in a raw message."""
    headers = {VERSION: revision}
    if revision not in STATELESS_REVISIONS or not isinstance(method, str):
        return headers
    headers[METHOD] = encode(method)
    if method in _NAMING_PARAMETERS:
        name = as_dict(params).get(_NAMING_PARAMETERS[method])
        if isinstance(name, str):
            headers[NAME] = encode(name)
    return headers


def encode(value: str) -> str:
    """Returns the value itself if HTTP carries it unchanged, and otherwise its `=?base64?...?=` form."""
    survives = value.isascii() and value.isprintable() and value == value.strip()
    if survives and not _ENCODED.fullmatch(value):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='surrogatepass')).decode()}?="


def for_arguments(input_schema: Any, arguments: Any) -> dict[str, str]:
    """Returns a header for each argument that the tool's schema marks with `x-mcp-header`."""
    if not _may_be_annotated(input_schema):
        return {}
    from mcp.shared.inbound import mcp_param_headers, x_mcp_header_map

    return mcp_param_headers(x_mcp_header_map(input_schema), arguments)


def annotation_problem(input_schema: Any) -> str | None:
    """Returns what is wrong with the schema's use of `x-mcp-header`, if anything is."""
    if not _may_be_annotated(input_schema):
        return None
    from mcp.shared.inbound import find_invalid_x_mcp_header

    return find_invalid_x_mcp_header(input_schema)


def _may_be_annotated(input_schema: Any) -> bool:
    # Few tools are, and the SDK's code for them loads the whole SDK.
    return _ANNOTATION in repr(input_schema)
