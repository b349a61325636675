"""What log.html shows of the wire."""

import re
import shutil
from pathlib import Path

import pytest
from harness import environment, run_suite

from RobotMCPLibrary.reporting import diagram, exchanges, log
from RobotMCPLibrary.reporting.charts import latency_chart
from RobotMCPLibrary.runtime import transcript
from RobotMCPLibrary.runtime.event import Event
from RobotMCPLibrary.runtime.transcript import CLIENT

CONNECT = f"Connect To MCP Server    python    {Path(__file__).with_name('server.py').as_posix()}"
SUITE = f"""
    Call
        {CONNECT}
        Call Tool    echo    text=hello
        Wait For Server Stderr    echoing
    Picture
        {CONNECT}    tolerate=wrong-value
        Call Tool    picture
        Call Tool    picture    type=image/png" onerror="window.hacked=1
    Large
        {CONNECT}
        Call Tool    large
        Get Result Text    ends    xend
    Flood
        {CONNECT}
        Call Tool    flood    times=5000
    Two Connections
        {CONNECT}    alias=first
        {CONNECT}    <script>window.hacked=1</script>    alias=<script>window.hacked=1</script>
        Call Tool And Ignore Error    <script>window.hacked=1</script>
    Hostile And Failing
        {CONNECT}    tolerate=surrogate
        Call Tool    hostile
        Get Result Text    ==    friendly
    Login
        ${{fake}}=    Start Fake OAuth Server
        ${{alice}}=    New OAuth User    Alice
        Connect To MCP Server    ${{fake}}    user=${{alice}}
    Same Server Twice
        {CONNECT}
        {CONNECT}
    Stateless
        ${{fake}}=    Start Fake HTTP Server
        Connect To MCP Server    ${{fake}}
        Call Tool    calculator_add    a=1    b=2
        Set Log Level    DEBUG
        Call Tool    calculator_add    a=1    b=2
    Hidden
        Set Log Level    WARN
        {CONNECT}
        Call Tool    echo    text=hello
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = run_suite(tmp_path_factory.mktemp("log"), SUITE)
    assert [name for name, test in run.tests.items() if test.failed] == ["Hostile And Failing"], run.console
    return run


def logged(run, test):
    return "\n".join(run.messages(test))


def test_a_call_is_one_message_with_both_directions(run):
    (message,) = run.tests["Call"].body[1].messages
    assert message.html
    assert re.search(r"<b>tools/call 'echo'</b> to python .* · [\d.]+ m?s</summary>", message.message)
    assert re.search(r'→ .*"arguments": {"text": "hello"}.*\n← .*"text": "hello"', message.message)


def test_stderr_is_logged_also_while_the_test_unwinds(run):
    assert "<dd>echoing hello</dd>" in logged(run, "Call")
    assert "<dd>goodbye</dd>" in logged(run, "Call")


def test_refusal_before_a_handshake_is_no_failure(run):
    text = logged(run, "Same Server Twice")
    assert text.count("· not supported ·") == 2 and "<title>not supported ·" in text
    assert "fail" not in text


def test_routine_fields_are_shown_once_unless_debugging(run):
    _, connect, brief, _, full = ("".join(m.message for m in step.messages) for step in run.tests["Stateless"].body)
    assert "/clientInfo" in connect and "/serverInfo" in connect
    assert "io.modelcontextprotocol/" not in brief and '"progressToken"' in brief
    assert "/clientInfo" in full and "/serverInfo" in full


def test_large_body_is_cut(run):
    assert "xxx... (2,000,003 characters)" in logged(run, "Large")
    assert len(logged(run, "Large")) < 30_000


def test_flood_keeps_its_beginning_and_its_end(run):
    text = logged(run, "Flood")
    assert "number 0." in text and "number 4999." in text and '"text": "done"' in text
    assert re.search(r"4,\d{3} more messages are left out of the log", text)
    assert len(text) < 150_000


def test_which_tests_get_a_diagram(run):
    drawn = [name for name in run.tests if "Sequence diagram" in logged(run, name)]
    assert drawn == ["Two Connections", "Hostile And Failing", "Login", "Same Server Twice"]


def test_nothing_is_logged_above_info(run):
    assert "tools/call" not in logged(run, "Hidden")
    assert "| echo | 2 | 0 |" in "".join(run.result.suite.metadata.values())


def test_in_a_browser_text_stays_text_and_pictures_show(run, tmp_path):
    chromium = environment().get("RFMCP_BROWSER") or shutil.which("chromium") or "${None}"
    suite = f"""
        *** Settings ***
        Library    Browser

        *** Test Cases ***
        Log
            New Browser    chromium    executablePath={chromium}
            New Page    {(run.output / "log.html").as_uri()}
            Evaluate JavaScript    ${{None}}    expandAll("s1")
            Wait For Elements State    id=s1-t6 >> svg    visible
            Get Text    id=s1-t6    contains    <script>window.hacked=1</script><img src=x
            Get Text    id=s1-t6    contains    \\\\x1b[2J \\\\ud800
            Get Property    id=s1-t5 >> svg    textContent    contains    window.hacked
            Get Property    id=s1-t2 >> img    naturalWidth    ==    ${{1}}
            Get Element Count    id=s1 >> img, script    ==    1
            Evaluate JavaScript    ${{None}}    () => {{ if (window.hacked) throw "hacked" }}
    """
    run_suite(tmp_path, suite).assert_passed()


def exchange(number, failed=False, size=100):
    request = transcript.record(Event("request", CLIENT, "server", f"call {number}", {"id": number}, 100))
    return transcript.record(Event("response", "server", CLIENT, request.title, {"id": number}, size, failed, request))


def test_backlog_keeps_the_failures_among_many_calls():
    for number in range(10_000):
        exchange(number, failed=number == 5000)
    events = transcript.take()
    assert len(events) == transcript.FIRST + transcript.LAST + 2
    assert "<b class=fail>call 5000</b>" in exchanges.as_html(events)
    assert "19,699 more messages" in exchanges.as_html(events)
    assert transcript.take() == []


def test_backlog_holds_few_large_bodies():
    for number in range(100):
        exchange(number, size=20 * 2**20)
    assert [event.title for event in transcript.take() if event.kind == "response"] == ["call 0", "call 99"]


def test_long_stderr_keeps_its_end():
    text = exchanges.as_html([Event("stderr", "server", CLIENT, "stderr", "start" + "x" * 100_000 + "KeyError")])
    assert "start" in text and "KeyError" in text
    assert len(text) < 25_000


def test_diagram_stays_small():
    sequence = diagram.Sequence()
    sequence.extend([Event("request", CLIENT, f"server {number}", f"call {number}") for number in range(1000)])
    drawing = sequence.as_html()
    assert drawing.count("<rect") == diagram.LANES
    assert "call 0<" in drawing and "920 more messages" in drawing and "call 999<" in drawing


def test_latency_chart():
    chart = latency_chart([number / 1000 for number in range(1, 101)])
    assert "median 50.0 ms" in chart and "95% 95.0 ms" in chart and "100 calls" in chart
    assert len(latency_chart([number / 1e4 for number in range(10_000)])) < 6000
    assert "1 calls" in latency_chart([0])
    assert latency_chart([]) == ""


def test_a_repeated_warning_is_logged_once_and_crowds_out_no_other(monkeypatch):
    warned = []
    events = [Event("warning", "server", CLIENT, title) for title in ["Same."] * 30 + ["Other."]]
    monkeypatch.setattr(transcript, "take", lambda: events)
    monkeypatch.setattr(log.logger, "warn", warned.append)
    log.flush()
    assert warned == ["Same. (30 times)", "Other."]
