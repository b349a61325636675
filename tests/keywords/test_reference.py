"""What editors and libdoc show of each keyword."""

import pytest
from robot.libdoc import LibraryDocumentation

# These take any JSON value, or any argument of another keyword.
FREE = {
    "arguments",
    "assertion_expected",
    "expected",
    "data",
    "json",
    "content",
    "context",
    "variables",
    "args",
    "named",
}


@pytest.fixture(scope="module")
def library():
    return LibraryDocumentation("RobotMCPLibrary")


def test_each_keyword_has_its_topic_as_its_tag(library):
    tags = {keyword.name: list(keyword.tags) for keyword in library.keywords}
    assert tags["Call Tool"] == ["Tools"]
    assert [name for name, found in tags.items() if len(found) != 1 or found == ["None"]] == []


def test_only_an_argument_that_takes_anything_has_no_real_type(library):
    vague = [
        (keyword.name, argument.name)
        for keyword in [*library.inits, *library.keywords]
        for argument in keyword.args
        if argument.name and argument.name not in FREE
        if not argument.type or str(argument.type).startswith(("Any", "object"))
    ]
    assert vague == [("Result Should Not Contain", "text")]
