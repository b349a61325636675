"""Whole runs with a browser: both eras, what reaches the output files, and what is left when a run is cut short."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from harness import ROOT, environment, robot_command, run_robot, run_suite, write_suite

RESOURCE = (ROOT / "resources" / "fake_oauth.resource").as_posix()
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def suite(tests, *settings):
    return "\n".join(["*** Settings ***", f"Resource    {RESOURCE}", *settings, "*** Test Cases ***", tests])


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_the_suites_pass(tmp_path, revision):
    run = run_robot(tmp_path, ROOT / "suites/fake_servers/oauth", env={"RFMCP_PROTOCOL": revision}).assert_passed()
    log = "\n".join(run.messages("A Client Registers Itself And Gets A Token"))
    steps = ["challenge: HTTP 401", "discovery: GET", "registration: POST", "Alice opens", "token exchange: POST"]
    places = [log.index(step) for step in steps]
    assert places == sorted(places)
    assert revision in log
    for failed in ["An App That Is Denied Gets No Token", "A User Who Fails Verification Is Not Signed In"]:
        assert any('src="data:image/png;base64,iVBOR' in message for message in run.messages(failed))


# The server runs apart from the library, which must learn each secret from the wire. It lists them for this test.
TELLTALE = """
import asyncio, os, sys
from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake.backend import front_for
from RobotMCPLibrary.servers.front import standalone
from RobotMCPLibrary.servers.oauth.fake import OAuthFake
from RobotMCPLibrary.servers.oauth.options import Options

listing = open(sys.argv[2], "w", buffering=1)
fake = config.build({})
oauth = OAuthFake(fake, Options({"login": "passkey"}), lambda secret: print(secret, file=listing))
asyncio.run(standalone.over_http(front_for(fake, "http"), int(sys.argv[1]), oauth))
"""
LEAKY = """
Leaky
    ${server}=    Start MCP Server    python    telltale.py    {port}    secrets.txt    url=http://localhost:{port}/mcp
    ${alice}=    A User Connected To    ${server}    login=Sign Up And Log The URL    auth_method=client_secret_basic
    ${old}=    Get Refresh Token    ${alice}
    Refresh Access Token    ${alice}
    ${token}=    Get Access Token    ${alice}
    Open Page As    ${alice}    ${server.url}?access_token=${token.value}
    Evaluate JavaScript    ${NONE}    () => { setTimeout(() => { throw new Error(location.href) }) }
    Get Passkeys    ${alice}
    Log Variables
    Revoke Access    ${alice}
    Fail    ${old.value} and ${token.value}

*** Keywords ***
Sign Up And Log The URL
    Sign Up And Allow The App    Alice
    Get Text    body    ==    Signed in.
    Get Url    contains    code=
"""


def test_no_secret_reaches_an_output_file(tmp_path):
    (tmp_path / "telltale.py").write_text(TELLTALE)
    run = run_suite(tmp_path, suite(LEAKY), "--loglevel", "TRACE", "--xunit", "xunit.xml")
    assert run.tests["Leaky"].message == "<secret> and <secret>"
    files = {path.name: path.read_text("utf-8") for path in run.output.rglob("*") if path.is_file()}
    assert "access_token=<secret>" in files["playwright-log.txt"]
    issued = (tmp_path / "secrets.txt").read_text().split()
    assert len(issued) == 7  # a client secret, a cookie, a code, and two pairs of tokens
    # How the keys that DevTools exports begin: PKCS #8 for Ed25519, and for an elliptic curve.
    for secret in [*issued, "privateKey", "MC4CAQAwBQYDK2Vw", "AgEAMBMGByqGSM49", "AgEAMBAGByqGSM49"]:
        assert [name for name, text in {**files, "console": run.console}.items() if secret in text] == []


def test_one_browser_serves_suites_that_import_browser_and_those_that_do_not(tmp_path):
    test = "{}\n    A User Connected To    ${{FAKE}}    login=Sign Up And Allow The App\n    Sign In Again    ${{BOB}}"
    test += "    ${{FAKE}}    login={}\n"
    (folder := tmp_path / "suites").mkdir()
    write_suite(
        folder,
        f"*** Settings ***\nResource    {RESOURCE}\nSuite Setup    Prepare\n*** Keywords ***\nPrepare\n"
        "    ${fake}=    Start Fake OAuth Server    login=passkey\n    VAR    ${FAKE}    ${fake}    scope=SUITES\n"
        "    ${bob}=    New OAuth User    Bob\n    VAR    ${BOB}    ${bob}    scope=SUITES\n",
        "__init__.robot",
    )
    write_suite(folder, suite(test.format("Late", "Sign Up And Allow The App")), "1.robot")
    again = "Sign Out Then Sign In With The Passkey"
    write_suite(folder, suite(test.format("Early", again), "Library    Browser"), "2.robot")
    write_suite(folder, suite(test.format("Own Arguments", again), "Library    Browser    timeout=20s"), "3.robot")
    assert run_robot(tmp_path, folder).assert_passed().errors == []


def test_a_missing_browser_or_extra_gives_the_command_that_fixes_it(tmp_path):
    tests = """
