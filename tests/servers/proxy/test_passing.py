"""What either side says reaches the other as it was said, for each pair of transports."""

import json

import psutil
import pytest
from servers.front.outside_client import HANDSHAKE, STAMP, STATELESS, initialize, notification, request
from servers.proxy.raw_clients import ENDED, eventually

from RobotMCPLibrary.runtime import transcript
from RobotMCPLibrary.servers.proxy import bridge

ANSWER = '{ "result":{"content":[],"odd":1.50e0,"resultType":"complete"} ,"id":$ID,"jsonrpc":"2.0"}'
PROGRESS = '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":$TOKEN,"progress":1}}'
LOG = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"\\u00e9"}}'
ROOTS = '{"jsonrpc":"2.0","id":"q","method":"roots/list"}'


def filled(text, id, token=None):
    return text.replace("$ID", json.dumps(id)).replace("$TOKEN", json.dumps(token)).encode("latin-1")


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_both_directions_pass_byte_for_byte(scene, of_client, of_server):
    proxy = scene.start(of_server)
    client = scene.client(of_client).begin()
    said = [PROGRESS, LOG, ROOTS, ANSWER]
    id = client.start_call("say", meta={"progressToken": "t"}, say=said)
    assert [client.read() for _ in said] == [filled(text, id, "t") for text in said]
    reply = '{"id":"q",  "jsonrpc":"2.0","result":{"roots":[],"x":1E2}}'
    client.send(reply.encode())
    eventually(lambda: reply in client.report()["heard"])
    (call,) = [received for received in proxy.front.record.received if "say" in received.names]
    assert call.response["id"] == id


def test_the_stateless_era_passes_and_is_cancelled(scene, of_client, of_server):
    scene.start(of_server)
    client = scene.client(of_client).begin(STATELESS)
    id = client.start_call("wait", meta={"progressToken": 7}, say=[PROGRESS])
    assert client.read() == filled(PROGRESS, id, 7)
    client.cancel(id)
    sign = "closed" if of_server == "http" else "notifications/cancelled"
    eventually(lambda: any(sign in line for line in client.report()["heard"] if "report" not in line))


def test_a_cancellation_in_a_session_is_passed_on(scene, of_client, of_server):
    scene.start(of_server)
    client = scene.client(of_client).begin()
    id = client.start_call("wait", say=[LOG])
    client.read()
    client.cancel(id)
    eventually(lambda: json.dumps(notification("cancelled", requestId=id)) in client.report()["heard"])


def test_junk_passes_and_each_side_is_blamed_for_its_own(scene, of_client, of_server):
    proxy = scene.start(of_server)
    client = scene.client(of_client).begin()
    id = client.start_call("say", say=["Starting \xff", ANSWER])
    if of_client == "stdio" or of_server != "stdio":
        assert client.read() == b"Starting \xff"
    assert client.read() == filled(ANSWER, id)
    client.send(b"Hello?")
    eventually(lambda: "Hello?" in client.report()["heard"])
    assert [received.response["id"] for received in proxy.front.record.received if "say" in received.names] == [id]
    of_the_server, _, of_the_client, evidence, _ = scene.end().splitlines()
    assert of_the_server.startswith("Server 'puppet' behind the proxy wrote something that is not a JSON-RPC message")
    assert of_the_client.startswith("A client of server 'proxy of puppet' sent something that is not a JSON-RPC")
    assert evidence == "  Hello?"


def test_a_batch_passes(scene, of_client, of_server):
    scene.start(of_server)
    client = scene.client(of_client).begin("2025-03-26")
    client.send([request("ping", 1), request("ping", 2)])
    assert [answer["id"] for answer in json.loads(client.read())] == [1, 2]


@pytest.mark.slow
def test_twenty_megabytes_pass(scene, of_client, of_server):
    scene.start(of_server)
    answer = scene.client(of_client).begin().call("report", size=20_000_000)
    assert len(answer["result"]["content"][0]["text"]) == 20_000_000


