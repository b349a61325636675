"""Each way in which a run can end, during a call and during a cleanup, against the project site over stdio."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pytest
from harness import ROOT, Run, environment, robot_command, write_suite
from runtime import family

TOKEN = "token-of-the-endings-test"
SUITE = r"""
*** Settings ***
Library           OperatingSystem
Library           RobotMCPLibrary
Suite Setup       Open The Site

*** Test Cases ***
Makes Things
    [Timeout]    ${TEST_TIMEOUT}
    Make    older    Register Cleanup
    IF    ${HOLD_A_CLEANUP}    Register Cleanup    Call Tool    hold
    Make    newer    Register Cleanup
    IF    ${HOLD_A_CALL}    Call Tool    hold
    Run Keyword    ${LAST_STEP}
    [Teardown]    Create File    own-teardown

Comes Next
    No Operation

*** Keywords ***
Open The Site
    VAR    &{env}    TWAPI_SERVER=%{SITE}    TWAPI_TOKEN=%{TOKEN}    DESCENDANTS=%{DESCENDANTS}    PYTHONPATH=%{MODULES}
    Connect To MCP Server    python    %{ROOT}/tests/lifetime/site_server.py    env=${env}
    Make    suite    Register Suite Cleanup

Make
    [Arguments]    ${what}    ${register}
    Call Tool    create_item_type    project_id=1    name=%{CASE_NAME} ${what}
    ${id} =    Get Result Match    ID (\\d+)
    Run Keyword    ${register}    Call Tool    delete_item_type    type_id=${id}

