import asyncio
import http.server
import subprocess
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.schema import validation
from RobotMCPLibrary.schema.problems import (
    BrokenReference,
    FormatMismatch,
    InvalidSchema,
    Mismatch,
    RemoteReference,
    Undecided,
    UnusablePattern,
)

DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
TUPLE = {"items": [{"type": "string"}, {"type": "integer"}]}
ALMOST_WORDS = "a" * 70 + "!"
BACKTRACKS = r"^((?=a)\w+\s?)*$|!"
TREE = {"type": "object", "properties": {"left": {"$ref": "#"}, "right": {"$ref": "#"}}}


def nest(wrap, levels, inner):
    for _ in range(levels):
        inner = wrap(inner)
    return inner


def doubling(keyword):
    levels = {str(n): {keyword: [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(60)}
    return {"$ref": "#/$defs/0", "$defs": levels | {"60": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"multipleOf": 0.01}, 19.99),
        ({"type": "integer"}, 12.0),
        (DRAFT_4 | {"type": "integer"}, 12.0),
        ({"pattern": r"^\p{L}+$"}, "Zoë"),
        ({"pattern": r"^(?<y>\d{4})$"}, "2027"),
        ({"pattern": "^[^]$"}, "\n"),
        ({"pattern": r"^(?!\.)(a)\1$"}, "aa"),
        ({"format": "date-time"}, "2027-01-04T10:00:00+01:00"),
        ({"format": "a format of their own"}, "x"),
        ({"format": "regex"}, "("),
        (DRAFT_7 | {"contentEncoding": "base64", "contentMediaType": "application/json"}, "!"),
        (DRAFT_7 | TUPLE, ["a", 1]),
        ({"$ref": "#a", "$defs": {"a": {"$anchor": "a", "type": "string"}}}, "x"),
        (TREE, nest(lambda inner: {"left": inner}, 100, {})),
        (True, 1),
    ],
)
def test_what_fits(schema, value):
    assert validation.problem(value, schema) is None


@pytest.mark.parametrize(
    ("schema", "value", "kind", "text"),
    [
        ({"pattern": r"^\d{5}$"}, "12345\n", Mismatch, "does not match"),
        ({"pattern": r"^\d{5}$"}, "١٢٣٤٥", Mismatch, "does not match"),
        ({"pattern": r"^(\w+\s?)*$"}, ALMOST_WORDS, Mismatch, "does not match"),
        ({"multipleOf": 0.01}, 19.999, Mismatch, "19.999 is not a multiple of 0.01"),
        ({"items": {"type": "integer"}}, [1, "2"], Mismatch, '$[1] should be integer, but is string "2"'),
        ({"additionalProperties": {"maximum": 1}}, {"007": 2}, Mismatch, 'at $["007"], 2 is greater'),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "a", Mismatch, "should be integer or null"),
        ({"anyOf": [{"required": ["b"]}, {"type": "null"}]}, {}, Mismatch, "'b' is a required property"),
        (doubling("allOf"), "a", Mismatch, "should be integer"),
        ({"maxLength": 1}, "a" * 500_000, Mismatch, "is longer than 1"),
        ({}, {"a": ["\ud83d"]}, Mismatch, "half a surrogate pair (U+D83D)"),
        ({"pattern": "(?=a)"}, "\ud83d", Mismatch, "half a surrogate pair"),
        ({"format": "date-time"}, "2027-01-04T10:00:00", FormatMismatch, 'is not a "date-time"'),
        (DRAFT_7 | {"format": "uuid"}, "x", FormatMismatch, 'is not a "uuid"'),
        ({"anyOf": [{"format": "date"}, {"type": "null"}]}, "x", FormatMismatch, 'is not a "date"'),
        ({"items": {"format": "date", "type": "string"}}, ["x", 1], Mismatch, "$[1] should be string"),
        ({"type": "int"}, 1, InvalidSchema, "at $.type"),
        ({"title": "\ud83d"}, 1, InvalidSchema, "half a surrogate pair"),
        ({"$defs": {"unused": {"pattern": "("}}}, 1, InvalidSchema, "'(' is no regular expression"),
        ({"$ref": "#"}, 1, InvalidSchema, "without end"),
        ({"$anchor": "a", "not": {"allOf": [{"$ref": "#a"}]}}, 1, InvalidSchema, "without end"),
        ([], 1, InvalidSchema, "it is array"),
        ({"$ref": "#/$defs/a"}, 1, BrokenReference, "'#/$defs/a', which it doesn't hold"),
        ({"$ref": "urn:elsewhere"}, 1, RemoteReference, "we never fetch"),
        ({"$schema": "urn:theirs"}, 1, Undecided, "dialect"),
        ({"pattern": "(a{1000}){1000}"}, "a", UnusablePattern, "we can't run"),
        ({"type": "number"}, float("inf"), Undecided, "beyond the range"),
        (nest(lambda inner: {"not": inner}, 300, {}), 1, Undecided, "our limit of 200 levels"),
        ({}, nest(lambda inner: [inner], 100_000, 1), Undecided, "our limit of 200 levels"),
    ],
    ids=lambda value: value.__name__ if isinstance(value, type) else "",
)
def test_each_problem_has_its_type(schema, value, kind, text):
    problem = validation.problem(value, schema)
    assert type(problem) is kind
    assert text in problem.text


