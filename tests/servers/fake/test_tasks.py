"""A fake's tasks in revision 2025-11-25. The official conformance suite judges those of the stateless era."""

import asyncio
import contextlib
import itertools
import json

import pytest

from RobotMCPLibrary.runtime import loop
from RobotMCPLibrary.servers.front import questions

from ..front.outside_client import initialize, request
from ..front.outside_scene import scene

TOOLS = {
    "slow": {"execution": {"taskSupport": "optional"}, "delay": 600},
    "failing": {"execution": {"taskSupport": "required"}, "error": "No"},
}


def result_of(response):
    answer = json.loads(response.text.rpartition("data: ")[2])
    return answer["result"] if "result" in answer else answer["error"]["code"]


@contextlib.contextmanager
def session(revision="2025-11-25", tools=TOOLS):
    with scene("http") as here:
        for name, fields in tools.items():
            here.fake.add("tool", {"name": name, **fields})
        ids = itertools.count()
        here.ask = lambda method, **params: result_of(here.client.send(request(method, next(ids), **params)))
        here.start = lambda name: here.ask("tools/call", name=name, task={})["task"]["taskId"]
        here.client.shake_hands(revision)
        yield here
    assert here.problems == ""


def test_a_cancelled_task_stays_so_and_has_no_result():
    with session() as here:
        task = here.start("slow")
        assert here.ask("tasks/get", taskId=task)["status"] == "working"
        assert here.ask("tasks/cancel", taskId=task)["status"] == "cancelled"
        assert [here.ask(f"tasks/{verb}", taskId=task) for verb in ("cancel", "result")] == [-32602, -32602]
        assert [listed["status"] for listed in here.ask("tasks/list")["tasks"]] == ["cancelled"]


def test_an_error_result_fails_its_task():
    with session() as here:
        task = here.start("failing")
        assert here.ask("tasks/result", taskId=task)["isError"]
        assert here.ask("tasks/get", taskId=task)["status"] == "failed"


def test_a_tool_is_called_only_as_it_says():
    with session() as here:
        assert here.ask("tools/call", name="failing") == -32601
        assert here.ask("tools/call", name="print_envs", task={}) == -32601


def test_a_call_in_the_wrong_way_stays_refused_under_a_fault():
    with session() as here:
        here.fake.inject_for_scope({"kind": "junk", "times": 3})
        here.client.send(request("tools/call", 1, name="failing"))
        here.client.send_stateless(request("tools/call", 2, name="failing"))
        here.client.send(request("tools/call", 3, name="failing", task={}))
        reasons = [call["refused"] for call in questions.requests(here.fake, "failing")]
    assert [reason and reason.partition(":")[0] for reason in reasons] == [
        "JSON-RPC error -32601",
        "JSON-RPC error -32021",
        None,
    ]


def test_another_session_sees_nothing_of_a_task():
    with session() as here:
        task = here.start("slow")
        del here.client.headers["mcp-session-id"]
        here.client.shake_hands()
        assert (here.ask("tasks/get", taskId=task), here.ask("tasks/list")) == (-32602, {"tasks": []})


@pytest.mark.parametrize(("revision", "tools"), [("2025-06-18", TOOLS), ("2025-11-25", {})])
def test_without_the_capability_a_call_runs_as_usual(revision, tools):
    with session(revision, tools) as here:
        assert "content" in here.ask("tools/call", name="print_envs", task={})
        assert here.ask("tasks/list") == -32601
        assert "tasks" not in result_of(here.client.send(initialize(revision)))["capabilities"]


def test_a_running_task_ends_with_the_fake():
    async def workers():
        return [task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "Task._work"]

    with session() as here:
        here.start("slow")
        assert loop.run(workers())
    assert loop.run(workers()) == []
