"""Runs the two sides of a row in turn, and checks that each run did its work."""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from robot.api import ExecutionResult

from RobotMCPLibrary.masking.secret_names import is_secret_name
from scripts import environments

from .rows import Python, Robot, Row, Side

HERE = Path(__file__).parent
RUN_SECONDS = 900
NPM_SERVERS = {"EVERYTHING": "@modelcontextprotocol/server-everything", "MEMORY": "@modelcontextprotocol/server-memory"}
# getrusage() would count the process that forked this one, and wait4() the servers that this one starts.
RECORD_PEAK = """
import atexit
def record_peak(path=__import__("os").path.abspath("status")):
    with open("/proc/self/status") as status, open(path, "w") as copy:
        copy.write(status.read())
atexit.register(record_peak)
"""


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def measure(row: Row, repeats: int) -> tuple[Cost, Cost]:
    """Returns the medians of `row.a` and `row.b`. They take turns to go first, so that a drift in load hits both."""
    a: list[Cost] = []
    b: list[Cost] = []
    for repeat in range(repeats):
        for side, costs in [(row.a, a), (row.b, b)][:: -1 if repeat % 2 else 1]:
            with tempfile.TemporaryDirectory() as folder:
                costs.append(run(side, Path(folder)))
    return _median(a), _median(b)


def _median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.mebibytes for c in costs))


def run(side: Side, folder: Path) -> Cost:
    command = _prepare(side, folder)
    env = environments.activated(Path(sys.executable))
    env = {name: value for name, value in env.items() if not name.startswith(("RFMCP_", "PYTHON"))}
    # One such variable of the machine's would turn masking on, also for the side that is to show life without it.
    env = {name: value for name, value in env.items() if not is_secret_name(name)}
    # A file, since a pipe would stay open for as long as any server that inherited it.
    with (folder / "console").open("w+", encoding="utf-8", errors="replace") as console:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=console, stderr=subprocess.STDOUT
        ) as process:
            code = _wait(process)
        seconds = time.perf_counter() - start
        console.seek(0)
        printed = console.read()
    if code:
        raise RunFailed(f"'{side.label}' exited with code {code}:\n{printed[-3000:]}")
    if isinstance(side, Robot):
        seconds = _checked_seconds(side, folder) or seconds
    elif side.timed:
        seconds = float(printed.splitlines()[-1])
    kibibytes = (folder / "status").read_text().split("VmHWM:")[1].split()[0]
    return Cost(seconds, int(kibibytes) / 1024)


def _wait(process: subprocess.Popen[bytes]) -> int:
    # wait(timeout) polls, in steps of up to 50 ms.
    limit = threading.Timer(RUN_SECONDS, process.kill)
    limit.start()
    try:
        return process.wait()
    finally:
        limit.cancel()


def _prepare(side: Side, folder: Path) -> list[str]:
    variables: dict[str, object] = {
        "PYTHON": sys.executable,
        "ROOT": str(environments.ROOT),
        "INSTANT": [sys.executable, "-S", str(HERE / "servers" / "instant.py")],
    }
    variables |= {name: environments.npm_program(pkg) for name, pkg in NPM_SERVERS.items() if name in side.text}
    assignments = "".join(f"{name} = {value!r}\n" for name, value in variables.items())
    if isinstance(side, Python):
        (folder / "side.py").write_text(RECORD_PEAK + assignments + side.text, "utf-8")
        return [sys.executable, "side.py"]
    (folder / "variables.py").write_text(assignments, "utf-8")
    (folder / "side.robot").write_text(side.text, "utf-8")
    python = str(environments.python_with(HERE / "peer.txt")) if side.peer else sys.executable
    robot = f"{RECORD_PEAK}from robot import run_cli; run_cli()"
    return [python, "-c", robot, "--variablefile", "variables.py", *side.arguments, "side.robot"]


def _checked_seconds(side: Robot, folder: Path) -> float | None:
    result = ExecutionResult(folder / "output.xml", include_keywords=False)
    tests = {test.name: test for test in result.suite.all_tests}
    problems = [f"{name}: {test.status}" for name, test in tests.items() if not test.passed]
    problems += [message.message for message in result.errors if message.level == "ERROR"]
    if problems:
        raise RunFailed(f"'{side.label}' did not pass: {'; '.join(problems)}")
    return tests[side.timed].elapsed_time.total_seconds() if side.timed else None
