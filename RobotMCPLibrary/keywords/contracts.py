"""The keyword that holds a server to a stored contract."""

from pathlib import Path

from robot.api import logger

from ..assertions.paths import paths_in
from ..client import registry
from ..runtime import loop
from ..runtime.settings import UPDATE_CONTRACTS
from ..values.booleans import parse_boolean
from .argument_types import Names, Switch
from .base import Keywords, keyword, parsed


class ContractKeywords(Keywords, tag="Checks"):
    @keyword("Server Should Match Contract")
    def server_should_match_contract(self, path: Path, *, exact: Switch = False, ignore: Names = "") -> None:
        """Compares the server's tools, resources and prompts with the contract file at `path`.

        A breaking change fails: something removed, a new required argument, narrower input, wider output.
        Compatible changes and changed descriptions warn, or fail with `exact=True`.

        `ignore` names parts that may vary: a JSONPath into the file, or a list of them. `$..description`
        matches that keyword, and no argument of that name.

        A missing file fails. `-v RFMCP_UPDATE_CONTRACTS:True` writes the file instead of comparing with it.

        ```robotframework
        Connect To MCP Server    python    server.py
        Server Should Match Contract    ${CURDIR}/contracts/shop.json
        Server Should Match Contract    ${CURDIR}/contracts/shop.json    ignore=$.tools[*].description
        ```
        """
        from ..contracts import capture, contract_file, verdict

        is_exact = parsed("exact", exact, parse_boolean)
        ignored = paths_in(ignore)
        connection = registry.connection()
        seconds = self.seconds(connection=connection)
        live = loop.run(capture.take(connection, seconds))
        if self.settings[UPDATE_CONTRACTS]:
            origin = contract_file.Origin.of(connection.revision, connection.capabilities)
            warning: str | None = verdict.update(Path(path), live, connection.label, ignored, seconds, origin)
        else:
            warning = verdict.judge(Path(path), live, connection.subject, ignored, seconds, exact=is_exact)
        if warning:
            logger.warn(warning)
