"""Changes behind a `$ref`, and schemas that are too deep or large to compare."""

import pytest
from sample_schemas import TEXT, WHOLE, breaks, changes, contract, record

from RobotMCPLibrary.contracts.compare import compare


def test_a_change_behind_a_reference_is_found():
    def tree(leaf, use):
        return record(a=use) | {"$defs": {"N": record(value=leaf, next={"$ref": "#/$defs/N"})}}

    reference = {"$ref": "#/$defs/N"}
    assert breaks(tree(TEXT, reference), tree(WHOLE, reference)) == [
        "Tool 't', input a.value: type was string, now integer"
    ]
    for use in ({"not": reference}, {"allOf": [reference, {}]}, reference | record(other=TEXT)):
        assert breaks(tree(TEXT, use), tree(WHOLE, use))


def test_references_that_multiply_are_compared_once():
    def doubling(leaf):
        levels = {str(n): record(a={"$ref": f"#/$defs/{n + 1}"}, b={"$ref": f"#/$defs/{n + 1}"}) for n in range(40)}
        return {"$ref": "#/$defs/0", "$defs": levels | {"40": leaf}}

    assert len(breaks(doubling(TEXT), doubling(WHOLE))) == 50


def test_endless_nesting_is_refused():
    def chain(leaf):
        levels = {str(n): record(a={"$ref": f"#/$defs/{n + 1}"}) for n in range(999)}
        return {"$ref": "#/$defs/0", "$defs": levels | {"999": leaf}}

    assert changes(chain(TEXT), chain(WHOLE)) == [
        ("undecided", "Tool 't', input: the schema changed, and it nests too deeply for us to compare")
    ]


def test_a_comparison_ends_with_the_timeout():
    def choices(prefix):
        options = [TEXT | {"pattern": f"{prefix}{n}"} for n in range(3000)]
        return contract(tools=[{"name": "t", "inputSchema": record(a={"anyOf": options})}])

    assert [change.kind for change in compare(choices("a"), choices("b"), 0.2)] == ["undecided"]


@pytest.mark.parametrize(
    "holding",
    [
        lambda leaf: record(a={"$ref": "#x"}) | {"$defs": {"A": leaf | {"$anchor": "x"}}},
        lambda leaf: record(a={"$ref": "a.json"}) | {"$defs": {"A": leaf | {"$id": "a.json"}}},
        lambda leaf: record(a={"$id": "a.json", "$ref": "#/$defs/A", "$defs": {"A": leaf}}) | {"$defs": {"A": {}}},
        lambda leaf: record(a={"$dynamicRef": "#x"}) | {"$defs": {"A": leaf | {"$dynamicAnchor": "x"}}},
        lambda leaf: {"dependencies": {"a": ["b"], "b": record(c={"$ref": "#/$defs/A"})}, "$defs": {"A": leaf}},
    ],
    ids=["anchor", "id", "inside an id", "dynamic", "dependencies"],
)
@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
def test_a_change_is_found_behind_any_kind_of_reference(holding, field):
    assert breaks(holding(TEXT), holding(WHOLE), field)


@pytest.mark.parametrize("field", ["inputSchema", "outputSchema"])
@pytest.mark.parametrize("definition", [False, WHOLE])
def test_a_reference_that_no_longer_resolves_breaks(field, definition):
    broken = record(a={"$ref": "#/$defs/A", "type": "number"})
    assert any("leads nowhere" in text for text in breaks(broken | {"$defs": {"A": definition}}, broken, field))


def test_a_reference_that_becomes_nullable_only_gets_wider():
    reference, definitions = {"$ref": "#/$defs/A"}, {"$defs": {"A": record(b=TEXT)}}
    old, new = (record(a=use) | definitions for use in (reference, {"allOf": [reference], "nullable": True}))
    assert breaks(old, new) == []
    assert breaks(new, old) == ["Tool 't', input a: nullable was true, now not set"]
    assert breaks(old, new, "outputSchema") == ["Tool 't', output a: nullable was not set, now true"]
