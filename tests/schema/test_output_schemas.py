"""Output schemas as a suite meets them: through `Call Tool`, on a server that runs."""

import json
from pathlib import Path

from harness import run_suite

SERVER = Path(__file__).parents[1] / "checks" / "tool_server.py"
DOUBLING = {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(60)} | {"60": {"type": "null"}}
RESULTS = {
    "price": ({"multipleOf": 0.01}, 19.99),
    "words": ({"pattern": r"^(\w+\s?)*$"}, "a" * 70 + "!"),
    "endless": ({"$ref": "#/$defs/0"}, "a"),
}


def test_a_verdict_comes_in_time_or_our_limit_is_named(tmp_path):
    suite = ""
    for name, (schema, value) in RESULTS.items():
        output = {"type": "object", "properties": {"a": schema}, "$defs": DOUBLING if name == "endless" else {}}
        tool = {"name": "echo", "inputSchema": {"type": "object"}, "outputSchema": output}
        (tmp_path / name).write_text(json.dumps([tool]))
        suite += f"{name}\n    Connect To MCP Server    python    {SERVER.as_posix()}    {name}\n"
        suite += f"    Set MCP Timeout    2s\n    Call Tool    echo    a:={json.dumps(value)}\n"
    tests = run_suite(tmp_path, suite).tests
    assert tests["price"].passed, tests["price"].message
    assert "breaks its output schema: at $.a" in tests["words"].message
    assert "a limit of ours" in tests["endless"].message
    assert tests["endless"].elapsed_time.total_seconds() < 8
