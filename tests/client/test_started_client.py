"""`Start MCP Client` and the keywords that wait for a client, in one run of Robot."""

import re
import textwrap

import psutil
import pytest
from harness import run_suite

KEY = "Zq16aB3dE5fG7hJ9kL2m"

PROGRAM = """
    import os, subprocess, sys, time, urllib.request

    for step in sys.argv[1:]:
        name, _, value = step.partition(":")
        if name == "say":
            print(value)
        elif name == "complain":
            sys.stderr.write(value)
        elif name == "leak":
            print("Using", os.environ["API_KEY"])
        elif name == "read":
            print("Read", repr(sys.stdin.read()))
        elif name == "helper":
            helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True)
            print("Processes", os.getpid(), helper.pid)
        elif name == "await":
            while not os.path.exists(value):
                time.sleep(0.01)
        elif name == "get":
            urllib.request.urlopen(value)
        elif name == "stream":
            print(value, end="")
        elif name == "pause":
            time.sleep(float(value))
        elif name == "flood":
            print("word " * 500_000)
        elif name == "exit":
            sys.exit(int(value))
"""

SUITE = r"""
    *** Settings ***
    Library    OperatingSystem
    Library    RobotMCPLibrary
    Suite Setup    Start The Suite's Client

    *** Variables ***
    ${METADATA}    /.well-known/oauth-authorization-server

    *** Test Cases ***
    Suite's Client Crashes
        Create File    crash-now
        Wait Until Keyword Succeeds    30s    10ms    Should Be True    $SHARED.ending()
    After The Suite's Client Has Crashed
        No Operation
    Matches In Turn
        Start MCP Client    python    program.py    say:step 1    say:step 2    await:never
        ${first}=    Wait For Client Output    step (\\d)
        ${second}=    Wait For Client Output    step (\\d)
        Should Be Equal    ${first}${second}    12
    Gets An Empty Stdin
        Start MCP Client    python    program.py    read
        ${output}=    Wait For MCP Client
        Should Be Equal    ${output}    Read ''\n
    Expected Code
        ${first}=    Start MCP Client    python    program.py    exit:3
        Start MCP Client    python    program.py    exit:4
        Wait For MCP Client    code=4
        Wait For MCP Client    code=3    client=${first}
        Start MCP Client    python    program.py    exit:5
        Run Keyword And Expect Error    *code 5*    Wait For MCP Client
    Leaves Processes
        Start MCP Client    python    program.py    helper    await:never
        Wait For Client Output    Processes
    Other Code
        Start MCP Client    python    program.py    leak    complain:boom    exit:3    env={"API_KEY": "%{GIVEN}"}
        Wait For MCP Client
    Success Where An Error Was Expected
        Start MCP Client    python    program.py
        Wait For MCP Client    code=1
    Never Exits
        Start MCP Client    python    program.py    say:thinking    await:never
        Wait For Client Output    thinking
        Wait For MCP Client    timeout=0.1s
    Exits Without Writing It
        Start MCP Client    python    program.py    say:bye
        Wait For Client Output    hello    timeout=5 min
    Crash That Nothing Waits For
        ${client}=    Start MCP Client    python    program.py    complain:boom    exit:3
        Wait Until Keyword Succeeds    30s    10ms    Should Be True    $client.ending()
    Crash Just After The Last Step
        Start MCP Client    python    program.py    say:boom    pause:0.1    exit:3
        Wait For Client Output    boom
    Log In The Middle Of An Answer
        Start MCP Client    python    program.py    stream:It is    pause:0.05    complain:LOG    pause:0.05
        ...    stream:\x1b[1m noon
        Wait For Client Output    It is noon
        ${output}=    Wait For MCP Client
        Should Be Equal    ${output}    It is noon\nLOG
    Anchor After A Match
        Start MCP Client    python    program.py    say:not ok
        Wait For Client Output    not${SPACE}
        Wait For Client Output    ^ok$
    Line That Grows
        Start MCP Client    python    program.py    complain:sum 1    complain:00    await:never
        ${sum}=    Wait For Client Output    sum (\\d+)$
        Should Be Equal    ${sum}    100
    Output That Is Lost In Part
        Start MCP Client    python    program.py    say:Traceback    flood
        ${output}=    Wait For MCP Client
        Should Be Equal    ${output}    ${None}
        Run Keyword And Expect Error    *Only the last 1 MiB*    Wait For Client Output    Traceback
    Crash Whose Failure Is Ignored
        Start MCP Client    python    program.py    exit:3
        Run Keyword And Ignore Error    Wait For Client Output    hello
    Crash That A Question Catches
        Start MCP Client    python    program.py    exit:3
        Run Keyword And Return Status    Wait For MCP Client
    Crash While A Fake Is Waited On
        ${fake}=    Start Fake HTTP Server
        Start MCP Client    python    program.py    complain:boom    exit:3
        Wait For Fake Request    ${fake}    calculator_add    timeout=5 min
    Crash Of One Client Of Two
        ${fake}=    Start Fake OAuth Server
        Start MCP Client    python    program.py    await:go    get:${fake.issuer}${METADATA}
        ${crashing}=    Start MCP Client    python    program.py    exit:3
        Run Keyword And Expect Error    *in 2.5 s*    Wait For Fake Request    ${fake}    GET    timeout=2.5s
        Create File    go
        Wait For Fake Request    ${fake}    GET
        Wait For MCP Client    code=3    client=${crashing}
    Tool Not Called
        ${fake}=    Start Fake HTTP Server
        Start MCP Client    python    program.py    say:thinking    await:never
        Wait For Client Output    thinking
        Fake Tool Should Have Been Called    ${fake}    calculator_add
    No Such Program
        Start MCP Client    no-such-agent
    Misspelt Option
        Start MCP Client    python    program.py    environment={}
    Not A Client
        Wait For MCP Client    client=agent

    *** Keywords ***
    Start The Suite's Client
        ${client}=    Start MCP Client    python    program.py    await:crash-now    complain:late    exit:5
        VAR    ${SHARED}    ${client}    scope=SUITE
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    (folder / "program.py").write_text(textwrap.dedent(PROGRAM))
    return run_suite(folder, SUITE, env={"GIVEN": KEY}, timeout=120)


def message(run, name):
    """Returns why the test failed, with the client's command line left out."""
    assert run.tests[name].failed
    return re.sub(r"Client 'python [^']*'", "Client", run.tests[name].message)


