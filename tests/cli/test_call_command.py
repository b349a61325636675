import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from authoring.sessions import SERVER, data, refusal, text
from cli.commands import rfmcp
from harness import HEADER, ROOT, environment, run_suite

from RobotMCPLibrary.authoring.cells import cell

SHOP = ["--", "python", ROOT / "docs/examples/server.py"]
PROPERTIES = {"count": {"type": "integer"}, "zip": {"type": "string"}, "tags": {"type": "array"}, "link": {}}
TOOL = {"name": "find", "inputSchema": {"type": "object", "properties": PROPERTIES}}
HEADING = "# To repeat this in a test:"


def scripted(folder, name, arguments, answer, tool=TOOL):
    """The server exits unless it gets just these arguments."""
    params = {"name": "find", "arguments": arguments} if arguments else {"name": "find"}
    outcome = {"error": answer} if "code" in answer else {"error": None, "result": answer}
    calls = [{"method": "tools/call", "params": params, **outcome}]
    (folder / f"{name}.json").write_text(json.dumps({"tools": [tool], "calls": calls}))
    return ["--", "python", SERVER, f"{name}.json"]


def pasted(name, done, server, *options):
    connect = "    ".join(["Connect To MCP Server", *(cell(str(word)) for word in server[1:]), *options])
    assert HEADING in done.stdout, done.stderr
    return f"{name}\n    {connect}\n{done.stdout[done.stdout.rindex(HEADING) :]}"


UUID = "3f2a9c1e-7b4d-4e0a-9c55-0d1e2f3a4b5c"
NOW = "2026-03-01T10:00:00Z"
ANSWERS = {
    "Text": (text("5"), text("6")),
    "Odd Text": (text("${x}  \\ # \x1b[2J\r\n天気 é "), text("${x}  \\ # \x1b[2J\n天気 é ")),
    "Data": (data({"id": 7, "rows": [{"price": 3}]}), data({"id": 7, "rows": [{"price": "3"}]})),
    "By Day": (data({"2024-01-02": 3, "2024-01-03": 7}), data({"2024-01-02": 3, "2024-01-03": None})),
    "By Id": tuple(data({"users": {UUID: {"role": role, "seen_at": NOW}}}) for role in ("viewer", "admin")),
    "Long": (text("word " * 5000), text("word " * 4999 + "ward ")),
    "Empty": (text(), text("something")),
    "Refusal": (refusal("No such *thing*"), text("No such *thing*")),
    "Rpc Error": ({"code": -32602, "message": "Bad"}, {"code": -32603, "message": "Bad"}),
}


def test_the_lines_pass_when_pasted_and_fail_on_another_answer(tmp_path):
    words = ["count=2", "--timeout", "1m", "zip=007", 'tags=["a  b"]', "link=http://a.invalid/?b=c", "more:=null"]
    sent = {"count": 2, "zip": "007", "tags": ["a  b"], "link": "http://a.invalid/?b=c", "more": None}
    tests = []
    for name, (answer, other) in ANSWERS.items():
        server = scripted(tmp_path, name, sent, answer)
        done = rfmcp(tmp_path, "call", "find", *words, *server, env={"PYTHONIOENCODING": "ascii"})
        assert done.returncode == (1 if name in ("Refusal", "Rpc Error") else 0), done.stderr
        assert done.stdout.replace("\n", "").isprintable()
        tests += [
            pasted(name, done, server),
            pasted(f"Other {name}", done, scripted(tmp_path, f"{name}2", sent, other)),
        ]
    run = run_suite(tmp_path, HEADER + "\n".join(tests))
    assert [name for name, test in run.tests.items() if test.passed] == list(ANSWERS), run.console
    assert not any("exited" in test.message for test in run.tests.values())


def test_a_misspelt_name_sends_nothing(tmp_path):
    server = scripted(tmp_path, "s", {}, text("ran"))
    for words, said in [(["fnid"], "Did you mean 'find'?"), (["find", "cuont=1"], "Did you mean 'count'?")]:
        done = rfmcp(tmp_path, "call", *words, *server)
        assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True)


def test_json_is_all_that_stdout_holds(tmp_path):
    error = {"code": -32602, "message": "Bad"}
    for answer, printed, code in [
        (data({"a": "\x7f天"}), None, 0),
        (refusal("No"), None, 1),
        (error, {"error": error}, 1),
    ]:
        done = rfmcp(tmp_path, "call", "find", "--json", *scripted(tmp_path, "s", {}, answer))
        assert (done.returncode, json.loads(done.stdout), bool(done.stderr)) == (code, printed or answer, bool(code))


