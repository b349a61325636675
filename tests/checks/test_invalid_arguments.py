import json
from pathlib import Path

import pytest
from harness import run_suite

from RobotMCPLibrary.checks.invalid_arguments import cases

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
    assert found[8].arguments == {"count": 2, "lines": [{}]}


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


def test_the_keyword(tmp_path):
    tools = [{"name": "order", "inputSchema": ORDER}, {"name": "free", "inputSchema": {"type": "object"}}]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    server = Path(__file__).with_name("tool_server.py").as_posix()
    calls = {
        "Strict": ("strict", "order    count=2"),
        "Careless": ("careless", "order    count=2"),
        "Fragile": ("fragile", "order    count=2"),
        "Throwing": ("throwing", "order    count=2"),
        "Broken": ("broken", "order    count=2"),
        "Bad Example": ("strict", "order    count=20"),
        "Nothing To Try": ("strict", "free"),
        "Misspelt": ("strict", "ordre"),
    }
    suite = "".join(
        f"{name}\n    Connect To MCP Server    python    {server}    tools.json    {manner}    alias=shop\n"
        f"    ${{n}}=    Tool Should Reject Invalid Arguments    {call}\n    Should Be Equal    ${{n}}    ${{9}}\n"
        for name, (manner, call) in calls.items()
    )
    tests = run_suite(tmp_path, suite).tests
    assert tests["Strict"].passed, tests["Strict"].message
    heading = "Server 'shop' did not refuse 1 of 9 invalid calls of tool 'order':\n  "
    assert tests["Careless"].message.startswith(f"{heading}count above its maximum (11): accepted, with the result")
    assert tests["Fragile"].message.startswith(f"{heading}count missing: Server 'shop' exited with code 1")
    assert "KeyError: 'count'" in tests["Fragile"].message
    assert tests["Throwing"].message.startswith(f"{heading}count missing: an internal error, which is no refusal.")
    assert "the refusals of the invalid ones prove nothing" in tests["Broken"].message
    assert "must fit its input schema, but at $.count, 20 is greater" in tests["Bad Example"].message
    assert "forbids nothing" in tests["Nothing To Try"].message
    assert "Did you mean 'order'?" in tests["Misspelt"].message
