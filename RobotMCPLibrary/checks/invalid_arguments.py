"""Calls a tool with spoiled arguments, and sees whether the server refuses each call."""

import asyncio
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, get_args

from ..client.connection import Connection
from ..client.results import ToolResult
from ..client.tools import nearest
from ..errors import Failure, HttpError, RpcError, UsageError
from ..masking.secrets import quote
from ..protocol.error_codes import INTERNAL_ERROR
from ..schema import conversion, problems, spoiling, validation
from ..schema.attempts import Plan
from ..schema.bad_values import Kind
from ..values.json_values import Json, as_dict

_SIGNS_OF_A_CRASH = re.compile(
    r"""Traceback\ \(most\ recent\ call\ last\)
    |^[ \t]+at\ [^\n]{1,500}(:\d+\)?|:line\ \d+)\r?$  # This is a frame of JavaScript, Java or .NET.
    |^goroutine\ \d+\ \[ |panicked\ at\  |runtime\ error:\ (invalid\ memory|index\ out)
    |Cannot\ read\ propert(y|ies)\  |\.\w{1,99}\ is\ not\ a\ function
    |object\ has\ no\ attribute\ |NullPointerException
    |unsupported\ operand\ type\(s\) |object\ is\ not\ (subscriptable|iterable|callable)
    |not\ supported\ between\ instances
    |can\ only\ concatenate\  |has\ no\ len\(\) |indices\ must\ be\ integers |(list|tuple|string)\ index\ out\ of\ range
    |\b(Key|Index|Attribute|ZeroDivision|UnboundLocal|Reference)Error: |Cannot\ destructure\ property
    |interface\ conversion:\  |ClassCastException |NullReferenceException
    |Object\ reference\ not\ set\  |reflect:\ call\ of\  |The\ "\w{1,99}"\ argument\ must\ be\ .{1,200}\ Received
    |\A(?i:internal\ (server\ )?error)\.?\s*\Z
    # This is all that the Python SDK and FastMCP say of an exception that they hide.
    |\AError\ (executing|calling)\ tool\ [^\s:]+\s*\Z""",
    re.VERBOSE | re.MULTILINE,
)
_STRICT_NUMBERS = (
    "A Python server takes true for 1 where an argument is a plain int or float. "
    "Declare it as StrictInt or StrictFloat, from pydantic. In zod, it is z.coerce that does so."
)


class Outcome(NamedTuple):
    refused: int
    result: ToolResult  # This is the result of the valid example.
    warning: str | None


def kinds_in(cells: Collection[str]) -> set[str]:
    """Reads cells such as `skip:null,pattern`. They have no `=`, since every name is free for a tool's arguments."""
    kinds = set()
    for cell in cells:
        listed = {kind.strip() for kind in cell.removeprefix("skip:").split(",")}
        if not cell.startswith("skip:") or not listed <= set(get_args(Kind)):
            raise UsageError(
                f"'{quote(cell)}' is neither name=value nor skip: and a kind of case. "
                f"The kinds are {', '.join(get_args(Kind))}."
            )
        kinds |= listed
    return kinds


async def try_all(connection: Connection, name: str, typed: Json, skip: Collection[str], seconds: float) -> Outcome:
    """Fails unless the server refuses each spoiled example and accepts the valid one."""
    tools = {tool["name"]: tool for tool in await connection.tools.list(seconds)}
    if name not in tools:
        raise Failure(f"{connection.subject} lists no tool '{quote(name)}'. {nearest(name, tools)}")
    schema = as_dict(tools[name].get("inputSchema"))
    example = conversion.convert(typed, schema, seconds)
    cases, untried = await asyncio.to_thread(_plan, name, schema, example, connection.revision, seconds, skip)
    faults = []
    failed_kinds = set()
    for what, arguments, kind in cases:
        fault = await _fault(connection, name, arguments, seconds)
        if fault:
            faults.append(f"{what}: {fault}".replace("\n", "\n    "))
            failed_kinds.add(kind)
        if not connection.is_open:
            await connection.open(seconds)
    if faults:
        said = f"did not refuse {len(faults)} of {len(cases)} invalid calls of tool '{quote(name)}':"
        raise Failure("\n  ".join([f"{connection.subject} {said}", *faults]) + "\n" + _advice(failed_kinds))
    # The valid call comes last, or a tool that creates something would refuse all the others as duplicates.
    try:
        result = await connection.call_tool(name, example, seconds)
        if result.error:
            raise result.error
    except Failure as failure:
        raise failure.add("That was the valid example, so the refusals of the invalid ones prove nothing.") from None
    return Outcome(len(cases), result, _warning(name, untried))


def _advice(kinds: Collection[str]) -> str:
    cell = "skip:" + ",".join(sorted(kinds))
    advice = f"If the server is to stay as it is, leave such calls out with the cell {cell} after the tool's name."
    # Where other wrong types pass too, the server validates nothing, and strict numbers wouldn't mend that.
    is_lax_about_numbers = "boolean-for-number" in kinds and "type" not in kinds
    return f"{_STRICT_NUMBERS}\n{advice}" if is_lax_about_numbers else advice


def _warning(name: str, untried: list[str]) -> str | None:
    if not untried:
        return None
    return (
        f"Tool '{quote(name)}' may not enforce these limits, as we found no value that breaks only them: "
        f"{quote('; '.join(untried), 2000)}. Give a fuller example, or try them with Call Tool And Expect Error."
    )


def shows_a_crash(error: Any) -> bool:
    """Whether any text in an error, given as JSON, comes from an exception that the server didn't expect."""
    return any(_SIGNS_OF_A_CRASH.search(text) for text in texts_in(error))


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _plan(name: str, schema: Json, example: Json, revision: str, seconds: float, skip: Collection[str]) -> Plan:
    tool = f"tool '{quote(name)}'"
    problem = validation.problem(example, schema, revision, seconds)
    if isinstance(problem, problems.Mismatch):
        raise UsageError(f"The example for {tool} must fit its input schema, but {problem}.")
    if isinstance(problem, problems.InvalidSchema):
        raise Failure(f"The input schema of {tool} can't be used: {problem}.")
    try:
        if isinstance(problem, problems.Undecided):
            raise problems.BeyondOurLimits(problem.text)
        plan = spoiling.plan(schema, example, revision, seconds, skip)
    except problems.BeyondOurLimits as limit:
        raise Failure(f"A limit of ours keeps us from trying {tool}: {limit}.") from None
    if not plan.cases:
        but = " but what is skipped" if skip else ""
        raise Failure(f"The input schema of {tool} forbids nothing that could be tried{but}.")
    return plan


async def _fault(connection: Connection, name: str, arguments: Any, seconds: float) -> str | None:
    try:
        result = await connection.call_tool(name, arguments, seconds)
    except (RpcError, HttpError) as error:
        return _fault_of_error(error)
    except Failure as failure:
        return str(failure)
    if not result.is_error:
        return f"accepted, with the result {result!r}"
    if shows_a_crash(result.raw):
        return f"an unhandled exception, which is no refusal. {result.error}"
    return None


def _fault_of_error(error: RpcError | HttpError) -> str | None:
    has_internal_code = (error.error or {}).get("code") == INTERNAL_ERROR
    if has_internal_code or (error.status or 0) >= 500:
        return f"an internal error, which is no refusal. {error}"
    if error.status not in (None, 400, 422):
        raise error  # A status such as 401 or 429 says nothing of the arguments.
    if shows_a_crash([error.reason, error.error]):
        return f"an unhandled exception, which is no refusal. {error}"
    return None
