"""Calling handlers directly, beside the same Python SDK server over stdio."""

from ..rows import Robot, Row, growth
from ..suites import our_check, repeated, test

SERVER = "${ROOT}/benchmarks/servers/calculator.py"
DIRECT = f"Connect To MCP Handlers    {SERVER}:server"
STDIO = f"Connect To MCP Server    ${{PYTHON}}    {SERVER}"


def suite(connect: str, calls: int, tests: int = 1) -> str:
    steps = repeated(calls, *our_check("calculator_add    a=1    b=2", "3"))
    return "".join(test(f"Test {number}", connect, *steps) for number in range(tests))


def versus_stdio(name: str, title: str, at_least: float, calls: int, tests: int = 1) -> Row:
    sides = Robot("stdio", suite(STDIO, calls, tests)), Robot("direct", suite(DIRECT, calls, tests))
    return Row(name, title, *sides, at_least=at_least)


ROWS = [
    versus_stdio("handler-calls", "1,000 asserted calls", 1, calls=1000),
    versus_stdio("handler-tests", "10 tests, each with a fresh server", 3, calls=1, tests=10),
    growth("handler-growth", "Direct calls", lambda calls: suite(DIRECT, calls), 500, timed="Test 0"),
]
