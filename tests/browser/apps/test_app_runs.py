"""Apps in a real Chromium: each test of apps.robot ends as it says, and nothing gets out that shouldn't."""

import fnmatch
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import ROOT, run_robot, run_suite
from robot.running import TestSuite as Suite

SUITE = Path(__file__).with_name("apps.robot")
PUPPET = SUITE.with_name("puppet_apps.py").as_posix()
EXPECTED = {test.name: test.doc for test in Suite.from_file_system(SUITE).tests}
WORD = "Vq81xLm20pRt55zKd7Hw"
PICTURE = 'src="data:image/png;base64,iVBOR'


@pytest.fixture(scope="module")
def reached():
    """The paths that the browser has asked of the two sites in `run`."""
    return []


@pytest.fixture(scope="module")
def run(tmp_path_factory, reached):
    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            reached.append(self.path)
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(b"Reached")

    sites = {name: ThreadingHTTPServer(("127.0.0.1", 0), Site) for name in ("ALLOWED", "OTHER")}
    for site in sites.values():
        threading.Thread(target=site.serve_forever, daemon=True).start()
    variables = [f"-v{name}:http://127.0.0.1:{site.server_port}" for name, site in sites.items()]
    yield run_robot(tmp_path_factory.mktemp("apps"), "-LTRACE", *variables, SUITE, env={"APP_WORD": WORD})
    for site in sites.values():
        site.shutdown()
        site.server_close()


@pytest.mark.parametrize("name", EXPECTED)
def test_it_ends_as_it_says(run, name):
    test = run.tests[name]
    assert test.status == ("FAIL" if EXPECTED[name] else "PASS"), test.message
    assert fnmatch.fnmatchcase(test.message, EXPECTED[name]), test.message


def test_only_the_declared_origin_was_reached(run, reached):
    assert reached == ["/declared"]


def test_only_what_is_tolerated_warns(run):
    tolerated = {warning.rpartition("Tolerated: ")[2] for warning in run.errors}
    assert tolerated == {"app-blocked", "app-error", "app-tool", "app-pending"}


def test_the_log_has_the_messages_the_diagram_and_the_pictures(run):
    def pictures(name):
        return [message.partition(":")[0] for message in run.messages(name) if PICTURE in message]

    opened, failed = "<div>The app as it opened", "<div>The app as the test failed"
    assert pictures("Waits Consume And Say What Came") == [opened]
    assert pictures("A Failure Of Browser") == pictures("An Error After The Last Keyword") == [opened, failed]
    assert pictures("A Secret On The Screen") == [opened]
    log = run.messages("Waits Consume And Say What Came")
    assert any("from app 'plain'" in message for message in log)
    assert any("Sequence diagram" in message and "ui/initialize" in message for message in log)


def test_no_file_holds_the_secret(run):
    assert [file for file in run.output.rglob("*.*") if WORD.encode() in file.read_bytes()] == []


def test_the_walkthrough_passes_in_the_older_era(tmp_path):
    run = run_robot(tmp_path, ROOT / "suites/apps/budget.robot", env={"RFMCP_PROTOCOL": "2025-11-25"})
    assert run.assert_passed().errors == []


def test_the_app_of_a_suite_fails_the_test_in_which_it_breaks(tmp_path):
    suite = f"""
        *** Settings ***
        Library        RobotMCPLibrary
        Library        Browser
        Suite Setup    Open
        *** Test Cases ***
        Breaks
            Set App Context    width=300
            Click    id=go
        Goes On
            Get BoundingBox    !prefix id=sandbox    width    ==    800
            Get App Requests    tools/call    ==    []
            Get Text    id=go    ==    Go
        Hangs
            Evaluate JavaScript    body    () => {{ setTimeout(() => {{ for (;;); }}, 1000) }}
            Sleep    1s
        *** Keywords ***
        Open
            Connect To MCP Server    python    {PUPPET}    timeout=10s
            Open Tool App    plain    script=go.onclick = () => callTool("slow").then(missing => missing())
    """
    run = run_suite(tmp_path, suite)
    assert [test.status for test in run.tests.values()] == ["FAIL", "PASS", "FAIL"], run.console
    assert "missing is not a function" in run.tests["Breaks"].message
    assert "its page doesn't respond" in run.tests["Hangs"].message
    # Only the app has called `slow`.
    never_called = str(run.result.suite.metadata).partition("Never called")[2]
    assert "crash" in never_called
    assert "slow" not in never_called


def test_a_suite_with_no_app_loads_no_host(tmp_path):
    suite = f"""
        Calls
            Connect To MCP Server    python    {PUPPET}    capabilities=apps
            Call Tool    plain
            Should Be Empty    ${{{{[name for name in list(sys.modules) if ".apps." in name or name == "Browser"]}}}}
    """
    run_suite(tmp_path, suite).assert_passed()