@pytest.mark.parametrize(
    "name",
    [
        "After The Suite's Client Has Crashed",
        "Matches In Turn",
        "Line That Grows",
        "Log In The Middle Of An Answer",
        "Output That Is Lost In Part",
        "Gets An Empty Stdin",
        "Expected Code",
        "Leaves Processes",
        "Crash Of One Client Of Two",
    ],
)
def test_passes(run, name):
    assert run.tests[name].passed, run.tests[name].message


def crash(code):
    return f"Client exited with code {code}. If it should, say so: Wait For MCP Client    code={code}"


FAILURES = {
    "Suite's Client Crashes": f"Teardown failed:\n{crash(5)}\nLast stderr:\n  late",
    "Other Code": "Client exited with code 3, but code 0 was expected.\n"
    "Last output:\n  Using <secret>\nLast stderr:\n  boom",
    "Success Where An Error Was Expected": "Client exited with code 0, but code 1 was expected.",
    "Never Exits": "Client did not exit within 0.1 s.\nLast output:\n  thinking",
    "Exits Without Writing It": "Client exited with code 0 and did not write 'hello'.\nLast output:\n  bye",
    "Crash That Nothing Waits For": f"Teardown failed:\n{crash(3)}\nLast stderr:\n  boom",
    "Crash Just After The Last Step": f"Teardown failed:\n{crash(3)}\nLast output:\n  boom",
    "Crash Whose Failure Is Ignored": f"Teardown failed:\n{crash(3)}",
    "Crash That A Question Catches": "Teardown failed:\nClient exited with code 3, but code 0 was expected.",
    "Anchor After A Match": "Client exited with code 0 and did not write '^ok$'.\nLast output:\n  not ok",
    "No Such Program": "Program 'no-such-agent' was not found on PATH.",
    "Not A Client": "Argument client takes what Start MCP Client returned.",
}


@pytest.mark.parametrize("name", FAILURES)
def test_fails(run, name):
    assert message(run, name) == FAILURES[name]


def test_a_wait_on_a_fake_ends_with_the_crash_and_shows_the_output_once(run):
    assert message(run, "Crash While A Fake Is Waited On").endswith(
        "got no new 'calculator_add' before its client crashed. In this test it got: nothing.\n"
        f"Client exited with code 3.\nLast stderr:\n  boom\n\nAlso teardown failed:\n{crash(3)}"
    )


def test_a_check_of_a_fake_says_what_the_client_is_doing(run):
    assert message(run, "Tool Not Called").endswith("called.\nClient is still running.\nLast output:\n  thinking")


def test_a_misspelt_option_is_not_passed_to_the_program(run):
    assert "Did you mean 'env'?" in message(run, "Misspelt Option")


def test_the_output_is_in_the_log_and_its_secrets_are_in_no_file(run):
    assert "Using &lt;secret&gt;" in "".join(run.messages("Other Code"))
    assert KEY not in run.console
    assert [file.name for file in run.output.iterdir() if KEY in file.read_text("utf-8")] == []


def test_the_client_and_what_it_started_end_with_the_test(run):
    pids = re.search(r"Processes (\d+) (\d+)", "".join(run.messages("Leaves Processes"))).groups()
    processes = [psutil.Process(int(pid)) for pid in pids if psutil.pid_exists(int(pid))]
    assert [process for process in processes if process.status() != psutil.STATUS_ZOMBIE] == []
    assert run.result.suite.teardown.passed
