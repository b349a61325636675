"""Recording and replay."""

from ..rows import Python, Row, growth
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


def calls_with_secrets(count: int) -> Python:
    """Each new secret makes earlier entries worth another look. With no Robot, the masking of its log isn't timed."""
    code = f"""
        import time
        from pathlib import Path
        from RobotMCPLibrary.servers.front.received import Received
        from RobotMCPLibrary.servers.recordings.recorder import Recorder

        start = time.perf_counter()
        recorder = Recorder(Path("session.rec"))
        for n in range({count}):
            params = {{"name": "echo", "arguments": {{"n": n, "token": f"Zq8x{{n}}V2mK9pLw"}}}}
            call = Received(body={{"id": n, "method": "tools/call", "params": params}})
            recorder.on_received(call)
            call.response = {{"id": n, "result": {{"content": []}}}}
            recorder.on_answered(call)
        recorder.close()
        assert Path("session.rec").read_text().count("<secret>") == {count}
        print(time.perf_counter() - start)
    """
    return Python(f"{count:,}", code, timed=True)


def megabytes(count: int) -> str:
    return session(*our_check(f"big    megabytes={count}", "end"))


ROWS = [
    growth("record-calls", "Calls recorded through the proxy", calls, 1000, timed=RECORD),
    growth("replay-calls", "Calls replayed", calls, 1000, timed=REPLAY),
    Row(
        "record-secrets",
        "Calls that each bring a new secret, in the recorder alone",
        calls_with_secrets(10_000),
        calls_with_secrets(1000),
        at_most=12,
    ),
    growth("record-megabytes", "Megabytes in one recorded result", megabytes, 2, timed=RECORD),
    growth("replay-megabytes", "Megabytes in one replayed result", megabytes, 2, timed=REPLAY),
]