def test_each_part_of_a_result_is_shown(tmp_path):
    blocks = [
        {"type": "text", "text": "Found it."},
        {"type": "image", "mimeType": "image/png", "data": "AAAAAA=="},
        {"type": "resource", "resource": {"uri": "a://b", "text": "Inside."}},
    ]
    done = rfmcp(tmp_path, "call", "find", *scripted(tmp_path, "s", {}, {"content": blocks, "structuredContent": {}}))
    assert done.stdout.startswith(
        "Found it.\n[image, image/png, 4 bytes]\n[resource, a://b]\nInside.\nStructured content: {}\n\n"
    )


def test_no_output_holds_a_secret_and_the_lines_ask_for_it(tmp_path):
    hidden = {"password": "sunflower", "session_token": "t0k3n-a1b2c3d4e5f6", "note": "q7Zk2Xw9Lp4Vb"}
    sent = {"user": "bob", "password": hidden["password"]}
    tool = {"name": "find", "inputSchema": {"type": "object"}}
    env = {"SHOP_API_KEY": hidden["note"], "SECRET_PASSWORD": hidden["password"]}
    tests = []
    for name, answer in {"Data": data(hidden), "Refusal": refusal(json.dumps(hidden))}.items():
        server = scripted(tmp_path, name, sent, answer, tool)
        for options in (["--json"], []):
            words = ["call", "find", "user=bob", "password=sunflower", *options, *server]
            done = rfmcp(tmp_path, *words, env={"SHOP_API_KEY": hidden["note"]})
            assert "<secret>" in done.stdout
            assert [value for value in hidden.values() if value in done.stdout + done.stderr] == []
        tests.append(pasted(name, done, server))
        assert "Set the environment variable SECRET_PASSWORD" in tests[-1]
    run_suite(tmp_path, HEADER + "\n".join(tests), env=env).assert_passed()


def test_a_result_that_breaks_its_schema_is_a_breach(tmp_path):
    tool = TOOL | {"outputSchema": {"type": "object", "required": ["total"]}}
    server = scripted(tmp_path, "s", {}, data({"sum": 1}), tool)
    strict = rfmcp(tmp_path, "call", "find", *server)
    assert (strict.returncode, strict.stdout, "Breach: output-schema" in strict.stderr) == (1, "", True)
    tolerant = rfmcp(tmp_path, "call", "find", "--tolerate", "output-schema", *server)
    assert (tolerant.returncode, "Warning: " in tolerant.stderr) == (0, True)
    assert "# Connect with: tolerate=output-schema" in tolerant.stdout


@pytest.mark.parametrize("answer", [text("a" * 1_000_001), text("[" * 60 + "]" * 60)], ids=["large", "deep"])
def test_past_a_limit_the_result_comes_without_lines(answer, tmp_path):
    done = rfmcp(tmp_path, "call", "find", *scripted(tmp_path, "s", {}, answer))
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(answer["content"][0]["text"] + "\n\n# No Robot lines")


@pytest.mark.parametrize("protocol", ["2025-11-25", "2026-07-28"])
def test_a_form_is_answered_or_the_way_to_is_told(protocol, tmp_path):
    call = ["call", "deliver", "product=mug", "--protocol", protocol]
    unanswered = rfmcp(tmp_path, *call, *SHOP)
    assert (unanswered.returncode, unanswered.stdout, "--answer" in unanswered.stderr) == (1, "", True)
    done = rfmcp(tmp_path, *call, "--answer", '{"street": "Mill Lane"}', "--answer", "cancel", *SHOP)
    assert (done.returncode, "never asked for 1 of the answers" in done.stderr) == (1, True)
    assert "Sent a mug to 1 Mill Lane" in done.stdout
    options = ["capabilities=elicitation", f"protocol={protocol}"]
    assert f"# Connect with: {'    '.join(options)}" in done.stdout
    run_suite(tmp_path, HEADER + pasted("Delivers", done, SHOP, *options)).assert_passed()


STUBBORN = """
import json, os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for request in map(json.loads, sys.stdin):
    if request["method"] == "tools/call":
        open("pid", "w").write(str(os.getpid()))
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(600)
    result = {"tools": [{"name": "wait", "inputSchema": {"type": "object"}}]}
    if request["method"] == "initialize":
        info = {"name": "stubborn", "version": "1"}
        result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C can't be sent to one process")
def test_ctrl_c_ends_even_a_stubborn_server_before_the_command_returns(tmp_path):
    words = ["call", "wait", "--protocol", "2025-11-25", "--", "python", "-c", STUBBORN]
    done = subprocess.run(
        [sys.executable, "-m", "RobotMCPLibrary", *words],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        timeout=120,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
