"""What a tolerated breach leaves in the log, and that nothing of ours trips over the message that had it."""

import json
import subprocess
import sys
from pathlib import Path

from harness import environment, run_suite
from sample_messages import mutations, notifications, requests

from RobotMCPLibrary.client import queued_answers
from RobotMCPLibrary.client.connection import Connection
from RobotMCPLibrary.errors import Failure
from RobotMCPLibrary.protocol import envelope
from RobotMCPLibrary.runtime import loop, transcript
from RobotMCPLibrary.runtime.programs import Program
from RobotMCPLibrary.transports.stdio import StdioTransport

SCRIPTED = Path(__file__).with_name("scripted.py").as_posix()
NULL_TITLE = '{"tool": {"title": null}}'
SUITE = f"""
    Lists
        Connect To MCP Server    python    {SCRIPTED}    2025-11-25    {NULL_TITLE}    alias=a
        List Tools
"""


def test_the_environment_variable_turns_the_failure_into_a_warning_with_its_id(tmp_path):
    run = run_suite(tmp_path, SUITE, env={"RFMCP_TOLERATE": "junk,null-field"}).assert_passed()
    said = "Server 'a' lists a malformed tool, 'play': $.title should be a string, but is null."
    assert run.errors == [f"{said}\nTolerated: null-field"]


def test_an_unknown_id_in_the_setting_stops_the_run(tmp_path):
    run = run_suite(tmp_path, SUITE, env={"RFMCP_TOLERATE": "nullfield"})
    assert "RFMCP_TOLERATE is 'nullfield'" in run.tests["Lists"].message
    assert "The nearest is 'null-field'" in run.tests["Lists"].message


def test_a_command_takes_the_ids(tmp_path):
    def init(*options):
        script = '{"tool": {"title": null, "description": 5, "inputSchema": null}}'
        command = [sys.executable, "-m", "RobotMCPLibrary", "init", *options, "--", "python", SCRIPTED, "2025-11-25"]
        return subprocess.run([*command, script], cwd=tmp_path, env=environment(), capture_output=True, text=True)

    assert "The nearest is 'wrong-type'" in init("--tolerate", "wrongtype").stderr
    assert "Breach: wrong-type." in init("--tolerate", "null-field").stderr
    done = init("--tolerate", "null-field", "--tolerate", "wrong-type")
    assert done.returncode == 0, done.stderr
    assert any("tolerate=null-field,wrong-type" in path.read_text() for path in tmp_path.rglob("*.re*"))


def test_any_spoilt_notification_or_request_is_only_a_warning(monkeypatch):
    monkeypatch.setattr(
        queued_answers, "answer", lambda _, params: queued_answers.Answer({"result": {}}, {}).to(params)
    )

    async def feed(revision):
        transport = StdioTransport(Program(sys.executable, [SCRIPTED, revision]))
        declared = dict.fromkeys(["sampling", "elicitation", "roots"])
        connection = Connection(transport, "scripted", strict=False, declared=declared)
        await connection.open(30)
        try:
            for method, params in notifications(revision):
                for _, _, mutated in mutations(envelope.message(method, params)):
                    connection.dispatcher.receive(json.dumps(mutated))
            for method, params in requests(revision):
                for _, _, mutated in mutations({"method": method, "params": params}):
                    try:
                        connection.inbound.supply({"q": mutated}, "a call")
                    except Failure:
                        assert mutated.get("method") != method
            assert not (await connection.call_tool("play", {}, 30)).is_error
        finally:
            await connection.close()

    for revision in ("2025-11-25", "2026-07-28"):
        loop.run(feed(revision))
    transcript.take()


def test_an_error_flag_in_snake_case_warns(tmp_path):
    suite = f"""
    Calls
        Connect To MCP Server    python    {SCRIPTED}    2025-11-25
        Call Tool With JSON    play    {{"result": {{"content": [], "is_error": true}}}}
    """
    (warning,) = run_suite(tmp_path, suite).assert_passed().errors
    assert "The field is named isError" in warning
