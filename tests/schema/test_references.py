import pytest

from RobotMCPLibrary.schema import references

FOUND = {"title": "found"}


@pytest.mark.parametrize(
    ("reference", "rest"),
    [
        ("#/$defs/a~1b%20c", {"$defs": {"a/b c": FOUND}}),
        ("#a", {"$defs": {"x/% y": FOUND | {"$anchor": "a"}}}),
        ("#a", {"definitions": {"x": FOUND | {"$id": "#a"}}}),
        ("a.json", {"$defs": {"x": FOUND | {"$id": "a.json"}}}),
        ("urn:a#/not", {"$defs": {"x": {"$id": "urn:a", "not": FOUND}}}),
        ("https://example.com/b", {"$id": "https://example.com/a", "$defs": {"x": FOUND | {"$id": "b"}}}),
        ("a", {"$defs": {"x": {"$id": "a", "$ref": "#/$defs/y", "$defs": {"y": FOUND}}, "y": {"title": "other"}}}),
        ("#/components/a", {"components": {"a": {"$ref": "#b"}}, "$defs": {"x": FOUND | {"$anchor": "b"}}}),
    ],
)
def test_a_reference_is_followed(reference, rest):
    root = schema = references.localized({"$ref": reference} | rest)
    while "$ref" in schema:
        schema = references.target(schema, root)
    assert schema["title"] == "found"
    assert list(references.unresolved(root)) == []


@pytest.mark.parametrize("reference", ["#/nothing", "#/allOf/-1", "#/title", "#hidden", "other.json", "http://[", 5])
def test_a_reference_that_leads_nowhere(reference):
    schema = {"title": "a", "allOf": [{"$id": "inner", "$anchor": "hidden"}], "not": {"$ref": reference}}
    assert list(references.unresolved(references.localized(schema))) == [(("not",), reference)]
