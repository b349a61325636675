"""Registered cleanups in real runs. `Note` appends to a file, which shows what ran and in which order."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Run, environment, run_robot, run_suite, write_suite

KEYWORDS = r"""
*** Keywords ***
Note
    [Arguments]    ${text}
    Append To File    ${EXECDIR}/notes    ${text}\n
"""
SETTINGS = "*** Settings ***\nLibrary    OperatingSystem\n"


def suite(tests, settings="Library    RobotMCPLibrary", keywords=""):
    return f"{SETTINGS}{settings}\n*** Test Cases ***\n{tests}{KEYWORDS}{keywords}"


def notes(folder):
    path = folder / "notes"
    return path.read_text().splitlines() if path.exists() else []


def leftovers(output):
    (path,) = output.glob("leftovers-*")
    return json.loads(path.read_text("utf-8"))["leftovers"]


MANY = suite(
    r"""
Order
    Register Cleanup    Note    order 3
    Register Cleanup    Note    order 2
    VAR    ${local}    order 1
    [Teardown]    Note    ${local}
Default Teardown
    Register Cleanup    Note    default 2
Teardown From A Variable
    Register Cleanup    Note    variable 2
    VAR    ${name}    Note
    [Teardown]    ${name}    variable 1
Teardown None
    Register Cleanup    Note    none 1
    [Teardown]    NONE
Teardown None From A Variable
    Register Cleanup    Note    empty 1
    [Teardown]    ${EMPTY}
Teardown That Asks For The Status
    Register Cleanup    Note    status 2
    Fail    On purpose
    [Teardown]    Run Keyword If Test Failed    Note    status 1
Teardown That Fails
    Register Cleanup    Note    failing 1
    [Teardown]    Fail    Teardown broke
Teardown That Passes The Execution
    Register Cleanup    Fail    Can't delete
    [Teardown]    Pass Execution    All is well
Registered In The Teardown
    No Operation
    [Teardown]    Register Cleanup    Note    late 1
Failing One Registered In The Teardown
    No Operation
    [Teardown]    Register Cleanup    Fail    Too late
Registered In A Cleanup
    Register Cleanup    Note    nested 2
    Register Cleanup    Register Cleanup    Note    nested 1
Registered In A Failing Setup
    [Setup]    Run Keywords    Register Cleanup    Note    setup 1    AND    Fail    Setup broke
    No Operation
Skipped
    Register Cleanup    Note    skipped 1
    Skip    Not today
Private Keyword
    Make Something
One Fails
    Register Cleanup    Note    others 2
    Register Cleanup    Fail    Record 7 is locked
    Register Cleanup    Note    others 1
    [Teardown]    NONE
One Hangs
    Register Cleanup    Note    hanging 1
    VAR    ${RFMCP_TIMEOUT}    0.1s    scope=TEST
    Register Cleanup    Sleep    5 min
    [Teardown]    NONE
Not Evaluated
    VAR    ${id}    \${{open('evaluated', 'w')}}
    Register Cleanup    Note    text ${id}
    Register Cleanup    Note    text=text ${id}
    Register Cleanup    Wait Until Keyword Succeeds    1x    0s    Note    text=text ${id}
    Register Cleanup    Note ${id} Too
    VAR    @{step}    Note    text ${id}
    VAR    &{named}    text=text ${id}
    Register Cleanup    @{step}
    Register Cleanup    Note    &{named}
    Register Cleanup    Register Cleanup    Note    text=text ${id}
    ${library} =    Get Library Instance    RobotMCPLibrary
    Evaluate    $library.register_cleanup("Note", "text " + $id)
Positional After Named
    Register Cleanup    Create File    path=made    text
Unknown Variable
    Register Cleanup    Note    ${nothing_of_the_kind}
Captured Now
    VAR    ${id}    captured 1
    Register Cleanup    Note    ${id}
    VAR    ${id}    captured 2
