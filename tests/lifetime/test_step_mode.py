"""Step mode, on a pseudo-terminal."""

import contextlib
import os
import pty
import select
import subprocess
import sys
import time

import pytest
from harness import Run, environment, robot_command, run_suite, write_suite

PROMPT = "Press Enter"
SUITE = """
*** Settings ***
Library    OperatingSystem
Library    RobotMCPLibrary

*** Test Cases ***
Steps
    [Setup]    Create File    made
    [Timeout]    ${LIMIT}
    Register Cleanup    Remove File    made
    Two Steps Inside
    FOR    ${n}    IN    1    2
        No Operation
    END
    Create File    last
    [Teardown]    No Operation

*** Keywords ***
Two Steps Inside
    Create File    second
    No Operation

*** Variables ***
${LIMIT}    NONE
"""
ON_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, folder, *options):
        self._output = folder / "output"
        self._ours, theirs = pty.openpty()
        command = robot_command(self._output, "-v", "RFMCP_STEP:True", *options, write_suite(folder, SUITE))
        self._robot = subprocess.Popen(
            [sys.executable, "-c", ON_TERMINAL, *command], stdin=theirs, cwd=folder, env=environment()
        )
        os.close(theirs)
        self._screen = ""

    def read_until(self, text):
        start = len(self._screen)
        while text not in self._screen[start:]:
            assert select.select([self._ours], [], [], 60)[0], self._screen
            self._screen += os.read(self._ours, 65536).decode()
        return self._screen[start:]

    def type(self, keys):
        os.write(self._ours, keys)

    def finish(self):
        self.read_until("Report:")
        return Run(self._output, self._robot.wait(60), self._screen)

    def close(self):
        self._robot.kill()
        self._robot.wait()
        os.close(self._ours)


def test_each_top_level_step_is_named_and_waits_for_enter_outside_the_tests_timeout(tmp_path):
    with contextlib.closing(Terminal(tmp_path, "-v", "LIMIT:2s")) as terminal:
        assert "Next step: Register Cleanup    Remove File    made" in terminal.read_until(PROMPT)
        terminal.type(b"\n")
        assert "Next step: Two Steps Inside" in terminal.read_until(PROMPT)
        time.sleep(2.2)
        assert not (tmp_path / "second").exists()
        terminal.type(b"\n")
        assert "Next step: FOR    ${n}    IN    1    2" in terminal.read_until(PROMPT)
        assert (tmp_path / "second").exists()
        terminal.type(b"\n")
        assert "Next step: Create File    last" in terminal.read_until(PROMPT)
        terminal.type(b"\n")
        assert terminal.finish().assert_passed().console.count(PROMPT) == 4
    assert not (tmp_path / "made").exists()


def test_ctrl_c_at_the_prompt_cleans_up(tmp_path):
    with contextlib.closing(Terminal(tmp_path)) as terminal:
        terminal.read_until(PROMPT)
        terminal.type(b"\n")
        terminal.read_until(PROMPT)
        assert (tmp_path / "made").exists()
        terminal.type(b"\x03")
        run = terminal.finish()
    assert run.tests["Steps"].message == "Execution terminated by signal"
    assert run.console.count(PROMPT) == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["output", "suite.robot"]


def test_with_empty_input_the_steps_are_named_without_waiting(tmp_path):
    run = run_suite(tmp_path, SUITE, env={"RFMCP_STEP": "true"}, timeout=60).assert_passed()
    assert run.console.count("Next step") == 4
    assert run.console.count("Standard input is closed") == 1


@pytest.mark.parametrize("setting", ["True", "False"])
def test_with_no_standard_input_at_all(tmp_path, setting):
    command = robot_command(tmp_path, "-v", f"RFMCP_STEP:{setting}", write_suite(tmp_path, SUITE))
    console = subprocess.check_output(["sh", "-c", '"$@" <&-', "sh", *command], cwd=tmp_path, text=True, timeout=60)
    assert console.count("Next step") == (4 if setting == "True" else 0)
