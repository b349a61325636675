import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.schema import parts, plain_words

TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def lines(schema):
    return [line.worded(line.path) for line in plain_words.described(schema).descendants()]


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (True, "any value"),
        (False, "no value"),
        ({"not": {}}, "no value"),
        ({"minimum": 1}, "any type, at least 1"),
        ({"type": ["string", "null"], "default": None}, "string or null, default null"),
        (TEXT | {"nullable": True}, "string or null"),
        (TEXT | {"default": "7", "examples": ["8", "9"]}, 'string, default "7", such as "8"'),
        (TEXT | {"default": '["a"]'}, r'string, default "[\"a\"]"'),
        (TEXT | {"minLength": 1, "format": "date"}, "string, at least 1 character, format date"),
        (TEXT | {"minLength": 2, "maxLength": 2, "pattern": "^a"}, "string, exactly 2 characters, matches ^a"),
        (TEXT | {"minLength": 0, "maxLength": 0}, "string, at most 0 characters"),
        (WHOLE | {"minimum": 0, "exclusiveMaximum": 9}, "integer, at least 0, less than 9"),
        (WHOLE | {"minimum": 0, "exclusiveMinimum": True, "multipleOf": 2}, "integer, more than 0, a multiple of 2"),
        ({"enum": ["1", 1, None], "deprecated": True}, '"1" or 1 or null, deprecated'),
        (TEXT | {"enum": ["a", None]}, '"a"'),
        ({"const": False}, "false"),
        ({"enum": list(range(1000))}, " or ".join([*map(str, range(50)), "950 more"])),
        ({"anyOf": [TEXT, WHOLE, {"const": True}]}, "string or integer or true"),
        ({"anyOf": [WHOLE | {"maximum": 5}, NULL], "default": 1}, "integer or null, at most 5, default 1"),
        ({"anyOf": [{"type": "array", "items": TEXT}, NULL]}, "list of strings or null"),
        ({"type": "array", "minItems": 1, "maxItems": 3, "uniqueItems": True}, "list, 1 to 3 items, no item twice"),
        ({"type": "object", "additionalProperties": False}, "object, no other fields"),
        ({"dependentRequired": {"a": ["b"]}}, 'any type, dependentRequired {"a": ["b"]}'),
        ({"$ref": "other.json"}, "any type, refers to other.json, which is not in the schema"),
    ],
)
def test_one_line(schema, words):
    assert lines(record(a=schema)) == [f"a ({words})"]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (
            {"type": "array", "items": record("id", note=TEXT | {"description": "Why."}, id=WHOLE)},
            ["a (list)", "a[] (object)", "a[].id (integer, required)", "a[].note (string): Why."],
        ),
        (
            {"type": "array", "prefixItems": [WHOLE], "items": TEXT},
            ["a (list)", "a[0] (integer)", "a[] (string)"],
        ),
        (
            {"type": "array", "items": [WHOLE, TEXT], "additionalItems": False},
            ["a (list, no other items)", "a[0] (integer)", "a[1] (string)"],
        ),
        (
            {"type": "object", "additionalProperties": WHOLE, "propertyNames": {"enum": ["x"]}},
            ["a (object)", "a.* (integer)", 'a <each name> ("x")'],
        ),
        (
            {"type": "object", "patternProperties": {"^x": TEXT}},
            ["a (object)", "a.<each field that matches ^x> (string)"],
        ),
        # On one line, the length would seem to hold for the constant too.
        (
            {"anyOf": [TEXT | {"maxLength": 1}, {"const": "all", "title": "Everything"}]},
            [
                "a (one of the options below)",
                "a <option 1> (string, at most 1 character)",
                'a <option 2> ("all"): Everything',
            ],
        ),
        # No whole number is allowed here, so it isn't "integer or number".
        (
            {"oneOf": [WHOLE, {"type": "number"}]},
            ["a (exactly one of the options below)", "a <option 1> (integer)", "a <option 2> (number)"],
        ),
        (
            {"allOf": [WHOLE | {"minimum": 1}, {"minimum": 2}], "not": {"const": 3}},
            ["a (any type)", "a <also> (integer, at least 1)", "a <also> (any type, at least 2)", "a <but not> (3)"],
        ),
        (
            {"if": TEXT, "then": {"required": ["b"]}},
            ["a (any type)", "a <if> (string)", "a <then> (any type)", "a <then>.b (any value, required)"],
        ),
    ],
)
def test_parts_have_lines_of_their_own(schema, expected):
    assert lines(record(a=schema)) == expected


def test_a_definition_is_spelt_out_once_and_at_its_shallowest_place():
    node = {"$ref": "#/$defs/node"}
    schema = record(wrapped=record(tree=node), tree=node | {"description": "The top."}, again={"$ref": "#"})
    schema["$defs"] = {"node": record("name", name=TEXT, next={"anyOf": [node, NULL]})}
    assert lines(schema) == [
        "wrapped (object)",
        "wrapped.tree (object, same parts as tree)",
        "tree (object): The top.",
        "tree.name (string, required)",
        "tree.next (object or null, same parts as tree)",
        "again (object, same parts as the whole)",
    ]


def test_a_rule_beside_a_reference_counts_only_in_the_drafts_that_heed_it():
    schema = record(a={"$ref": "#word", "maxLength": 3}) | {"definitions": {"word": TEXT | {"$id": "#word"}}}
    assert lines(schema) == ["a (string, at most 3 characters)"]
    assert lines(schema | {"$schema": "http://json-schema.org/draft-07/schema#"}) == ["a (string)"]


def test_a_limit_is_told_and_cuts_the_deepest_first():
    wide = record(**{f"field_{number}": TEXT for number in range(5000)})
    found = lines(record(wide=wide, last=TEXT))
    assert len(found) == plain_words.MOST_LINES
    assert (found[0], found[-1]) == ("wide (object, further parts are not shown)", "last (string)")


def test_references_that_double_at_each_level_give_few_lines():
    levels = {f"d{n}": record(**{name: {"$ref": f"#/$defs/d{n + 1}"} for name in "ab"}) for n in range(100)}
    found = lines({"$ref": "#/$defs/d0", "$defs": levels})
    assert len(found) == 2 * plain_words.MOST_LEVELS
    assert sum("further parts are not shown" in line for line in found) == 1


LEAVES = st.sampled_from([None, True, False, 0, 1.5, "", "#", "#/$defs/a", "string", "array", "null", "\x1b"])
NONSENSE = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*sorted(parts.KEYWORDS), "a"]), inner),
)


@given(NONSENSE)
def test_any_json_gets_printable_lines(schema):
    found = lines(record(a=schema))
    assert found
    assert all(line.isprintable() for line in found)
