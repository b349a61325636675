"""Holding a server to a stored contract."""

from pathlib import Path
from typing import Any

from robot.api import logger

from ..client import registry
from ..errors import Failure, UsageError
from ..runtime import loop
from ..runtime.settings import UPDATE_CONTRACTS
from ..values.booleans import parse_boolean
from .base import Keywords, keyword, parsed

_UPDATE = "run with -v RFMCP_UPDATE_CONTRACTS:True"


class ContractKeywords(Keywords, tag="Checks"):
    @keyword("Server Should Match Contract")
    def server_should_match_contract(self, path: Path, *, exact: Any = False) -> None:
        """Compares the server's tools, resources and prompts with the contract file at `path`.

        A breaking change fails: something removed, a new required argument, narrower input, wider output.
        Compatible changes and changed descriptions warn, or fail with `exact=True`.

        A missing file fails. `-v RFMCP_UPDATE_CONTRACTS:True` writes the file instead of comparing with it.

        ```robotframework
        Connect To MCP Server    python    server.py
        Server Should Match Contract    ${CURDIR}/contracts/shop.json
        ```
        """
        from ..contracts import capture, compare, contract_file

        exact, updating = parsed("exact", exact, parse_boolean), self.settings[UPDATE_CONTRACTS]
        connection = registry.connection()
        if not path.exists() and not updating:
            raise Failure(f"Contract '{path}' does not exist. To write it, {_UPDATE}.")
        try:
            stored = capture.masked(contract_file.read(path)) if path.exists() else None
        except UsageError as error:
            raise UsageError(f"{error} It is left as it is: to have it written anew, delete it first.") from None
        live = loop.run(capture.take(connection, self.seconds(connection=connection)))
        changes = compare.compare(stored, live) if stored else []
        report = compare.describe(changes)
        if updating:
            contract_file.write(path, live)
            report = f"{report}\n{capture.caution(live)}".strip()
            # A warning, so that a run which compares nothing is never taken for one that does.
            logger.warn(f"Contract '{path}' is written from server '{connection.label}'.\n{report}".strip())
        elif changes:
            breaks = any(change.kind == "breaking" for change in changes)
            heading = f"{connection.subject} {'breaks' if breaks else 'differs from'} the contract '{path}'."
            message = f"{heading}\n{report}\nIf that is intended, {_UPDATE}."
            if breaks or exact:
                raise Failure(message)
            logger.warn(message)
