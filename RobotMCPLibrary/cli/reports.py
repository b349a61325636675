"""Runs a suite that a command has built, and writes Robot's reports."""

import io
from pathlib import Path

from robot.api import ExecutionResult, ResultWriter, TestSuite
from robot.result import Result

from ..errors import UsageError
from ..lifetime.robot_internals import DataError


def new_suite(name: str, library: type, argument: object) -> TestSuite:
    """Returns a suite with no tests, whose keywords are those of `library(argument)`."""
    suite = TestSuite(name)
    suite.resource.imports.library("RobotMCPLibrary")
    path = f"{library.__module__}.{library.__name__}"
    suite.resource.imports.library(path, args=[argument], alias="rfmcp")  # type: ignore[list-item]
    return suite


def run(suite: TestSuite, output: Path) -> Result:
    """Prints nothing."""
    try:
        suite.run(outputdir=output, console="none", stderr=io.StringIO())
        result: Result = ExecutionResult(output / "output.xml")
        ResultWriter(result).write_results(outputdir=output, xunit="xunit.xml", stdout=io.StringIO())
    except DataError as error:
        raise UsageError(str(error)) from None
    return result
