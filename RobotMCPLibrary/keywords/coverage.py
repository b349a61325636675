"""The keyword that holds a run to a share of each server's tools."""

from robot.api import logger

from ..errors import Failure, UsageError
from ..lifetime import robot_internals
from ..runtime import tool_usage
from .base import Keywords, keyword, parsed


class CoverageKeywords(Keywords, tag="Reports"):
    @keyword("Tool Coverage Should Be At Least")
    def tool_coverage_should_be_at_least(self, percent: float | str, server: str | None = None) -> None:
        """Fails unless the run has so far called `percent` of the tools that each server listed.

        `server` picks one server, by the name that it gives itself. A call counts whether or not it succeeded.
        To judge a whole run, use this keyword as the `Suite Teardown` of the top folder's `__init__.robot`.

        No process of pabot sees all calls. There the keyword leaves the verdict to the merged result, and needs
        `--prerebotmodifier RobotMCPLibrary.reporting.ToolCoverage`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=2    b=3
        Tool Coverage Should Be At Least    50%
        ```
        """
        from ..reporting import coverage

        requirement = tool_usage.Requirement(parsed("percent", percent, _parse_percent), server)
        if coverage.in_pabot():
            if not any("ToolCoverage" in modifier for modifier in robot_internals.pre_rebot_modifiers()):
                raise UsageError(
                    "Under pabot, only the merged result knows the tool coverage. "
                    f"Add the option --prerebotmodifier {coverage.MODIFIER}"
                )
            tool_usage.requirements.add(requirement)
            logger.info("Coverage is judged when pabot's results are merged: see the suite 'Tool Coverage'.")
            return
        problem = coverage.shortfall(tool_usage.snapshot(), requirement)
        if problem:
            raise Failure(problem)


def _parse_percent(value: object) -> float:
    text = str(value).strip()
    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        percent = -1
    if not 0 <= percent <= 100:
        raise ValueError("expected a percentage from 0 to 100, such as 80%")
    if 0 < percent <= 1 and not text.endswith("%"):
        raise ValueError(f"write {percent * 100:g}% or {percent:g}%, whichever is meant")
    return percent
