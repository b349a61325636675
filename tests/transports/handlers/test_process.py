"""What handlers that share Robot's process do to its output and its exit."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import run_suite

KINDS = ("sdk", "low", "fast", "plain")
TALK = """
Talk {kind}
    Connect To MCP Handlers    {kind}.py:server    context={{"site": "x"}}
    Call Tool    talk
    Get Server Stderr    matches    (?s)<b>printed</b>.*written.*WARNING work: logged
"""
OTHERS = """
Stuck Thread
    VAR    @{events}
    Connect To MCP Handlers    factories.py:with_lifespan    context=${{{"events": $events}}}
    Call Tool    block    seconds=0
    Set MCP Timeout    0.1s
    Run Keyword And Expect Error    *did not answer*    Call Tool    block    seconds=3600
    Disconnect From MCP Server
    Should Be Equal    ${events}    ${{["up", "down"]}}

Stuck Pool Thread
    [Setup]    Connect To MCP Handlers    low.py:server
    [Timeout]    2s
    Call Tool    block    seconds=3600

Secret
    Connect To MCP Handlers    leaky.py:tools    context=${{{"token": robot.api.types.Secret("-".join(["k", "9x"]))}}}
    Call Tool    leak

Stuck Import
    Run Keyword And Expect Error    *within 1 s*    Connect To MCP Handlers    stuck.py:tools    timeout=1s
    Should Contain    ${{sys.argv}}    --loglevel

Module
    Connect To MCP Handlers    shop.server:tools    env={"A": "1"}
    Call Tool    price
    Connect To MCP Handlers    shop.server:tools    env={"A": "1"}
    Run Keyword And Expect Error    *with another env=*    Connect To MCP Handlers    shop.server:tools
    Run Keyword And Expect Error    There is no module shop.nowhere*    Connect To MCP Handlers    shop.nowhere:tools
"""
LEAKY = """
def leak(token):
    print(token)
    raise ValueError(token)
tools = {"leak": leak}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).parent / "servers", tmp_path_factory.mktemp("handlers") / "servers")
    (folder / "leaky.py").write_text(LEAKY)
    (folder / "stuck.py").write_text("import time\ntime.sleep(3600)")
    suite = "".join(TALK.format(kind=kind) for kind in KINDS) + OTHERS
    return run_suite(folder, suite, "--loglevel", "TRACE", timeout=120)


@pytest.mark.parametrize("kind", KINDS)
def test_prints_and_logs_are_the_servers_stderr_and_stay_text(run, kind):
    assert run.tests[f"Talk {kind}"].passed, run.console
    logged = [
        each for each in ElementTree.parse(run.output / "output.xml").iter("msg") if "printed" in (each.text or "")
    ]
    assert logged
    assert not any(each.get("html") and "<b>printed" in each.text for each in logged)
    assert not any("written" in error for error in run.errors)
    assert "written" not in run.console


def test_a_handler_that_never_returns_holds_up_neither_the_lifespan_nor_the_exit(run):
    assert run.tests["Stuck Thread"].passed, run.console
    assert any("one of its handlers still runs" in error for error in run.errors)


def test_an_import_that_never_ends_is_pointed_at(run):
    assert run.tests["Stuck Import"].passed, run.console
    assert any("time.sleep(3600)" in error for error in run.errors)


def test_a_test_timeout_interrupts_a_blocking_handler(run):
    assert run.tests["Stuck Pool Thread"].message == "Test timeout 2 seconds exceeded."


def test_a_secret_in_the_context_reaches_no_output(run):
    assert "ValueError: <secret>" in run.tests["Secret"].message
    assert "k-9x" not in run.console + (run.output / "output.xml").read_text("utf-8")


def test_a_module_is_found_in_the_current_folder(run):
    assert run.tests["Module"].passed, run.console
