"""Who is blamed for what, and what faults and questions do, with a real server behind the front."""

import json

import httpx2
import pytest
from servers.front.outside_client import ACCEPT, STATELESS, add, initialize
from servers.proxy.raw_clients import ENDED, eventually

from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.errors import Failure, UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.protocol.breaches import TOLERABLE, Kind
from RobotMCPLibrary.runtime import transcript
from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake import starting as fakes
from RobotMCPLibrary.servers.front import questions
from RobotMCPLibrary.servers.proxy.entrance import holds_credential
from RobotMCPLibrary.servers.recordings import reading

ANSWER = '{"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}'
SAMPLING = '{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"messages":[],"maxTokens":1}}'
BREACHES = {
    "missing-field": ['{"jsonrpc":"2.0","id":$ID,"result":{}}'],
    "envelope": ['{"id":$ID,"result":{"content":[]}}'],
    "stray-answer": ['{"jsonrpc":"2.0","id":"never","result":{}}', ANSWER],
    "undeclared-change": ['{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}', ANSWER],
    "unoffered-request": [SAMPLING, ANSWER],
}


def calls_heard(client):
    return [line for line in client.report()["heard"] if '"count"' in line]


@pytest.mark.parametrize("kind", BREACHES)
def test_a_server_s_breach_passes_and_fails_the_test(scene, of_server, kind):
    scene.start(of_server)
    client = scene.client("http").begin()
    id = client.start_call("say", say=BREACHES[kind])
    assert [client.read().decode() for _ in BREACHES[kind]] == [text.replace("$ID", str(id)) for text in BREACHES[kind]]
    failure = scene.end()
    assert failure.startswith("Server 'puppet' behind the proxy ")
    assert failure.endswith(f"use tolerate={kind}")


def test_output_is_held_to_its_schema_and_the_failure_has_stderr(scene):
    scene.start("stdio")
    client = scene.client("stdio").begin()
    client.ask("tools/list")
    client.report(stderr="Counting sheep")
    eventually(lambda: scene.proxy.stderr.written)
    client.call("count", n=1, give={"n": "one"})
    failure = scene.end()
    assert "answered tools/call 'count' with structured content that breaks its output schema" in failure
    assert "Last stderr:\n  Counting sheep" in failure


def test_output_is_not_held_to_a_schema_that_may_have_changed(scene):
    scene.start("stdio", tolerate={Kind.UNDECLARED_CHANGE})
    client = scene.client("stdio").begin()
    client.ask("tools/list")
    client.call("say", say=BREACHES["undeclared-change"])
    client.read()
    client.call("count", n=1, give={"n": "one"})
    assert scene.end() == ""


def test_with_no_sessions_a_client_is_not_held_to_another_s_handshake(scene, of_client):
    scene.start("sessionless")
    old = scene.client("http").begin("2025-03-26")
    old.revision = None
    clients = [old, scene.client("http").begin(), scene.client(of_client).begin()]
    for client in clients:
        assert "result" in client.ask("tools/list")
    assert scene.end() == ""


def test_with_no_sessions_clients_of_one_revision_are_held_to_it(scene):
    scene.start("sessionless")
    client = scene.client("http").begin()
    client.revision = None
    client.ask("tools/list")
    assert "sent tools/list without Mcp-Protocol-Version" in scene.end()


def test_a_server_that_dies_warns_with_its_stderr(scene):
    scene.start("stdio")
    client = scene.client("http").begin()
    client.report(stderr="Out of luck")
    client.start_call("exit", code=3)
    client.read()
    (warning,) = [event.title for event in transcript.take() if event.kind == "warning"]
    assert "exited with code 3" in warning
    assert "Out of luck" in warning


def test_a_tolerated_breach_warns(scene):
    scene.start("stdio", tolerate={Kind.MISSING_FIELD})
    scene.client("stdio").begin().call("say", say=BREACHES["missing-field"])
    assert scene.end() == ""
    (warning,) = [event.title for event in transcript.take() if event.kind == "warning"]
    assert warning.endswith("Tolerated: missing-field")


