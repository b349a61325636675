"""The older transport, resumption, cut streams, faults on discovery and the options of access, on the wire."""

import contextlib
import json
from urllib.parse import urlsplit

import httpx2
import pytest
from fake_process import RFMCP_FAKE, announced

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake.backend import front_for
from RobotMCPLibrary.servers.front import questions
from RobotMCPLibrary.transports.event_stream import EventReader, Position

from .outside_client import add, initialize, notification, request
from .outside_scene import scene

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SERVER_METADATA = "/.well-known/oauth-authorization-server"
SSE = {"transport": "sse"}
RESUMABLE = {"resumable": True}


@contextlib.contextmanager
def stream(here, message=None, headers=None):
    """Gives a response, with the data of its `events` as they come, and the `position` that they lead to."""
    verb = "POST" if message else "GET"
    with here.client.web.stream(verb, here.fake.url, json=message, headers=here.client.headers | (headers or {})) as it:
        it.position = Position()
        reader = EventReader(it.position)
        it.events = (event.data.decode() for chunk in it.iter_bytes() for event in reader.feed(chunk))
        yield it


@contextlib.contextmanager
def sse_session(here):
    with stream(here) as opened:
        address = httpx2.URL(here.fake.url).join(next(opened.events))
        opened.post = lambda message: here.client.web.post(address, content=json.dumps(message))
        yield opened


def shake_hands(session):
    session.post(initialize("2024-11-05"))
    next(session.events)
    session.post(notification("initialized"))


def until_cut(here, message):
    """Returns the methods of what came whole, and the id to resume from."""
    methods = []
    with stream(here, message) as cut, pytest.raises(httpx2.RemoteProtocolError):
        methods.extend(json.loads(event)["method"] for event in cut.events)
    return methods, cut.position.last_id.decode()


GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "odd", "version": "1"}}


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "malformed"},
        {"kind": "malformed", "data": GREETING},
        {"kind": "malformed", "data": GREETING | {"protocolVersion": "1999-01-01"}},
        {"kind": "junk", "message": "1"},
        {"kind": "delay", "delay": 0.01},
    ],
)
def test_a_spoilt_greeting_still_opens_the_session(transport, fault):
    with scene(transport) as here:
        here.fake.front.inject(fault | {"on": "initialize"})
        here.client.shake_hands()
        here.client.send(add())
        if transport == "stdio":
            if fault["kind"] == "junk":
                here.client.read()
            assert here.client.read()["id"] == 1
        (call,) = questions.requests(here.fake, "calculator_add")
        (greeting,) = questions.requests(here.fake, "initialize")
    assert (call["response"]["result"]["content"][0]["text"], here.problems) == ("3", "")
    if fault["kind"] == "malformed":
        assert greeting["response"]["result"] == fault.get("data", {})


def test_sse_asks_for_no_headers_and_records_the_answer_with_its_request():
    with scene("http", access=SSE) as here, sse_session(here) as session:
        assert here.client.send(initialize()).status_code == 405
        shake_hands(session)
        assert session.post(add()).status_code == 202
        answer = json.loads(next(session.events))
        (call,) = questions.requests(here.fake, "calculator_add")
    assert (call["response"], call["refused"], here.problems) == (answer, None, "")
    assert [event.kind for event in here.events if "calculator_add" in event.title] == ["request", "response"]


@pytest.mark.parametrize(
    ("message", "is_greeted", "breach"),
    [
        (add(), False, "no-handshake"),
        (add(arguments="a=1"), True, "wrong-type"),
        (request("ping", "hello"), True, "reused-id"),
        ("words", True, "junk"),
    ],
)
def test_sse_judges_the_client(message, is_greeted, breach):
    with scene("http", access=SSE) as here, sse_session(here) as session:
        if is_greeted:
            shake_hands(session)
        session.post(message)
    assert here.ids == breach


@pytest.mark.parametrize("kind", ["hang", "delay", "cut_stream"])
def test_sse_call_that_would_be_refused_stays_so_under_a_fault(kind):
    with scene("http", access=SSE) as here, sse_session(here) as session:
        shake_hands(session)
        here.fake.inject_for_scope({"kind": kind})
        assert session.post(add(arguments={})).status_code == 202
        assert "Invalid arguments" in questions.requests(here.fake, "calculator_add")[0]["refused"]


def test_sse_session_ends_with_its_stream():
    with scene("http", access=SSE) as here, sse_session(here) as session:
        shake_hands(session)
        here.fake.inject_for_scope({"kind": "drop_stream"})
        with pytest.raises(httpx2.RemoteProtocolError):
            next(session.events)
        assert session.post(add()).status_code == 404
    assert here.problems == ""


