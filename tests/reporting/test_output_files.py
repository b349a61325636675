"""No secret reaches a file that Robot writes. Every secret in these suites holds the word LEAK."""

import base64
import json
import re
import shutil
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from harness import ROOT, environment, robot_command, run_robot, run_suite, write_suite
from robot.api import ExecutionResult

SERVER = Path(__file__).with_name("server.py").as_posix()

WITHOUT_LIBRARY = """
*** Settings ***
Metadata    Note    LEAK-argument-3

*** Test Cases ***
Logs What Is Learnt Later
    [Documentation]    Uses LEAK-argument-3.
    [Tags]    LEAK-variable-8
    Log    LEAK-argument-3 and LEAK-issued-token
    ${cut}=    Evaluate    "x" * 192 + "LEAK-argument-3"
    VAR    ${value}    LEAK-argument-3
    FOR    ${item}    IN    LEAK-argument-3
        IF    $item == "LEAK-argument-3"    Log    <a href="?${item}">${item}</a>    html=True
    END
    TRY
        Fail    LEAK-argument-3
    EXCEPT    LEAK-argument-3
        Set Test Message    *HTML* <b>was LEAK-argument-3</b>
    END
"""

WITH_LIBRARY = rf"""
*** Settings ***
Library    RobotMCPLibrary

*** Variables ***
${{FROM ENVIRONMENT: Secret}}    %{{SOME_VALUE}}
&{{ENV}}    API_KEY=LEAK-environment-2    DB_PASSWORD=LEAK"é'<&>\\/x    PIN_TOKEN=LEAK
&{{HEADERS}}    X-Api-Key=LEAK-header-1    Cookie=sid=LEAK-cookie-value

*** Test Cases ***
Headers
    ${{fake}}=    Start Fake HTTP Server
    Connect To MCP Server    ${{fake.url}}?api_key=LEAK-in-the-url    headers=${{HEADERS}}    token=LEAK-bearer
    ${{requests}}=    Get Fake Requests    ${{fake}}
    Log    ${{requests}}
    Should Contain    ${{{{str($requests)}}}}    LEAK-header-1

Environment And Command
    Connect To MCP Server    python    {SERVER}    parrot    --token    LEAK-option-value    env=${{ENV}}
    ${{result}}=    Call Tool    env
    Log    ${{result.text}}
    Log    ${{result.raw}}
    Get Result Value    $.API_KEY    ==    LEAK-environment-2
    Log    ${{{{urllib.parse.quote($ENV.DB_PASSWORD)}}}}
    Should Be Equal    ${{ENV.DB_PASSWORD}}    LEAK"é'<&>\\/x

Arguments And Results
    Connect To MCP Server    python    {SERVER}
    Call Tool    echo    password=LEAK-argument-3
    Wait For Server Stderr    echoing
    Call Tool    issue    prefix=nekot-deussi-KAEL
    Get Result Value    $.access_token    ==    LEAK-issued-token
    Log    LEAK-argument-3    WARN
    Log    LEAK-argument-3    console=True

Secret Objects
    Log Many    ${{FROM ENVIRONMENT.value}}    ${{FROM OPTION.value}}
    Use A Local Secret

Fails With The Server's Words
    Connect To MCP Server    python    {SERVER}
    Call Tool    fail    client_secret=LEAK-refused-4
    Call Tool    echo    password=LEAK-never-sent-5    api_key=LEAK
    Connect To MCP Server    server    --password    LEAK    env=API_KEY=LEAK-never-sent-6

Fails With A Comparison
    Should Be Equal    LEAK-argument-3    other

Fails With A Diff
    Should Be Equal    a\nLEAK-argument-3\nc    a\nb\n${{ENV.DB_PASSWORD}}    formatter=repr

Fails With A Long Message
    Fail    ${{{{"x" * 1549}}}}LEAK-argument-3${{{{"x" * 5000}}}}${{ENV.API_KEY}}${{{{"x" * 1540}}}}

*** Keywords ***
Use A Local Secret
    VAR    ${{local: Secret}}    %{{OTHER_VALUE}}
    Log    ${{local.value}}
"""

