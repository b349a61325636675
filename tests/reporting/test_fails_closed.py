"""Killed runs, and final passes that can't finish. Every secret in these suites holds the word LEAK."""

import re
import signal
import sys
from pathlib import Path

import pytest
from harness import run_robot, run_suite, write_suite
from reporting.test_output_files import leaks

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

LEARNT_LATE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    trouble.py

    *** Test Cases ***
    Test
        Log    LEAK-learnt-late-1
        Evaluate    robot.api.types.Secret("LEAK-learnt-late-1")
        Arrange
"""
DURING_THE_PASS = """
import errno, os, resource, signal
from RobotMCPLibrary.reporting import output_xml

def arrange():
    mask = output_xml.mask
    def troubled(*args, **named):
        {}
        mask(*args, **named)
    output_xml.mask = troubled
"""


def troubled_run(folder, trouble):
    (folder / "trouble.py").write_text(trouble)
    (folder / "private").mkdir()
    return run_suite(folder, LEARNT_LATE, "-x", "xunit.xml", env={"TMPDIR": str(folder / "private")})


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_waits_for_the_pass(tmp_path, name):
    prepare = "signal.signal(signal.SIGINT, signal.default_int_handler); signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    trouble = DURING_THE_PASS.format(f"os.kill(os.getpid(), signal.{name})")
    run = troubled_run(tmp_path, f"{trouble}    {prepare}")
    assert run.code == (253 if name == "SIGINT" else -getattr(signal, name)), run.console
    assert run.messages("Test")[0] == "<secret>"
    assert leaks(run.output) == {}


@posix_only
@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("raise MemoryError", "MemoryError"),
        # The kernel then refuses every write, as it does on a full disk.
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))", "File too large"),
    ],
)
def test_a_pass_that_fails_withholds_the_output(tmp_path, trouble, cause):
    run = troubled_run(tmp_path, DURING_THE_PASS.format(trouble))
    assert run.code == 252, run.console
    assert list(run.output.iterdir()) == []
    assert cause in run.console
    assert "No log or report is written" in run.console
    kept = Path(re.search("it is moved to '(.*?)'", run.console)[1])
    assert "</robot>" in kept.read_text("utf-8")
    assert kept.parent.stat().st_mode & 0o077 == 0


READ_ONLY_FOLDER = """
import os, sys

def arrange():
    # Permissions don't bind root, so the refusal is played by an audit hook.
    def refuse(event, args):
        makes_a_file = event == "open" and isinstance(args[2], int) and args[2] & os.O_CREAT
        if event in ("os.rename", "os.remove") or (makes_a_file and not os.path.exists(args[0])):
            if os.path.basename(os.path.dirname(args[0])) == "output" and (makes_a_file or os.path.exists(args[0])):
                raise PermissionError(13, "Permission denied")
    sys.addaudithook(refuse)
"""


@posix_only
def test_in_a_read_only_folder_the_output_is_copied_and_emptied(tmp_path):
    run = troubled_run(tmp_path, READ_ONLY_FOLDER)
    assert run.code == 252, run.console
    assert {path.name: path.read_bytes() for path in run.output.iterdir()} == {"output.xml": b""}
    assert "</robot>" in Path(re.search("it is moved to '(.*?)'", run.console)[1]).read_text("utf-8")


@posix_only
@pytest.mark.parametrize(("name", "output"), [("SIGKILL", "output.xml"), ("SIGHUP", "output.json")])
def test_a_killed_run_holds_no_secret_that_was_known(tmp_path, name, output):
    write_suite(tmp_path, "Imports The Library\n    No Operation", "a.robot")
    other = f"""
        *** Test Cases ***
        Named LEAK-known-1
            [Documentation]    LEAK-known-1
            [Tags]    LEAK-known-1
            ${{token}}=    Evaluate    "2-dengissa-KAEL"[::-1]
            VAR    ${{value}}    LEAK-known-1
            FOR    ${{item}}    IN    LEAK-known-1
                IF    $item == "LEAK-known-1"    Embeds LEAK-known-1
            END
            WHILE    $value != "LEAK-known-1"    on_limit_message=LEAK-known-1
                No Operation
            END
            TRY
                Fail    LEAK-known-1
            EXCEPT    LEAK-known-1
                Create Dictionary    password=LEAK-typed-3
            END
            GROUP    LEAK-known-1
                Fail    LEAK-known-1
            END
        Is Killed
            Log    ${{{{"x" * 300_000}}}}
            Evaluate    signal.signal(signal.SIGHUP, signal.SIG_DFL) or os.kill(os.getpid(), signal.{name})

        *** Keywords ***
        Embeds ${{text}}
            RETURN    LEAK-known-1
    """
    write_suite(tmp_path, other, "b.robot")
    options = ["-o", output, "-b", "debug.txt", "-v", "KEY: Secret:LEAK-known-1"]
    run = run_robot(tmp_path, *options, "a.robot", "b.robot")
    assert run.code == -getattr(signal, name), run.console
    assert (run.output / output).read_text("utf-8").count("secret") > 20
    assert leaks(run.output) == {}
    assert "LEAK" not in run.console
