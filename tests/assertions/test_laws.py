"""Laws that hold for any JSON."""

import json

from assertions.verdicts import answer, as_text, assertion, check_lacks, complaint, limit, verdict
from hypothesis import given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.assertions import absence, matching, results
from RobotMCPLibrary.assertions.paths import select
from RobotMCPLibrary.values import json_text

# Few words and keys, so that values often meet, and often differ only in type or spelling.
WORDS = st.sampled_from(["a", "ab", "a b", "1", "1.0", "true", "null", "[1]", '{"a": 1}', "é", '"', "\\", "\n"])
KEYS = st.sampled_from(["a", "b", "ab"])
SCALARS = st.none() | st.booleans() | st.sampled_from([0, 1, 1.0, 10, -2.5]) | WORDS
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=6
)
EXPECTED = JSON | JSON.map(json.dumps)
ROWS = st.lists(st.fixed_dictionaries({"a": JSON}) | JSON, max_size=3)
PATHS = st.sampled_from(
    ["$", "$[0]", "$[0].a", "$[*]", "$[*].a", "$[*].a[*]", "$..a", "$[?@.a].a", "$[?@.a==1]", "$[1:]"]
)
OPPOSITES = st.sampled_from([("==", "!="), ("contains", "not contains"), ("<", ">="), (">", "<=")])
often = settings(max_examples=3 * settings().max_examples)


def passes(*row):
    return verdict(*row) is None


def parts_of(value):
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from parts_of(child)


def expectations(rows):
    """Half are taken from the result, since a value made up at random is seldom there."""
    own = st.sampled_from(list(parts_of(rows)))
    return own | own.map(json.dumps) | EXPECTED


@st.composite
def hiding(draw, value):
    """Draws JSON that has the value somewhere inside."""
    for _ in range(draw(st.integers(0, 3))):
        value = draw(st.sampled_from([[value], [0, value], {"a": value}, {"b": None, "a": value}]))
    return value


@often
@given(ROWS, PATHS, OPPOSITES, st.data())
def test_an_operator_and_its_negation_never_both_pass(rows, path, operators, data):
    expected = data.draw(expectations(rows))
    assert not all(passes(rows, path, operator, expected) for operator in operators)


@often
@given(st.text(min_size=1), st.text(), st.booleans(), st.integers(0, 2), st.data())
def test_text_that_is_anywhere_in_a_result_is_found(text, around, as_key, encodings, data):
    holder = around + text + around
    value = data.draw(hiding({holder: 1} if as_key else holder))
    for _ in range(encodings):
        value = json.dumps(value)
    resource = {"type": "resource", "resource": {"uri": "a://b", "text": json.dumps(value)}}
    for result in [as_text(value), answer(resource), answer("", structuredContent={"a": value}), answer(_meta=value)]:
        assert "should not contain" in complaint(check_lacks, result, text)


@often
@given(JSON, st.data())
def test_a_value_that_is_anywhere_inside_fails_not_contains(value, data):
    rows = [data.draw(hiding(value))]
    for path in ["$", "$[*]"]:
        assert not passes(rows, path, "not contains", value)
        assert isinstance(value, str) or not passes(rows, path, "not contains", json.dumps(value))


@often
@given(ROWS, ROWS, st.sampled_from(["$", "$[*]", "$[*].a", "$[*].a[*]", "$[*]..a"]), st.booleans(), st.data())
def test_adding_rows_never_turns_a_failing_not_contains_into_a_pass(rows, more, path, in_front, data):
    expected = data.draw(expectations(rows))
    if not passes(rows, path, "not contains", expected):
        assert not passes(more + rows if in_front else rows + more, path, "not contains", expected)


@often
@given(ROWS, st.sampled_from(["==", "!=", "not contains", "<", "starts"]), st.data())
def test_a_row_without_the_field_is_never_overlooked(rows, operator, data):
    assert not passes([*rows, {"b": 1}], "$[*].a", operator, data.draw(expectations(rows)))


@often
@given(ROWS, PATHS, st.sampled_from(["==", "!=", "contains", "not contains", ">="]), st.data())
def test_what_a_path_gives_does_not_depend_on_the_operator(rows, path, operator, data):
    expected = data.draw(expectations(rows))
    if passes(rows, path, operator, expected):
        selection = select(rows, path, limit())
        given_back = results.value_at(as_text(rows), path, assertion(operator, expected), limit())
        assert matching.equal(given_back, selection.values[0] if path in ("$", "$[0]", "$[0].a") else selection.values)


@often
@given(JSON, st.sampled_from(["!=", "not contains"]), st.data())
def test_a_negative_that_fails_for_a_value_fails_for_a_filter_that_picks_it(value, operator, data):
    expected = data.draw(expectations(value))
    rows = [{"id": 1, "a": value}]
    if "should not" in (verdict(rows, "$[0].a", operator, expected) or ""):
        assert not passes(rows, "$[?@.id==1].a", operator, expected)


@given(JSON, JSON, st.sampled_from(["==", "!="]))
def test_unlike_types_are_never_compared(value, expected, operator):
    kinds = {json_text.type_of(one).replace("integer", "number") for one in (value, expected)}
    if len(kinds) == 2 and "null" not in kinds and not isinstance(expected, str):
        assert not passes(value, "$", operator, expected)


@given(JSON)
def test_a_value_equals_itself_also_as_typed(value):
    assert passes(value, "$", "==", value)
    assert passes(value, "$", "==", value if isinstance(value, str) else json.dumps(value))


@given(ROWS, PATHS)
def test_a_path_is_never_both_there_and_absent(rows, path):
    is_there = complaint(results.value_at, as_text(rows), path, None, limit()) is None
    is_absent = complaint(absence.check_lacks_path, as_text(rows), path, limit()) is None
    assert not (is_there and is_absent)


@given(ROWS, st.sampled_from(["$.zz[*]", "$.zz[*].a", "$.zz.a", "$.zz[?@.a==1]", "$.zz..a"]), EXPECTED)
def test_a_misspelt_parent_never_passes(rows, path, expected):
    assert complaint(absence.check_lacks_path, as_text({"rows": rows}), path, limit())
    assert not passes({"rows": rows}, path, "not contains", expected)
    assert not passes({"rows": rows}, path, "!=", expected)


@given(JSON)
def test_what_is_nowhere_passes(value):
    check_lacks(as_text(value), "zz")
    assert passes({"a": value}, "$", "not contains", "zz")


PHRASES = st.text("aAbB1 _-.", min_size=1, max_size=4).filter(lambda text: any(map(str.isalnum, text)))


@often
@given(PHRASES, st.lists(PHRASES, max_size=3))
def test_stars_around_a_text_never_turn_a_find_into_a_pass(sought, texts):
    result = answer("".join(texts))
    if complaint(check_lacks, result, sought):
        assert complaint(check_lacks, result, f"*{sought}*")