def test_resumption_replays_only_the_rest_of_that_stream_in_that_session():
    with scene("http", access=RESUMABLE) as here:
        here.fake.add("tool", {"name": "talk", "steps": [{"log": "Begun"}], "text": "{{word}}"})
        here.client.shake_hands()
        here.fake.inject_for_scope({"kind": "cut_stream", "times": 2})
        methods, first = until_cut(here, add(1, name="talk", arguments={"word": "first"}))
        _, second = until_cut(here, add(2, name="talk", arguments={"word": "second"}))
        assert methods == ["notifications/message"]
        for last_id, word in ((second, "second"), (first, "first")):
            with stream(here, headers={"last-event-id": last_id}) as resumed:
                assert [json.loads(event)["result"]["content"][0]["text"] for event in resumed.events] == [word]
        assert here.client.bodiless("GET", {"last-event-id": "1-99"}).status_code == 400
        del here.client.headers["mcp-session-id"]
        here.client.shake_hands()
        assert here.client.bodiless("GET", {"last-event-id": first}).status_code == 400
    assert here.problems == ""
    assert "GET /mcp with Last-Event-ID" in [event.title for event in here.events]
    assert sum("injected cut_stream: cut the stream of tools/call" in event.title for event in here.events) == 2


@pytest.mark.parametrize(
    ("access", "revision", "has_id"),
    [(RESUMABLE, "2025-11-25", True), (RESUMABLE, "2025-06-18", False), ({}, "2025-11-25", False)],
)
def test_only_a_client_that_can_read_it_gets_an_id_before_any_message(access, revision, has_id):
    with scene("http", access=access) as here:
        here.client.shake_hands(revision)
        here.fake.inject_for_scope({"kind": "cut_stream"})
        assert bool(until_cut(here, add())[1]) == has_id


def test_a_fake_that_is_not_resumable_passes_over_last_event_id():
    with scene("http") as here:
        here.client.shake_hands()
        assert here.client.bodiless("GET", {"last-event-id": "1-0"}).status_code == 200


@pytest.mark.parametrize("headers", [{"mcp-protocol-version": "1999-01-01"}, {"accept": "text/plain"}])
def test_a_resumable_fake_sends_a_refusal_whole(headers):
    with scene("http", access=RESUMABLE) as here:
        here.client.shake_hands()
        assert "error" in here.client.send(add(), headers).json()


def test_a_second_get_stream_is_refused_while_the_first_is_open():
    with scene("http", access=RESUMABLE) as here:
        here.client.shake_hands()
        with stream(here):
            assert here.client.bodiless("GET").status_code == 409


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"kind": "drop_stream"}, "never struck: server"),
        ({"kind": "cut_stream", "on": "print_envs"}, "never struck: server"),
        ({"kind": "hang", "on": "GET"}, "never struck: server"),
        ({"kind": "hang", "on": "calculator_add", "after": 1}, "never struck: after=1 lets that many pass"),
    ],
)
def test_fault_that_never_strikes_fails_the_test(fault, said):
    with scene("http") as here:
        here.fake.inject_for_scope(fault)
        assert here.client.send_stateless(add()).status_code == 200
    assert said in here.problems


@pytest.mark.parametrize(
    ("transport", "fault", "said"),
    [
        ("stdio", {"kind": "cut_stream"}, "can't happen over stdio"),
        ("stdio", {"kind": "hang", "on": "GET"}, "none of them"),
        ("http", {"kind": "drop_stream", "on": "print_envs"}, "use cut_stream"),
        ("http", {"kind": "cut_stream", "on": "subscriptions/listen"}, "use drop_stream"),
        ("http", {"kind": "rpc_error", "on": "GET"}, "can't happen on a GET stream"),
        ("http", {"kind": "hang", "on": SERVER_METADATA}, "is no method"),
        ("http", {"kind": "hang", "after": -1}, "at after"),
    ],
)
def test_fault_that_could_never_strike_is_refused(transport, fault, said):
    with pytest.raises(UsageError, match=said):
        front_for(config.build({}), transport).inject(fault)


def test_fault_on_metadata_strikes_each_of_its_paths_and_excuses_a_login_without_resource():
    with scene("oauth") as here:
        here.fake.inject_for_scope({"kind": "malformed", "on": RESOURCE_METADATA, "times": 2})
        for path in (f"{RESOURCE_METADATA}/mcp", RESOURCE_METADATA):
            assert here.client.web.get(here.fake.issuer + path).json() == {}
        assert len(questions.requests(here.fake, RESOURCE_METADATA)) == 2
        here.client.log_in({"resource": None}, {"resource": None})
        here.client.shake_hands()
    assert here.problems == ""


