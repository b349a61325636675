"""Tool coverage in the report and as a check, also across the processes and shards of pabot."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, environment, run_robot, run_suite, write_suite
from hypothesis import given
from hypothesis import strategies as st
from robot import result
from robot.api import ExecutionResult
from robot.utils import html_format

from RobotMCPLibrary.reporting import ToolCoverage
from RobotMCPLibrary.reporting.coverage_table import Table
from RobotMCPLibrary.runtime import tool_usage, transcript
from RobotMCPLibrary.runtime.event import Event
from RobotMCPLibrary.runtime.tool_usage import Calls, Requirement, Server
from RobotMCPLibrary.runtime.transcript import CLIENT

CONNECT = f"Connect To MCP Server    python    {Path(__file__).with_name('server.py').as_posix()}"
# The recipes in the docs: one machine, two shards, and their merge.
PABOT, *SHARDS = re.findall(r"^(?:pabot|rebot) .*", (ROOT / "docs" / "reports.md").read_text("utf-8"), re.MULTILINE)


def tables(suite):
    return [text for name, text in suite.metadata.items() if name.startswith("Tool coverage")]


def write_suites(folder, percent=None):
    """Together they call three of nine tools, and none calls more than two."""
    (suites := folder / "suites").mkdir(exist_ok=True)
    for name, tool in ("a", "picture"), ("b", "fail"):
        tests = f"""
            Echo
                {CONNECT}
                Call Tool    echo
            Other
                {CONNECT}
                Call Tool And Ignore Error    {tool}
        """
        write_suite(suites, tests, f"{name}.robot")
    if percent:
        settings = f"Library    RobotMCPLibrary\nSuite Teardown    Tool Coverage Should Be At Least    {percent}"
        write_suite(suites, f"*** Settings ***\n{settings}", "__init__.robot")
    return suites


def assert_whole_run(suite):
    (table,) = tables(suite)
    assert "Server *parrot*: 3 of 9 tools called (33.3%)." in table
    assert re.findall(r"\| (\w+) \| (\d+) \| (\d+) \|", table) == [
        ("echo", "2", "0"),
        ("fail", "1", "1"),
        ("picture", "1", "0"),
    ]
    assert table.partition("_Never called:_ ")[2].splitlines()[0].endswith(", env, flood, hostile, issue, large")


def shell(folder, command):
    return subprocess.run(
        shlex.split(command), cwd=folder, env=environment(), capture_output=True, text=True, timeout=300
    )


def test_table_reaches_a_top_suite_that_imports_nothing(tmp_path):
    run = run_robot(tmp_path, write_suites(tmp_path)).assert_passed()
    assert_whole_run(run.result.suite)
    assert ["".join(filter(str.isprintable, name)) for name in run.result.suite.metadata] == ["Tool coverage"]
    assert "<img" not in html_format(tables(run.result.suite)[0])


def test_keyword(tmp_path):
    suite = f"""
        Nothing Listed
            Tool Coverage Should Be At Least    0%
        Enough
            {CONNECT}
            Call Tool    echo
            Call Tool And Ignore Error    missing
            Tool Coverage Should Be At Least    11.1
        Too Little
            Tool Coverage Should Be At Least    12 %
        One Of Two Servers
            {CONNECT}    idle
            List Tools
            Tool Coverage Should Be At Least    10%    server=parrot
        Each Of Two Servers
            Tool Coverage Should Be At Least    10%
        Unknown Server
            Tool Coverage Should Be At Least    10%    server=parot
        Fraction
            Tool Coverage Should Be At Least    0.8
        No Number
            Tool Coverage Should Be At Least    nan
    """
    messages = {name: test.message.partition("\n") for name, test in run_suite(tmp_path, suite).tests.items()}
    assert {name: message[0] for name, message in messages.items()} == {
        "Nothing Listed": "Tool coverage is unknown: no server has listed tools in this run. "
        "Use List Tools or Call Tool first.",
        "Enough": "",
        "Too Little": "Tool coverage of server 'parrot' is below 12%: 1 of 9 tools called (11.1%).",
        "One Of Two Servers": "",
        "Each Of Two Servers": "Tool coverage of server 'idle' is below 10%: 0 of 9 tools called (0%).",
        "Unknown Server": "Tool coverage is unknown: no server named 'parot' has listed tools in this run. "
        "These have: 'idle', 'parrot'.",
        "Fraction": "Argument percent is '0.8': write 80% or 0.8%, whichever is meant.",
        "No Number": "Argument percent is 'nan': expected a percentage from 0 to 100, such as 80%.",
    }
    assert re.fullmatch(
        "Never called: a .*, env, fail, flood, hostile, issue, large, picture", messages["Too Little"][2]
    )


def test_pabot_fails_the_run_on_the_merged_coverage(tmp_path):
    write_suites(tmp_path, "34%")
    done = shell(tmp_path, PABOT.replace("pabot", "pabot --no-pabotlib --testlevelsplit -x xunit.xml", 1))
    assert done.returncode == 1, done.stdout + done.stderr
    xunit = (tmp_path / "results" / "xunit.xml").read_text("utf-8")
    assert xunit.count('<property name="Tool coverage') == 1
    assert "is below 34%: 3 of 9 tools called (33.3%)" in xunit


def test_pabot_without_the_modifier_does_not_pass_unjudged(tmp_path):
    write_suites(tmp_path, "1%")
    assert shell(tmp_path, "pabot --no-pabotlib suites").returncode == 4
    suite = ExecutionResult(tmp_path / "output.xml").suite
    assert "Add the option --prerebotmodifier RobotMCPLibrary.reporting.ToolCoverage" in suite.message
    assert [table.startswith("One of pabot's processes alone.") for table in tables(suite)] == [True, True]


def test_shards_add_up(tmp_path):
    write_suites(tmp_path, "33%")
    for command in SHARDS:
        done = shell(tmp_path, command.replace("pabot", "pabot --no-pabotlib", 1))
        assert done.returncode == 0, done.stdout + done.stderr
    suite = ExecutionResult(tmp_path / "results" / "output.xml").suite
    assert_whole_run(suite)
    assert [(test.name, test.status) for test in suite.suites[-1].tests] == [("At Least 33% Of Each Server", "PASS")]
    assert suite.test_count == 5


@pytest.mark.parametrize("merge", ["", "--merge"])
def test_separate_runs_add_up(tmp_path, merge):
    for name in "a", "b":
        run_robot(
            tmp_path, "-N", "Top", "-o", name, "-l", "NONE", "-r", "NONE", write_suites(tmp_path) / f"{name}.robot"
        )
    modifier = "--prerebotmodifier RobotMCPLibrary.reporting.ToolCoverage"
    shell(tmp_path / "output", f"rebot {merge} {modifier} -o all a.xml b.xml")
    assert_whole_run(ExecutionResult(tmp_path / "output" / "all.xml").suite)


@pytest.mark.parametrize("body", [None, "text", {"result": None}, {"result": {"tools": [1, {"name": []}]}}])
@pytest.mark.parametrize("request_body", ["junk", {"method": "tools/list"}, {"method": "tools/call", "params": []}])
def test_malformed_messages_count_for_nothing(request_body, body):
    request = Event("request", CLIENT, "server", "title", request_body)
    transcript.record(Event("response", "server", CLIENT, "title", body, request=request))
    assert str(Table({name: server for name, server in tool_usage.servers.items() if server != Server()})) == ""


def test_a_call_that_asks_for_input_counts_once():
    request = Event("request", CLIENT, "server", "title", {"method": "tools/call", "params": {"name": "buy"}})
    for kind in "input_required", "complete":
        transcript.record(Event("response", "server", CLIENT, "", {"result": {"resultType": kind}}, request=request))
    assert tool_usage.servers["server"].calls["buy"].count == 1


names = st.lists(st.sampled_from([*"a_*|[]`=,%<&-( é\n\t", "http://x/y.png", "%41"]), max_size=8).map("".join)


@given(names, st.sets(names, min_size=1, max_size=4), names)
def test_any_name_stays_text_and_is_read_back(server, listed, called):
    table = Table({server: Server(listed, {called: Calls(2, 1, 0.5, 0.375)})}, {Requirement(12.5, server)})
    copy = Table()
    copy.add(str(table))
    assert copy == table
    tags = re.findall(r"<(\w+)", html_format(str(table)))
    own_italics = (called not in listed) + bool(listed - {called})
    assert sorted(tag for tag in tags if tag != "p") == sorted(
        ["b", "b", "table", "tr", "tr", *["th", "td"] * 5, *["i"] * own_italics]
    )


def test_a_table_that_cannot_be_read_fails_the_merge():
    suite = result.TestSuite("Merged", metadata={"Tool coverage\u2060": "Server *a*: 1 of 1.\n\n| echo | one call |"})
    suite.visit(ToolCoverage(judge=False))
    (verdict,) = suite.all_tests
    assert verdict.failed
    assert "'| echo | one call |'" in verdict.message