FAILURES = {
    "Fails With The Server's Words": "refused {'client_secret': '<secret>'}",
    "Fails With A Comparison": "<secret> != other",
    "Fails With A Diff": r"-'<secret>\n'",
    "Fails With A Long Message": "x<secret>...\n",
}


def readable(path):
    """The text of a file, and that of the strings which log.html and report.html hold packed."""
    text = path.read_text("utf-8")
    packed = re.findall(r'"(eN[A-Za-z0-9+/=]{20,})"', text)
    return "\n".join([text, *(zlib.decompress(base64.b64decode(string)).decode() for string in packed)])


def leaks(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {
        path.name: found for path in files if (found := re.findall(r".{0,60}(?:LEAK|AK-env).{0,20}", readable(path)))
    }


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("--debugfile debug.txt", {"output.xml", "log.html", "debug.txt"}),
        ("--output output.json --splitlog", {"output.json", "log.html", "log-1.js"}),
        ("--log NONE --legacyoutput", {"output.xml"}),
        ("--log NONE --output NONE", set()),
    ],
    ids=["default", "json and split logs", "no log", "no output"],
)
def test_no_secret_in_any_file(tmp_path, options, files):
    (suites := tmp_path / "suites").mkdir()
    write_suite(suites, WITHOUT_LIBRARY, "a.robot")
    write_suite(suites, WITH_LIBRARY, "b.robot")
    options = [*options.split(), "-L", "TRACE", "-x", "xunit.xml", "-v", "FROM_OPTION: Secret:LEAK-option-7", suites]
    run = run_robot(tmp_path, *options, env={"SOME_VALUE": "LEAK-variable-8", "OTHER_VALUE": "LEAK-local-9"})

    assert run.code == len(FAILURES), run.console
    assert {path.name for path in run.output.iterdir()} >= {"report.html", "xunit.xml", *files}
    assert leaks(run.output) == {}
    assert "LEAK" not in run.console.partition("Suites.B")[2]
    assert "&lt;secret&gt; != other" in readable(run.output / "report.html")
    for output in run.output.glob("output.*"):
        failed = {test.name: test.message for test in ExecutionResult(output).suite.all_tests if test.failed}
        assert failed.keys() == FAILURES.keys()
        assert all(part in failed[name] for name, part in FAILURES.items()), failed


def test_plain_variables_are_known_by_their_names(tmp_path):
    (tmp_path / "values.py").write_text('CONFIG = {"db": {"password": "LEAK-in-a-file"}}', "utf-8")
    suite = f"""
        *** Settings ***
        Library      RobotMCPLibrary
        Variables    values.py

        *** Variables ***
        ${{DB PASSWORD}}       LEAK-in-the-table
        ${{DATABASE}}          postgres://alice:LEAK-in-a-url@db/shop
        ${{PASSWORD INPUT}}    id=the-selector

        *** Test Cases ***
        Test
            Connect To MCP Server    python    {SERVER}    parrot    ${{API_KEY}}
            Call Tool    echo    text=%{{GITHUB_TOKEN}}
            ${{token}}=    Set Variable    LEAK-assigned
            ${{next page token}}=    Set Variable    the-cursor-1
            Sign In    LEAK-argument
            Log Variables
            Fail    %{{SERVICE_SECRET}} ${{DB PASSWORD}} ${{PASSWORD INPUT}} ${{next page token}}

        *** Keywords ***
        Sign In
            [Arguments]    ${{password}}
            Log    ${{password}}
    """
    env = {"GITHUB_TOKEN": "LEAK-exported", "SERVICE_SECRET": "LEAK-on-the-console"}
    run = run_suite(tmp_path, suite, "-L", "TRACE", "-b", "debug.txt", "-v", "API_KEY:LEAK-option", env=env)
    assert run.tests["Test"].message == "<secret> <secret> id=the-selector the-cursor-1"
    assert leaks(run.output) == {}
    assert "LEAK" not in run.console