def test_a_schema_without_a_draft_is_read_by_the_revision():
    assert validation.problem(["a", 1], TUPLE, "2025-06-18") is None
    assert type(validation.problem([1, 1], TUPLE, "2025-06-18")) is Mismatch
    assert type(validation.problem([1], {"prefixItems": [{"type": "string"}]}, "2025-06-18")) is Mismatch
    assert type(validation.problem(0, {"minimum": 0, "exclusiveMinimum": True}, "2025-06-18")) is Mismatch
    assert type(validation.problem(["a", 1], TUPLE, "2025-11-25")) is InvalidSchema


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": BACKTRACKS}, ALMOST_WORDS),
        ({"not": {"pattern": BACKTRACKS}}, ALMOST_WORDS),
        ({"anyOf": [{"pattern": BACKTRACKS}, {"type": "null"}]}, ALMOST_WORDS),
        ({"oneOf": [{"pattern": BACKTRACKS}, {"type": "string"}]}, ALMOST_WORDS),
        ({"if": {"pattern": BACKTRACKS}, "then": False}, ALMOST_WORDS),
        ({"contains": {"pattern": BACKTRACKS}}, [ALMOST_WORDS]),
        ({"patternProperties": {BACKTRACKS: False}}, {ALMOST_WORDS: 1}),
        ({"propertyNames": {"pattern": BACKTRACKS}}, {ALMOST_WORDS: 1}),
        ({"pattern": r"^(\w+\s?)*\1$"}, ALMOST_WORDS),
    ],
)
def test_a_pattern_that_we_give_up_on_gives_no_verdict(schema, value):
    problem = validation.problem(value, schema)
    assert type(problem) is Undecided
    assert "more backtracking than we allow" in problem.text


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": "(?=.*x)a"}, "a" * 1_000_000),
        (doubling("oneOf"), "a"),
        (doubling("anyOf"), "a"),
        ({"anyOf": [{"type": "array", "items": {"$ref": "#"}}] * 2}, nest(lambda inner: [inner], 60, 1)),
    ],
    ids=["lookahead", "oneOf", "anyOf", "recursion"],
)
def test_endless_work_ends_with_the_time_limit(schema, value):
    started = time.monotonic()
    problem = validation.problem(value, schema, seconds=0.5)
    assert time.monotonic() - started < 3
    assert type(problem) is Undecided
    assert problem.text.startswith("our validator")


def test_the_event_loop_runs_while_we_wait():
    async def race():
        judging = asyncio.create_task(validation.judge("a", doubling("anyOf"), seconds=0.5))
        await asyncio.sleep(0.01)
        return judging.done(), type(await judging)

    assert asyncio.run(race()) == (False, Undecided)


def test_ordinary_work_starts_no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "run")
    row = {"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": "string"}}}
    rows = {"items": {"$ref": "#/$defs/row"}, "$defs": {"row": row}}
    assert validation.problem([{"id": n, "name": "a"} for n in range(20_000)], rows) is None
    assert validation.problem({"left": {"right": {}}}, TREE) is None
    assert type(validation.problem(ALMOST_WORDS, {"pattern": r"^(\w+\s?)*$"})) is Mismatch


def test_nothing_is_fetched(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)

    (tmp_path / "any.json").write_text("{}")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            for address in (f"http://127.0.0.1:{server.server_port}/any.json", (tmp_path / "any.json").as_uri()):
                assert type(validation.problem(1, {"$ref": address})) is RemoteReference
                assert type(validation.problem(1, {"$schema": address})) is Undecided
        finally:
            server.shutdown()
    assert requests == []


KEYS = st.sampled_from(["type", "$ref", "$id", "anyOf", "enum", "items", "properties", "pattern", "propertyNames"])
JUNK = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "string", "#", "#/items", "(", "\udc00"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=settings().max_examples * 2 // 5)
@given(JUNK, st.dictionaries(KEYS, JUNK, max_size=2))
def test_no_schema_makes_validation_raise(value, schema):
    problem = validation.problem(value, schema, "2025-06-18")
    assert problem is None or not problem.text.startswith("our validator")


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [(r"^[\w-.]+$", "a-b.", "a,"), (r"^[^.-\d]$", "/", "-"), ("^{[a-z]{2}}$", "{ab}", "ab"), ("^[+-.]$", ",", "a")],
)
def test_a_pattern_is_read_as_javascript_without_the_u_flag_does(pattern, good, bad):
    assert validation.problem(good, {"pattern": pattern}) is None
    assert isinstance(validation.problem(bad, {"pattern": pattern}), Mismatch)


@pytest.mark.parametrize("name", ["Page<User>", "My Type", "Größe", "A[b]", "100%"])
@pytest.mark.parametrize("draft", [{}, DRAFT_7])
def test_a_reference_may_hold_any_name(name, draft):
    schema = draft | {"items": {"$ref": f"#/definitions/{name}"}, "definitions": {name: {"type": "integer"}}}
    assert validation.problem([1], schema) is None
    assert isinstance(validation.problem(["a"], schema), Mismatch)


def test_a_common_misreading_gets_a_hint():
    said = validation.problem(None, {"type": "string", "nullable": True}).text
    assert said == '$ should be string, but is null (JSON Schema has no "nullable": add "null" to the type)'
    assert validation.problem("é", {"pattern": r"^\w$"}).text.endswith(r"\w knows only ASCII)")
    assert "ASCII" not in validation.problem("!", {"pattern": r"^\w$"}).text
