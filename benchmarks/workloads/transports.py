"""Each transport, small and large.

HTTP is compared with the peer. It has no keyword for the older HTTP+SSE, which is compared with our Streamable HTTP.
"""

from ..rows import Robot, Row, versus_peer
from ..suites import our_check, peer_check, repeated, test

SMALL = "echo    text=call ${n}", "call ${n}"
LARGE = "big    megabytes=${20}", "end"
CALLS = 1000

# Both sides start the server in the same way.
SETTINGS = """*** Settings ***
Library    {library}
Library    ${{ROOT}}/benchmarks/servers/InstantHttp.py
Suite Setup    Start Instant Server    @{{INSTANT}}
Suite Teardown    Stop Instant Server
*** Test Cases ***
"""


def ours(path: str, calls: int, check: tuple[str, str]) -> str:
    steps = [f"Connect To MCP Server    ${{URL}}{path}", *repeated(calls, *our_check(*check))]
    return SETTINGS.format(library="RobotMCPLibrary") + test("Calls", *steps)


def peer(calls: int, check: tuple[str, str]) -> str:
    steps = ["Connect To MCP Server Over HTTP    ${URL}/mcp", *repeated(calls, *peer_check(*check))]
    return SETTINGS.format(library="MCPClientLibrary") + test(
        "Calls", *steps, "[Teardown]    Disconnect All MCP Servers"
    )


def sse(name: str, title: str, calls: int, check: tuple[str, str]) -> Row:
    sides = Robot("SSE", ours("/sse", calls, check)), Robot("HTTP", ours("/mcp", calls, check))
    return Row(name, title, *sides, at_most=1.25)


ROWS = [
    versus_peer(
        "http-calls", "1,000 asserted calls over HTTP", peer=peer(CALLS, SMALL), ours=ours("/mcp", CALLS, SMALL)
    ),
    versus_peer("http-large", "One 20 MB result over HTTP", peer=peer(1, LARGE), ours=ours("/mcp", 1, LARGE)),
    sse("sse-calls", "1,000 asserted calls over HTTP+SSE", CALLS, SMALL),
    sse("sse-large", "One 20 MB result over HTTP+SSE", 1, LARGE),
]
