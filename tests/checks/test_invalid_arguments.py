import json
from pathlib import Path

import pytest
from harness import ROOT, run_suite
from jsonschema_rs import Draft7Validator, Draft202012Validator

from RobotMCPLibrary.checks.invalid_arguments import kinds_in, shows_a_crash
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.schema.problems import BeyondOurLimits
from RobotMCPLibrary.schema.spoiling import plan

ORDER = {
    "type": "object",
    "properties": {
        "count": {"type": "integer", "minimum": 1, "maximum": 10},
        "note": {"anyOf": [{"type": "string", "maxLength": 3}, {"type": "null"}]},
        "lines": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/Line"}},
    },
    "required": ["count"],
    "$defs": {"Line": {"type": "object", "properties": {"size": {"enum": ["S", "M"]}}, "required": ["size"]}},
}


def test_each_argument_is_spoiled_in_each_way():
    found = plan(ORDER, {"count": 2, "lines": [{"size": "S"}]}).cases
    assert [case.what for case in found] == [
        "count missing",
        'count of the wrong type ("wrong type")',
        "count without a value (null)",
        "count as a boolean for a number (true)",
        "count below its minimum (0)",
        "count above its maximum (11)",
        "count not a whole number (2.5)",
        'lines of the wrong type ("wrong type")',
        "lines too short ([])",
        'lines[0] of the wrong type ("wrong type")',
        "lines[0].size missing",
        'lines[0].size of the wrong type ({"wrong": "type"})',
        "lines[0].size without a value (null)",
        'lines[0].size not among its choices ("rfmcp_unknown")',
        'note of the wrong type ({"wrong": "type"})',
        'note too long ("exae")',
    ]
    assert found[10].arguments == {"count": 2, "lines": [{}]}


@pytest.mark.parametrize(
    ("schema", "valid", "wrong"),
    [
        ({"exclusiveMinimum": 0, "maximum": 0.5}, 0.25, [0, 1, 0.51]),
        ({"multipleOf": 5}, 5, [7.5]),
        ({"pattern": "^[a-z]+$", "minLength": 2, "maxLength": 10**9}, "ab", ["a", "~ ~", "ab^", "^ab"]),
        ({"uniqueItems": True, "maxItems": 2}, [1], [[1, 2, 3], [1, 1]]),
        ({"anyOf": [{"maximum": 1}, {"minimum": 2}]}, 1, [1.01, 1.99]),
        ({"allOf": [{"minimum": 1}, {"minimum": 0, "maximum": 2}]}, 1, [0, 0.99, -1, 3, 2.01]),
        ({}, 1, []),
    ],
)
def test_only_what_the_schema_forbids_is_tried(schema, valid, wrong):
    assert [case.arguments["a"] for case in plan({"properties": {"a": schema}}, {"a": valid}).cases] == wrong


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
EMAIL, URI = TEXT | {"format": "email"}, TEXT | {"format": "uri"}
PAIR = {"type": "array", "prefixItems": [TEXT, WHOLE]}
B_OR_C = {"anyOf": [{"required": ["b"]}, {"required": ["c"]}]}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def list_of(items, **limits):
    return {"type": "array", "items": items, **limits}


