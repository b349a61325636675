import json

import pytest

from RobotMCPLibrary.authoring.generated.outcomes import shows_an_exception, unmarked_error
from RobotMCPLibrary.client.results import ToolResult

MISTAKES = ["1 / 0", "1 % 0", "max([])", "[][0]", "{}['key']", "None.upper()", "'é'.encode('ascii')", "int('')"]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_pythons_own_words_are_those_of_an_exception(mistake):
    with pytest.raises(Exception) as raised:
        eval(mistake)
    assert shows_an_exception(f"Error executing tool t: {raised.value}", {})


@pytest.mark.parametrize(
    "said",
    [
        "MCP error -32602: Output validation error: Invalid structured content for tool t",
        "MCP error -32602: Invalid tools/call result: expected string, received undefined",
        "Error calling tool 't': Tool result contains a non-finite float (inf)",
        "1 validation error for Order\ntotal\n  Input should be greater than or equal to 0",
    ],
)
def test_an_sdks_complaint_about_the_tools_output_is_too(said):
    assert shows_an_exception(said, {})


@pytest.mark.parametrize(
    "refusal",
    [
        "1 validation error for call[t]\nend\n  Value error, it is before the start",
        "Error executing tool t: 2 validation errors for tArguments\nend\n  Value error, it is before the start",
        "Error executing tool t: Cannot divide by zero.",
        "Error executing tool t: There is no product 'x'.",
        "The formula is wrong: division by zero",
        "MCP error -32602: Input validation error: Invalid arguments for tool t",
        "ENOENT: no such file or directory, open 'example'",
    ],
)
def test_a_refusal_in_the_tools_own_words_is_not(refusal):
    assert not shows_an_exception(refusal, {})


def test_an_echo_of_the_arguments_is_not():
    said = "Too long: KeyError: 'x'"
    assert shows_an_exception(said, {})
    assert not shows_an_exception(said, {"text": "KeyError: 'x'"})


def results_with(value):
    """Yields the forms in which the SDKs send what a tool returns."""
    text = value if isinstance(value, str) else json.dumps(value)
    content = {"content": [{"type": "text", "text": text}]}
    structured = value if isinstance(value, dict) else {"result": value}
    for more in ({}, {"structuredContent": structured}, {"structuredContent": {"result": text}}):
        yield ToolResult(content | more, "t")


@pytest.mark.parametrize(
    "wrap",
    [
        "Error: {}".format,
        "Error calculating average: {}".format,
        "An error occurred: {}".format,
        "An unexpected error occurred while searching: {}".format,
        "Failed to search: {}".format,
        "Search failed: {}".format,
        "❌ Error: {}".format,
        "**Error:** {}".format,
        "ValueError: {}".format,
        "[ERROR] {}".format,
        "ERROR - {}".format,
        "Error: {}. Please try again.".format,
        lambda said: {"error": said},
        lambda said: [{"error": said}],
        lambda said: {"error": {"message": f"Unexpected error: {said}"}},
        lambda said: {"success": False, "message": said},
        lambda said: {"status": "error", "detail": said},
    ],
)
@pytest.mark.parametrize(("said", "is_exception"), [("division by zero", True), ("There is no such order.", False)])
def test_an_error_that_a_tool_returns_is_judged_like_one_that_it_raises(wrap, said, is_exception):
    for result in results_with(wrap(said)):
        error = unmarked_error(result, {})
        assert error is not None
        assert shows_an_exception(error, {}) == is_exception
        assert shows_an_exception(result.raw | {"isError": True}, {}) == is_exception
        assert shows_an_exception(f"Error executing tool t: {result.text}", {}) == is_exception


@pytest.mark.parametrize("start", ["Error (500):", "Error code E1:", "Error for city x:", "API error [quota]:"])
def test_an_error_may_say_more_before_its_colon(start):
    said = f"{start} Cannot read properties of undefined"
    assert [unmarked_error(result, {}) for result in results_with(said)] == [said] * 3


@pytest.mark.parametrize(
    "answer",
    [
        "Error rate: 2%",
        "Errors: 0",
        "Tests failed: 0",
        "Standard error: 0.31",
        "The terror of Kerry",
        {"error": None, "total": 3},
        {"value": 1, "error": 0.05},
        {"errors": [], "success": True},
        {"id": 7, "status": "failed", "error": "KeyError: 'x'"},
        {"rows": [{"error": "division by zero"}]},
        {"error_message": "sent"},
        3,
    ],
)
def test_an_answer_that_mentions_errors_is_an_answer(answer):
    assert [unmarked_error(result, {"error_message": "sent"}) for result in results_with(answer)] == [None] * 3
