"""The Robot suite that `rfmcp fuzz` runs: one test for each tool."""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from robot.api import SkipExecution
from robot.libraries.BuiltIn import BuiltIn
from robot.result import Result

from ..authoring.cells import cell
from ..authoring.generated.trial import Untested
from ..client.connection import Connection
from ..errors import UsageError
from ..keywords.fuzzing import try_and_log
from ..masking.secrets import mask, quote
from ..reporting import log
from ..runtime import loop
from ..values.json_values import Json
from . import reports


def _progress_bar() -> Progress:
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    return Progress(
        *columns,
        console=Console(file=sys.stderr),  # While a keyword runs, `sys.stderr` is Robot's.
        disable=not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


@dataclass
class Run:
    """What the command and the suite's keywords share. `skipped` has the reason for each tool that isn't called."""

    connection: Connection
    tools: list[Json]
    skipped: dict[str, str]
    examples: int
    seed: int
    seconds: float
    are_named: bool
    progress: Progress = field(default_factory=_progress_bar)


class Fuzzing:
    """This library has the suite's keywords."""

    ROBOT_LIBRARY_SCOPE = "SUITE"

    def __init__(self, run: Run) -> None:
        self._run = run

    def describe_the_run(self) -> None:
        log.flush()
        BuiltIn().set_suite_metadata("Server", self._run.connection.label)
        BuiltIn().set_suite_metadata("Seed", str(self._run.seed))

    def call_with_generated_arguments(self, number: int) -> None:
        """Does what `Tool Should Survive Generated Arguments` does, for the tool in that place of the list."""
        run = self._run
        tool = run.tools[number]
        if tool["name"] in run.skipped:
            raise SkipExecution(run.skipped[tool["name"]])
        if not run.connection.is_connected:
            raise SkipExecution("the server is down")
        (task,) = run.progress.task_ids
        run.progress.update(task, description=mask(quote(tool["name"], 60)))
        try:
            tally = try_and_log(run.connection, tool, {}, run.examples, run.seed, run.seconds)
        except Untested as failure:
            if run.are_named:
                raise
            BuiltIn().set_tags("untested")
            raise SkipExecution(str(failure)) from None
        finally:
            run.progress.advance(task)
            log.flush()
        BuiltIn().set_test_message(str(tally))

    def disconnect(self) -> None:
        try:
            loop.run(self._run.connection.close())
        finally:
            log.flush()


def run_suite(run: Run, folder: str) -> int:
    suite = reports.new_suite("MCP Fuzzing", Fuzzing, run)
    suite.setup.config(name="Describe The Run")
    suite.teardown.config(name="rfmcp.Disconnect")
    # After Ctrl-C, Robot fails each test that is left, which would read as if a skipped tool had run.
    for number, tool in sorted(enumerate(run.tools), key=lambda pair: pair[1]["name"] not in run.skipped):
        # Robot would evaluate a variable in a test's name.
        test = suite.tests.create(cell(quote(tool["name"], 200)))
        test.body.create_keyword("Call With Generated Arguments", args=[str(number)])
    output = Path(folder).absolute()
    run.progress.add_task("", total=len(run.tools) - len(run.skipped))
    with run.progress:
        result = reports.run(suite, output)
    print(mask(_summary(run, result, output)), flush=True)
    if result.return_code:
        return 1
    if not result.statistics.total.passed:
        raise UsageError("No tool was tested.")
    return 0


def _summary(run: Run, result: Result, output: Path) -> str:
    lines = []
    details = []
    skipped = defaultdict(list)
    counts: Counter[str] = Counter()
    for test in result.suite.tests:
        status = "UNTESTED" if "untested" in test.tags else test.status
        counts[status] += 1
        if status == "PASS":
            lines.append(f"PASS {test.name}: {test.message}")
        elif status == "SKIP":
            skipped[test.message].append(test.name)
        else:
            details.append(f"\n{status} {test.name}\n{test.message}")
    lines += [f"SKIP, as {reason}: {', '.join(names)}" for reason, names in skipped.items()]
    lines += details
    lines += [f"\nWARN {warning.message}" for warning in result.errors]
    words = {"PASS": "passed", "FAIL": "failed", "UNTESTED": "untested", "SKIP": "skipped"}
    tally = ", ".join(f"{counts[status]} {word}" for status, word in words.items() if counts[status])
    lines += ["", f"Tools: {tally}. To repeat the run, add --seed {run.seed}", f"Report: {output / 'report.html'}"]
    return "\n".join(lines).lstrip("\n")
