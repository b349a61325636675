"""`rfmcp fake --log`."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from fake_process import RFMCP_FAKE, announced
from harness import environment
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from RobotMCPLibrary.cli import main

pytestmark = pytest.mark.slow

KEY = 'Zq16aB3"dE5fG7hJ9kL2m'
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def call(id, name, **arguments):
    params = {"name": name, "arguments": arguments, "_meta": META}
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})


def lines_in(log):
    def refuse(constant):
        raise ValueError(constant)

    return [json.loads(line, parse_constant=refuse) for line in log.read_text().splitlines()]


def over_stdio(log, *lines, **env):
    options = {"input": "\n".join(lines), "capture_output": True, "text": True, "timeout": 60}
    return subprocess.run([*RFMCP_FAKE, "stdio", "--log", log], env=environment(**env), **options)


def test_each_line_of_stdin_is_added_once_as_masked_json(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"id": "earlier"}\n')
    sent = [
        call(1, "calculator_add", a=1, b=2),
        call(2, "print_envs"),
        call(3, "calculator_add", password="hunter", note=KEY, a=float("nan")),
        "Starting...",
        "[" * 900 + "]" * 900,
        json.dumps({"jsonrpc": "2.0", "method": "notifications/own"}),
    ]
    done = over_stdio(log, *sent, API_KEY=KEY)

    earlier, *lines = lines_in(log)
    by_id = {line["id"]: line for line in lines}
    assert (earlier, len(lines), done.returncode) == ({"id": "earlier"}, len(sent), 0)
    assert by_id[1]["response"]["result"]["content"][0]["text"] == "3"
    assert json.loads(by_id[2]["response"]["result"]["content"][0]["text"])["API_KEY"] == "<secret>"
    assert by_id[3]["params"]["arguments"] == {"password": "<secret>", "note": "<secret>", "a": "nan"}
    assert [bool(line["refused"]) for line in lines if line["body"] == "Starting..."] == [True]
    assert not re.search("dE5fG7hJ9kL2m|hunter", log.read_text())
    assert "dE5fG7hJ9kL2m" in done.stdout


def test_a_log_that_is_deleted_between_calls_is_made_again(tmp_path):
    log = tmp_path / "log.jsonl"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*RFMCP_FAKE, "stdio", "--log", log], env=environment(), **pipes) as fake:
        for number in (1, 2):
            print(call(number, "calculator_add", a=1, b=2), file=fake.stdin, flush=True)
            fake.stdout.readline()
            assert [line["id"] for line in lines_in(log)] == [number]
            log.unlink()


def test_a_call_that_gets_no_answer_is_there_too(tmp_path):
    log = tmp_path / "log.jsonl"
    tools = [{"name": "stuck"}, {"name": "slow", "delay": 600}, {"name": "quick"}]
    (tmp_path / "fake.json").write_text(json.dumps({"tools": tools, "faults": [{"kind": "hang", "on": "stuck"}]}))
    cancel = json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}})
    command = [*RFMCP_FAKE, "stdio", "--log", log, "--config", tmp_path / "fake.json"]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as fake:
        for line in (call(1, "stuck"), call(2, "slow"), cancel, call(3, "slow"), call(4, "quick")):
            print(line, file=fake.stdin, flush=True)
        while json.loads(fake.stdout.readline())["id"] != 4:
            pass
        while_running = {line["id"]: line["fault"] for line in lines_in(log)}
        fake.terminate()
        fake.wait(30)
    assert while_running == {1: "hang", 2: None, None: None, 4: None}
    assert [(line["id"], line["response"]) for line in lines_in(log)[4:]] == [(3, None)]


def test_no_credential_of_a_login_is_in_the_log(tmp_path):
    log = tmp_path / "log.jsonl"
    credentials = set()

    async def note(response):
        await response.aread()
        credentials.update(re.findall(r"[?&]code=([^&]+)", response.headers.get("location", "")))

    async def visit(url):
        async with httpx2.AsyncClient(follow_redirects=True, trust_env=False, event_hooks={"response": [note]}) as web:
            await web.get(url)

    async def use(url):
        visits = []

        async def open_url(address):
            visits.append(asyncio.create_task(visit(address)))

        async def note_token(request):
            credentials.update(request.headers.get("authorization", "").split()[1:])

        auth = BrowserAuth("app", open_url=open_url)
        http = httpx2.AsyncClient(auth=auth, trust_env=False, event_hooks={"request": [note_token]})
        async with asyncio.timeout(60), http, Client(streamable_http_client(url, http_client=http)) as client:
            await client.call_tool("whoami")

    with announced(*RFMCP_FAKE, "oauth", "--log", log) as fake:
        asyncio.run(use(fake.url))

    lines = lines_in(log)
    (swap,) = [line for line in lines if line["path"] == "/token"]
    assert (lines[0]["status"], bool(lines[0]["refused"])) == (401, True)
    assert len(credentials) == 2
    assert [credential for credential in credentials if credential in log.read_text()] == []
    assert (swap["params"]["code_verifier"], swap["response"]["refresh_token"]) == ("<secret>", "<secret>")


def test_a_log_that_can_not_be_opened_is_named(tmp_path, capsys):
    assert main(["fake", "stdio", "--log", str(tmp_path / "missing" / "log.jsonl")]) == 2
    assert "log.jsonl' can't be written: No such file or directory." in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a file that is always full.")
def test_a_log_that_can_not_be_written_stops_the_fake():
    done = over_stdio(Path("/dev/full"), call(1, "print_envs"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "The log can't be written, so the fake stops" in done.stderr
