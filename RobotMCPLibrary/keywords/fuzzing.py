"""The keyword that calls a tool with arguments that nobody wrote."""

from typing import TYPE_CHECKING, Any

from robot.api import logger

from ..client import registry
from ..client.connection import Connection
from ..errors import Failure
from ..masking.secrets import quote
from ..runtime import loop
from ..values.json_values import Json
from .base import Keywords, keyword
from .tools import revealed

if TYPE_CHECKING:
    from ..authoring.generated.trial import Tally


class FuzzingKeywords(Keywords, tag="Checks"):
    @keyword("Tool Should Survive Generated Arguments")
    def tool_should_survive_generated_arguments(
        self, name: str, /, *, examples: int = 100, seed: int | None = None, **arguments: Any
    ) -> int:
        """Calls a tool with valid arguments made from its input schema: first the edges, then random ones.

        It fails on a crash, a hang, an internal error, an unhandled exception, a breach, or output that breaks its
        schema. The failure has the smallest such call that was found, as a line to paste, and the `seed` that repeats
        the run. A refusal is fine, unless every call is refused. A stdio server that crashes or hangs is started again.

        `arguments` are held fixed, and are typed as for `Call Tool`. For one that has one of this keyword's names,
        write JSON: `seed:=5`. `examples` is the most calls to make, and the number made is returned.

        The tool really runs, so use a server whose data you can lose. Generated URLs, hosts and mail addresses are
        under `.invalid`. This keyword needs the extra `[fuzz]`.

        ```robotframework
        Connect To MCP Server    python    server.py
        Tool Should Survive Generated Arguments    add
        Tool Should Survive Generated Arguments    list_products    cursor=0    examples=20    seed=7
        ```
        """
        from ..authoring.generated import random_values, trial
        from ..client.tools import nearest

        random_values.require_installed()
        trial.check_examples(examples)
        connection = registry.begin_call()
        seconds = self.seconds(None, connection)
        tool = loop.run(connection.tools.find(name, seconds))
        if tool is None:
            names = [listed["name"] for listed in loop.run(connection.tools.list(seconds))]
            raise Failure(f"{connection.subject} lists no tool '{quote(name)}'. {nearest(name, names)}")
        seed = trial.new_seed() if seed is None else seed
        return try_and_log(connection, tool, revealed(arguments), examples, seed, seconds).calls


def try_and_log(connection: Connection, tool: Json, fixed: Json, examples: int, seed: int, seconds: float) -> "Tally":
    from ..authoring.generated.trial import NotSurvived, Trial

    # This comes first, since a test's timeout may cut the run short.
    logger.info(f"The seed is {seed}.")
    try:
        tally = Trial(connection, tool, seed, seconds).run(fixed, examples)
    except NotSurvived as failure:
        logger.info(failure.line)
        raise
    logger.info(str(tally))
    # Among these, a reader may spot an exception in words that we don't know.
    for refusal, count in tally.refusals.most_common(10):
        logger.info(f"Refused {count} of them: {refusal}")
    for warning in tally.warnings:
        logger.warn(warning)
    return tally
