"""Laws of the comparison, tried on generated schemas."""

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema_rs import Draft202012Validator
from sample_schemas import breaks, changes, record

SCALARS = [None, True, False, -1, 0, 1, 2, 3, 1.5, "", "a", "ab", "abc"]
VALUES = [*SCALARS, [], {}, [1, 1], *([value] for value in SCALARS), *({"a": value} for value in SCALARS)]
small = st.integers(0, 2)
types = st.sampled_from(["string", "integer", "number", "boolean", "null", "array", "object"])
SIMPLE = {
    "type": types | st.lists(types, min_size=1, max_size=3, unique=True),
    "enum": st.lists(st.sampled_from(SCALARS), min_size=1, max_size=3),
    "pattern": st.sampled_from(["a", "b"]),
    "uniqueItems": st.booleans(),
    "multipleOf": st.integers(1, 3),
    **dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "minItems"], small),
}


def some_of(keywords):
    entries = st.one_of([st.tuples(st.just(name), values) for name, values in keywords.items()])
    return st.lists(entries, max_size=3).map(dict)


def nested(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    combined = {"items": inner, "not": inner, "anyOf": several, "oneOf": several, "allOf": several}
    records = st.builds(lambda a, needed: record(needed, a=a), inner, st.sampled_from(["", "a"]))
    return some_of(SIMPLE | combined) | records


leaves = some_of(SIMPLE)
schemas = nested(leaves | nested(leaves))


@st.composite
def edits(draw):
    """A schema, and the same with one part of it replaced or extended."""

    def edit(schema):
        inner = [name for name in ("items", "not", "anyOf", "oneOf", "allOf", "properties") if name in schema]
        if not inner or draw(st.booleans()):
            return schema | draw(leaves)
        value = schema[name := draw(st.sampled_from(inner))]
        if isinstance(value, list):
            return schema | {name: draw(st.sampled_from([[*value, draw(leaves)], [edit(value[0]), *value[1:]]]))}
        return schema | {name: {"a": edit(value["a"])} if name == "properties" else edit(value)}

    return draw(st.permutations([schema := draw(schemas), edit(schema)]))


def allowed(schema):
    validator = Draft202012Validator(schema)
    return {index for index, value in enumerate(VALUES) if validator.is_valid(value)}


@settings(max_examples=4 * settings().max_examples)
@given(edits())
def test_no_value_is_lost_without_a_breaking_change(pair):
    old, new = pair
    if not allowed(old) <= allowed(new):
        assert breaks(old, new)
    if not allowed(new) <= allowed(old):
        assert breaks(old, new, "outputSchema")


@given(schemas)
def test_moving_a_schema_behind_a_reference_is_no_change(schema):
    assert changes(record(a=schema), record(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": schema}}) == []


@given(schemas, schemas)
def test_one_more_choice_or_optional_argument_is_compatible(schema, other):
    assert breaks(record(a=schema), record(a={"anyOf": [other, schema]}, b=other)) == []


keywords = st.sampled_from([*SIMPLE, "$ref", "items", "anyOf", "oneOf", "allOf", "properties", "required", "const"])
junk = st.recursive(
    st.sampled_from([*SCALARS, "#", "#/items", "object", "array"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keywords, inner, max_size=3),
    max_leaves=8,
)


@given(junk, junk)
def test_malformed_schemas_are_compared_too(old, new):
    assert changes(old, old) == []
    assert all(change.text.startswith("Tool 't'") for change in changes(old, new))