*** Variables ***
${TEST_TIMEOUT}    NONE
${LAST_STEP}       No Operation
"""
SIGNALLED = "Execution terminated by signal"
TIMED_OUT = "Test timeout 3 seconds exceeded."
FAILING = ("-v", "LAST_STEP:Fail")


@dataclass(frozen=True)
class Ending:
    """`messages` are those of the two tests. A hard kill has none."""

    moment: str
    signals: tuple = ()
    options: tuple = ()
    messages: tuple | None = None


INT, TERM, HUP, KILL = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL
FATAL = "Test execution stopped due to a fatal error."
EXIT = "Failure occurred and exit-on-failure mode is in use."
SKIP = "--skipteardownonexit"
ORDERLY = {
    "failed step": Ending("", (), FAILING, ("AssertionError", "")),
    "exitonfailure": Ending("", (), (*FAILING, "--exitonfailure"), ("AssertionError", EXIT)),
    "skipteardownonexit": Ending("", (), (*FAILING, "--exitonfailure", SKIP), ("AssertionError", EXIT)),
    "timeout in a call": Ending("call", (), ("-v", "TEST_TIMEOUT:3s"), (TIMED_OUT, "")),
    "timeout in a cleanup": Ending("cleanup", (), ("-v", "TEST_TIMEOUT:3s"), (TIMED_OUT, "")),
    "ctrl-c in a call": Ending("call", (INT,), (), (SIGNALLED, FATAL)),
    "ctrl-c in a cleanup": Ending("cleanup", (INT,), (), ("", SIGNALLED)),
    "sigterm in a call": Ending("call", (TERM,), (), (SIGNALLED, FATAL)),
    "sigterm in a cleanup": Ending("cleanup", (TERM,), (), ("", SIGNALLED)),
    "skipteardownonexit and ctrl-c in a call": Ending("call", (INT,), (SKIP,), (SIGNALLED, FATAL)),
    "skipteardownonexit and ctrl-c in a cleanup": Ending(
        "cleanup", (INT,), (*FAILING, "--exitonfailure", SKIP), ("AssertionError", EXIT)
    ),
}
HARD = {
    # The first Ctrl-C ends the call, so the second finds the run in a cleanup.
    "second ctrl-c after a call": Ending("call cleanup", (INT, INT)),
    "second ctrl-c in a cleanup": Ending("cleanup", (INT, INT)),
    "sighup in a call": Ending("call", (HUP,)),
    "sighup in a cleanup": Ending("cleanup", (HUP,)),
    "sigkill in a call": Ending("call", (KILL,)),
    "sigkill in a cleanup": Ending("cleanup", (KILL,)),
}
UNDER_PABOT = {"ctrl-c to pabot": Ending("call", (INT,))}


@pytest.fixture(scope="module")
def site():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "fakes.project_site.rest", "--port", str(port)]
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with (
        subprocess.Popen(command, cwd=ROOT, env=environment(TWAPI_TOKEN=TOKEN)) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=60) as client,
    ):
        try:
            family.wait_until(lambda: psutil.Process(process.pid).net_connections())
            yield client
        finally:
            process.terminate()


@dataclass
class Outcome:
    run: Run
    folder: Path
    alive_at_exit: list
    alive_later: list


def play(name, ending, folder, site):
    kinds = [kind for kind in family.KINDS if name in HARD or kind != "deaf-to-sigterm"]  # which costs two seconds
    env = environment(
        CASE=str(folder),
        CASE_NAME=name,
        SITE=str(site.base_url),
        TOKEN=TOKEN,
        ROOT=str(ROOT),
        MODULES=os.pathsep.join([str(ROOT), str(ROOT / "tests")]),
        DESCENDANTS=" ".join(kinds),
    )
    holds = [f"--variable=HOLD_A_{moment}:{moment in ending.moment}" for moment in ("call", "cleanup")]
    command = robot_command(folder / "output", *holds, *ending.options, write_suite(folder, SUITE))
    if name in UNDER_PABOT:
        command[:3] = [Path(sys.executable).with_name("pabot"), "--no-pabotlib"]
    console = folder / "console"
    with console.open("w") as screen:
        robot = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=screen, stderr=screen, start_new_session=True
        )
    try:
        if ending.moment:
            interrupt(robot, ending, folder)
        code = robot.wait(120)
        alive_at_exit = family.running_in(folder)
        with contextlib.suppress(AssertionError):
            family.wait_until(lambda: not family.running_in(folder), 30)
        return Outcome(
            Run(folder / "output", code, console.read_text()), folder, alive_at_exit, family.running_in(folder)
        )
    finally:
        robot.kill()
        for process in family.running_in(folder):  # only if the library failed
            with contextlib.suppress(psutil.Error):
                process.kill()


def interrupt(robot, ending, folder):
    held = folder / "held"
    family.wait_until(lambda: held.exists() or robot.poll() is not None, 120)
    assert held.exists(), (folder / "console").read_text()
    if not ending.signals and ending.moment == "cleanup":
        time.sleep(3)  # for the test's timeout to pass
    if ending.signals in [(HUP,), (KILL,)]:
        time.sleep(1.6)  # for a descendant with no trace of its origin to be noted
    for number in ending.signals:
        if ending.moment == "call cleanup":
            family.wait_until(held.exists)
            held.unlink()
        os.killpg(robot.pid, number)
        if number in (INT, TERM):
            family.wait_until(lambda: re.search("Second signal|INTERRUPT", (folder / "console").read_text()))
    if ending.moment == "cleanup" and ending.messages:
        (folder / "released").touch()


@pytest.fixture(scope="module")
def outcomes(site, tmp_path_factory, request):
    """The selected cases, played a few at a time, since they mostly wait."""
    endings = HARD | ORDERLY | UNDER_PABOT
    names = [item.callspec.params["name"] for item in request.session.items if item.path == request.path]
    with ThreadPoolExecutor(3) as pool:
        yield {name: pool.submit(play, name, endings[name], tmp_path_factory.mktemp("ending"), site) for name in names}


def on_site(site, case):
    types = site.get("/projects/1/types").raise_for_status().json()["types"]
    return {item["id"]: item["name"].split()[-1] for item in types if item["name"].rpartition(" ")[0] == case}


@pytest.mark.parametrize("name", HARD)
def test_after_a_hard_kill_no_process_is_left_and_the_file_is_true(name, outcomes, site):
    outcome = outcomes[name].result()
    assert outcome.alive_later == []
    assert (outcome.folder / "finished").exists()
    remaining = on_site(site, name)
    assert list(remaining.values()) == ["suite", "older"] + (["newer"] if HARD[name].moment == "call" else [])
    (file,) = outcome.run.output.glob("leftovers-*")
    cleanups = [item["cleanup"] for item in json.loads(file.read_text())["leftovers"]]
    assert [cells for cells in cleanups if cells != ["Call Tool", "hold"]] == [
        ["Call Tool", "delete_item_type", f"type_id={number}"] for number in remaining
    ]
    if HARD[name].signals == (INT, INT):
        assert outcome.alive_at_exit == []
        assert str(file) in outcome.run.console
        assert "Traceback" not in outcome.run.console


@pytest.mark.parametrize("name", ORDERLY)
def test_nothing_is_left(name, outcomes, site):
    outcome = outcomes[name].result()
    run, ending = outcome.run, ORDERLY[name]
    assert tuple(test.message for test in run.tests.values()) == ending.messages
    assert run.errors == []
    assert on_site(site, name) == {}
    assert outcome.alive_at_exit == []
    assert (outcome.folder / "finished").exists()
    assert not list(run.output.glob("leftovers-*"))
    assert (outcome.folder / "own-teardown").exists() == (SKIP not in ending.options)
    for item, count in ((run.tests["Makes Things"], 2), (run.result.suite, 1)):
        deletions = [step for step in item.teardown.body.filter(keywords=True) if "delete_item_type" in step.args]
        assert [step.status for step in deletions] == ["PASS"] * count


@pytest.mark.parametrize("name", UNDER_PABOT)
def test_what_pabot_leaves_no_time_for_is_listed(name, outcomes, site):
    outcome = outcomes[name].result()
    assert (outcome.folder / "own-teardown").exists()
    assert outcome.alive_later == []
    listed = "".join(file.read_text() for file in outcome.run.output.glob("leftovers-*"))
    assert [number for number in on_site(site, name) if f'"type_id={number}"' not in listed] == []
