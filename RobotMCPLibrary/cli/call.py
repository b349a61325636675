"""`rfmcp call`: calls one tool, and prints its result and the Robot lines that would repeat it."""

import argparse
from typing import TYPE_CHECKING

from ..errors import Failure, RpcError, UsageError
from ..masking import secrets
from ..protocol.error_codes import MISSING_CAPABILITY
from ..values.json_values import Json
from . import console, exploring

if TYPE_CHECKING:
    from ..client.connection import Connection

_ANSWERING = (
    "With rfmcp call, give one --answer for each form: decline shows its fields, and a JSON object fills them in. "
    "Sampling, roots and tasks need a suite."
)


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "call",
        help="call a tool, and get the Robot lines that test it",
        description="Calls a tool, which really runs. It prints the result, and the Robot lines that repeat the call "
        "and assert on it. As in Call Tool, NAME=VALUE is converted by the tool's schema, and NAME:=JSON is exact.",
        epilog="The exit code is 1 if the tool answers with an error or the server fails, 2 if the command is wrong.",
    )
    exploring.add_options(parser, "TOOL [NAME=VALUE ...]")
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        help="to the server's next form: accept, decline, cancel, or its fields as a JSON object",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..schema import conversion
    from ..servers.recordings import hiding
    from ..servers.recordings.entries import TOOL_CALL, Recorded
    from . import call_forms, call_report

    words = exploring.own_words(options)
    if not words:
        raise UsageError("Name the tool to call. rfmcp tools lists them.")
    name = words[0]
    typed = _arguments(words[1:])
    steps = call_forms.queue(options.answer)
    with exploring.connected(options, ["elicitation"] if options.answer else []) as (connection, seconds):
        tool = exploring.listed_tool(connection, name, seconds)
        arguments = conversion.convert(typed, tool.get("inputSchema"), seconds)
        try:
            answer, error = _call(connection, name, arguments, seconds)
        except Failure as failure:
            asked_for_more = len(connection.inbound.requests.all(None)) > len(options.answer)
            raise failure.add(_ANSWERING if asked_for_more else "") from None
        call = hiding.hidden(Recorded(TOOL_CALL, {"name": name, "arguments": arguments}, steps=steps, **answer))
        if options.json:
            console.show_json({"error": call.error} if call.error else call.result)
        else:
            console.show(call_report.report(call, tool, connection))
        if error:
            raise error
        if len(steps) < len(options.answer):
            raise Failure(f"The tool ran, but never asked for {len(options.answer) - len(steps)} of the answers.")
    return 0


def _arguments(words: list[str]) -> dict[str, str]:
    arguments: dict[str, str] = {}
    for number, word in enumerate(words, 1):
        name, has_value, value = word.partition("=")
        if not has_value or not name:
            # It isn't shown, since it may be the rest of a password.
            raise UsageError(f"Argument {number} is not NAME=VALUE or NAME:=JSON. A value with spaces needs quotes.")
        if name in arguments:
            raise UsageError(f"Argument '{secrets.quote(name)}' is given twice.")
        if secrets.MASK in value:
            raise UsageError(f"Argument '{secrets.quote(name)}' holds '{secrets.MASK}', which is only a secret's mask.")
        secrets.learn({name.removesuffix(":"): value})
        arguments[name] = value
    return arguments


def _call(connection: "Connection", name: str, arguments: Json, seconds: float) -> tuple[Json, Failure | None]:
    """Returns the answer's `result` or `error` under that key, and the failure that either kind of error makes."""
    from ..runtime import loop

    try:
        result = loop.run(connection.call_tool(name, arguments, seconds))
    except RpcError as error:
        if error.code == MISSING_CAPABILITY:
            raise error.add(_ANSWERING) from None
        return {"error": error.error}, error
    return {"result": result.raw}, result.error
