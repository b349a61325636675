import pytest

from RobotMCPLibrary.contracts import ignoring, verdict
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.protocol.lists import KEYS


def contract(*tools):
    return {kind: [] for kind in KEYS} | {"tools": list(tools)}


def tool(name, default, kind="string"):
    return {"name": name, "inputSchema": {"properties": {"since": {"type": kind, "default": default}}}}


def changes(old, new, *ignore):
    return [change.text for change in verdict.changes_between(old, new, ignore, 10)]


def test_only_what_a_path_matches_is_ignored():
    old = contract(tool("find", "monday"), tool("list", "monday"))
    new = contract(tool("list", "friday"), tool("find", "friday", "integer"))
    assert changes(old, new, "$.tools[?@.name=='find'].inputSchema.properties.since.default") == [
        "Tool 'find', input since: type was string, now integer",
        'Tool \'list\', input since: default was "monday", now "friday"',
    ]
    assert old["tools"][0] == tool("find", "monday")


def test_an_index_counts_as_in_the_file():
    old, new = contract(tool("a", 1), tool("b", 1)), contract(tool("b", 1), tool("a", 2))
    assert changes(old, new, "$.tools[0]..default") == []


def test_whole_items_and_lists_may_come_and_go():
    old = contract(tool("a", 1), tool("tmp_1", 1), tool("tmp_2", 1)) | {"resources": [{"uri": "a://1"}]}
    assert changes(old, contract(tool("a", 1)), "$.tools[?match(@.name, 'tmp_.*')]", "$.resources") == []


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("$", "leaves nothing to compare"),
        ("$.*", "leaves nothing to compare"),
        ("$.tools[*]", "leaves nothing to compare"),
        ("$..name", 'the "name" that tells the tools apart'),
        ("default", "is not a valid JSONPath"),
        ("$.tools[", "is not a valid JSONPath"),
    ],
)
def test_a_path_that_cannot_be_meant_is_refused(path, message):
    with pytest.raises(UsageError, match=message):
        changes(contract(tool("a", 1)), contract(tool("a", 2)), path)


def test_paths_are_given_alone_or_as_a_list():
    assert ignoring.paths_in("") == []
    assert ignoring.paths_in("$.tools[0,1]") == ["$.tools[0,1]"]
    assert ignoring.paths_in('["$.a", "$.b"]') == ignoring.paths_in(("$.a", "$.b")) == ["$.a", "$.b"]


def taking(**properties):
    return contract({"name": "t", "inputSchema": {"type": "object", "properties": properties}})


@pytest.mark.parametrize("name", ["description", "title", "default", "annotations"])
@pytest.mark.parametrize("form", ["$..{}", "$..*.{}", "$..properties..{}", "$.tools[*].inputSchema.*.{}"])
def test_an_argument_is_not_taken_for_the_keyword_of_its_name(name, form):
    old, new = taking(**{name: {"type": "string"}}), taking()
    assert changes(old, new, form.format(name)) == [f"Tool 't', input {name}: removed"]
    assert changes(old, new, f"$..properties.{name}") == []


def test_data_is_not_taken_for_a_keyword():
    old, new = (taking(a={"description": text, "default": {"description": text}}) for text in "xy")
    [change] = changes(old, new, "$..description")
    assert "default was" in change
    assert changes(old, new, "$..description", "$..default.description") == []
