"""`rfmcp fake` and the scripts around it."""

import json
import signal
import socket
import subprocess
from argparse import Namespace
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest
from fake_process import RFMCP_FAKE, announced
from harness import ROOT, environment
from mcp import Client, MCPError, StdioServerParameters

from RobotMCPLibrary.cli.fake import port_of
from RobotMCPLibrary.contracts import contract_file
from RobotMCPLibrary.protocol.lists import KEYS

pytestmark = pytest.mark.anyio

STDIO_SCRIPT, HTTP_SCRIPT = (ROOT / "fakes" / f"run-fake-{kind}-mcp-server.sh" for kind in ("stdio", "http"))
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def rfmcp_fake(*args, lines=(), **env):
    options = {"input": "\n".join(lines), "capture_output": True, "text": True, "timeout": 60}
    return subprocess.run([*RFMCP_FAKE, *map(str, args)], env=environment(**env), **options)


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": {**params, "_meta": META}})


async def environment_of(client):
    return json.loads((await client.call_tool("print_envs", {})).content[0].text)


async def test_stdio_script_runs_from_any_folder(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('the current folder is on the path')")
    process = StdioServerParameters(command=str(STDIO_SCRIPT), env=environment(FOO="bär"), cwd=tmp_path)
    async with Client(process, mode="legacy") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["calculator_add", "print_envs"]
        assert (await environment_of(client))["FOO"] == "bär"


async def test_http_script_announces_one_line_listens_on_loopback_and_ends_on_ctrl_c(tmp_path):
    with announced(HTTP_SCRIPT, cwd=tmp_path, FOO="bar") as fake:
        listening = [one.laddr for one in psutil.Process(fake.pid).net_connections() if one.status == "LISTEN"]
        assert listening == [("127.0.0.1", urlsplit(fake.url).port)]
        assert urlsplit(fake.url).path == "/mcp"
        async with Client(fake.url, mode="legacy") as client:
            assert (await environment_of(client))["FOO"] == "bar"
            fake.send_signal(signal.SIGINT)
            assert fake.communicate(timeout=30) == ("", "")
    assert fake.returncode == 130


async def test_crash_in_a_config_file_ends_the_http_process(tmp_path):
    contract_file.write(tmp_path / "c.json", {key: [] for key in KEYS} | {"prompts": [{"name": "p"}]})
    fault = {"kind": "crash", "on": "prompts/get", "code": 9, "message": "Bye"}
    (tmp_path / "f.json").write_text(json.dumps({"faults": [fault]}))
    with announced(*RFMCP_FAKE, "http", "--config", "f.json", "--contract", "c.json", cwd=tmp_path) as fake:
        async with Client(fake.url, keep_open_on_network_error=True) as client:
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["p"]
            with pytest.raises(MCPError):
                await client.get_prompt("p")
        assert fake.communicate(timeout=30) == ("", "Bye\n")
    assert fake.returncode == 9


def test_oauth_fake_announces_the_url_that_it_protects():
    with announced(*RFMCP_FAKE, "oauth") as fake:
        metadata = fake.url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp")
        assert httpx2.get(metadata, trust_env=False).json()["resource"] == fake.url


def test_piped_requests_are_answered_before_the_exit():
    done = rfmcp_fake("stdio", "--page-size", 1, lines=["not JSON", request(1, "tools/list"), request(2, "nope")])
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert (len(replies[1]["result"]["tools"]), replies[2]["error"]["code"], done.returncode) == (1, -32601, 0)


def test_crash_over_stdio_has_its_code_and_stderr(tmp_path):
    (tmp_path / "f.json").write_text(json.dumps({"faults": [{"kind": "crash", "code": 7}]}))
    done = rfmcp_fake("stdio", "--config", tmp_path / "f.json", lines=[request(1, "tools/list")])
    assert (done.returncode, done.stdout, done.stderr) == (7, "", "Injected crash\n")


def test_bad_port_is_named():
    assert rfmcp_fake("http", PORT="http").stderr == "rfmcp: PORT is 'http', which is not a port number.\n"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = rfmcp_fake("http", PORT=str(port))
    assert done.returncode == 2
    assert done.stderr == f"rfmcp: Can't listen on port {port}: Address already in use. Port 0 picks a free one.\n"


def test_default_port_is_3002(monkeypatch):
    monkeypatch.delenv("PORT", raising=False)
    assert port_of(Namespace(kind="http", port=None)) == 3002
