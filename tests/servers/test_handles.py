"""What the keywords do with a fake's handle, from one test to the next."""

import contextlib
import functools

import httpx2
import pytest

from RobotMCPLibrary.errors import Failure, NoAnswer, UsageError
from RobotMCPLibrary.runtime import scopes
from RobotMCPLibrary.servers.fake import config, starting
from RobotMCPLibrary.servers.fake.catalog import RESOURCE, TEMPLATE
from RobotMCPLibrary.servers.front import questions
from RobotMCPLibrary.servers.oauth import Account, Grant
from RobotMCPLibrary.servers.oauth import fake as oauth_fake
from RobotMCPLibrary.servers.oauth.clients import Client
from RobotMCPLibrary.servers.oauth.options import Options

REVISION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}}


@contextlib.contextmanager
def scope(kind="test"):
    """Gives a list that holds what went wrong as the scope ended."""
    problems = []
    scopes.stack.append(scopes.Scope(kind, kind))
    try:
        yield problems
    finally:
        problems += scopes.current().unwind()
        scopes.stack.pop()


@pytest.fixture
def fake():
    with scope("suite") as problems:
        handle = starting.over_http(config.build({}))
        handle.add("tool", {"name": "echo"})
        yield handle
    assert problems == []


def call(fake, tool, **arguments):
    params = {"name": tool, "arguments": arguments, "_meta": META}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": tool}
    headers["Accept"] = "application/json, text/event-stream"
    return httpx2.post(fake.url, json=body, headers=headers, trust_env=False).json()


def test_changes_end_with_the_scope_that_made_them(fake):
    for _ in range(2):
        with scope():
            fake.add("tool", {"name": "extra"})
            fake.add_answer("tool", "echo", {"text": "changed"})
            fake.remove("tool", "print_envs")
            assert list(fake.front.backend.tools()) == ["calculator_add", "echo", "extra"]
            assert call(fake, "echo")["result"]["content"][0]["text"] == "changed"
            assert len(scopes.current().entries) == 1
        assert list(fake.front.backend.tools()) == ["calculator_add", "print_envs", "echo"]
        assert call(fake, "echo")["result"]["content"][0]["text"] == "OK"


def test_a_uri_with_variables_makes_a_template(fake):
    for uri in ("x://one", "x://{id}"):
        fake.add("resource", {"uri": uri})
    assert [list(fake.fake.catalog[kind]) for kind in (RESOURCE, TEMPLATE)] == [["x://one"], ["x://{id}"]]


def test_a_fault_ends_with_its_scope_and_must_have_struck(fake):
    with scope() as problems:
        fake.inject_for_scope({"kind": "rpc_error", "on": "echo", "times": "always"})
        fake.inject_for_scope({"kind": "hang", "on": "print_envs"})
        assert call(fake, "echo")["error"]["message"] == "Injected error"
    assert problems == [f"The fault 'hang' on 'print_envs' never struck: server '{fake}' got no request that it fits."]
    assert "result" in call(fake, "echo")


def test_a_stopped_fake_can_be_questioned_but_not_changed(fake):
    call(fake, "echo")
    fake.entry.undo()
    questions.check_called(fake, "echo", {})
    with pytest.raises(UsageError, match="has been stopped"):
        fake.remove("tool", "echo")
    with pytest.raises(UsageError, match="has been stopped"):
        fake.inject_for_scope({"kind": "hang"})


def test_a_test_sees_only_its_own_requests_and_its_suite_sees_all(fake):
    def numbers():
        return [request["params"]["arguments"]["n"] for request in questions.requests(fake, "echo")]

    for number in (1, 2):
        with scope():
            call(fake, "echo", n=number)
            call(fake, "print_envs")
            assert numbers() == [number]
    assert numbers() == [1, 2]


def test_a_request_satisfies_one_wait(fake):
    for number in (1, 2):
        call(fake, "echo", n=number)
    waited = [questions.wait_for_request(fake, "echo", 30)["params"]["arguments"] for _ in range(2)]
    assert waited == [{"n": 1}, {"n": 2}]
    with pytest.raises(NoAnswer, match=r"no new 'echo' in 0\.01 s\. In this test it got: echo\."):
        questions.wait_for_request(fake, "echo", 0.01)


@pytest.mark.parametrize(
    ("sent", "typed", "matches"),
    [
        (2, {"n": "2"}, True),
        ("2", {"n": "2"}, True),
        ("2", {"n:": "2"}, False),
        (2, {"n:": '"2"'}, False),
        (True, {"n": "1"}, False),
        ({"a": 1, "b": 2}, {"n": '{"a": 1}'}, True),
    ],
)
def test_exactly_one_of_the_two_checks_passes(fake, sent, typed, matches):
    call(fake, "echo", n=sent)
    checks = [questions.check_called, functools.partial(questions.check_not_called, seconds=30)]
    passing, failing = checks if matches else reversed(checks)
    passing(fake, "echo", typed)
    with pytest.raises(Failure, match=r"Its calls in this test \(1 of 1\)"):
        failing(fake, "echo", typed)


def test_a_misspelt_name_is_no_verdict(fake):
    with pytest.raises(UsageError, match="no tool 'eco'"):
        questions.check_not_called(fake, "eco", {}, 30)
    with pytest.raises(UsageError, match="no argument 'c'"):
        questions.check_not_called(fake, "calculator_add", {"c": "1"}, 30)
    with pytest.raises(UsageError, match="'tool/call' is no method"):
        questions.requests(fake, "tool/call")


def test_grants_are_listed_and_revoked_by_account():
    with scope():
        fake = oauth_fake.start(config.build({}), Options({}))
        for name in ("tester", "Bob"):
            fake.server.grants.issue(Grant(Account(name, name), Client("app", "App", None, None), fake.url, ()))
        fake.revoke_grants("Bob")
        assert [(grant["user"], grant["refreshes"]) for grant in fake.describe_grants()] == [("tester", 0)]
        with pytest.raises(Failure, match=r"It has grants of tester\."):
            fake.revoke_grants("Bob")
        with pytest.raises(UsageError, match="has had no login as 'Alice'"):
            fake.describe_grants("Alice")