def test_the_search_sees_into_packed_strings(tmp_path):
    run = run_suite(tmp_path, "Test\n    Log    ${{'x' * 500 + 'KAEL'[::-1]}}")
    assert "LEAK" not in (run.output / "log.html").read_text("utf-8")
    assert "log.html" in leaks(run.output)


@pytest.mark.parametrize("output", ["output.xml", "output.json"])
def test_short_secrets_damage_nothing(tmp_path, output):
    values = ["a", "PASS", "FAIL", "kw", "1", '"', "<", "HTML", "amp", "status", "INFO", "true", "secret", "b"]
    suite = f"""
        Has a Name
            [Tags]    a
            Evaluate    list(map(robot.api.types.Secret, json.loads($VALUES)))
            Connect To MCP Server    python    {SERVER}
            Call Tool    echo    text=a & PASS
            Log    banana a & PASS
        Fails
            Fail    *HTML* <b>a bold</b> &amp;
    """
    run = run_suite(tmp_path, suite, "-o", output, "-x", "xunit.xml", "-v", f"VALUES:{json.dumps(values)}")
    result = ExecutionResult(run.output / output)
    passed, failed = result.suite.tests
    assert run.code == 1
    assert (passed.name, passed.status, list(passed.tags)) == ("Has a Name", "PASS", ["a"])
    assert [(m.level, m.message) for m in passed.body[3].messages] == [("INFO", "banana <secret> & <secret>")]
    assert passed.body[3].args == ("banana <secret> & <secret>",)
    assert (failed.status, failed.message) == ("FAIL", "*HTML* <b>&lt;secret&gt; bold</b> &amp;")
    assert "| echo | 1 | 0 |" in "".join(result.suite.metadata.values())
    assert list(result.errors) == []


def test_dry_run_masks_what_is_typed(tmp_path):
    run = run_suite(tmp_path, "Test\n    Call Tool    login    password=LEAK-typed-1", "--dryrun").assert_passed()
    assert leaks(run.output) == {}


def test_aborted_run_is_masked(tmp_path):
    suite = f"""
        Test
            Log    LEAK-argument-3
            Connect To MCP Server    python    {SERVER}
            Call Tool    echo    password=LEAK-argument-3
            Log To Console    first
            Sleep    1 min
            [Teardown]    Run Keywords    Log To Console    second    AND    Sleep    1 min
    """
    command = robot_command(tmp_path / "output", write_suite(tmp_path, suite))
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as robot:
        for line in robot.stdout:
            if line.strip().endswith(("first", "second")):
                robot.send_signal(signal.SIGINT)
    assert "password=&lt;secret&gt;" in (tmp_path / "output" / "output.xml").read_text("utf-8")
    assert leaks(tmp_path / "output") == {}


def test_browser_log_is_masked(tmp_path):
    chromium = environment().get("RFMCP_BROWSER") or shutil.which("chromium") or "${None}"
    suite = f"""
        *** Settings ***
        Library    Browser
        Library    RobotMCPLibrary

        *** Test Cases ***
        Test
            ${{fake}}=    Start Fake HTTP Server
            New Browser    chromium    executablePath={chromium}
            New Page
            Get Element Count    id=LEAK-in-the-browser
            Connect To MCP Server    ${{fake}}    token=LEAK-in-the-browser
    """
    run = run_suite(tmp_path, suite).assert_passed()
    browser_log = (run.output / "playwright-log.txt").read_text("utf-8")
    assert "id=<secret>" in browser_log
    assert "\0" not in browser_log
    assert leaks(run.output) == {}


def test_names_that_hold_a_known_secret_still_tell_tests_apart(tmp_path):
    suite = """
        Reset password
            Evaluate    robot.api.types.Secret("password")
        Refuses LEAK-first-1
            Evaluate    robot.api.types.Secret("LEAK-first-1")
        Refuses LEAK-second-2
            Evaluate    robot.api.types.Secret("LEAK-second-2")
    """
    run = run_suite(tmp_path, suite).assert_passed()
    assert [name.partition(" #")[0] for name in run.tests] == ["Reset password", "Refuses <secret>", "Refuses <secret>"]
    assert leaks(run.output) == {}