def test_a_client_that_got_the_metadata_in_the_end_must_name_the_resource():
    with scene("oauth") as here:
        here.fake.inject_for_scope({"kind": "http_status", "on": RESOURCE_METADATA})
        statuses = [here.client.web.get(here.fake.issuer + RESOURCE_METADATA).status_code for _ in range(2)]
        here.client.log_in({"resource": None}, {"resource": None})
        here.client.shake_hands()
    assert (statuses, here.ids) == ([503, 200], "resource-parameter")


def test_a_call_with_a_wrong_key_is_refused_and_meets_no_fault():
    with scene("http", access={"token": "the-right-key"}) as here:
        here.fake.inject_for_scope({"kind": "http_status"})
        statuses = [
            here.client.send_stateless(add(), {"authorization": value}).status_code
            for value in (None, "Bearer the-right", "Basic the-right-key", "the-right-key", "bearer the-right-key")
        ]
        assert "the-right-key" not in secrets.mask("It is the-right-key.")
    assert statuses == [401, 401, 401, 401, 503]


def test_only_the_allowed_name_is_admitted_and_only_loopback_is_listened_on():
    with scene("http", access={"allowHost": "Host.Docker.Internal"}) as here:
        sent = [{"host": f"{name}:80"} for name in ("host.docker.internal", "hostxdocker.internal", "docker.internal")]
        sent += [{"origin": "http://host.docker.internal:3000"}, {"origin": "http://host.docker.internal.test"}]
        assert [here.client.send_stateless(add(), headers).status_code for headers in sent] == [200, 421, 421, 200, 403]
        assert urlsplit(here.fake.url).hostname == "127.0.0.1"


def test_oauth_names_itself_as_the_client_has_reached_it():
    with scene("oauth", access={"allowHost": ["box.test"]}) as here:
        web = here.client.web
        origin = here.fake.issuer.replace("localhost", "box.test")
        web.headers["host"] = urlsplit(origin).netloc
        assert f'"{origin}{RESOURCE_METADATA}/mcp"' in here.client.send(initialize()).headers["www-authenticate"]
        resource = web.get(here.fake.issuer + RESOURCE_METADATA).json()
        assert (resource["resource"], resource["authorization_servers"]) == (f"{origin}/mcp", [origin])
        assert web.get(here.fake.issuer + SERVER_METADATA).json()["token_endpoint"] == f"{origin}/token"
        here.client.log_in({"resource": f"{origin}/mcp"}, {"resource": f"{origin}/mcp"})
        assert questions.requests(here.fake, "/authorize")[0]["response"]["iss"] == origin
        assert here.client.send_stateless(add()).status_code == 200


@pytest.mark.parametrize(
    ("kind", "access", "said"),
    [
        ("http", {"token": ""}, "not empty"),
        ("http", {"token": "Bearer hunter2"}, "the key alone"),
        ("http", {"allowHost": "*"}, "no scheme, port or wildcard"),
        ("http", {"allowHost": ["box:80"]}, "no scheme, port or wildcard"),
        ("http", SSE | RESUMABLE, "no resumption"),
        ("stdio", {"token": "hunter2-key"}, "token is only for a server over HTTP"),
        ("oauth", {"token": "hunter2-key"}, "issues its own tokens"),
    ],
)
def test_options_that_would_guard_or_do_nothing_are_refused(kind, access, said):
    with pytest.raises(UsageError, match=said) as refusal, scene(kind, access=access):
        pass
    assert "hunter2" not in str(refusal.value)


@pytest.mark.slow
def test_the_command_takes_the_options_and_they_win_over_the_config_file(tmp_path):
    settings = {
        "transport": "sse",
        "token": "from-the-file",
        "faults": [{"kind": "http_status", "on": "GET", "after": 1}],
    }
    (path := tmp_path / "fake.json").write_text(json.dumps(settings))
    options = ["--config", path, "--token", "from-the-option", "--allow-host", "box.test"]
    with announced(*RFMCP_FAKE, "http", *options) as fake, httpx2.Client(trust_env=False) as web:
        statuses = []
        for key in ("from-the-file", "from-the-option", "from-the-option"):
            with web.stream("GET", fake.url, headers={"host": "box.test", "x-api-key": key}) as response:
                statuses.append(response.status_code)
    assert (urlsplit(fake.url).path, statuses) == ("/sse", [401, 200, 503])