Unknown Keyword
    Register Cleanup    Nute    x
Wrong Arguments
    Register Cleanup    Note
Made Nothing
    No Operation
Made Nothing And Has No Teardown
    No Operation
    [Teardown]    NONE
Secret
    Register Cleanup    Refuse    password=correct-horse\=\=
    [Teardown]    NONE
For The Suite
    Register Suite Cleanup    Note    suite 2
""",
    "Library    RobotMCPLibrary\nResource    own.resource\nTest Teardown    Default\nSuite Teardown    Note    suite 1",
    r"""
Default
    IF    $TEST_NAME == 'Default Teardown'    Note    default 1
Note ${value} Too
    Note    text ${value}
Refuse
    [Arguments]    ${password}
    Fail    Refused ${password}
""",
)
RESOURCE = """
*** Keywords ***
Make Something
    Register Cleanup    Remove Something
Remove Something
    [Tags]    robot:private
    Note    private 1
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cleanups")
    write_suite(folder, RESOURCE, "own.resource")
    return run_suite(folder, MANY)


@pytest.mark.parametrize(
    ("topic", "count"),
    {
        "order": 3,
        "default": 2,
        "variable": 2,
        "none": 1,
        "empty": 1,
        "status": 2,
        "failing": 1,
        "late": 1,
        "nested": 2,
        "setup": 1,
        "skipped": 1,
        "private": 1,
        "others": 2,
        "hanging": 1,
        "captured": 1,
        "suite": 2,
    }.items(),
)
def test_what_runs_and_in_which_order(run, topic, count):
    ran = [note for note in notes(run.output.parent) if note.startswith(topic)]
    assert ran == [f"{topic} {number}" for number in range(1, count + 1)]


def test_outcomes(run):
    remains = "This cleanup failed, so its data remains: "
    assert {name: test.message for name, test in run.tests.items() if not test.passed} == {
        "Teardown That Asks For The Status": "On purpose",
        "Teardown That Fails": "Teardown failed:\nTeardown broke",
        "Teardown That Passes The Execution": f"Teardown failed:\n{remains}Fail    Can't delete\nCan't delete",
        "Failing One Registered In The Teardown": f"Teardown failed:\n{remains}Fail    Too late\nToo late",
        "Registered In A Failing Setup": "Setup failed:\nSetup broke",
        "Skipped": "Not today",
        "One Fails": f"Teardown failed:\n{remains}Fail    Record 7 is locked\nRecord 7 is locked",
        "One Hangs": f"Teardown failed:\n{remains}Sleep    5 min\nKeyword 'Sleep' did not finish in 200 milliseconds.",
        "Positional After Named": "Keyword 'RobotMCPLibrary.Register Cleanup' got positional argument after named "
        "arguments.",
        "Unknown Variable": "Variable '${nothing_of_the_kind}' not found.",
        "Unknown Keyword": "No keyword with name 'Nute' found. Did you mean:\n    Note",
        "Wrong Arguments": "Keyword 'Note' expected 1 argument, got 0.",
        "Secret": f"Teardown failed:\n{remains}Refuse    password=<secret>\nRefused <secret>",
    }


def test_cleanups_are_steps_after_the_teardown(run):
    steps = [(step.name, *step.args) for step in run.tests["Order"].teardown.body]
    assert steps == [("Note", "${local}"), ("Note", "order 2"), ("Note", "order 3")]


def test_a_test_that_made_nothing_is_left_alone(run):
    assert run.tests["Made Nothing"].teardown.name == "Default"
    assert not run.tests["Made Nothing And Has No Teardown"].has_teardown


def test_values_are_not_evaluated(run):
    assert notes(run.output.parent).count("text ${{open('evaluated', 'w')}}") == 8
    assert not (run.output.parent / "evaluated").exists()