@pytest.mark.parametrize(
    ("declared", "enforced", "valid"),
    [
        *((TEXT | {"pattern": it}, TEXT, "a") for it in ("^[^/]+$", "^[^<>]*$", r"^(?!.*\.\.).*$", "^(?!admin)")),
        (TEXT | {"pattern": "^[^/]+$", "minLength": 20}, TEXT | {"minLength": 20}, "a" * 20),
        (TEXT | {"pattern": "^a@b+$", "maxLength": 9}, TEXT | {"pattern": "^a@b+$"}, "a@b"),
        (list_of(WHOLE, maxItems=2, uniqueItems=True), list_of(WHOLE, uniqueItems=True), [1]),
        (list_of(WHOLE, maxItems=2, uniqueItems=True), list_of(WHOLE, maxItems=2), [1, 2]),
        (list_of(WHOLE | {"minimum": 1}), list_of(WHOLE), []),
        ({"anyOf": [TEXT, list_of(TEXT | {"maxLength": 2})]}, {"anyOf": [TEXT, list_of(TEXT)]}, "a"),
        ({"type": "object", "minProperties": 1}, {"type": "object"}, {"b": 1}),
        ({"type": "object", "maxProperties": 1}, {"type": "object"}, {"b": 1}),
        ({"type": "object", "additionalProperties": WHOLE}, {"type": "object"}, {}),
        (record(b=record(c=WHOLE | {"maximum": 3})), record(b=record(c=WHOLE)), {}),
        ({"type": "array", "prefixItems": [WHOLE, TEXT]}, {"type": "array", "prefixItems": [WHOLE]}, [1, "a"]),
        (WHOLE | {"multipleOf": 5, "maximum": 10}, WHOLE | {"multipleOf": 5}, 5),
        ({"allOf": [TEXT, {"minLength": 1}]}, {"minLength": 1}, "a"),
        ({"type": "boolean", "const": True}, {"type": "boolean"}, True),
        (TEXT, {"type": ["string", "null"]}, "a"),
        (URI | {"pattern": "^https://"}, URI, "https://a.example/"),
        (EMAIL | {"pattern": r"@corp\.example$"}, EMAIL, "a@corp.example"),
        (EMAIL | {"allOf": [{"pattern": "@"}, {"pattern": "^a"}]}, EMAIL | {"pattern": "@"}, "a@corp.example"),
        (EMAIL | {"maxLength": 20}, EMAIL, "a@b.example"),
        (EMAIL | {"enum": ["a@b.example"]}, EMAIL, "a@b.example"),
        (PAIR | {"items": False}, PAIR, ["a", 1]),
        (PAIR | {"items": False}, PAIR, ["a"]),
        (record(b=TEXT, c=TEXT) | B_OR_C, record(b=TEXT, c=TEXT), {"b": "x", "c": "y"}),
        (record("d") | B_OR_C, record("d"), {"b": 1, "c": 2, "d": 3}),
        (record(b=False), record(), {}),
    ],
)
def test_a_server_that_leaves_out_one_limit_accepts_a_case(declared, enforced, valid):
    server = Draft202012Validator(record("a", a=enforced), validate_formats=True)
    cases = plan(record("a", a=declared), {"a": valid}).cases
    assert any(server.is_valid(case.arguments) for case in cases)


@pytest.mark.parametrize("required", [True, False])
def test_a_server_that_drops_unknown_fields_accepts_no_case(required):
    options = [record(*[name][:required], **{name: kind}) for name, kind in (("id", WHOLE), ("name", TEXT))]
    declared = {"anyOf": [option | {"additionalProperties": False} for option in options]}
    server = Draft202012Validator(record("a", a={"anyOf": options}))
    cases = plan(record("a", a=declared), {"a": {"id": 1}}).cases
    assert cases and not any(server.is_valid(case.arguments) for case in cases)


@pytest.mark.parametrize(
    ("schema", "valid", "untried"),
    [
        (TEXT | {"maxLength": 10**9}, "a", ["the maxLength of a"]),
        (TEXT | {"pattern": "^[^☃]*$"}, "a", ["the pattern of a"]),
        (TEXT | {"pattern": "^a{3}$", "maxLength": 3}, "aaa", ["the maxLength of a"]),
        (record() | {"dependentRequired": {"b": ["c"]}}, {}, ["the dependentRequired of a"]),
        (record(b=record("c", c=TEXT | {"pattern": "^z"})), {}, ["the fields of an object for a.b"]),
        ({"additionalProperties": TEXT | {"pattern": "^[^☃]*$"}}, {}, ["the pattern of a.*"]),
        (TEXT | {"pattern": "^a+$", "minLength": 1}, "a", []),
        (TEXT | {"format": "date", "maxLength": 10}, "2000-01-01", ["the maxLength of a"]),
        (EMAIL | {"pattern": "@"}, "a@b.example", ["the pattern of a"]),
        (TEXT | {"format": "cuid", "maxLength": 30}, "c1", ["the maxLength of a"]),
        (TEXT | {"format": "password", "maxLength": 30}, "a", []),
        (EMAIL | {"maxLength": 20}, "a@b.example", []),
        (PAIR | {"unevaluatedItems": False}, ["a", 1], ["the unevaluatedItems of a"]),
        (PAIR | {"items": False, "maxItems": 2}, ["a", 1], []),
        ({"oneOf": [WHOLE, {"type": "number", "title": "Any"}]}, 0.5, []),
        (record(next={"$ref": "#/properties/a"}), {}, []),
    ],
)
def test_a_limit_that_is_not_tried_is_named(schema, valid, untried):
    assert plan(record(a=schema), {"a": valid}).untried == untried


def test_a_kind_of_case_can_be_left_out():
    found = plan(record("a", a=WHOLE), {"a": 1}, skip=kinds_in(["skip:boolean-for-number, null", "skip:type"]))
    assert [case.what for case in found.cases] == ["a missing"]
    for cell in ("skip:bool", "null", "skip:"):
        with pytest.raises(UsageError, match="The kinds are missing, type"):
            kinds_in([cell])


def test_a_case_that_we_cannot_judge_is_not_dropped_in_silence():
    with pytest.raises(BeyondOurLimits, match="we never fetch"):
        plan({"properties": {"a": {"$ref": "urn:elsewhere"}}, "required": ["a"]}, {"a": 1})


