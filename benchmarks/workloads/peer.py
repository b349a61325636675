"""Beside robotframework-mcpclient 0.2.0.

Both sides start the same server, make the same calls, and check that each is no error and holds the expected text.
The peer does it as its README shows, with a teardown that disconnects.
"""

from ..rows import Row, versus_peer
from ..suites import our_check, peer_check, repeated, test


def peer_tests(server: str, steps: list[str], count: int) -> str:
    steps = [f"Connect To MCP Server    {server}", *steps, "[Teardown]    Disconnect All MCP Servers"]
    return "".join(test(f"Test {number}", *steps) for number in range(count))


def same_work(name: str, title: str, target: float, server: str, *check: str, calls: int = 1, tests: int = 1) -> Row:
    steps = [f"Connect To MCP Server    {server}", *repeated(calls, *our_check(*check))]
    ours = "".join(test(f"Test {number}", *steps) for number in range(tests))
    peer = peer_tests(server, repeated(calls, *peer_check(*check)), tests)
    return versus_peer(name, title, peer=peer, ours=ours, at_least=target, in_mean=True)


ECHO = "echo    message=hello", "Echo: hello"
ADD = "calculator_add    a=${1}    b=${2}", "3"
FRESH_FAKE = ["${fake}=    Start Fake Stdio Server", "Connect To MCP Server    ${fake}", *our_check(*ADD)]

ROWS = [
    same_work("everything", "One call to a fresh `server-everything`", 3.8, "@{EVERYTHING}", *ECHO),
    same_work("memory", "One call to a fresh `server-memory`", 2.3, "@{MEMORY}", "read_graph", "entities"),
    same_work(
        "calls",
        "2,000 asserted calls to a server that answers at once",
        1.7,
        "@{INSTANT}",
        "echo    text=call ${n}",
        "call ${n}",
        calls=2000,
    ),
    same_work("large", "One 20 MB result", 2.3, "@{INSTANT}", "big    megabytes=${20}", "end"),
    same_work("rows", "20,000 rows with an output schema", 3, "@{INSTANT}", "rows    count=${20000}", "Item 20000"),
    same_work("twenty", "20 tests, each with a fresh `server-everything`", 3.5, "@{EVERYTHING}", *ECHO, tests=20),
    versus_peer(
        "twenty-fakes",
        "20 tests, each with a fresh stdio fake (the peer starts a Python SDK server)",
        peer=peer_tests("${PYTHON}    ${ROOT}/benchmarks/servers/calculator.py", peer_check(*ADD), 20),
        ours="".join(test(f"Test {number}", *FRESH_FAKE) for number in range(20)),
        at_least=5,
    ),
]
