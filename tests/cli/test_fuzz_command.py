import json
import shutil
import xml.etree.ElementTree as ET

import pytest
from cli.commands import rfmcp
from harness import ROOT, Run

SERVER = ["--", "python", ROOT / "tests" / "authoring" / "generated" / "fragile_server.py"]


def called(folder):
    file = folder / "calls.jsonl"
    return {json.loads(line)[0] for line in file.read_text("utf-8").splitlines()} if file.exists() else set()


def test_only_read_only_closed_world_tools_are_called_and_each_tool_is_a_test(tmp_path):
    tools = ["crashes", "sound", "writes", "fetches", "unmarked", "refuses_all", "${1/0}"]
    done = rfmcp(tmp_path, "fuzz", "--seed", 3, "--examples", 30, "-d", "out", *SERVER, *tools)
    assert (done.returncode, done.stderr) == (1, "")
    assert called(tmp_path) == {"crashes", "sound", "refuses_all", "${1/0}"}
    for line in (
        "PASS sound: 30 calls with seed 3: 30 accepted.",
        "SKIP, as not marked read-only: writes, unmarked",
        "SKIP, as not marked closed-world: fetches",
        "UNTESTED refuses_all",
        '    Call Tool With JSON    crashes    {"count": 7}',
        "Tools: 2 passed, 1 failed, 1 untested, 3 skipped. To repeat the run, add --seed 3",
    ):
        assert line in done.stdout.splitlines()
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        "log.html",
        "report.html",
        "output.xml",
        "xunit.xml",
    }
    cases = [case.get("name") for case in ET.parse(tmp_path / "out" / "xunit.xml").findall("testcase")]
    assert cases == ["writes", "fetches", "unmarked", "crashes", "sound", "refuses_all", "${1/0}"]


@pytest.mark.parametrize(("tool", "code"), [("writes", 0), ("refuses_all", 1)])
def test_a_named_tool_is_the_only_one_called_and_must_be_tested(tool, code, tmp_path):
    done = rfmcp(tmp_path, "fuzz", "--tool", tool, "--examples", 5, *SERVER, "sound", tool)
    assert (done.returncode, called(tmp_path)) == (code, {tool})


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([*SERVER, "writes", "unmarked"], "Name those that may really run with --tool. It has: writes, unmarked"),
        (["--tool", "suond", *SERVER, "sound"], "Did you mean 'sound'?"),
        (["--examples", 0, *SERVER, "sound"], "from 1 to 10,000"),
        ([*SERVER, "impossible"], "No tool was tested."),
    ],
)
def test_it_exits_with_2_if_nothing_is_called(args, said, tmp_path):
    done = rfmcp(tmp_path, "fuzz", *args)
    assert (done.returncode, called(tmp_path)) == (2, set())
    assert said in done.stderr


def test_a_tool_that_asks_for_input_is_not_blamed(tmp_path):
    shutil.copy(ROOT / "docs" / "examples" / "server.py", tmp_path)
    for protocol in ("2026-07-28", "2025-11-25"):
        options = ["--tool=deliver", "--tool=write_advert", "--examples=3", f"--protocol={protocol}"]
        done = rfmcp(tmp_path, "fuzz", *options, "--", "python", "server.py")
        tests = Run(tmp_path / "results", done.returncode, done.stdout).tests
        for tool in ("deliver", "write_advert"):
            assert tests[tool].message.startswith("Nothing was tested")
            assert "capabilities=" in tests[tool].message
