"""Times calls to servers/instant.py with and without a proxy. The client costs next to nothing, as that server does."""

import contextlib
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scripts import environments

Command = list[str]
# It sends one message, and returns the answer if the message is a request.
Send = Callable[[dict[str, Any]], Any]

_STARTING_SECONDS = 60


def added_seconds(proxy: str, over: str, server: Command, calls: int, tool: str, arguments: dict[str, Any]) -> float:
    """`proxy` is `rfmcp` or `mcp-proxy`. The client reaches it `over` http or stdio, and it has the other behind it."""
    is_ours = proxy == "rfmcp"
    command = [sys.executable, "-m", "RobotMCPLibrary", "proxy"] if is_ours else _other_proxy()
    with contextlib.ExitStack() as stack:
        if over == "http":
            port = _free_port()
            stack.enter_context(_running([*command, "--port", str(port), "--", *server], subprocess.DEVNULL))
            proxied = _over_http(f"http://127.0.0.1:{port}/mcp")
            direct = _over_stdio(stack.enter_context(_running(server)))
        else:
            url = stack.enter_context(_running([*server, "--http", "0"])).stdout.readline().decode().strip() + "/mcp"
            options = [] if is_ours else ["--transport", "streamablehttp"]
            proxied = _over_stdio(stack.enter_context(_running([*command, *options, url])))
            direct = _over_http(url)
        return _seconds(proxied, calls, tool, arguments) - _seconds(direct, calls, tool, arguments)


def _other_proxy() -> Command:
    python = environments.python_with(Path(__file__).with_name("mcp-proxy.txt"))
    return [str(python), "-m", "mcp_proxy", "--log-level", "ERROR"]


def _seconds(send: Send, calls: int, tool: str, arguments: dict[str, Any]) -> float:
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "timer", "version": "1"}}
    send({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": greeting})
    send({"jsonrpc": "2.0", "method": "notifications/initialized"})
    send({"jsonrpc": "2.0", "id": "list", "method": "tools/list"})
    start = time.perf_counter()
    for number in range(calls):
        params = {"name": tool, "arguments": arguments}
        answer = send({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})
        text = answer["result"]["content"][0]["text"]
        if not text.endswith("end") or len(text) < arguments.get("megabytes", 0) * 10**6:
            raise AssertionError(f"The answer is wrong: {text[:200]}")
    return time.perf_counter() - start


@contextlib.contextmanager
def _running(command: Command, stdout: int = subprocess.PIPE) -> Iterator[Any]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout) as process:
        try:
            yield process
        finally:
            process.terminate()


def _over_stdio(process: Any) -> Send:
    def send(message: dict[str, Any]) -> Any:
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline()) if "id" in message else None

    return send


def _over_http(url: str) -> Send:
    """Python's own HTTP client would take a fifth of the time that is to be measured."""
    parts = urlsplit(url)
    connection = _connect(parts.port or 80)
    responses = connection.makefile("rb")
    fixed = "accept: application/json, text/event-stream\r\ncontent-type: application/json\r\n"
    start = f"POST {parts.path} HTTP/1.1\r\nhost: {parts.netloc}\r\n{fixed}".encode()
    agreed = b""

    def send(message: dict[str, Any]) -> Any:
        nonlocal agreed
        data = json.dumps(message).encode()
        connection.sendall(b"%s%scontent-length: %d\r\n\r\n%s" % (start, agreed, len(data), data))
        lines = []
        while line := responses.readline().strip():
            lines.append(line.partition(b":"))
        headers = {name.lower(): value.strip() for name, _, value in lines}
        body = responses.read(int(headers[b"content-length"]))
        if message["method"] == "initialize":
            agreed = b"mcp-protocol-version: 2025-11-25\r\n"
            if b"mcp-session-id" in headers:
                agreed += b"mcp-session-id: %s\r\n" % headers[b"mcp-session-id"]
        return json.loads(body) if "id" in message else None

    return send


def _connect(port: int) -> socket.socket:
    ends = time.monotonic() + _STARTING_SECONDS
    while time.monotonic() < ends:
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port))
        time.sleep(0.05)
    raise TimeoutError("The proxy did not start to listen.")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
