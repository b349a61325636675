import pytest

from RobotMCPLibrary.authoring.generated.outcomes import shows_an_exception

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
