"""Generated arguments."""

from ..rows import Python, Robot, Row
from ..suites import test

CALLS = "Calls"
CONNECT = "Connect To MCP Server    ${PYTHON}    ${ROOT}/benchmarks/servers/orders.py"
ORDER = '{"lines": [{"product": "mug", "count": 2}], "payment": {"kind": "cash"}}'


def fuzz(tools: int) -> Python:
    named = [f"--tool=tool_{number}" for number in range(tools)]
    arguments = f"['fuzz', '--seed=1', *{named}, '--', *INSTANT, '--tools', '{tools}']"
    return Python(str(tools), f"from RobotMCPLibrary.cli import main\nraise SystemExit(main({arguments}))")


ROWS = [
    Row(
        "fuzz-calls",
        "100 generated calls against 100 written ones, to a Python SDK tool with nested models",
        Robot("generated", test(CALLS, CONNECT, "Tool Should Survive Generated Arguments    order    seed=1")),
        Robot("written", test(CALLS, CONNECT, f"Repeat Keyword    100    Call Tool With JSON    order    {ORDER}")),
        at_most=2.5,
    ),
    Row("fuzz-tools", "`rfmcp fuzz` on 100 tools and on 10", fuzz(100), fuzz(10), at_most=12, memory_at_most=12),
]
