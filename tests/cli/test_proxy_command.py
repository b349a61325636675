"""`rfmcp proxy`, as a host starts it and as a server over HTTP."""

import json
import sys
from types import SimpleNamespace

import psutil
import pytest
from cli.commands import rfmcp
from fake_process import announced
from harness import ROOT, environment
from servers.proxy.raw_clients import OverHttp, OverStdio, eventually
from tls_sites import Sites

from RobotMCPLibrary.servers.recordings import reading

pytestmark = pytest.mark.slow

PROXY = [sys.executable, "-m", "RobotMCPLibrary", "proxy"]
PUPPET = ["--", sys.executable, "-S", str(ROOT / "tests/servers/proxy/puppet.py")]
SECRET = "Hn4-of-the-h0st-51"


def as_a_host_would(*args, **env):
    return OverStdio(SimpleNamespace(command=PROXY[0], args=[*PROXY[1:], *map(str, args)]), environment(**env))


def test_over_stdio_it_records_tells_breaches_and_exits_as_its_server_does(tmp_path):
    file = tmp_path / "session.rec"
    for code in (0, 3):
        client = as_a_host_would("--record", file, *PUPPET, FLAVOUR=SECRET, SHOP_API_KEY=SECRET).begin()
        assert client.report(stderr=f"Open with {SECRET}")["flavour"] == SECRET
        client.call("say", say=['{"jsonrpc":"2.0","id":$ID,"result":{}}'])
        client.send(b"Hello?")
        if code:
            client.start_call("exit", code=code)
        client.close()
        assert (client.process.returncode, client.read()) == (code, "ended")
        assert client.stderr.count("Open with <secret>\n") == 1
        assert "behind the proxy answered tools/call 'say' with a result that breaks MCP" in client.stderr
        assert "rfmcp: A client of server 'proxy of " in client.stderr
    assert [call.name for call in reading.read(file).calls] == ["report", "say"] * 2
    assert SECRET not in file.read_text()


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_its_server_ends_when_it_is_ended(end):
    with announced(*PROXY, "--port", "0", *PUPPET) as proxy:
        client = OverHttp(proxy).begin()
        server = psutil.Process(client.report(spawn=True)["pid"])
        tree = [server, *server.children()]
        getattr(proxy, end)()
        proxy.wait(30)
        eventually(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in tree))
        assert len(tree) == 2
        assert "Traceback" not in proxy.stderr.read()


def test_a_client_certificate_is_used_and_gives_the_url_a_key(tmp_path):
    sites = Sites(tmp_path)
    try:
        files = ["--ca-file", "ca.pem", "--client-cert", "client.pem", "--client-key", "client.key"]
        with announced(*PROXY, "--port", "0", *files, f"{sites.urls['mutual']}/open", cwd=tmp_path) as proxy:
            assert proxy.url.count("/") == 4
            assert "result" in OverHttp(proxy).begin().ask("tools/list")
    finally:
        sites.close()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--", "no-such-program-here"], "was not found on PATH"),
        (["--protocol", "2025-06-18", *PUPPET], "has no --protocol"),
        (["--port", "70000", *PUPPET], "not between 0 and 65535"),
        (["--record", "mcp.json", *PUPPET], "mcp.json"),
        (["--config", "mcp.json", "shop"], "The entry 'shop' starts this proxy"),
    ],
)
def test_a_wrong_command_is_refused_with_nothing_on_stdout(tmp_path, args, said):
    entry = {"command": "no-such-program-here", "args": ["proxy", "--config", "mcp.json", "shop"]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"shop": entry}}))
    done = rfmcp(tmp_path, "proxy", *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