def test_the_file_and_one_warning_say_what_remains(run):
    remaining = leftovers(run.output)
    assert [item["cleanup"][-1] for item in remaining] == [
        "Can't delete",
        "Too late",
        "Record 7 is locked",
        "5 min",
        "password=<secret>",
    ]
    assert remaining[2]["made_in"] == "Suite.One Fails"
    assert remaining[2]["reason"] == "Record 7 is locked"
    assert "correct-horse" not in json.dumps(remaining)
    (warning,) = run.errors
    assert str(next(run.output.glob("leftovers-*"))) in warning
    assert "- Fail    Record 7 is locked" in warning


def test_keep_mode_lists_what_was_made_and_a_later_run_names_the_file(tmp_path):
    text = suite("Makes\n    Register Cleanup    Note    id=7\n    Register Suite Cleanup    Note    id=8")
    kept = run_suite(tmp_path, text, "-v", "RFMCP_KEEP:True", "--console", "dotted").assert_passed()
    assert notes(tmp_path) == []
    assert kept.tests["Makes"].message == "Kept, by skipping these cleanups:\n- Note    id=7"
    assert kept.result.suite.message == "Kept, by skipping these cleanups:\n- Note    id=8"
    assert "- Note    id=7\n- Note    id=8" in kept.console
    assert [item["cleanup"] for item in leftovers(kept.output)] == [["Note", "id=7"], ["Note", "id=8"]]

    (file,) = kept.output.glob("leftovers-*")
    before = file.read_bytes()
    later = run_suite(tmp_path, text).assert_passed()
    assert later.errors == [f"An earlier run left data behind. Remove what {file} lists, and then that file."]
    assert later.console.index(file.name) < later.console.index("Makes")
    assert list(later.output.glob("leftovers-*")) == [file]
    assert file.read_bytes() == before
    assert notes(tmp_path) == ["id=7", "id=8"]


def test_every_way_of_importing(tmp_path):
    def test(name):
        return (
            f"{name}\n    Register Suite Cleanup    Note    {name} suite\n    Register Cleanup    Note    {name} test\n"
        )

    def importing(name):
        return test(name).replace("\n", "\n    Import Library    RobotMCPLibrary\n", 1)

    (folder := tmp_path / "suites").mkdir()
    write_suite(folder, "*** Settings ***\nLibrary    RobotMCPLibrary", "library.resource")
    twice = "Library    RobotMCPLibrary    AS    A\nLibrary    RobotMCPLibrary    keep=True    AS    B"
    setup = "Suite Setup    Register Cleanup    Note    parent"
    files = {
        "1": suite(importing("first mid-test"), ""),
        "2": suite("none\n    Note    none", ""),
        "3": suite(importing("again mid-test"), ""),
        "4": suite(test("resource"), "Resource    library.resource"),
        "5": suite("twice\n    A.Register Cleanup    Note    by A\n    B.Register Cleanup    Note    by B", twice),
        "6/1": suite("child\n    Note    child", ""),
        "6/__init__": f"{SETTINGS}Library    RobotMCPLibrary\n{setup}{KEYWORDS}",
    }
    (folder / "6").mkdir()
    for name, text in files.items():
        write_suite(folder, text, f"{name}.robot")
    run = run_robot(tmp_path, folder).assert_passed()
    assert notes(tmp_path) == [
        *("first mid-test test", "first mid-test suite", "none", "again mid-test test", "again mid-test suite"),
        *("resource test", "resource suite", "by A", "child", "parent"),
    ]
    assert run.tests["twice"].message == "Kept, by skipping these cleanups:\n- Note    by B"


