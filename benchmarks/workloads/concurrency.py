"""Concurrent calls, beside a bare SDK client."""

from ..rows import Python, Robot, Row

CALLS, CONCURRENCY = 2000, 20

OURS = f"""
*** Settings ***
Library    RobotMCPLibrary
Suite Setup    Connect

*** Test Cases ***
Calls
    Call Tool Concurrently    echo    text=hello    calls={CALLS}    concurrency={CONCURRENCY}

*** Keywords ***
Connect
    CONNECT
    Call Tool    echo    text=warm
"""
OVER_HTTP = """${server}=    Start MCP Server    @{INSTANT}    --http    {port}
    Connect To MCP Server    ${server}"""

SDK = f"""
import asyncio, contextlib, subprocess, time
from mcp import Client, StdioServerParameters

async def main(target):
    async with Client(target) as client:
        await client.call_tool("echo", {{"text": "warm"}})
        turns = iter(range({CALLS}))
        async def work():
            for _ in turns:
                assert not (await client.call_tool("echo", {{"text": "hello"}})).is_error
        started = time.perf_counter()
        await asyncio.gather(*(work() for _ in range({CONCURRENCY})))
        return time.perf_counter() - started
"""
SDK_OVER_STDIO = "print(asyncio.run(main(StdioServerParameters(command=INSTANT[0], args=INSTANT[1:]))))"
SDK_OVER_HTTP = """
with subprocess.Popen([*INSTANT, "--http", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        print(asyncio.run(main(server.stdout.readline().strip() + "/mcp")))
    finally:
        server.kill()
"""


def row(transport: str, sdk: str, connect: str) -> Row:
    sides = Python("SDK", SDK + sdk, timed=True), Robot("ours", OURS.replace("CONNECT", connect), timed="Calls")
    title = f"{CALLS:,} calls, {CONCURRENCY} at a time, over {transport}"
    return Row(f"concurrent-{transport.lower()}", title, *sides, at_least=0.8)


ROWS = [row("stdio", SDK_OVER_STDIO, "Connect To MCP Server    @{INSTANT}"), row("HTTP", SDK_OVER_HTTP, OVER_HTTP)]
