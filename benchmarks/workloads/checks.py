"""`rfmcp check`, with its reports."""

from ..rows import Python, Robot, Row


def check(label: str, command: str) -> Python:
    code = f"from RobotMCPLibrary.cli import main\nraise SystemExit(main(['check', '--', *{command}]))"
    return Python(label, code)


def one_call(command: str, call: str) -> Robot:
    return Robot("one call", f"One Call\n    Connect To MCP Server    {command}\n    Call Tool    {call}\n")


ROWS = [
    Row(
        "check-sdk",
        "`rfmcp check` against a one-call suite, on a Python SDK server",
        check("check", "[PYTHON, f'{ROOT}/docs/examples/server.py']"),
        one_call("${PYTHON}    ${ROOT}/docs/examples/server.py", "add    a=2    b=3"),
        at_most=2,
    ),
    Row(
        "check-memory",
        "The same on `server-memory`, which the checks start twice",
        check("check", "MEMORY"),
        one_call("@{MEMORY}", "read_graph"),
        at_most=2,
    ),
    Row(
        "check-tools",
        "`rfmcp check` on 1,000 tools and on 100",
        *(check(f"{count:,}", f"[*INSTANT, '--tools', '{count}']") for count in (1000, 100)),
        at_most=10,
    ),
]
