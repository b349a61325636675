import pytest

from RobotMCPLibrary.assertions.paths import paths_in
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


@pytest.mark.parametrize(
    "path", ["$.tools[0]..default", "$.tools[-1]", "$.tools[1:]", "$..[0]", "$.*[0]", "$.prompts[*].arguments[0]"]
)
def test_what_has_a_name_is_not_picked_by_its_position(path):
    old, new = contract(tool("b", 1), tool("c", 1)), contract(tool("a", 1), tool("b", 2), tool("c", 1))
    with pytest.raises(UsageError, match="picks by position"):
        changes(old, new, path)


def test_the_path_that_we_give_for_an_argument_of_a_prompt_is_accepted():
    old, new = (contract() | {"prompts": [{"name": "p", "arguments": [{"name": "a", "title": text}]}]} for text in "xy")
    path = "$.prompts[*].arguments"
    assert changes(old, new)
    assert changes(old, new, path + ignoring.list_step(path, 0, {"name": "a"}) + ".title") == []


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
    assert paths_in("") == []
    assert paths_in("$.tools[0,1]") == ["$.tools[0,1]"]
    assert paths_in('["$.a", "$.b"]') == paths_in(("$.a", "$.b")) == ["$.a", "$.b"]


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


def shipping(zip_code, reference="#/properties/billing", **more):
    return taking(billing={"type": "object", "properties": {"zip": zip_code}, **more}, shipping={"$ref": reference})


@pytest.mark.parametrize("path", ["$..properties.billing", "$..billing.properties.zip", "$..billing..type"])
@pytest.mark.parametrize("reference", ["#/properties/billing", "#address"])
def test_an_ignored_part_is_still_compared_where_it_is_referred_to(path, reference):
    old, new = (shipping({"type": kind}, reference, **{"$anchor": "address"}) for kind in ("string", "number"))
    assert changes(old, new, path) == ["Tool 't', input shipping.zip: type was string, now number"]
    assert changes(old, new, path, "$..properties.shipping") == []
    assert changes(old, new, "$..properties.zip") == []


def test_a_default_varies_wherever_its_schema_is_used():
    assert changes(shipping({"default": 1}), shipping({"default": 2}), "$..billing.properties.zip.default") == []


def test_a_definition_that_is_referred_to_cannot_be_left_out():
    schema = {"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"type": "string"}}}
    both = contract({"name": "t", "inputSchema": schema})
    with pytest.raises(UsageError, match="which tool 't' refers to"):
        changes(both, both, "$..['$defs'].A")
    assert changes(both, both, "$..['$defs'].A", "$..properties.a") == []