@pytest.mark.parametrize(
    ("text", "is_crash"),
    [
        ("Traceback (most recent call last):\n  ...", True),
        ("Error: no\n    at add (file:///srv/index.js:10:5)\n    at next (x)", True),
        ("java.lang.IllegalStateException\n\tat shop.Order.add(Order.java:12)", True),
        ("Cannot read properties of undefined (reading 'length')", True),
        ("Error executing tool add: 'int' object has no attribute 'strip'", True),
        ("Error executing tool add", True),
        ("Error executing tool add: 1 validation error for addArguments\na\n  Field required", False),
        ("Invalid input: expected number, received string\n  at count", False),
        ("args.text.trim is not a function", True),
        ("'sinn' is not a function that we know", False),
        ("count must be at least 1", False),
        ("unsupported operand type(s) for +: 'int' and 'str'", True),
        ("'NoneType' object is not subscriptable", True),
        ("KeyError: 'count'", True),
        ("interface conversion: interface {} is string, not float64", True),
        ("Internal Server Error", True),
        ("Object reference not set to an instance of an object.", True),
        ("reflect: call of reflect.Value.Len on zero Value", True),
        ('The "path" argument must be of type string. Received undefined', True),
        ('The "path" argument must be text', False),
        ("InvalidKeyError: no such key", False),
    ],
)
def test_a_crash_is_told_from_a_refusal(text, is_crash):
    assert shows_a_crash({"data": [{"detail": text}]}) is is_crash


def test_the_keyword(tmp_path):
    tools = [{"name": "order", "inputSchema": ORDER}, {"name": "free", "inputSchema": {"type": "object"}}]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    server = Path(__file__).with_name("tool_server.py").as_posix()
    calls = {
        "Strict": ("strict", "order    count=2"),
        "Careless": ("careless", "order    count=2"),
        "Fragile": ("fragile", "order    count=2"),
        "Throwing": ("throwing", "order    count=2"),
        "Tracing": ("tracing", "order    count=2"),
        "Near Miss": ("strict", "order    Count=2"),
        "Broken": ("broken", "order    count=2"),
        "Bad Example": ("strict", "order    count=20"),
        "Nothing To Try": ("strict", "free"),
        "Misspelt": ("strict", "ordre"),
    }
    suite = "".join(
        f"{name}\n    Connect To MCP Server    python    {server}    tools.json    {manner}    alias=shop\n"
        f"    ${{n}}=    Tool Should Reject Invalid Arguments    {call}\n    Should Be Equal    ${{n}}    ${{16}}\n"
        "    Get Result Value    $.arguments.count    ==    2\n"
        for name, (manner, call) in calls.items()
    )
    tests = run_suite(tmp_path, suite).tests
    assert tests["Strict"].passed, tests["Strict"].message
    heading = "Server 'shop' did not refuse 1 of 16 invalid calls of tool 'order':\n  "
    assert tests["Careless"].message.startswith(f"{heading}count above its maximum (11): accepted, with the result")
    assert tests["Careless"].message.endswith("with the cell skip:range after the tool's name.")
    assert tests["Fragile"].message.startswith(f"{heading}count missing: Server 'shop' exited with code 1")
    assert "KeyError: 'count'" in tests["Fragile"].message
    assert tests["Throwing"].message.startswith(f"{heading}count missing: an internal error, which is no refusal.")
    assert tests["Tracing"].message.startswith(f"{heading}count missing: an unhandled exception, which is no refusal.")
    assert "Did you mean 'count'?" in tests["Near Miss"].message
    assert "the refusals of the invalid ones prove nothing" in tests["Broken"].message
    assert "must fit its input schema, but at $.count, 20 is greater" in tests["Bad Example"].message
    assert "forbids nothing" in tests["Nothing To Try"].message
    assert "Did you mean 'order'?" in tests["Misspelt"].message


def test_a_python_server_that_takes_true_for_a_number(tmp_path):
    server = (ROOT / "docs/examples/server.py").as_posix()
    strict = Path(__file__).with_name("tool_server.py").as_posix()
    long_text = record("a", a=TEXT | {"maxLength": 10**9})
    (tmp_path / "tools.json").write_text(json.dumps([{"name": "note", "inputSchema": long_text}]))
    run = run_suite(
        tmp_path,
        f"""
        Plain
            Connect To MCP Server    python    {server}
            Tool Should Reject Invalid Arguments    add    a=2    b=3
        Skipped
            Connect To MCP Server    python    {server}
            Tool Should Reject Invalid Arguments    add    skip:boolean-for-number    a=2    b=3
        Untried
            Connect To MCP Server    python    {strict}    tools.json    strict
            Tool Should Reject Invalid Arguments    note    a=x
        """,
    )
    assert "Declare it as StrictInt or StrictFloat" in run.tests["Plain"].message
    assert "the cell skip:boolean-for-number after" in run.tests["Plain"].message
    assert run.tests["Skipped"].passed and run.tests["Untried"].passed
    assert "breaks only them: the maxLength of a." in (tmp_path / "output" / "output.xml").read_text(encoding="utf-8")


