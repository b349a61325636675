"""`Tool Should Survive Generated Arguments`, in real Robot runs."""

import json
import shutil
from pathlib import Path

from harness import HEADER, run_suite

SURVIVE = "Tool Should Survive Generated Arguments"
FAULTS = {
    "crashes": "a crash",
    "internal_error": "an internal error",
    "hides": "an unhandled exception",
    "traces": "an unhandled exception",
    "prints": "a breach of the protocol",
    "wrong_output": "a breach of the protocol",
}
PASSWORD = "correct-horse-9-battery"


def run_steps(folder, steps, **options):
    """`steps` has, for each test's name, the tools that its server lists and then its lines."""
    shutil.copy(Path(__file__).with_name("fragile_server.py"), folder / "server.py")
    tests = [
        "\n    ".join([name, f"Connect To MCP Server    python    server.py    {tools}", *lines])
        for name, (tools, *lines) in steps.items()
    ]
    return run_suite(folder, HEADER + "\n".join(tests), **options)


def calls_of(folder, tool):
    calls = map(json.loads, (folder / "calls.jsonl").read_text("utf-8").splitlines())
    return [arguments for name, arguments in calls if name == tool]


def test_each_fault_is_named_and_shrunk_to_a_line_with_the_seed(tmp_path):
    run = run_steps(tmp_path, {tool: [tool, f"{SURVIVE}    {tool}    seed=5"] for tool in FAULTS})
    for tool, fault in FAULTS.items():
        message = run.tests[tool].message
        assert f"had valid arguments, and ended in {fault}." in message
        assert f'The seed is 5. To repeat the call:\n    Call Tool With JSON    {tool}    {{"count": 7}}' in message
    assert "out of cheese" in run.tests["crashes"].message


def test_a_server_that_crashed_or_hangs_is_started_again(tmp_path):
    def steps(tool, fault):
        expected = f"*ended in {fault}.*The server was started again.*"
        fails = f"Run Keyword And Expect Error    {expected}    {SURVIVE}    {tool}    count=7"
        return [tool, "Set MCP Timeout    2s", fails, f"Call Tool    {tool}    count=1"]

    run_steps(tmp_path, {"Crash": steps("crashes", "a crash"), "Hang": steps("hangs", "a hang")}).assert_passed()


def test_a_server_that_dies_after_its_answer_or_of_many_calls_fails(tmp_path):
    steps = {
        "Between": ["dies_afterwards", f"{SURVIVE}    dies_afterwards"],
        "Last": ["dies_afterwards", f"{SURVIVE}    dies_afterwards    count=7    examples=1"],
        "Worn": ["wears_out", f"{SURVIVE}    wears_out"],
    }
    run = run_steps(tmp_path, steps)
    for name in ("Between", "Last"):
        assert "exited with code 5" in run.tests[name].message
        assert run.tests[name].message.endswith('Call Tool With JSON    dies_afterwards    {"count": 7}')
    assert "It did not fail again, so it may depend on time or on earlier calls." in run.tests["Worn"].message


def test_the_line_repeats_the_call_when_pasted_and_shows_no_secret(tmp_path):
    steps = {
        "Text": ["odd_text", f"{SURVIVE}    odd_text"],
        "Secret": ["signs_in", f"{SURVIVE}    signs_in    password=%{{SHOP_PASSWORD}}"],
    }
    env = {"SHOP_PASSWORD": PASSWORD}
    run = run_steps(tmp_path, steps, env=env)
    assert PASSWORD not in run.console + (run.output / "output.xml").read_text("utf-8")
    (tmp_path / "calls.jsonl").unlink()
    define = "VAR    ${password}    %{SHOP_PASSWORD}"
    pasted = {name: [steps[name][0], define, test.message.splitlines()[-1]] for name, test in run.tests.items()}
    assert run_steps(tmp_path, pasted, env=env).code == 2
    assert calls_of(tmp_path, "odd_text") == [{"count": 7, "note": "${x}  \\ é\n #"}]
    assert calls_of(tmp_path, "signs_in") == [{"count": 7, "password": PASSWORD}]