@pytest.mark.parametrize(
    ("test", "teardown", "options"),
    [
        ("Register Suite Cleanup    Fail    Locked", "NONE", ()),
        ("No Operation", "Register Cleanup    Fail    Locked", ()),
        ("Register Suite Cleanup    Fail    Locked\nStops\n    Fatal Error", "Note    x", ["--skipteardownonexit"]),
    ],
    ids=["from a test", "from the teardown", "teardown skipped"],
)
def test_a_failed_suite_cleanup_fails_the_suites_tests(tmp_path, test, teardown, options):
    text = suite(f"Passes\n    {test}", f"Library    RobotMCPLibrary\nSuite Teardown    {teardown}")
    run = run_suite(tmp_path, text, *options)
    assert run.code == len(run.tests)
    assert run.tests["Passes"].failed
    assert run.tests["Passes"].message == (
        "Parent suite teardown failed:\nThis cleanup failed, so its data remains: Fail    Locked\nLocked"
    )
    assert notes(tmp_path) == []


def test_the_import_leaves_variables_that_need_a_later_import_alone(tmp_path):
    write_suite(tmp_path, "*** Variables ***\n${LATER}    value", "later.resource")
    settings = "Library    RobotMCPLibrary\nResource    later.resource\n*** Variables ***\n${EARLIER}    ${LATER}"
    run_suite(tmp_path, suite("Reads\n    Should Be Equal    ${EARLIER}    value", settings)).assert_passed()


def test_a_dry_run_does_nothing(tmp_path):
    text = suite("Makes\n    Register Cleanup    Note    x", "Library    RobotMCPLibrary\nSuite Teardown    Note    y")
    run = run_suite(tmp_path, text, "--dryrun", "-v", "RFMCP_STEP:True").assert_passed()
    assert run.result.suite.teardown.name == "Note"
    assert "Next step" not in run.console
    assert notes(tmp_path) == []


def test_several_runs_in_one_process_also_after_a_forced_stop_and_on_a_thread(tmp_path):
    write_suite(tmp_path, suite("Makes\n    Register Cleanup    Note    cleanup\n    [Teardown]    Note    own"))
    write_suite(tmp_path, suite("Exits\n    Register Cleanup    Note    x\n    Evaluate    sys.exit()"), "exits.robot")
    program = """if True:
        import robot, threading
        from robot.api import TestSuite
        from RobotMCPLibrary.runtime import scopes

        assert robot.run("exits.robot", outputdir="forced") == 253
        suite = TestSuite.from_file_system("suite.robot")
        assert [suite.run(outputdir="again").return_code for _ in range(2)] == [0, 0]
        thread = threading.Thread(target=suite.run)
        thread.start()
        thread.join()
        assert len(scopes.stack) == 1
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment(), check=True, timeout=120)
    assert notes(tmp_path) == ["own", "cleanup"] * 3
    assert [item["cleanup"] for item in leftovers(tmp_path / "forced")] == [["Note", "x"]]
    assert not list(tmp_path.glob("again/leftovers-*"))


def test_under_pabot_each_process_has_a_file_beside_the_merged_report(tmp_path):
    def pabot():
        command = [Path(sys.executable).with_name("pabot"), "--no-pabotlib", "--testlevelsplit", "--processes", "2"]
        command += ["--outputdir", "output", "-v", "RFMCP_KEEP:True", "suite.robot"]
        subprocess.run(command, cwd=tmp_path, env=environment(), check=True, timeout=300)
        return Run(tmp_path / "output", 0, "").assert_passed(), sorted(tmp_path.glob("output/leftovers-*"))

    write_suite(tmp_path, suite("".join(f"Test {n}\n    Register Cleanup    Note    {n}\n" for n in "123")))
    run, files = pabot()
    assert sorted(json.loads(file.read_text())["leftovers"][0]["cleanup"][1] for file in files) == ["1", "2", "3"]
    assert [sum(str(file) in warning for warning in run.errors) for file in files] == [1, 1, 1]
    assert len(run.errors) == 3

    for file in files:
        os.utime(file, (0, 0))
    run, all_files = pabot()
    assert len(all_files) == 6
    named = [warning for warning in run.errors if warning.startswith("An earlier run")]
    assert [sum(str(file) in warning for warning in named) for file in files] == [1, 1, 1]
    assert len(named) == 3