def test_a_message_over_the_limit_is_named_as_ours(scene, of_server):
    scene.start(of_server, max_bytes=2**20)
    client = scene.client("http").begin()
    client.start_call("report", size=2**21)
    outcome = client.read()
    assert outcome == ENDED or outcome.status == 502
    assert any("over the proxy's limit of 1 MiB" in event.title for event in transcript.take())


def test_json_of_several_lines_reaches_stdio_on_one(scene):
    scene.start("stdio", strict=False)
    client = scene.client("http").begin()
    client.send(json.dumps(request("ping", 5), indent=2).encode())
    assert json.loads(client.read())["id"] == 5
    # As lines, these would be a call that the record doesn't show.
    client.send(b"junk\n" + json.dumps(request("ping", "hidden")).encode())
    assert "stdio can't carry it" in client.read().text
    assert "hidden" not in str(client.report()["heard"])


@pytest.mark.parametrize("of_server", ["http", "sse"])
@pytest.mark.parametrize("status", [401, 429])
def test_a_status_reaches_the_client_as_near_as_it_can(scene, of_client, of_server, status):
    proxy = scene.start(of_server)
    client = scene.client(of_client).begin()
    client.start_call("status", status=status, headers={"Retry-After": "3"})
    refusal = client.read()
    if of_client == "stdio":
        error = json.loads(refusal)["error"]
        assert error["data"] == {"httpStatus": status, "headers": {"retry-after": "3"}}
        assert error["message"].startswith("From the MCP proxy: Server 'puppet' answered tools/call 'status' with HTTP")
    else:
        assert (refusal.status, refusal.headers["retry-after"], refusal.text) == (status, "3", "Not now.")
    assert proxy.front.record.received[-1].refused
    is_called_ours = any("the proxy's own answer" in event.title for event in transcript.take())
    assert is_called_ours == (of_client == "stdio")
    assert client.report()


def test_a_probe_that_the_server_does_not_understand_leaves_an_sse_client_its_handshake(scene):
    scene.start("older")
    client = scene.client("sse")
    client.meta = STAMP
    assert client.ask("server/discover")["error"]["data"]["httpStatus"] == 400
    client.meta = {}
    assert client.begin().report()


def test_a_lost_session_ends_a_client_that_has_one_stream(scene):
    scene.start("http")
    client = scene.client("stdio").begin()
    assert client.call("status", status=404)["error"]["data"]["httpStatus"] == 404
    assert client.read() == ENDED
    client.close()
    assert client.process.returncode == 1
    assert "it has forgotten the MCP session" in client.stderr


def test_a_redirect_does_not_lead_the_client_past_the_proxy(scene):
    target = scene.target("http")
    scene.start(target)
    client = scene.client("http").begin()
    client.start_call("status", status=307, headers={"Location": target.target.replace("127.0.0.1", "localhost")})
    refusal = client.read()
    assert (refusal.status, refusal.headers["location"]) == (502, None)


def test_an_exit_reaches_the_client(scene, of_client):
    proxy = scene.start("stdio")
    client = scene.client(of_client).begin()
    client.start_call("exit", code=3, stderr="Out of tea")
    outcome = client.read()
    if of_client == "http":
        assert outcome.status == 502
        assert outcome.text == "From the MCP proxy: Server 'puppet' exited with code 3 behind the proxy."
        client.start("ping")
        assert client.read().status == 404
    else:
        assert outcome == ENDED
    if of_client == "stdio":
        client.close()
        assert (client.process.returncode, client.stderr) == (3, "Out of tea\n")
    assert [event.body for event in transcript.take() if event.kind == "stderr"] == ["Out of tea"]
    assert "notifications/cancelled" not in [received.title for received in proxy.front.record.received]


