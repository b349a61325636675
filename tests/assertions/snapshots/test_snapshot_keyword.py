import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, Run, environment, run_suite, write_suite

from RobotMCPLibrary.protocol.revisions import REVISIONS

SHOP = (ROOT / "docs" / "examples" / "server.py").as_posix()
UPDATE = ("-v", "RFMCP_UPDATE_SNAPSHOTS:True")
KEY = "Zq8xV2mK9pLw4Rt7"
MATCH = "Result Should Match Snapshot"


def case(name, *steps):
    return "\n    ".join([name, *steps]) + "\n"


def answering(name, data, *steps):
    fake = ["${fake}=    Start Fake HTTP Server", f"Add Fake Tool    ${{fake}}    get    data={json.dumps(data)}"]
    return case(name, *fake, "Connect To MCP Server    ${fake}    alias=shop", "Call Tool    get", *steps)


def test_one_snapshot_serves_every_revision_and_transport(tmp_path):
    requests = [
        "Call Tool    get_product    name=teapot",
        "Call Tool    get_picture    name=teapot",
        "Call Tool And Ignore Error    get_product    name=sofa",
        "Read Resource    shop://products/mug",
        "Get Prompt    review    product=mug",
        "List Prompts",
    ]
    steps = [step for n, request in enumerate(requests) for step in (request, f"{MATCH}    snapshots/{n}.json")]
    suite = case("Written", "VAR    ${RFMCP_UPDATE_SNAPSHOTS}    True    scope=TEST")
    suite += case("", f"Connect To MCP Server    python    {SHOP}", *steps)
    for revision in REVISIONS:
        suite += case(revision, f"Connect To MCP Handlers    {SHOP}:server    protocol={revision}", *steps)
    proxy = f"${{proxy}}=    Start MCP Proxy    python    {SHOP}"
    suite += case("HTTP", proxy, "Connect To MCP Server    ${proxy.url}", *steps)
    run = run_suite(tmp_path, suite).assert_passed()
    assert [warning.endswith("and not compared.") for warning in run.errors] == [True] * len(requests)
    assert sorted(file.name for file in (tmp_path / "snapshots").iterdir()) == [f"{n}.json" for n in range(6)]


def test_a_snapshot_through_its_life(tmp_path):
    user = {"id": 1, "name": "Ann", "ticket": KEY}
    match = f"{MATCH}    user.json    ignore=" + json.dumps(["$.id", "$.ticket"])
    off = ["0", "false", "${EMPTY}"]
    suite = [
        answering(f"Off {n}", user, f"VAR    ${{RFMCP_UPDATE_SNAPSHOTS}}    {off[n]}    scope=TEST", match)
        for n in range(3)
    ]
    suite += [
        answering("First", user, match),
        answering("Second", user | {"id": 2}, match),
        answering("Other", user | {"name": "Bob"}, match),
        answering("Unignored", user, f"{MATCH}    late.json"),
        case("Learns", f"VAR    ${{password}}    {KEY}"),
    ]
    run = run_suite(tmp_path, "".join(suite), env={"RFMCP_UPDATE_SNAPSHOTS": "1"})
    path = tmp_path / "user.json"
    missing = f"Snapshot '{path}' does not exist. To write it, run with -v RFMCP_UPDATE_SNAPSHOTS:True."
    assert [test.message for test in run.tests.values()][:5] == [missing] * 3 + ["", ""]
    assert run.tests["Other"].message.startswith(f"Snapshot '{path}' was written by test 'Suite.First' in this run")
    assert len(run.errors) == 3
    assert json.loads((tmp_path / "late.json").read_text())["result"]["structuredContent"]["ticket"] == {
        "$secret": "string"
    }

    given = ["${user}=    Call Tool    get", "List Tools", match + "    result=${user}"]
    suite = answering("Same", user | {"id": 3}, *given) + answering("Leaks", user | {"password": "tiger"}, match)
    run = run_suite(tmp_path, suite)
    assert (run.tests["Same"].status, run.errors) == ("PASS", [])
    assert run.tests["Leaks"].message.splitlines() == [
        f"The result of tools/call 'get' on server 'shop' differs from the snapshot '{path}':",
        "  $.password: is new, got '<secret>'",
        "If that is intended, run with -v RFMCP_UPDATE_SNAPSHOTS:True.",
    ]


def test_under_pabot_one_process_writes_a_file_and_the_others_must_agree(tmp_path):
    def pabot(*names):
        tests = [answering(f"Test {n}", {"name": name}, f"{MATCH}    user.json") for n, name in enumerate(names)]
        write_suite(tmp_path, "".join(tests))
        command = [Path(sys.executable).with_name("pabot"), "--no-pabotlib", "--testlevelsplit", "--processes", "2"]
        command += ["--outputdir", "output", *UPDATE, "suite.robot"]
        subprocess.run(command, cwd=tmp_path, env=environment(), check=False, timeout=300)
        tests = Run(tmp_path / "output", 0, "").tests.values()
        return [name for name, test in zip(names, tests, strict=True) if test.passed]

    (winner,) = pabot("Ann", "Bob")
    assert winner in (tmp_path / "user.json").read_text()
    assert pabot("Cy", "Cy") == ["Cy", "Cy"]
    assert "Cy" in (tmp_path / "user.json").read_text()


@pytest.mark.parametrize("listing", ["List Prompts", "List Tools"])
def test_a_returned_list_has_the_snapshot_of_its_result(listing, tmp_path):
    connect = f"Connect To MCP Server    python    {SHOP}"
    run_suite(tmp_path, case("Writes", connect, listing, f"{MATCH}    p.json"), *UPDATE).assert_passed()
    steps = [f"${{items}}=    {listing}", "List Resources", f"{MATCH}    p.json    result=${{items}}"]
    run_suite(tmp_path, case("Compares", connect, *steps)).assert_passed()
