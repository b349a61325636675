import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mcp.shared import inbound

from RobotMCPLibrary.protocol import headers

STATELESS = "2026-07-28"


@given(st.text() | st.text(st.characters(max_codepoint=127)))
@example("=?base64?YQ==?=")
@example(" edge")
@example("tab\there")
def test_a_value_is_encoded_as_the_sdk_encodes_it(value):
    assert headers.encode(value) == inbound.encode_header_value(value)


@pytest.mark.parametrize(("method", "parameter"), [*inbound.NAME_BEARING_METHODS.items(), ("tasks/get", "taskId")])
def test_a_method_that_names_something_repeats_the_name(method, parameter):
    expected = {"mcp-protocol-version": STATELESS, "mcp-method": method, "mcp-name": "x"}
    assert headers.for_message(STATELESS, method, {parameter: "x"}) == expected


def test_the_handshake_era_has_only_the_version():
    assert headers.for_message("2025-11-25", "tools/call", {"name": "x"}) == {"mcp-protocol-version": "2025-11-25"}


@pytest.mark.parametrize("params", [None, [], {"name": 7}, {}])
def test_malformed_params_give_no_name(params):
    assert headers.for_message(STATELESS, "tools/call", params).keys() == {"mcp-protocol-version", "mcp-method"}


def test_marked_arguments_are_mirrored():
    schema = {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}, "other": {"type": "string"}}}
    assert headers.for_arguments(schema, {"region": "north", "other": "x"}) == {"Mcp-Param-Region": "north"}
    assert headers.annotation_problem(schema) is None
    assert "only permitted" in headers.annotation_problem({"properties": {"a": {"x-mcp-header": "A"}}})
