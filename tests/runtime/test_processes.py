import asyncio
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from runtime import family

from RobotMCPLibrary.runtime import descendants, loop, processes, watchdog


@pytest.fixture(autouse=True)
def no_watchdog_afterwards():
    yield
    processes.stop_all()


async def start(folder, *kinds):
    ready = asyncio.Event()
    command = [sys.executable, family.__file__, *kinds]
    child = await processes.start(command, os.environ, str(folder), lambda _: ready.set(), print)
    await asyncio.wait_for(ready.wait(), 60)
    return child


def test_stop_ends_every_kind_of_descendant_after_the_server_has_finished(tmp_path):
    child = loop.run(start(tmp_path, *family.KINDS))
    assert len(family.running_in(tmp_path)) > len(family.KINDS)
    loop.run(child.stop())
    assert family.running_in(tmp_path) == []
    assert child.exited.result() == 0
    assert (tmp_path / "finished").exists()


def test_a_stubborn_server_gets_end_of_file_then_sigterm_then_sigkill_even_if_the_stop_is_cancelled(tmp_path):
    child = loop.run(start(tmp_path, "stubborn"))
    with pytest.raises(TimeoutError):
        loop.run(asyncio.wait_for(child.stop(), 0.05))
    family.wait_until(child.exited.done)
    assert child.exited.result() == -signal.SIGKILL
    assert (tmp_path / "finished").stat().st_mtime < (tmp_path / "terminated").stat().st_mtime


def test_descendants_of_a_server_that_crashed_earlier_end_too(tmp_path):
    child = loop.run(start(tmp_path, "own-session", "orphan-in-own-group-and-environment"))
    os.kill(child.pid, signal.SIGKILL)
    family.wait_until(child.exited.done)
    assert len(family.running_in(tmp_path)) == 2
    loop.run(child.stop())
    assert family.running_in(tmp_path) == []


def test_stop_spares_another_server_and_a_stranger(tmp_path):
    first = loop.run(start(tmp_path, "own-session"))
    before = set(family.running_in(tmp_path))
    with subprocess.Popen(["cat"], cwd=tmp_path, stdin=subprocess.PIPE):
        loop.run(start(tmp_path, "own-session"))
        others = set(family.running_in(tmp_path)) - before
        loop.run(first.stop())
        assert len(others) == 3
        assert set(family.running_in(tmp_path)) == others


def test_a_process_that_has_been_given_a_dead_childs_id_is_spared():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        started = psutil.Process(stranger.pid).create_time()
        for claimed, ends in ((started - 60, False), (started, True)):
            known = descendants.ProcessTrees("RFMCP_CHILD_OF_THIS_TEST")
            known.loads(json.dumps({"roots": [stranger.pid], "members": {stranger.pid: claimed}}))
            asyncio.run(known.end(None, 1))
            assert (stranger.poll() is not None) == ends


def test_descendants_are_found_whatever_their_ids_as_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(descendants, "_IDS_RISE", False)
    child = loop.run(start(tmp_path, "own-session-and-environment", "orphan-in-own-session"))
    processes._trees()._seen = set(psutil.pids())
    loop.run(child.stop())
    assert family.running_in(tmp_path) == []


def test_a_watchdog_that_was_killed_is_replaced():
    marker = f"RFMCP_CHILD_{os.urandom(6).hex()}"
    dog = watchdog.Watchdog(marker)
    os.killpg(dog._process.pid, signal.SIGKILL)
    dog._process.wait()
    with subprocess.Popen(["sleep", "300"], env={**os.environ, marker: "1"}) as child:
        dog.tell("{}")
        dog.dismiss()
        assert child.wait(5) == -signal.SIGTERM


def test_the_watchdog_works_without_a_shell_as_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "_WAITER", [])
    marker = f"RFMCP_CHILD_{os.urandom(6).hex()}"
    dog = watchdog.Watchdog(marker)
    with subprocess.Popen(["sleep", "300"], env={**os.environ, marker: "1"}) as child:
        dog.tell("{}")
        dog.dismiss()
        assert child.wait(5) == -signal.SIGTERM


def test_a_missing_program_raises_and_starts_nothing(tmp_path):
    before = psutil.Process().children()
    with pytest.raises(FileNotFoundError):
        loop.run(processes.start(["no-such-program"], os.environ, str(tmp_path), print, print))
    processes.stop_all()
    assert set(psutil.Process().children()) <= set(before)