def test_a_server_that_dies_or_is_down_is_no_cancellation_and_no_answer(scene):
    proxy = scene.start("http")
    client = scene.client("http").begin(STATELESS)
    client.start_call("exit", code=3)
    assert client.read() == ENDED
    scene.web_server.wait(30)
    client.start("tools/list")
    assert "can't be reached for tools/list" in client.read().text
    assert [received.is_made_up for received in proxy.front.record.received] == [False, False, True]


def test_each_client_has_a_process_tree_that_ends_when_it_goes(scene, of_client):
    scene.start("stdio")
    first, second = (scene.client(of_client).begin() for _ in range(2))
    pids = [client.report(spawn=True)["pid"] for client in (first, second)]
    trees = [[pid, *(child.pid for child in psutil.Process(pid).children())] for pid in pids]
    assert len({*trees[0], *trees[1]}) == 4
    first.bodiless("DELETE") if of_client == "http" else first.close()
    eventually(lambda: all(map(is_gone, trees[0])))
    assert second.report()["pid"] == pids[1]
    assert scene.scope.unwind() == []
    assert all(map(is_gone, trees[1]))


def test_a_session_ends_soon_after_its_client_has_closed_its_stream(scene, monkeypatch):
    monkeypatch.setattr(bridge, "SECONDS_AFTER_STREAM", 0.01)
    proxy = scene.start("stdio")
    client = scene.client("http").begin()
    pid = client.report()["pid"]
    client.bodiless("GET")
    eventually(lambda: any(one.verb == "GET" and one.status for one in proxy.front.record.received))
    client.close()
    eventually(lambda: is_gone(pid))


def test_there_is_a_limit_to_the_processes(scene, monkeypatch):
    monkeypatch.setattr(bridge, "MAX_LANES", 1)
    scene.start("stdio")
    scene.client("http").begin()
    late = scene.client("http")
    late.send(initialize())
    assert late.read().status == 503


def test_stateless_clients_may_use_the_same_id_and_token_at_once(scene):
    scene.start("stdio")
    first, second = (scene.client("http").begin(STATELESS) for _ in range(2))
    first.start_call("wait", 1, {"progressToken": 1}, say=[PROGRESS])
    assert first.read() == filled(PROGRESS, 1, 1)
    second.start_call("say", 1, {"progressToken": 1}, say=[PROGRESS, ANSWER])
    assert json.loads(second.read())["params"]["progressToken"] == 1
    assert json.loads(second.read())["id"] == 1
    assert first.inbox.empty()


def test_what_comes_while_no_stream_is_open_is_kept(scene):
    scene.start("stdio")
    client = scene.client("http").begin()
    id = client.start_call("say", say=[ANSWER, LOG])
    assert client.read() == filled(ANSWER, id)
    client.bodiless("GET")
    assert client.read() == LOG.encode()


def test_a_client_over_stdio_gives_the_server_its_environment(scene):
    scene.start("stdio")
    assert scene.client("stdio", env={"FLAVOUR": "mint"}).begin().report()["flavour"] == "mint"


@pytest.mark.parametrize("of_client", ["http", "sse"])
@pytest.mark.parametrize("of_server", ["http", "sse"])
def test_a_client_s_headers_pass_and_no_other_client_s(scene, of_client, of_server):
    scene.start(of_server)
    scene.client(of_client).begin()
    headers = scene.client(of_client, headers={"Authorization": "Bearer own"}).begin().report()["headers"]
    assert headers["authorization"] == "Bearer own"
    assert "rfmcp-client" not in headers
    if of_client == of_server:
        assert "cookie" not in headers


@pytest.mark.parametrize(("revision", "region"), [(HANDSHAKE, None), (STATELESS, "eu")])
def test_a_client_over_stdio_is_given_the_headers_of_its_revision(scene, revision, region):
    scene.start("http")
    client = scene.client("stdio").begin(revision)
    client.ask("tools/list")
    headers = json.loads(client.call("where", region="eu")["result"]["content"][0]["text"])["headers"]
    assert (headers["mcp-protocol-version"], headers.get("mcp-param-region")) == (revision, region)
