"""A fault that hides the answer doesn't turn a call that would be refused into one that was made."""

import threading

import pytest

from RobotMCPLibrary.errors import Failure
from RobotMCPLibrary.protocol.breaches import TOLERABLE
from RobotMCPLibrary.servers.front import questions

from .outside_client import STAMP, add
from .outside_scene import scene

UNKNOWN_REVISION = STAMP | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}


def inject(here, kind):
    return here.fake.front.inject({"kind": kind, "on": "calculator_add"})


def assert_refused(here):
    with pytest.raises(Failure, match="tried, and was refused"):
        questions.check_called(here.fake, "calculator_add", {})


@pytest.mark.parametrize("kind", ["hang", "malformed", "drop_connection", "rpc_error", "crash"])
def test_a_dead_session_gets_404_and_leaves_the_fault(kind):
    with scene("http") as here:
        here.client.shake_hands()
        inject(here, "expire_session")
        fault = inject(here, kind)
        assert [here.client.send(add(id)).status_code for id in (1, 2)] == [404, 404]
        assert here.client.send(add(3), {"mcp-session-id": "old"}).status_code == 404
        assert not fault.has_struck
        assert_refused(here)


@pytest.mark.parametrize(
    "headers",
    [{"mcp-session-id": None}, {"accept": "text/html"}, {"content-type": "text/plain"}, {"mcp-protocol-version": "9"}],
)
def test_headers_that_the_transport_refuses(headers):
    with scene("http", TOLERABLE) as here:
        here.client.shake_hands()
        inject(here, "malformed")
        assert here.client.send(add(), headers).status_code == 200
        assert_refused(here)


def test_a_stateless_call_that_the_transport_refuses():
    with scene("http", TOLERABLE) as here:
        inject(here, "malformed")
        assert here.client.send_stateless(add(), {"mcp-name": "other"}).status_code == 200
        assert_refused(here)


@pytest.mark.parametrize("has_fault", [False, True])
def test_an_unknown_revision_over_stdio(has_fault):
    with scene("stdio") as here:
        if has_fault:
            inject(here, "malformed")
        here.client.ask(add(_meta=UNKNOWN_REVISION))
        assert_refused(here)


@pytest.mark.parametrize("is_stateless", [False, True])
def test_a_sound_call_was_made_and_its_copy_is_not_seen(is_stateless):
    with scene("http") as here:
        inject(here, "malformed")
        if is_stateless:
            here.client.send_stateless(add())
        else:
            here.client.shake_hands()
            here.client.send(add())
        questions.check_called(here.fake, "calculator_add", {})
        assert len(questions.requests(here.fake, "tools/call")) == 1


@pytest.mark.parametrize(("status", "arguments"), [(302, {"a": 1, "b": 2}), (304, {"a": 1, "b": 2}), (200, {})])
def test_an_injected_status_makes_no_call_of_a_redirect_or_of_bad_arguments(status, arguments):
    with scene("http") as here:
        here.fake.front.inject({"kind": "http_status", "status": status})
        here.client.send_stateless(add(arguments=arguments))
        assert_refused(here)


@pytest.mark.parametrize(("ending", "status"), [("/", 200), ("//", 307)])
def test_slashes_after_the_path(ending, status):
    with scene("http") as here:
        here.client.shake_hands()
        here.client.web.post(here.fake.url + ending, json=add(), headers=here.client.headers)
        (call,) = questions.requests(here.fake, "calculator_add")
    assert (call["status"], call["refused"] is None) == (status, status == 200)


def test_the_redirect_of_a_login_is_no_refusal():
    with scene("oauth") as here:
        here.client.log_in()
        assert questions.requests(here.fake, "/authorize")[0]["refused"] is None


@pytest.mark.parametrize("verb", ["GET", "DELETE"])
def test_only_a_post_holds_a_call(verb):
    with scene("http", TOLERABLE) as here:
        here.client.shake_hands()
        with here.client.web.stream(verb, here.fake.url, json=add(), headers=here.client.headers):
            assert_refused(here)
        assert questions.requests(here.fake, "tools/call") == []


def ask_first(here, step):
    here.fake.add("tool", {"name": "calculator_add", "steps": [step]})


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize(
    ("step", "is_made"),
    [({"sample": "Hi"}, False), ({"sample": "Hi", "optional": True}, True), ({"roots": True}, True)],
)
def test_a_capability_that_the_call_needs(transport, step, is_made):
    with scene(transport) as here:
        ask_first(here, step)
        here.client.shake_hands()
        inject(here, "malformed")
        here.client.send(add())
        assert (questions.wait_for_request(here.fake, "calculator_add", 10)["refused"] is None) == is_made


def test_a_call_is_made_only_with_the_input_that_it_was_asked_for():
    stamp = STAMP | {"io.modelcontextprotocol/clientCapabilities": {"roots": {}}}
    with scene("stdio") as here:
        ask_first(here, {"roots": True})
        state = here.client.ask(add(_meta=stamp))["result"]["requestState"]
        with pytest.raises(Failure, match="was asked for input"):
            questions.check_called(here.fake, "calculator_add", {})
        here.client.ask(add(2, _meta=stamp))
        last_round = add(3, _meta=stamp, requestState=state, inputResponses={"roots": {"roots": []}})
        threading.Timer(0.2, here.client.send, [last_round]).start()
        questions.check_called(here.fake, "calculator_add", {})