@pytest.mark.parametrize("console", ["verbose", "dotted"])
def test_the_console_is_masked_in_every_suite(tmp_path, console):
    without_library = "*** Test Cases ***\nOther\n    Fail    %{GITHUB_TOKEN}"
    write_suite(tmp_path, without_library, "other.robot")
    write_suite(tmp_path, "Typed\n    Should Be Equal    password=x    other    values=True", "ours.robot")
    options = {"env": {"GITHUB_TOKEN": "LEAK-exported-1"}}
    after = run_robot(tmp_path, "--console", console, "ours.robot", "other.robot", **options)
    assert "password=<secret> != other" in after.console
    alone = run_robot(tmp_path, "--listener", "RobotMCPLibrary.reporting.Masking", "other.robot", **options)
    for run in after, alone:
        assert run.tests["Other"].message == "<secret>"
        assert "LEAK" not in run.console


@pytest.mark.parametrize("output", ["output.xml", "output.json"])
def test_what_was_typed_before_the_import_is_masked(tmp_path, output):
    write_suite(tmp_path, "*** Test Cases ***\nEarly\n    Log Many    --token    LEAK-typed-early-1", "a.robot")
    write_suite(tmp_path, "Late\n    No Operation", "b.robot")
    run = run_robot(tmp_path, "-o", output, "a.robot", "b.robot", env={"ROBOT_SYSLOG_FILE": "output/syslog.txt"})
    assert run.code == 0, run.console
    assert leaks(run.output) == {}


def test_a_secret_from_before_a_frozen_heap_is_masked(tmp_path):
    (tmp_path / "freezer.py").write_text("import gc\ngc.freeze()\ndef nothing(): pass")
    suite = """
        *** Settings ***
        Library    freezer.py
        Library    RobotMCPLibrary

        *** Test Cases ***
        Test
            Log    ${S.value}
    """
    run = run_suite(tmp_path, suite, "-v", "S: Secret:LEAK-frozen-1", env={"ROBOT_SYSLOG_FILE": "output/syslog.txt"})
    assert run.assert_passed().messages("Test") == ["<secret>"]
    assert leaks(run.output) == {}


def test_the_files_of_a_pabot_process_are_masked(tmp_path):
    suite = write_suite(tmp_path, "Test\n    Log To Console    ${S.value}\n    Log    ${S.value}")
    command = [
        sys.executable,
        "-m",
        "pabot.pabot",
        "--no-pabotlib",
        "-v",
        "S: Secret:LEAK-option-1",
        "-d",
        "out",
        suite,
    ]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {path.name for path in (tmp_path / "out").rglob("robot_*")} >= {"robot_argfile.txt", "robot_stdout.out"}
    assert leaks(tmp_path / "out").keys() <= {"robot_0.log"}  # pabot itself copies Log To Console into this file.


def test_a_users_password_and_saved_cookies_are_masked(tmp_path):
    suite = f"""
        *** Settings ***
        Resource    {(ROOT / "resources" / "fake_oauth.resource").as_posix()}

        *** Test Cases ***
        Test
            ${{fake}}=    Start Fake HTTP Server
            ${{alice}}=    New OAuth User    Alice
            Open Page As    ${{alice}}    ${{fake.url.replace("/mcp", "/")}}
            Evaluate JavaScript    ${{NONE}}
            ...    () => {{ document.body.innerHTML = "<input id=a><input id=b type=password>" }}
            Evaluate JavaScript    ${{NONE}}    () => {{ document.cookie = "sid=" + "leak-c00kie".toUpperCase() }}
            Fill Text    id=a    the-name-of-alice
            Fill Text    id=b    LEAKED
            Save Storage State
    """
    run = run_suite(tmp_path, suite).assert_passed()
    (state,) = run.output.glob("browser/state/*.json")
    assert [cookie["value"] for cookie in json.loads(state.read_bytes())["cookies"]] == ["<secret>"]
    assert "the-name-of-alice" in "".join(run.messages("Test"))
    assert leaks(run.output) == {}
