import json
import shutil
from pathlib import Path

import pytest
from cli.commands import assert_passes_robocop, rfmcp
from cli.test_init_command import project, tool
from harness import run_robot, run_suite

TEST = "Server Repeats The Recorded Session"
ALLOWING = ("-v", "ALLOW_CHANGES:True", "-t", TEST)
PASSWORD = "Tr0ub4dor-and-3"
SESSION = r"""
    Session
        Connect To MCP Server    python    -m    RobotMCPLibrary    proxy    --record    session.rec    --
        ...    python    notes_server.py    protocol=${PROTOCOL}    capabilities=elicitation,sampling,roots
        Call Tool    create_note    title=Buy milk    tags=["home"]    password=%{PASSWORD}
        ${id}=    Get Result Match    note (.+)
        Call Tool    get_note    id=${id}
        Call Tool    list_notes    limit=1
        Read Resource    notes://${id}
        Get Prompt    review    id=${id}
        Queue Sampling Answer    All about milk.
        Set Roots    file:///notes
        Call Tool    sum_up
        Queue Elicitation Answer    accept    reason=Bought it    days=2
        Call Tool    delete_note    id=${id}
        Call Tool And Expect Error    *no note*    get_note    id=${id}
        Call Tool And Expect Error    *Field required*    get_note
        Call Tool    list_notes
    """


@pytest.mark.parametrize("protocol", ["2025-11-25", "2026-07-28"])
def test_a_session_through_the_proxy_becomes_a_test(protocol, tmp_path):
    recorded, written = tmp_path / "recorded", tmp_path / "written"
    for folder in (recorded, written):
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("notes_server.py"), folder)
    run_suite(recorded, SESSION, "-v", f"PROTOCOL:{protocol}", env={"PASSWORD": PASSWORD}).assert_passed()

    done = rfmcp(written, "init", "--from", recorded / "session.rec", "--", "python", "notes_server.py")
    assert done.returncode == 0, done.stderr
    assert "may change data in steps 1, 7, so" in done.stdout
    assert "SECRET_PASSWORD" in done.stdout
    suite = (written / "notes.robot").read_text()
    top = suite.partition("\nResource")[0]
    assert "``create_note`` in step 1\n" in top
    assert "``delete_note`` in step 7\n" in top
    assert "get_note" not in top
    assert PASSWORD not in suite
    assert_passes_robocop(written)

    run = run_robot(written, "notes.robot")
    assert [test.status for test in run.tests.values()] == ["PASS", "PASS", "SKIP"], run.console
    assert not (written / "calls.txt").exists()
    run_robot(written, *ALLOWING, "notes.robot", env={"SECRET_PASSWORD": PASSWORD}).assert_passed()
    assert (written / "calls.txt").exists()
    (written / "flaw").write_text("Buy eggs")
    run = run_robot(written, *ALLOWING, "notes.robot", env={"SECRET_PASSWORD": PASSWORD})
    assert "should be 'Buy milk', but is 'Buy eggs'" in run.tests[TEST].message


def recording(folder, *entries, server=None):
    lines = [{"rfmcpRecording": 1}, *([{"server": {"serverInfo": {"name": server}}}] if server else []), *entries]
    (folder / "session.rec").write_text("\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")
    return ["init", "--from", "session.rec"]


def echo(name, **arguments):
    answer = json.dumps({"tool": name, "arguments": arguments})
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments}, "content": [answer]}


def test_a_session_that_only_reads_runs_unasked_and_a_known_secret_is_left_out(tmp_path):
    key = "sk-4f9c2b7e1a77d0"
    command = recording(tmp_path, echo("find", text=key), server="staging")
    done = rfmcp(tmp_path, *command, "--env", f"API_KEY={key}", *project(tmp_path, [tool("find", text={})]))
    assert "The recording is of server 'staging'" in done.stdout, done.stderr
    assert key not in (tmp_path / "flawed.robot").read_text() + done.stdout
    assert_passes_robocop(tmp_path)
    run = run_robot(tmp_path, "flawed.robot", env={"API_KEY": key, "SECRET_TEXT": key}).assert_passed()
    assert len(run.tests) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entries", "server", "message"),
    [
        ([], None, "has no tool call, resource read or prompt"),
        ([echo("other")], "shop", "is of server 'shop', and this is 'flawed', which lists no tool other."),
        ([echo("other")], None, "seems to be of another server"),
        ([echo("find", a=json.loads("[" * 60 + "]" * 60))], None, "nests deeper than our limit of 50"),
        ([echo("find") | {"content": [{"type": "text"}]}], None, "on line 2"),
    ],
)
def test_a_recording_that_cannot_be_used_is_refused(entries, server, message, tmp_path):
    done = rfmcp(tmp_path, *recording(tmp_path, *entries, server=server), *project(tmp_path, [tool("find")]))
    assert done.returncode != 0
    assert message in done.stderr
    assert not list(tmp_path.glob("flawed.*"))


@pytest.mark.slow
def test_no_file_is_lost(tmp_path):
    (tmp_path / "flawed.robot").write_text("Mine")
    done = rfmcp(tmp_path, *recording(tmp_path, echo("find")), *project(tmp_path, [tool("find")]))
    assert "Nothing was written, as this folder has flawed.robot" in done.stderr
    assert [file.read_text() for file in tmp_path.glob("flawed.*")] == ["Mine"]


ASKS_AT_ONCE = """
import json, sys
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
roots = None
for message in map(json.loads, sys.stdin):
    method = message.get("method")
    info = {"name": "files", "version": "1"}
    results = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info},
        "tools/list": {"tools": [{"name": "folders", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": json.dumps(roots)}]},
        "ping": {},
    }
    if method == "initialize":
        has_roots = "roots" in message["params"]["capabilities"]
    if method == "notifications/initialized" and has_roots:
        send(id="r", method="roots/list")
    elif method is None:
        roots = message["result"]
    elif method in results:
        send(id=message["id"], result=results[method])
    elif "id" in message:
        send(id=message["id"], error={"code": -32601, "message": "No such method"})
"""
WITH_ROOTS = """
    Session
        Set Roots    file:///notes
        Connect To MCP Server    python    -m    RobotMCPLibrary    proxy    --record    session.rec    --
        ...    python    files.py    protocol=2025-11-25
        List Tools
        Call Tool    folders
        Get Result Text    contains    file:///notes

    A Replay Needs No Roots
        ${fake}=    Start Fake HTTP Server    replay=session.rec
        Connect To MCP Server    ${fake}
        Call Tool    folders
    """


def test_roots_that_the_server_asked_for_outside_a_call_are_set_before_connecting(tmp_path):
    (tmp_path / "files.py").write_text(ASKS_AT_ONCE)
    run_suite(tmp_path, WITH_ROOTS).assert_passed()
    written = tmp_path / "written"
    written.mkdir()
    shutil.copy(tmp_path / "files.py", written)
    done = rfmcp(written, "init", "--from", tmp_path / "session.rec", "--", "python", "files.py")
    assert done.returncode == 0, done.stderr
    assert_passes_robocop(written)
    run_robot(written, *ALLOWING, "files.robot").assert_passed()
