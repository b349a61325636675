import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.schema import conversion, parts

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
KEYS = st.sampled_from(["type", "$ref", "anyOf", "allOf", "enum", "items", "properties", "a", "const"])
WORDS = st.sampled_from(["string", "integer", "null", "array", "#", "#/properties/a", "1", "[1]"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | NUMBERS | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


def schema_of(value):
    if isinstance(value, dict):
        return {"type": "object", "properties": {key: schema_of(item) for key, item in value.items()}}
    if isinstance(value, list):
        return {"type": "array", "prefixItems": [schema_of(item) for item in value]}
    return {"type": {bool: "boolean", int: "integer", float: "number", str: "string"}.get(type(value), "null")}


def convert(text, schema):
    return conversion.convert({"a": text}, {"properties": {"a": schema}})["a"]


@given(JSON, st.sampled_from([json.dumps, repr]))
def test_a_typed_value_converts_back_to_itself(value, spell):
    typed = value if isinstance(value, str) else spell(value)
    assert parts.value_key(convert(typed, schema_of(value))) == parts.value_key(value)


@given(st.text() | JSON.map(json.dumps), st.sampled_from([{}, {"type": "string"}, {"type": ["string", "integer"]}]))
def test_text_stays_text_where_a_string_is_allowed(text, schema):
    assert convert(text, schema) == text


@given(st.text() | WORDS | JSON.map(json.dumps), JSON)
def test_any_schema_gives_json_or_a_clear_refusal(text, schema):
    try:
        json.dumps(convert(text, schema), allow_nan=False)
    except UsageError as error:
        assert "ambiguous" in str(error)


WHOLE = {"type": "integer"}
OPTIONS = {"type": "object", "properties": {"maxDepth": WHOLE}}
EDIT = {"properties": {"dryRun": {"type": "boolean"}, "path": {}, "id": {}, "options": OPTIONS}}


@pytest.mark.parametrize("name", ["dry_run", "dryrun", "DRY-RUN", "dryRnu", "dryRuns", "dyRun", "dry_ran"])
def test_a_near_miss_is_refused(name):
    with pytest.raises(UsageError, match=f"no argument '{name}'. Did you mean 'dryRun'.*write {name}:= and JSON"):
        conversion.convert({name: "true"}, EDIT)
    assert conversion.convert({f"{name}:": "true"}, EDIT) == {name: True}


def test_a_near_miss_is_refused_wherever_the_name_is_written():
    with pytest.raises(UsageError, match="Did you mean 'dryRun'"):
        conversion.convert({"dry_run": True}, {"allOf": [{"$ref": "#/$defs/edit"}], "$defs": {"edit": EDIT}})
    with pytest.raises(UsageError, match=r"'options' has no field 'max_depth'\. Did you mean 'maxDepth'"):
        conversion.convert({"options": '{"max_depth": 1}'}, EDIT)
    assert conversion.convert({"options:": '{"max_depth": 1}'}, EDIT) == {"options": {"max_depth": 1}}


@pytest.mark.parametrize(
    ("names", "schema"),
    [
        (["colour"], EDIT),
        (["ip"], EDIT),
        (["address2"], {"properties": {"address1": {}}, "additionalProperties": {"type": "string"}}),
        (["path", "paths"], EDIT),
        (["dry_run"], EDIT | {"patternProperties": {"_run$": {}}}),
    ],
)
def test_another_name_is_sent(names, schema):
    assert list(conversion.convert(dict.fromkeys(names, "x"), schema)) == names


def test_a_type_is_found_behind_an_anchor_or_an_id():
    definitions = {"x": WHOLE | {"$anchor": "x"}, "y": WHOLE | {"$id": "y.json"}}
    schema = {"properties": {"a": {"$ref": "#x"}, "b": {"$ref": "y.json"}}, "$defs": definitions}
    assert conversion.convert({"a": "1", "b": "2"}, schema) == {"a": 1, "b": 2}


def test_references_that_multiply_are_followed_once():
    levels = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(50)}
    schema = {"$ref": "#/$defs/0", "$defs": levels | {"50": {"properties": {"a": WHOLE}}}}
    assert conversion.convert({"a": "1"}, schema) == {"a": 1}


def test_a_catastrophic_pattern_for_names_holds_nothing_up():
    name, started = "a" * 70 + "!", time.monotonic()
    assert conversion.convert({name: "1", "b": "1"}, {"patternProperties": {r"^(\w+\s?)*$": WHOLE}}) == {
        name: "1",
        "b": 1,
    }
    with pytest.raises(UsageError, match="we can't match the names"):
        conversion.convert({name: "1"}, {"patternProperties": {r"^(\w+\s?)*\1$": WHOLE}}, 5)
    assert time.monotonic() - started < 8


def test_a_long_chain_of_references_is_named_as_our_limit():
    levels = {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(5000)}
    with pytest.raises(UsageError, match="too deeply for us"):
        conversion.convert({"a": "1"}, {"$ref": "#/$defs/0", "$defs": levels})


TEXT = {"type": "string"}


@pytest.mark.parametrize(("name", "known"), [("id", "ids"), ("ids", "id"), ("pth", "path")])
def test_a_short_near_miss_is_refused(name, known):
    with pytest.raises(UsageError, match=f"Did you mean '{known}'"):
        conversion.convert({name: "1"}, {"properties": {known: {}}})


@pytest.mark.parametrize(
    ("text", "others", "advice"),
    [
        ('["a"]', ["array"], "Write a:= and JSON for a list"),
        ("{'a': 1}", ["object", "null"], "Write a:= and JSON for an object"),
        ("False", ["boolean", "integer"], 'Write a:=false for a boolean, or a:="False" for the text'),
        ("7", ["boolean", "integer"], 'Write a:=7 for a number, or a:="7" for the text'),
    ],
)
def test_text_that_may_be_another_type_too_is_refused(text, others, advice):
    schema = {"type": ["string", *others]}
    with pytest.raises(UsageError, match=advice):
        convert(text, schema)
    holder = {"type": "object", "properties": {"b": schema}}
    with pytest.raises(UsageError, match="inside 'a' is ambiguous"):
        convert({"b": text}, holder)
    assert convert(json.dumps({"b": text}), holder) == {"b": text}


@pytest.mark.parametrize(
    ("text", "others"),
    [("7", ["integer", "null"]), ("19.90", ["number"]), ("007", ["integer", "boolean"]), ("[draft] a", ["array"])],
)
def test_an_id_an_amount_and_plain_text_stay_text(text, others):
    assert convert(text, {"type": ["string", *others]}) == text


def tagged(tag, value):
    return {"type": "object", "properties": {"k": {"const": tag}, "v": value}}


CONDITIONAL = {"if": {"properties": {"k": {"const": "pin"}}}, "then": tagged("pin", WHOLE)}


@pytest.mark.parametrize(
    ("schema", "typed", "sent"),
    [
        ({"anyOf": [{"anyOf": [{"not": {}}, WHOLE]}, {"type": "null"}]}, "5", 5),
        ({"allOf": [WHOLE], "nullable": True}, "null", None),
        ({"oneOf": [tagged("pin", WHOLE), tagged("word", TEXT)]}, {"k": "pin", "v": "7"}, {"k": "pin", "v": 7}),
        ({"oneOf": [tagged("pin", WHOLE), tagged("word", TEXT)]}, {"k": "word", "v": "7"}, {"k": "word", "v": "7"}),
        ({"oneOf": [tagged(1, WHOLE), tagged(2, TEXT)]}, {"k": "1", "v": "7"}, {"k": 1, "v": 7}),
        (CONDITIONAL | {"properties": {"v": {}}}, {"k": "pin", "v": "7"}, {"k": "pin", "v": 7}),
        (CONDITIONAL, {"k": "word", "v": "7"}, {"k": "word", "v": "7"}),
        ({"dependentSchemas": {"k": tagged("pin", WHOLE)}}, {"k": "pin", "v": "7"}, {"k": "pin", "v": 7}),
    ],
)
def test_the_branch_that_applies_gives_the_type(schema, typed, sent):
    assert convert(typed, schema) == sent
    if isinstance(typed, dict):
        assert conversion.convert(typed, schema) == sent


def test_properties_or_items_stand_for_a_missing_type():
    assert convert('{"n": "1"}', {"properties": {"n": {"type": "integer"}}}) == {"n": 1}
    assert convert("[1]", {"items": {"type": "integer"}}) == [1]
    assert convert("[1]", {"properties": {}}) == "[1]"
    assert convert("[1]", {"type": "string", "items": {}}) == "[1]"


@pytest.mark.parametrize(
    ("rule", "sent"),
    [({"pattern": r"^\d+px$"}, 10), ({"format": "uuid"}, 10), ({"pattern": r"^\d+$"}, "10"), ({"format": "own"}, "10")],
)
def test_digits_that_the_string_cannot_be_are_the_number(rule, sent):
    assert convert("10", {"anyOf": [{"type": "integer"}, {"type": "string", **rule}]}) == sent


@pytest.mark.parametrize(
    ("name", "text", "slip"),
    [
        ("a", "['a' 'b']", "no comma"),
        ("a", '{"k": ["a"\n"b"]}', "no comma"),
        ("a", '{"k": 1, "k": 2}', "a key twice"),
        ("a", "[{'k': 1, 'k': 2}]", "a key twice"),
        ("a:", '[{"k": 1, "k": 2}]', "a key twice"),
    ],
)
def test_a_slip_that_would_lose_a_value_is_refused(name, text, slip):
    with pytest.raises(UsageError, match=f"Argument 'a' has .*{slip}"):
        conversion.convert({name: text}, {"properties": {"a": {"type": ["array", "object"]}}})


def test_what_only_looks_like_a_slip_is_sent():
    assert convert("""[{'k': "'a' 'b'"}, {'k': ''}]""", {"type": "array"}) == [{"k": "'a' 'b'"}, {"k": ""}]
    assert convert("['a' 'b']", {"type": "string"}) == "['a' 'b']"
