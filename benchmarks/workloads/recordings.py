"""Recording and replay."""

from ..rows import growth
from ..suites import our_check, repeated, test

RECORD = "Record"
REPLAY = "Replay"


def session(*steps: str) -> str:
    """The first test pays for the imports. Each of the others starts and stops its own server."""
    first = test("First", "Start Fake Stdio Server")
    proxy = "${server}=    Start MCP Proxy    @{INSTANT}    record=session.rec"
    fake = "${server}=    Start Fake Stdio Server    replay=session.rec"
    connect = "Connect To MCP Server    ${server}"
    return first + test(RECORD, proxy, connect, *steps) + test(REPLAY, fake, connect, *steps)


def calls(count: int) -> str:
    return session(*repeated(count, *our_check("echo    text=call ${n}", "call ${n}")))


def calls_with_secrets(count: int) -> str:
    """Each call makes earlier entries worth another look, and matches only through its mask."""
    return session(*repeated(count, *our_check("echo    text=call ${n}    token=Zq8x${n}V2mK9pLw", "call ${n}")))


def megabytes(count: int) -> str:
    return session(*our_check(f"big    megabytes={count}", "end"))


ROWS = [
    growth("record-calls", "Calls recorded through the proxy", calls, 1000, timed=RECORD),
    growth("replay-calls", "Calls replayed", calls, 1000, timed=REPLAY),
    growth("record-secrets", "Calls recorded, each with a new secret", calls_with_secrets, 1000, timed=RECORD),
    growth("record-megabytes", "Megabytes in one recorded result", megabytes, 2, timed=RECORD),
    growth("replay-megabytes", "Megabytes in one replayed result", megabytes, 2, timed=REPLAY),
]