@pytest.mark.parametrize("kind", ["junk", "malformed", "rpc_error"])
def test_a_fault_is_nobody_s_breach_and_is_not_recorded(scene, of_client, of_server, kind, tmp_path):
    proxy = scene.start(of_server, tmp_path / "session.rec")
    client = scene.client(of_client).begin()
    client.ask("tools/list")
    proxy.inject_for_scope({"kind": kind, "on": "count"})
    client.start_call("count", n=1)
    assert b"structuredContent" not in client.read()
    goes_on = kind == "junk" and of_client != "http"
    if goes_on:
        client.read()
    assert len(calls_heard(client)) == goes_on
    assert scene.end() == ""
    assert [call.name for call in reading.read(tmp_path / "session.rec").calls] == ["count"] * goes_on + ["report"]


def test_what_the_proxy_makes_up_is_not_recorded(scene, tmp_path):
    scene.start("http", tmp_path / "session.rec")
    client = scene.client("stdio").begin()
    client.call("status", status=503)
    client.report()
    scene.end()
    assert [call.name for call in reading.read(tmp_path / "session.rec").calls] == ["report"]


def test_a_cursor_loop_is_made_from_the_server_s_first_page(scene, of_client, of_server):
    scene.start(of_server).inject_for_scope({"kind": "cursor_loop"})
    client = scene.client(of_client).begin()
    first = client.ask("tools/list")["result"]
    assert client.ask("tools/list", cursor=first["nextCursor"])["result"] == first
    assert "cursor" not in str(client.report()["heard"])


@pytest.mark.parametrize("of_client", ["http", "sse"])
def test_faults_of_http_strike_whatever_the_server_has(scene, of_client, of_server):
    proxy = scene.start(of_server)
    client = scene.client(of_client).begin()
    proxy.inject_for_scope({"kind": "cut_stream"})
    client.start_call("count", n=1)
    assert client.read() == ENDED
    client = scene.client(of_client).begin()
    proxy.inject_for_scope({"kind": "expire_session"})
    client.start_call("count", n=2)
    outcomes = [client.read() for _ in range(1 if of_client == "http" else 2)]
    assert [outcome.status for outcome in outcomes if outcome != ENDED] == [404]


def test_a_fault_of_http_waits_for_a_client_over_http(scene):
    scene.start("stdio").inject_for_scope({"kind": "http_status"})
    scene.client("stdio").begin()
    late = scene.client("http")
    late.send(initialize())
    assert late.read().status == 503


def test_a_spoilt_greeting_still_opens_the_server_s_session(scene, of_client, of_server):
    scene.start(of_server).inject_for_scope({"kind": "malformed", "on": "initialize"})
    client = scene.client(of_client).begin()
    assert sum('"initialize"' in line for line in client.report()["heard"]) == 1


def test_the_server_is_asked_for_a_tool_that_no_client_has_listed(scene, of_server):
    proxy = scene.start(of_server)
    client = scene.client("stdio").begin()
    client.report()
    with pytest.raises(UsageError, match=r"The proxy's server has no tool 'cuont'. Its tools: say, "):
        questions.check_not_called(proxy, "cuont", {}, 5)
    with pytest.raises(UsageError, match="'cuont' is no method of MCP"):
        proxy.inject_for_scope({"kind": "hang", "on": "cuont"})
    questions.check_not_called(proxy, "count", {}, 5)


def test_a_tool_is_not_guessed_when_the_server_can_t_be_asked(scene):
    proxy = scene.start("http")
    scene.client("http").begin()
    scene.web_server.kill()
    scene.web_server.wait()
    with pytest.raises(Failure, match="the proxy could not ask its server"):
        questions.check_not_called(proxy, "count", {}, 5)


