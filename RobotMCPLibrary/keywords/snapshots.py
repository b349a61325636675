"""The keyword that holds a result to a stored snapshot."""

from pathlib import Path
from typing import Any

from robot.api import logger

from ..assertions.paths import paths_in
from ..assertions.time_limit import TimeLimit
from ..client import registry
from ..client.results import Result
from ..lifetime import robot_internals
from ..runtime import collector
from ..runtime.settings import UPDATE_SNAPSHOTS
from .argument_types import Names
from .base import Keywords, keyword
from .listed import Listed


class SnapshotKeywords(Keywords, tag="Results"):
    @keyword("Result Should Match Snapshot")
    def result_should_match_snapshot(
        self, file: Path, ignore: Names = "", *, result: Result | list[Any] | None = None
    ) -> None:
        """Compares the whole of the latest result, or of `result`, with a file. So a field that is added fails too.

        JSON inside text is compared as JSON, and binary content by its digest. No secret is stored.

        `ignore` names values that may vary: a JSONPath as in `Get Result Value`, or a list of them. Each value must
        still be there, with the same type, and a path that matches nothing fails. `result:$._meta.id` looks outside
        the data.

        A missing file fails. `-v RFMCP_UPDATE_SNAPSHOTS:True` writes the file instead of comparing with it, and
        warns. A relative path starts where `robot` was started.

        ```robotframework
        Connect To MCP Server    python    server.py
        Call Tool    get_product    name=teapot
        Result Should Match Snapshot    ${CURDIR}/snapshots/teapot.json    ignore=$.price
        ```
        """
        from ..assertions.snapshots import verdict

        path = Path(file).absolute()
        ignored = paths_in(ignore)
        found = registry.result(result.result if isinstance(result, Listed) else result)
        limit = TimeLimit(self.seconds(None, registry.peek()))
        with collector.paused():
            if self.settings[UPDATE_SNAPSHOTS]:
                logger.warn(verdict.update(path, found, ignored, limit, _output_folder_under_pabot()))
            else:
                verdict.judge(path, found, ignored, limit)


def _output_folder_under_pabot() -> Path | None:
    if robot_internals.variable("PABOTQUEUEINDEX") is None:
        return None
    return Path(robot_internals.variable("OUTPUT_DIR"))
