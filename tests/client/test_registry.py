"""The registry and the prepared answers, on real connections and with no Robot."""

import sys
from pathlib import Path

import pytest

from RobotMCPLibrary.client import answer_setup, queued_answers, registry
from RobotMCPLibrary.client.results import Result
from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.errors import Failure, UsageError
from RobotMCPLibrary.runtime import loop, scopes

SERVER = Path(__file__).parents[1] / "checks" / "flawed_server.py"


@pytest.fixture
def scope():
    scopes.stack.append(scopes.Scope("test", "a test"))
    yield scopes.current()
    problems = scopes.current().unwind()
    scopes.stack.pop()
    assert problems == []


def connect(alias=None):
    connection = loop.run(Target(sys.executable, [str(SERVER), "2025-11-25"]).connection())
    registry.connect(connection, alias, 30)
    return connection


def test_the_newest_open_connection_is_current_and_aliases_are_reused(scope):
    first, second = connect(), connect()
    assert [registry.alias_of(first), registry.alias_of(second)] == ["1", "2"]
    registry.switch("1")
    assert registry.connection() is first
    registry.disconnect(first)
    assert registry.connection() is second
    assert registry.alias_of(connect()) == "1"
    with pytest.raises(UsageError, match="alias '2' is open already"):
        connect("2")


def test_the_end_of_a_scope_closes_its_connections(scope):
    connection = connect()
    assert scope.unwind() == []
    assert not connection.is_connected
    assert registry.peek() is None


def test_a_new_call_forgets_the_latest_result(scope):
    result = registry.set_result(connect(), Result({}, "a call"))
    assert registry.result() is result
    registry.begin_call()
    with pytest.raises(Failure, match="There is no result to look at"):
        registry.result()


def test_a_cleanup_reopens_its_connection_and_keeps_its_results_to_itself(scope):
    closed = connect()
    registry.disconnect(closed)
    current = connect()
    result = registry.set_result(current, Result({}, "the test's call"))
    with registry.using(closed):
        assert registry.connection() is closed
        assert closed.is_open
        registry.set_result(current, Result({}, "the cleanup's call"))
    assert registry.result() is result


def test_a_queued_answer_declares_its_capability_and_must_be_used(scope):
    answer_setup.queue("sampling", answer_setup.sampling_answer("Hello", "scripted", {}, decline=False))
    assert queued_answers.declare(["tasks"]) == {"tasks": None, "sampling": None}
    assert scope.unwind() == ["The server never asked for 1 of the queued sampling answers."]


def test_an_answer_needs_a_connection_that_declared_it(scope):
    connect()
    with pytest.raises(UsageError, match="did not declare roots"):
        answer_setup.set_roots([], 30)