@pytest.mark.parametrize(("tool", "why"), [("count", "Invalid arguments"), ("cuont", "Unknown tool")])
def test_a_call_that_fits_no_tool_has_not_been_made(scene, tool, why):
    proxy = scene.start("stdio")
    scene.client("stdio").begin().call(tool, n="one", stderr="No such thing")
    eventually(lambda: proxy.stderr.written)
    with pytest.raises(Failure, match=f"(?s)was refused.*{why}.*No such thing"):
        questions.check_called(proxy, tool, {})


@pytest.mark.parametrize("over", [fakes.over_http, fakes.over_stdio])
@pytest.mark.parametrize(("tolerated", "judge"), [((), "proxy of puppet"), (TOLERABLE, "fake")])
def test_a_client_is_blamed_once_with_a_fake_behind_the_proxy(scene, over, tolerated, judge):
    fake = over(config.build({}, None, None))
    scene.start(Target(fake.url or fake.command, fake.args), tolerate=tolerated)
    client = scene.client("http").begin()
    client.send(add(7, _meta={"progressToken": None}))
    client.read()
    blames = [line for line in scene.end().splitlines() if line.startswith("A client")]
    assert len(blames) == 1
    assert blames[0].startswith(f"A client of server '{fake if judge == 'fake' else judge}' sent tools/call")


def test_a_stream_is_resumed_through_the_proxy(scene):
    fake = fakes.over_http(config.build({}, None, None, access={"resumable": True}))
    proxy = scene.start(Target(fake.url))
    client = scene.client("http").begin()
    proxy.inject_for_scope({"kind": "cut_stream"})
    headers = {"accept": ACCEPT, "mcp-protocol-version": client.revision, **client.session}
    lines = []
    with httpx2.Client(trust_env=False, headers=headers, verify=False) as web:
        with pytest.raises(httpx2.TransportError), web.stream("POST", proxy.url, json=add(7)) as response:
            lines.extend(response.iter_lines())
        resumed = web.get(proxy.url, headers={"last-event-id": lines[0].removeprefix("id: ")})
    assert '"id":7' in resumed.text
    questions.check_called(proxy, "calculator_add", {"a": "1"})
    assert questions.requests(proxy, "calculator_add")[0]["response"]["id"] == 7


def test_a_credential_needs_the_key_and_refuses_other_origins(scene, of_client):
    target = scene.target("http")
    target.use_token("t0ken-of-the-pr0xy", "")
    proxy = scene.start(target)
    options = {} if of_client == "stdio" else {"headers": {"Authorization": "Bearer other"}}
    client = scene.client(of_client, **options).begin(STATELESS)
    assert client.report()["headers"]["authorization"] == "Bearer t0ken-of-the-pr0xy"
    origin, key, path = proxy.url.rsplit("/", 2)
    assert secrets.mask(proxy.url) == f"{origin}/<secret>/mcp"
    refused = [(f"{origin}/{path}", {}), (f"{origin}/{key[:-1]}/{path}", {}), (f"{origin}/{key}x/{path}", {})]
    refused += [(proxy.url, {"Origin": "http://localhost:1"}), (f"{origin}/sse", {})]
    with httpx2.Client(trust_env=False, verify=False) as web:
        statuses = [web.post(url, headers=headers, json=initialize()).status_code for url, headers in refused]
    assert statuses == [403, 403, 404, 403, 403]
    assert "initialize" not in json.dumps(client.report()["heard"])


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (Target("http://127.0.0.1:1/mcp"), False),
        (Target("python", ["server.py"], {"MODE": "test"}), False),
        (Target("http://lea:pw@127.0.0.1:1/mcp"), True),
        (Target("http://127.0.0.1:1/mcp", headers={"X-Key": "k"}), True),
        (Target("http://127.0.0.1:1/mcp?api_key=Zq81xk29Lm"), True),
        (Target("python", ["server.py"], {"API_KEY": "Zq81xk29Lm"}), True),
        (Target("python", ["server.py", "--token", "Zq81xk29Lm"]), True),
    ],
)
def test_what_counts_as_a_credential(scene, target, expected):
    proxy = scene.start(target)
    assert holds_credential(target) == expected
    assert (proxy.url.count("/") == 4) == expected
