"""Runs the commands in docs/ci.md: on suites/, and on a few suites with pictures, leftovers and partial coverage."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from harness import ROOT, Run, environment, run_robot, write_suite

SERIAL, PROCESSES, SHARD, MERGE = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "ci.md").read_text("utf-8"), re.S)
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
NAMES = ["a", "b", "c", "d"]
# Each suite calls one of four tools, so only the whole run has the coverage that they all ask for.
SUITE = """
    *** Settings ***
    Library    OperatingSystem
    Library    RobotMCPLibrary    keep=True

    *** Test Cases ***
    Test NAME
        ${fake}=    Start Fake HTTP Server
        FOR    ${tool}    IN    a    b    c    d
            Add Fake Tool    ${fake}    ${tool}    content=[{"type": "image", "mimeType": "image/png", "data": "PIXEL"}]
        END
        Connect To MCP Server    ${fake}
        Call Tool    NAME
        Register Cleanup    Call Tool    NAME
        Create File    ${OUTPUT_DIR}/browser/screenshot/NAME.png    NAME
        Log    <img src="browser/screenshot/NAME.png">    html=True
""".replace("PIXEL", PIXEL)
INIT = "*** Settings ***\nLibrary    RobotMCPLibrary\nSuite Teardown    Tool Coverage Should Be At Least    60%\n"


def shell(command, folder, **env):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 1200}
    done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment(**env), **options)
    return Run(folder / "results", done.returncode, done.stdout)


def serial(project):
    return shell(SERIAL, project)


def processes(project):
    return shell(PROCESSES, project)


def machines(project):
    """Each shard runs in a copy of its own, at the same time."""
    copies = {shard: shutil.copytree(project, project.with_name(f"machine-{shard}")) for shard in "12"}
    with ThreadPoolExecutor() as pool:
        for run in pool.map(lambda shard: shell(SHARD, copies[shard], SHARD=shard), copies):
            assert run.code == 0, run.console
            shutil.copytree(run.output, project / "results", dirs_exist_ok=True)
    return shell(MERGE, project)


def coverage(run):
    properties = ElementTree.parse(run.output / "xunit.xml").iter("property")
    (table,) = [entry.get("value") for entry in properties if entry.get("name").startswith("Tool coverage")]
    return table


@pytest.mark.parametrize("recipe", [serial, processes, machines])
def test_pictures_leftovers_and_coverage_are_right_in_the_report(recipe, tmp_path):
    (suites := tmp_path / "project" / "suites").mkdir(parents=True)
    write_suite(suites, INIT, "__init__.robot")
    for name in NAMES:
        write_suite(suites, SUITE.replace("NAME", name), f"{name}.robot")
    run = recipe(suites.parent).assert_passed()

    for name in NAMES:
        log = "".join(run.messages(f"Test {name}"))
        assert f"data:image/png;base64,{PIXEL}" in log
        (screenshot,) = re.findall(r'src="(browser/[^"]+)"', log)
        assert (run.output / screenshot).read_text() == name
    files = [json.loads(file.read_bytes()) for file in run.output.glob("leftovers-*.json")]
    assert sorted(entry["cleanup"][1] for file in files for entry in file["leftovers"]) == NAMES
    assert re.findall(r"^\| (\w+) \| (\d+) \|", coverage(run), re.M) == [(name, "1") for name in NAMES]


def test_our_suites_pass_in_shards_and_merge_into_one_report(tmp_path):
    for folder in ("suites", "resources", "fakes"):
        shutil.copytree(ROOT / folder, tmp_path / "project" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    run = machines(tmp_path / "project").assert_passed()
    expected = run_robot(tmp_path, "--dryrun", ROOT / "suites").result.suite.all_tests
    merged = [test for test in run.result.suite.all_tests if "tool-coverage" not in test.tags]
    assert sorted(test.full_name for test in merged) == sorted(test.full_name for test in expected)
    assert "calculator_add" in coverage(run)
    assert list(run.output.glob("leftovers-*")) == []
