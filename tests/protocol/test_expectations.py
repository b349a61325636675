import pytest

from RobotMCPLibrary.protocol import envelope, meta
from RobotMCPLibrary.protocol.expectations import CHANGES, Expectations
from RobotMCPLibrary.protocol.revisions import HANDSHAKE_REVISIONS


def agreed(revision="2025-11-25", **capabilities):
    expectations = Expectations()
    expectations.agree(revision, capabilities)
    return expectations


def kinds(expectations, name, in_order=True, **params):
    message = envelope.message(f"notifications/{name.removeprefix('notifications/')}", params)
    return [flaw.kind for flaw in expectations.flaws(message, in_order=in_order)]


def call(expectations, id, **own_meta):
    expectations.sent(envelope.message("tools/call", {"_meta": own_meta}, id))


def progress(expectations, value, **options):
    return kinds(expectations, "progress", progressToken="t", progress=value, **options)


def test_progress_ends_with_the_answer_unless_it_came_on_another_stream():
    expectations = agreed()
    assert progress(expectations, 1, in_order=False) == ["stray-progress"]
    call(expectations, 1, progressToken="t")
    assert progress(expectations, 1) == []
    expectations.answered(1, {})
    assert progress(expectations, 2, in_order=False) == []
    assert progress(expectations, 2) == ["stray-progress", "progress-order"]


def test_the_token_of_a_task_lasts_until_the_task_has_ended():
    expectations = agreed()
    call(expectations, 1, progressToken="t")
    expectations.answered(1, {"task": {"taskId": "a"}})
    for id, status, expected in [(2, "working", []), (3, "completed", ["stray-progress"])]:
        expectations.sent(envelope.message("tasks/get", {"taskId": "a"}, id))
        expectations.answered(id, {"taskId": "a", "status": status})
        assert progress(expectations, id) == expected


def test_a_token_that_the_test_gave_two_requests_is_not_the_servers_fault():
    expectations = agreed()
    call(expectations, 1, progressToken="t")
    call(expectations, 2, progressToken="t")
    assert progress(expectations, 5) + progress(expectations, 1) == []
    expectations.answered(1, {})
    assert progress(expectations, 2) == []


@pytest.mark.parametrize("method", CHANGES)
@pytest.mark.parametrize("revision", HANDSHAKE_REVISIONS)
def test_a_change_must_be_declared_once_the_revision_says_must(revision, method):
    capability, flag, _ = CHANGES[method]
    assert kinds(agreed(revision, **{capability: {flag: True}}), method) == []
    expected = ["undeclared-change"] if revision >= "2025-06-18" else []
    assert kinds(agreed(revision, **{capability: {flag: False}}), method) == expected


@pytest.mark.parametrize(("capabilities", "expected"), [({}, ["undeclared-log"]), ({"logging": {}}, [])])
def test_a_log_before_the_greeting_is_judged_by_the_greeting(capabilities, expected):
    expectations = Expectations()
    assert kinds(expectations, "message") == []
    assert [flaw.kind for flaw in expectations.agree("2025-11-25", capabilities)] == expected


def test_a_stateless_log_needs_an_open_request_with_a_level():
    expectations = agreed("2026-07-28", logging={})
    call(expectations, 1)
    assert kinds(expectations, "message") == ["stray-log"]
    call(expectations, 2, **{meta.LOG_LEVEL: "info"})
    assert kinds(expectations, "message") == []


def test_a_subscription_is_acknowledged_first():
    expectations = agreed("2026-07-28")
    expectations.sent(envelope.message("subscriptions/listen", {"notifications": {"toolsListChanged": True}}, 1))
    own = {"_meta": {meta.SUBSCRIPTION_ID: 1}}
    assert kinds(expectations, "tools/list_changed", **own) == ["stray-change"]
    assert kinds(expectations, "subscriptions/acknowledged", **own) == []
    assert kinds(expectations, "tools/list_changed", **own) == []
    assert kinds(expectations, "cancelled", requestId=1) == []


@pytest.mark.parametrize("created", [{"task": {"taskId": "a"}}, {"resultType": "task", "taskId": "a"}])
def test_two_calls_do_not_share_a_task(created):
    expectations = agreed()
    call(expectations, 1)
    call(expectations, 2)
    assert expectations.answered(1, created) == []
    assert [flaw.kind for flaw in expectations.answered(2, created)] == ["wrong-task"]
