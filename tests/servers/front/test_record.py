"""What the record holds of an outside client, and the verdicts that come from it."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from RobotMCPLibrary.errors import Failure
from RobotMCPLibrary.protocol.breaches import TOLERABLE
from RobotMCPLibrary.runtime import own_client, tool_usage
from RobotMCPLibrary.servers.front import questions

from .outside_client import STAMP, OverStdio, add, initialize, log_in_and_add, notification, request
from .outside_scene import scene


def test_every_http_request_is_there_with_its_outcome():
    began = time.time()
    usage = tool_usage.snapshot()
    with scene("oauth", tool_scopes="whoami=write") as here:
        log_in_and_add(here.fake)
        found = questions.requests(here.fake)
        assert questions.requests(here.fake, "/token")[0]["params"]["grant_type"] == "authorization_code"
        assert len(questions.requests(here.fake, "POST")) == 7
    assert [(one["method"], one["path"], one["status"], one["refused"]) for one in found] == [
        ("initialize", "/mcp", 401, "HTTP 401: An access token is required."),
        ("POST", "/register", 201, None),
        ("GET", "/authorize", 302, None),
        ("POST", "/token", 200, None),
        ("initialize", "/mcp", 200, None),
        ("notifications/initialized", "/mcp", 202, None),
        ("GET", "/mcp", 200, None),
        ("tools/call", "/mcp", 200, None),
        ("tools/call", "/mcp", 403, "HTTP 403: The access token lacks the scope write."),
        ("DELETE", "/mcp", 200, None),
    ]
    assert found[7]["response"]["result"]["content"][0]["text"] == "3"
    assert all(began <= one["time"] <= time.time() for one in found)
    assert (here.problems, tool_usage.snapshot()) == ("", usage)


@pytest.mark.parametrize(
    ("shakes_hands", "arguments", "reason"),
    [(False, {"a": 1, "b": 2}, "refused: (HTTP 400|JSON-RPC error)"), (True, {"a": 1}, "refused: Invalid arguments")],
)
def test_a_refused_call_is_tried_but_not_made(transport, shakes_hands, arguments, reason):
    with scene(transport, TOLERABLE) as here:
        if shakes_hands:
            here.client.shake_hands()
        here.client.send(add(arguments=arguments))
        assert questions.wait_for_request(here.fake, "calculator_add", 30)["refused"]
        with pytest.raises(Failure, match=f"(?s)has not been called.*{reason}"):
            questions.check_called(here.fake, "calculator_add", {"a": "1"})
        with pytest.raises(Failure, match=f"(?s)has been called.*{reason}"):
            questions.check_not_called(here.fake, "calculator_add", {}, 30)


@pytest.mark.parametrize("answer", [{"delay": 600}, {"error": "No"}])
def test_a_call_that_was_taken_counts_whatever_its_answer(answer):
    with scene("stdio") as here:
        here.fake.add("tool", {"name": "t", **answer})
        here.client.send(add(name="t", _meta=STAMP))
        questions.wait_for_request(here.fake, "t", 30)
        questions.check_called(here.fake, "t", {})
        assert here.fake.front.record.received[0].is_settled


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize(("came", "unwanted"), [("7", 7), (7, "7"), (7, 7)])
def test_a_call_without_the_right_token_was_still_tried(status, came, unwanted):
    with scene("oauth", tool_scopes="delete_all=write") as here:
        here.fake.add("tool", {"name": "delete_all"})
        if status == 403:
            here.client.log_in()
        here.client.send_stateless(add(name="delete_all", arguments={"id": came}))
        with pytest.raises(Failure, match=f"refused: HTTP {status}"):
            questions.check_not_called(here.fake, "delete_all", {"id": unwanted}, 30)
    assert here.problems == ""


def test_a_call_in_a_batch_was_still_tried():
    with scene("http") as here:
        here.client.shake_hands("2025-03-26")
        here.client.send([request("ping"), add(2)])
        with pytest.raises(Failure, match="has been called"):
            questions.check_not_called(here.fake, "calculator_add", {}, 30)


def test_a_batch_meets_a_limit_of_ours(transport):
    with scene(transport) as here:
        here.client.shake_hands("2025-03-26")
        answers = here.client.ask([add(2)]) if transport == "stdio" else here.client.send([add(2)]).json()
        with pytest.raises(Failure, match="limit is the fake's own"):
            questions.check_called(here.fake, "calculator_add", {})
    assert ([answer["id"] for answer in answers], here.problems) == ([2], "")


@pytest.mark.parametrize("id", [{}, {"id": None}, {"id": 1.5}])
def test_a_call_with_no_valid_id_is_not_made(transport, id):
    with scene(transport, TOLERABLE) as here:
        here.client.shake_hands()
        here.client.send({name: part for name, part in add().items() if name != "id"} | id)
        assert "no valid id" in questions.wait_for_request(here.fake, "calculator_add", 30)["refused"]


@pytest.mark.parametrize("kind", ["hang", "crash", "junk", "malformed"])
@pytest.mark.parametrize(
    ("changes", "is_refused"), [({}, False), ({"arguments": {"a": "one"}}, True), ({"name": "none"}, True)]
)
def test_the_schema_decides_whatever_the_fault(kind, changes, is_refused):
    with scene("stdio") as here:
        here.fake.inject_for_scope({"kind": kind})
        here.client.send(add(_meta=STAMP, **changes))
        assert bool(questions.wait_for_request(here.fake, "tools/call", 30)["refused"]) == is_refused


def test_a_call_behind_the_one_that_crashed_was_tried():
    calls = [add(_meta=STAMP), add(2, name="print_envs", _meta=STAMP)]
    with scene("stdio") as here:
        here.fake.inject_for_scope({"kind": "crash"})
        here.client.send("\n".join(map(json.dumps, calls)).encode())
        assert questions.wait_for_request(here.fake, "print_envs", 30)["refused"] == "The process had crashed"


def test_a_wait_for_arguments_passes_over_other_calls():
    with scene("http") as here:
        for number in (1, 1234):
            here.client.send_stateless(add(number, arguments={"a": number, "b": 2}))
        with pytest.raises(Failure, match=r"no new 'calculator_add' with .*01234"):
            questions.wait_for_request(here.fake, "calculator_add", 0.01, arguments={"a": "01234"})
        assert questions.wait_for_request(here.fake, "calculator_add", 30, arguments={"a": "1234"})["id"] == 1234
        assert questions.wait_for_request(here.fake, "calculator_add", 30)["id"] == 1


def test_arguments_that_are_no_object_may_hold_anything():
    with scene("http", TOLERABLE) as here:
        here.client.send_stateless(add(arguments='{"path": "/a"}'))
        with pytest.raises(Failure, match=r"(?s)has been called.*/a"):
            questions.check_not_called(here.fake, "calculator_add", {"path": "/a"}, 30)


def test_no_call_proves_nothing_until_a_client_has_connected():
    with scene("oauth") as here:
        here.client.send(initialize())
        with pytest.raises(Failure, match=r"No client has ever connected.*refused: HTTP 401"):
            questions.check_not_called(here.fake, "whoami", {}, 30)
        here.client.log_in()
        here.client.shake_hands()
        questions.check_not_called(here.fake, "whoami", {}, 30)


def test_a_fault_must_strike_as_often_as_it_was_to():
    with scene("http") as here:
        here.fake.inject_for_scope({"kind": "rpc_error", "times": 3})
        here.client.send_stateless(add())
    assert "The fault 'rpc_error' struck 1 of 3 times" in here.problems


def test_tool_scopes_must_name_a_tool():
    with scene("oauth", tool_scopes="who_am_i=write") as here:
        pass
    assert "name 'who_am_i', which is no tool of the fake" in here.problems


@pytest.mark.parametrize("is_a_fault", [False, True])
def test_closing_a_stateless_request_cancels_it(is_a_fault):
    with scene("http") as here:
        here.fake.add("tool", {"name": "slow", "delay": 600})
        here.fake.inject_for_scope({"kind": "drop_connection", "on": "calculator_add"})
        if is_a_fault:
            here.fake.inject_for_scope({"kind": "hang", "on": "slow"})
        with pytest.raises(httpx2.TransportError):
            here.client.send_stateless(add("dropped"))
        here.client.send_stateless(add("answered"))
        with pytest.raises(httpx2.ReadTimeout):
            here.client.send_stateless(add("closed", name="slow"), timeout=httpx2.Timeout(30, read=0.3))
        cancelled = questions.wait_for_request(here.fake, "notifications/cancelled", 30)
        (call,) = questions.requests(here.fake, "slow")
    assert (cancelled["params"], cancelled["body"]) == ({"requestId": "closed"}, None)
    assert (call["status"], call["refused"]) == (None, None)
    assert (here.events[-1].title, here.events[-1].body) == ("cancelled tools/call 'slow' by closing its request", None)


def test_a_call_that_is_cancelled_in_a_session_was_made():
    with scene("http") as here, ThreadPoolExecutor() as pool:
        here.fake.add("tool", {"name": "slow", "delay": 600})
        here.client.shake_hands()
        answer = pool.submit(here.client.send, add(7, name="slow"))
        questions.wait_for_request(here.fake, "slow", 30)
        here.client.send(notification("cancelled", requestId=7))
        assert "Request cancelled" in answer.result().text
        here.fake.inject_for_scope({"kind": "rpc_error", "message": "Request cancelled"})
        here.client.send(add(8, name="slow"))
        cancelled, struck = questions.requests(here.fake, "slow")
    assert (cancelled["refused"], struck["refused"]) == (None, "JSON-RPC error -32603: Request cancelled")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere Python hides what the relay was started with.")
@pytest.mark.parametrize("given", [{}, {"LC_CTYPE": "C", "PAIR": "a=b", "NOTHING": ""}])
def test_print_envs_shows_just_what_the_client_passed(given):
    with scene("stdio") as here:
        client = OverStdio(here.fake, given)
        answer = client.ask(request("tools/call", name="print_envs", _meta=STAMP))
        client.close()
    assert json.loads(answer["result"]["content"][0]["text"]) == given


@pytest.mark.parametrize("kind", ["http", "oauth"])
@pytest.mark.parametrize(("origin", "status"), [("http://localhost:6274", 200), ("https://page.example", 403)])
def test_a_preflight_succeeds_only_from_this_machine(kind, origin, status):
    asked = {"access-control-request-method": "POST", "access-control-request-headers": "mcp-session-id"}
    with scene(kind) as here:
        response = here.client.bodiless("OPTIONS", asked | {"origin": origin})
    assert (response.status_code, "access-control-allow-origin" in response.headers) == (status, status == 200)
    assert here.problems == ""


def test_a_client_that_registered_for_codes_gets_no_client_credentials():
    with scene("oauth") as here:
        here.client.log_in(form={"grant_type": "client_credentials"})
    assert here.client.tokens["error"] == "unauthorized_client"


@pytest.mark.parametrize(
    ("mark", "is_shown", "ids"),
    [(own_client.mark, False, ""), ("0 {}".format, True, ""), (lambda port: own_client.mark(port - 1), True, "junk")],
    ids=["this process", "another process", "passed on by a proxy"],
)
def test_our_own_client_is_known_by_its_mark(mark, is_shown, ids):
    with scene("http") as here:
        here.client.send(b"junk", {own_client.HEADER: mark(httpx2.URL(here.fake.url).port)})
    assert (bool(here.events), here.ids) == (is_shown, ids)


@pytest.mark.parametrize("sent", ["DROP  TABLE x", "DROP\nTABLE x", {"all": ["drop\t table x"]}])
def test_other_white_space_does_not_hide_a_call(sent):
    with scene("http") as here:
        here.client.send_stateless(add(arguments={"q": sent}))
        with pytest.raises(Failure, match="has been called"):
            questions.check_not_called(here.fake, "calculator_add", {"q": "DROP TABLE"}, 30)
