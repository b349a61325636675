import json
from pathlib import Path

import pytest
from harness import run_suite

from RobotMCPLibrary.checks.invalid_arguments import shows_a_crash
from RobotMCPLibrary.schema.problems import BeyondOurLimits
from RobotMCPLibrary.schema.spoiling import cases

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
    found = cases(ORDER, {"count": 2, "lines": [{"size": "S"}]})
    assert [case.what for case in found] == [
        "count missing",
        'count of the wrong type ("wrong type")',
        "count a boolean for a number (true)",
        "count below its minimum (0)",
        "count above its maximum (11)",
        "count not a whole number (2.5)",
        'lines of the wrong type ("wrong type")',
        "lines too short ([])",
        'lines[0] of the wrong type ("wrong type")',
        "lines[0].size missing",
        'lines[0].size of the wrong type ({"wrong": "type"})',
        'lines[0].size not among its choices ("rfmcp_unknown")',
        'note of the wrong type ({"wrong": "type"})',
        'note too long ("aaaa")',
    ]
    assert found[9].arguments == {"count": 2, "lines": [{}]}


@pytest.mark.parametrize(
    ("schema", "valid", "wrong"),
    [
        ({"exclusiveMinimum": 0, "maximum": 0.5}, 0.25, [0, 1]),
        ({"multipleOf": 5}, 5, [7.5]),
        ({"pattern": "^[a-z]+$", "minLength": 2, "maxLength": 10**9}, "ab", ["a", "~ ~"]),
        ({"uniqueItems": True, "maxItems": 2}, [1], [[1, 1, 1], [1, 1]]),
        ({"anyOf": [{"maximum": 1}, {"minimum": 2}]}, 1, []),
        ({"allOf": [{"minimum": 1}, {"minimum": 0, "maximum": 2}]}, 1, [0, -1, 3]),
        ({}, 1, []),
    ],
)
def test_only_what_the_schema_forbids_is_tried(schema, valid, wrong):
    assert [case.arguments["a"] for case in cases({"properties": {"a": schema}}, {"a": valid})] == wrong


def test_a_case_that_we_cannot_judge_is_not_dropped_in_silence():
    with pytest.raises(BeyondOurLimits, match="we never fetch"):
        cases({"properties": {"a": {"$ref": "urn:elsewhere"}}, "required": ["a"]}, {"a": 1})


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
        f"    ${{n}}=    Tool Should Reject Invalid Arguments    {call}\n    Should Be Equal    ${{n}}    ${{10}}\n"
        "    Get Result Value    $.arguments.count    ==    2\n"
        for name, (manner, call) in calls.items()
    )
    tests = run_suite(tmp_path, suite).tests
    assert tests["Strict"].passed, tests["Strict"].message
    heading = "Server 'shop' did not refuse 1 of 10 invalid calls of tool 'order':\n  "
    assert tests["Careless"].message.startswith(f"{heading}count above its maximum (11): accepted, with the result")
    assert tests["Fragile"].message.startswith(f"{heading}count missing: Server 'shop' exited with code 1")
    assert "KeyError: 'count'" in tests["Fragile"].message
    assert tests["Throwing"].message.startswith(f"{heading}count missing: an internal error, which is no refusal.")
    assert tests["Tracing"].message.startswith(f"{heading}count missing: an unhandled exception, which is no refusal.")
    assert "Did you mean 'count'?" in tests["Near Miss"].message
    assert "the refusals of the invalid ones prove nothing" in tests["Broken"].message
    assert "must fit its input schema, but at $.count, 20 is greater" in tests["Bad Example"].message
    assert "forbids nothing" in tests["Nothing To Try"].message
    assert "Did you mean 'order'?" in tests["Misspelt"].message