Extra
    ${alice}=    New OAuth User    Alice
    Evaluate    sys.modules.update(Browser=None, webauthn=None)
    Run Keyword And Expect Error    *pip install "robotframework-robotmcp?browser?"    Switch To User    ${alice}
    Run Keyword And Expect Error    *webauthn*pip install*    Start Fake OAuth Server    login=passkey
    [Teardown]    Evaluate    sys.modules.pop("Browser")
Named
    ${alice}=    New OAuth User    Alice
    VAR    ${RFMCP_BROWSER}    no-such-browser    scope=TEST
    Run Keyword And Expect Error    RFMCP_BROWSER is 'no-such-browser'*    Switch To User    ${alice}
None
    ${alice}=    New OAuth User    Alice
    Evaluate    os.environ.update(PATH="", RFMCP_BROWSER="")
    Run Keyword And Expect Error    No Chromium was found*rfbrowser install chromium*    Switch To User    ${alice}
"""
    run_suite(tmp_path, suite(tests), env={"PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}).assert_passed()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_browser_that_is_to_be_shown_needs_a_display(tmp_path):
    tests = "Shown\n    ${alice}=    New OAuth User    Alice\n    Switch To User    ${alice}"
    env = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    run = run_suite(tmp_path, suite(tests), "--variable", "RFMCP_HEADLESS:False", env=env)
    assert run.tests["Shown"].message == "RFMCP_HEADLESS:False needs a display. Without one, start robot by xvfb-run."


INTERRUPTED = """
Interrupted
    {before}
    ${{fake}}=    Start Fake OAuth Server    login=passkey
    ${{alice}}=    New OAuth User    Alice    login=Wait In The Login
    Open Page As    ${{alice}}    data:text/html,<title>Still here</title>
    Register Cleanup    Use The Browser    ${{alice}}
    Connect To MCP Server    ${{fake}}    user=${{alice}}

*** Keywords ***
Wait In The Login
    Log To Console    \\nREADY
    Sleep    2 min

Use The Browser
    [Arguments]    ${{user}}
    Switch To User    ${{user}}
    ${{title}}=    Get Title
    Log To Console    \\nCleanup saw: ${{title}}
"""


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("before", ["No Operation", "Get Browser Catalog"], ids=["our node", "the suite's node"])
def test_the_browser_serves_cleanups_after_ctrl_c_and_never_outlives_the_run(tmp_path, before, name):
    path = write_suite(tmp_path, suite(INTERRUPTED.format(before=before), "Library    Browser"))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen(robot_command(tmp_path / "output", path), env=environment(), **options) as robot:
        assert "READY\n" in robot.stdout
        children = psutil.Process(robot.pid).children(recursive=True)
        assert any("chrom" in child.name() for child in children)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if name == "SIGINT" else os.kill)(robot.pid, signal.Signals[name])
        console = robot.communicate(timeout=90)[0]
    _, alive = psutil.wait_procs(children, timeout=20)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    if name == "SIGINT":
        assert "Cleanup saw: Still here" in console
        assert "Execution terminated by signal" in console
        assert "ERROR" not in console