def test_the_fields_of_two_exclusive_options_are_sent_together():
    schema = record(a={"type": "string"}, b={"type": "string"}) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}
    both = [case.arguments for case in plan(schema, {"a": "x"}).cases if case.kind == "choice"]
    assert {"a": str, "b": str} in [{name: type(value) for name, value in each.items()} for each in both]


@pytest.mark.parametrize(
    ("options", "valid"),
    [
        ([WHOLE, {"type": "number"}], 0.5),
        ([WHOLE | {"minimum": 1, "maximum": 10}, WHOLE | {"minimum": 10, "maximum": 20}], 1),
        ([WHOLE | {"multipleOf": 3}, WHOLE | {"multipleOf": 5}], 3),
        ([TEXT | {"maxLength": 5}, TEXT | {"minLength": 3}], "a"),
        ([{"enum": ["a", "b"]}, {"enum": ["b", "c"]}], "a"),
        ([{"const": "auto"}, TEXT], "a"),
        ([{"type": "boolean"}, {"const": True}], False),
        ([list_of(TEXT), list_of(WHOLE)], [1]),
        ([record(b=TEXT), record(b=WHOLE)], {"b": 1}),
        ([record("b", b=TEXT), record("c", b=WHOLE), record("c", b=PAIR)], {"b": "x", "d": 1}),
        ([TEXT, {"anyOf": [WHOLE, TEXT | {"maxLength": 1}]}], 1),
    ],
)
@pytest.mark.parametrize("is_given", [True, False])
def test_a_server_that_takes_one_of_for_any_of_is_found_out(options, valid, is_given):
    server = Draft202012Validator(record(a={"anyOf": options}))
    found = plan(record(a={"oneOf": options}), {"a": valid} if is_given else {})
    accepted = [case for case in found.cases if server.is_valid(case.arguments)]
    assert {case.kind for case in accepted} == {"choice"}


@pytest.mark.parametrize(
    ("options", "valid", "is_named"),
    [
        ([TEXT | {"pattern": "^x"}, TEXT | {"pattern": "z$"}], "x", True),
        ([{"type": ["string", "null"]}, {"type": ["integer", "null"]}], 1, True),
        ([TEXT | {"format": "date"}, EMAIL, WHOLE], 1, True),
        ([TEXT | {"format": "cuid"}, TEXT | {"format": "ulid"}, WHOLE], 1, True),
        ([WHOLE | {"exclusiveMaximum": 0}, WHOLE | {"minimum": 0}], 1, False),
        ([TEXT | {"maxLength": 2}, TEXT | {"minLength": 3}], "a", False),
        ([{"const": "auto"}, TEXT | {"pattern": "^x"}], "x", False),
    ],
)
def test_options_with_no_known_value_in_common_are_named_unless_they_are_apart(options, valid, is_named):
    found = plan(record(a={"oneOf": options}), {"a": valid})
    assert ("the oneOf of a" in found.untried) == is_named
    assert not any("two options" in case.what for case in found.cases)


def test_closed_options_with_fields_of_their_own_leave_nothing_untried():
    options = [record(name, **{name: TEXT}) | {"additionalProperties": False} for name in "bc"]
    assert plan(record(a={"oneOf": options}), {"a": {"b": "x"}}).untried == []


def test_a_tuple_of_draft_7_is_made_too_long():
    pair = list_of([TEXT, TEXT])
    declared = record(a=pair | {"additionalItems": False}) | {"$schema": "http://json-schema.org/draft-07/schema#"}
    server = Draft7Validator(record(a=pair))
    cases = plan(declared, {"a": ["x", "y"]}).cases
    assert [case.what for case in cases if server.is_valid(case.arguments)] == ['a too long (["x", "y", "y"])']


@pytest.mark.parametrize(
    ("schema", "valid", "wrong"),
    [
        (EMAIL | {"maxLength": 12}, "a@b.example", "aaa@b.example"),
        (TEXT | {"format": "hostname", "pattern": r"^example\.com$"}, "example.com", "example.com.example"),
    ],
)
def test_a_host_is_kept_or_becomes_a_reserved_one(schema, valid, wrong):
    assert plan(record(a=schema), {"a": valid}).cases[-1].arguments == {"a": wrong}
