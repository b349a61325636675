"""A user's state in real runs and processes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import environment, run_robot, run_suite

from RobotMCPLibrary.auth import state
from RobotMCPLibrary.runtime import loop

SHARER = """
import sys
from RobotMCPLibrary.auth import state
from RobotMCPLibrary.auth.options import ClientOptions
from RobotMCPLibrary.auth.tokens import Tokens
from RobotMCPLibrary.auth.user import User
from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.runtime import loop

Tokens.expires_soon = True  # Each use of the token refreshes it.

async def work(user, url):
    connection = await Target(url, user=user).connection()
    for _ in range(10):
        await connection.open(60)
        await connection.close()

user = User("Alice", ClientOptions(), None, 60, state=state.in_file(sys.argv[1]))
print("ready", flush=True)
loop.run(work(user, input()))
print(user.logins)
"""
SHARING = """
    *** Settings ***
    Library    RobotMCPLibrary

    *** Test Cases ***
    Four Processes
        ${fake}=    Start Fake OAuth Server
        ${logins}=    Evaluate    sharing.run($fake.url)
        Should Be Equal    ${logins}    ${{[0, 0, 0, 1]}}
        ${alice}=    New OAuth User    Alice    state=alice.json
        Refresh Access Token    ${alice}    ${fake}
        ${grants}=    Get Fake Grants    ${fake}
        Length Should Be    ${grants}    1
        Should Be True    ${grants}[0][refreshes] >= 36
        Should Be True    "Browser" not in sys.modules
    """
STARTER = """
import subprocess, sys

def run(url):
    command = [sys.executable, "sharer.py", "alice.json"]
    sharers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    for sharer in sharers:
        sharer.stdout.readline()
    for sharer in sharers:
        print(url, file=sharer.stdin, flush=True)
    return sorted(int(sharer.communicate(timeout=120)[0]) for sharer in sharers)
"""
FIRST_RUN = """
    *** Settings ***
    Library    Process
    Library    RobotMCPLibrary

    *** Test Cases ***
    Starts A Later Run
        ${fake}=    Start Fake OAuth Server    client_id=app    client_secret=the-app-K3y-77z
        ${alice}=    New OAuth User    Alice    state=alice.json    client_id=app    client_secret=the-app-K3y-77z
        Connect To MCP Server    ${fake}    user=${alice}
        ${run}=    Run Process    ${{sys.executable}}    -m    robot    -d    later    -vURL:${fake.url}    later.robot
        Should Be Equal As Integers    ${run.rc}    0    ${run.stdout}
    """
LATER_RUN = """
*** Settings ***
Library    RobotMCPLibrary

*** Test Cases ***
Calls With The Saved Token
    ${alice}=    New OAuth User    Alice    state=alice.json    client_id=app    client_secret=the-app-K3y-77z
    Connect To MCP Server    ${URL}    user=${alice}
    Call Tool    whoami
    Should Be Empty    ${{{"mcp", "mcp_types", "cryptography", "Browser"} & set(sys.modules)}}
    Refresh Access Token    ${alice}
    Call Tool    whoami
    Should Be Equal As Integers    ${alice.logins}    0
"""
CUT_SHORT = """
    *** Settings ***
    Library        RobotMCPLibrary
    Suite Setup    Log In

    *** Test Cases ***
    Times Out While It Refreshes
        [Timeout]    2s
        ${alice}=    New OAuth User    Alice    state=alice.json
        Inject Fault    ${FAKE}    delay    on=/token    delay=4s
        Refresh Access Token    ${alice}    ${FAKE}
    Refreshes Again
        Sleep    3s    The fake rotates the token meanwhile, whether or not anyone waits for it.
        ${alice}=    New OAuth User    Alice    state=alice.json
        Refresh Access Token    ${alice}    ${FAKE}
        ${grants}=    Get Fake Grants    ${FAKE}
        Should Be True    [grant.refreshes for grant in $grants] == [2]

    *** Keywords ***
    Log In
        ${fake}=    Start Fake OAuth Server
        VAR    ${FAKE}    ${fake}    scope=SUITE
        ${alice}=    New OAuth User    Alice    state=alice.json
        Connect To MCP Server    ${fake}    user=${alice}
    """
# It stops with half of the new text on the disk, and both locks held.
WRITER = """
import asyncio, os, sys, time
from RobotMCPLibrary.auth import state

def stop(descriptor):
    os.ftruncate(descriptor, 20)
    print("writing", flush=True)
    time.sleep(120)

async def write(saved):
    async with saved.turn():
        with saved.changing() as contents:
            contents.user = "Changed"

os.fsync = stop
asyncio.run(write(state.in_file(sys.argv[1])))
"""


def secrets_in(item):
    if isinstance(item, dict):
        yield from filter(None, map(item.get, ["privateKey", "access_token", "refresh_token", "value"]))
        item = list(item.values())
    if isinstance(item, list):
        for part in item:
            yield from secrets_in(part)


def test_a_state_serves_later_users_and_none_of_it_is_logged(tmp_path):
    run = run_robot(tmp_path, "--loglevel", "TRACE", Path(__file__).with_name("state.robot")).assert_passed()
    assert not run.errors
    files = list((tmp_path / "states").glob("*.json"))
    saved = [secret for file in files for secret in secrets_in(json.loads(file.read_text("utf-8")))]
    written = "".join(file.read_text("utf-8") for file in run.output.rglob("*.*"))
    assert len(saved) > 20
    assert [secret for secret in saved if secret in written] == []


def test_processes_log_in_once_between_them_and_lose_no_rotated_token(tmp_path):
    (tmp_path / "sharer.py").write_text(SHARER, "utf-8")
    (tmp_path / "sharing.py").write_text(STARTER, "utf-8")
    run_suite(tmp_path, SHARING, "--pythonpath", tmp_path).assert_passed()


def test_a_refresh_that_a_timeout_cuts_short_is_saved(tmp_path):
    tests = run_suite(tmp_path, CUT_SHORT).tests
    assert [test.message for test in tests.values()] == ["Test timeout 2 seconds exceeded.", ""]


def test_a_run_with_a_good_token_loads_the_sdk_only_to_refresh_it(tmp_path):
    (tmp_path / "later.robot").write_text(LATER_RUN, "utf-8")
    run_suite(tmp_path, FIRST_RUN).assert_passed()


@pytest.mark.slow
def test_a_process_that_is_killed_while_it_writes_leaves_a_file_that_opens(tmp_path):
    file = tmp_path / "alice.json"
    with state.in_file(str(file)).changing() as contents:
        contents.user = "Alice"
    with subprocess.Popen([sys.executable, "-c", WRITER, file], stdout=subprocess.PIPE, env=environment()) as writer:
        said = writer.stdout.readline()
        writer.kill()
    assert said.strip() == b"writing"
    saved = state.in_file(str(file))
    assert saved.read().user == "Alice"

    async def write():
        async with saved.turn():
            with saved.changing() as contents:
                contents.user = "Later"

    loop.run(write())
    assert saved.read().user == "Later"
    assert not (tmp_path / "alice.json.tmp").exists()