def test_a_password_that_we_made_up_is_not_masked_in_the_line(tmp_path):
    run = run_steps(tmp_path, {tool: [tool, f"{SURVIVE}    {tool}"] for tool in ("hashes_long", "hashes_ascii")})
    smallest = {tool: calls_of(tmp_path, tool)[-1] for tool in run.tests}
    (tmp_path / "calls.jsonl").unlink()
    pasted = {tool: [tool, test.message.splitlines()[-1]] for tool, test in run.tests.items()}
    assert run_steps(tmp_path, pasted).code == 2
    assert {tool: calls_of(tmp_path, tool)[0] for tool in run.tests} == smallest


def test_a_sound_tool_passes_and_a_seed_repeats_its_calls(tmp_path):
    seeds = {"one": 1, "same": 1, "other": 2}
    steps = {tool: [tool, f"{SURVIVE}    {tool}    seed={seed}"] for tool, seed in seeds.items()}
    steps["Refusals"] = ["refuses_some", f"${{n}}=    {SURVIVE}    refuses_some", "Should Be True    $n == 100"]
    steps["Fixed"] = ["needs_note", f"{SURVIVE}    needs_note    note=known    examples=20"]
    steps["Bare"] = ["bare", f"{SURVIVE}    bare"]
    run = run_steps(tmp_path, steps).assert_passed()
    assert run.errors == []
    assert "100 calls with seed 1: 100 accepted." in run.messages("one")
    assert any(message.startswith("Refused") and "Too many." in message for message in run.messages("Refusals"))
    assert calls_of(tmp_path, "one") == calls_of(tmp_path, "same") != calls_of(tmp_path, "other")
    assert [call["note"] for call in calls_of(tmp_path, "needs_note")] == ["known"] * 20
    assert calls_of(tmp_path, "bare") == [{}]
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"calls.jsonl", "output", "server.py", "suite.robot"}


def test_a_run_that_tested_nothing_fails_and_says_why(tmp_path):
    cases = {
        "refuses_all    examples=10": "Nothing was tested, as tool 'refuses_all' accepted none of 10 calls",
        "impossible": "We found no arguments that fit the input schema of tool 'impossible'",
        "suond": "lists no tool 'suond'. Did you mean 'sound'?",
        "sound    cuont=1": "The tool has no argument 'cuont'. Did you mean 'count'?",
        "sound    count=2000": "With the fixed arguments, we found no call that fits tool 'sound'",
        "sound    examples=0": "The number of examples must be from 1 to 10,000, not 0.",
    }
    tools = "sound    refuses_all    impossible"
    run = run_steps(tmp_path, {f"Case {n}": [tools, f"{SURVIVE}    {call}"] for n, call in enumerate(cases)})
    for test, expected in zip(run.tests.values(), cases.values(), strict=True):
        assert expected in test.message
    assert calls_of(tmp_path, "sound") == []


def test_over_http_a_dead_server_is_reported_and_a_rate_limit_is_no_fault_of_the_tool(tmp_path):
    def steps(tool):
        start = f"${{server}}=    Start MCP Server    python    server.py    --http    {{port}}    {tool}"
        return ["unused", start, "Connect To MCP Server    ${server}    alias=web", f"{SURVIVE}    {tool}"]

    run = run_steps(tmp_path, {tool: steps(tool) for tool in ("crashes", "rate_limited", "internal_error")})
    assert "We can start a server again only over stdio" in run.tests["crashes"].message
    assert 'Call Tool With JSON    crashes    {"count": 1000}' in run.tests["crashes"].message
    assert 'Call Tool With JSON    internal_error    {"count": 7}' in run.tests["internal_error"].message
    assert "was not tested to the end" in run.tests["rate_limited"].message
    assert "429" in run.tests["rate_limited"].message


def test_a_missing_extra_gives_the_command_that_installs_it(tmp_path):
    hide = "Evaluate    sys.modules.update(schemathesis=None)"
    run = run_steps(tmp_path, {"Missing": ["sound", hide, f"{SURVIVE}    sound"]})
    assert 'Run: pip install "robotframework-robotmcp[fuzz]"' in run.tests["Missing"].message
