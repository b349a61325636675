"""Calls a tool with valid arguments, and tells an ordinary refusal from a fault."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from ...assertions.further_pages import sign_of_error
from ...assertions.matching import spelt_by
from ...assertions.wrappers import unwrapped
from ...checks.invalid_arguments import shows_a_crash, texts_in
from ...client.connection import Connection
from ...client.results import ToolResult
from ...errors import Breach, Disconnected, Failure, HttpError, NoAnswer, OverLimit, Refusal, RpcError
from ...masking.secrets import quote
from ...protocol.error_codes import INTERNAL_ERROR
from ...values.json_values import Json, as_dict

# Any other status, such as 401 or 429, says nothing of the arguments.
_STATUSES_OF_A_REFUSAL = (None, 400, 404, 409, 413, 422)
_LONGEST_JUDGED = 100_000  # characters of a text

# Many tools catch every exception, and put such words before its text. "Error rate: 2%" is an answer.
_CATCH_ALL = r"""\W{0,4}(?i:
    (\w+\ ){0,2}\w*(error|exception)(\ (occurred|while|during|in|on|from|with|\d+|\w+ing)\b[^:\n]{0,80})?
    |(failed|unable)\ to\ [^:\n]{1,80} |could(\ not|n't)\ [^:\n]{1,80} |(\w+\ ){0,3}failed |something\ went\ wrong
    )(\**:\**|\]|\ -(?=\ ))"""

# FastMCP, the Python SDK 1 and the TypeScript SDK pass on an exception's message without its type, whether the tool
# refused with it or tripped over it. So these are the words of Python and of Node.js themselves. They count only at
# the start, or after the words of a catch-all: a tool that explains them has seen the error coming.
_UNHANDLED = re.compile(
    rf"""(Error\ (executing|calling)\ tool\ [^\s:]+:\ |MCP\ error\ -?\d+:\ |{_CATCH_ALL}\s*){{0,5}}
    (Output\ validation\ error |Invalid\ tools/call\ result |Tool\ result\ contains\ a\ non-finite
    # The SDKs check a tool's input with models of these two names. Any other model is the tool's own.
    |\d+\ validation\ errors?\ for\ (?!call\[|\S*Arguments\b)
    |((integer|float)\ )?(floor\ )?(division|modulo|division\ or\ modulo)(\ by\ zero\b|\Z)
    |(min|max)\(\)\ (arg\ is\ an\ empty|iterable\ argument\ is\ empty) |pop\ from\ (an\ )?empty\b
    |Cannot\ choose\ from\ an\ empty |empty\ (range\ for|separator\Z) |range\(\)\ arg\ 3\ must
    |(list\ assignment|pop|range\ object)\ index\ out\ of\ range |(not\ enough|too\ many)\ values\ to\ unpack
    |cannot\ unpack\ non-iterable |object\ of\ type\ '\w+'\ has |argument\ of\ type\ '\w+'\ is\ not
    |'[\w-]+'\ codec\ can't\ (en|de)code |maximum\ recursion\ depth\ exceeded |math\ (domain|range)\ error
    |invalid\ literal\ for\ int\(\) |could\ not\ convert\ string\ to\ float |(int|float)\(\)\ argument\ must\ be
    |cannot\ convert\ float\  |(Python\ )?int\ too\ (large|big)\ to\ convert |cannot\ fit\ 'int'\ into
    |date\ value\ out\ of\ range |\(34,\ ' |embedded\ null\ (byte|character)
    |name\ '\w+'\ is\ not\ defined |cannot\ access\ local\ variable |Object\ of\ type\ \w+\ is\ not\ JSON
    |[\w.]+\(\)\ (missing\ \d+\ required|got\ an\ unexpected\ keyword)
    |Cannot\ (set\ propert|convert\ undefined\ or\ null|use\ 'in'\ operator|mix\ BigInt)
    |Reduce\ of\ empty\ array |Maximum\ call\ stack\ size |Invalid\ (array|typed\ array|string)\ length
    |Invalid\ (count\ value|code\ point) |Invalid\ (time\ value|character)\Z |URI\ malformed
    |[\w$.]+\ is\ not\ (a\ function|iterable) |to(Fixed|Precision|String)\(\)\ \w*\ ?argument\ must
    |Converting\ circular\ structure |Do\ not\ know\ how\ to\ serialize |Assignment\ to\ constant
    |The\ number\ \S+\ cannot\ be\ converted\ to\ a\ BigInt |The\ value\ of\ "\w+"\ is\ out\ of\ range
    )
    |MCP\ error\ -32603\b
    # A KeyError says only its key, and a failed `assert` says nothing.
    |Error\ (executing|calling)\ tool\ [^\s:]+:\ ?('[^'\n]*'|-?\d+|None)?\Z
    # A crash in a tool that this one called is hidden in the same way.
    |(Error\ executing\ tool\ [^\s:]+:\ )+Error\ executing\ tool\ [^\s:]+\Z""",
    re.VERBOSE,
)
_READS_AS_AN_ERROR = re.compile(
    rf"""({_CATCH_ALL} |(\w*Error|\w*Exception|(\w+\ )?error)\b[^:\n]{{0,40}}:)
    (?!\ (\d{{1,2}}|\d+\.\d+)\b(?!\ \w))  # "Tests failed: 0" is a figure.
    |\W{{0,4}}Failed\ to\  |Traceback\ \(most\ recent""",
    re.VERBOSE,
)
_STATUSES_OF_AN_ERROR = ("error", "fail", "failed", "failure")


class Kind(Enum):
    """A fault's value follows "it ended in"."""

    ACCEPTED = "accepted"
    REFUSED = "refused"
    UNJUDGED = "past a limit of ours"
    CRASH = "a crash"
    HANG = "a hang"
    INTERNAL_ERROR = "an internal error"
    EXCEPTION = "an unhandled exception"
    BREACH = "a breach of the protocol"


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    message: str = ""

    @property
    def is_fault(self) -> bool:
        return self.kind not in (Kind.ACCEPTED, Kind.REFUSED, Kind.UNJUDGED)


async def of_call(connection: Connection, name: str, arguments: Json, seconds: float) -> Outcome:
    """Raises a failure that says nothing of the arguments, such as a request for input that nobody answers."""
    try:
        result = await connection.call_tool(name, arguments, seconds)
    except (RpcError, HttpError) as error:
        return _of_error(error, arguments)
    except Failure as failure:
        return _of_failure(failure)
    return _of_result(result, arguments)


async def of_ping(connection: Connection, seconds: float) -> Outcome:
    """Any answer shows that the server lives."""
    try:
        with contextlib.suppress(Refusal):
            await connection.request("server/discover" if connection.is_stateless else "ping", None, seconds)
    except Failure as failure:
        return _of_failure(failure.add("It had answered the call, and failed afterwards."))
    return Outcome(Kind.ACCEPTED)


def _of_failure(failure: Failure) -> Outcome:
    kinds = {Disconnected: Kind.CRASH, NoAnswer: Kind.HANG, Breach: Kind.BREACH, OverLimit: Kind.UNJUDGED}
    for cause, kind in kinds.items():
        if isinstance(failure, cause):
            return Outcome(kind, str(failure))
    raise failure


def _of_error(error: RpcError | HttpError, arguments: Json) -> Outcome:
    if (error.error or {}).get("code") == INTERNAL_ERROR or (error.status or 0) >= 500:
        return Outcome(Kind.INTERNAL_ERROR, str(error))
    if error.status not in _STATUSES_OF_A_REFUSAL or not error.tool_is_listed:
        raise error
    is_unhandled = shows_an_exception([error.reason, error.error], arguments)
    return Outcome(Kind.EXCEPTION if is_unhandled else Kind.REFUSED, str(error))


def _of_result(result: ToolResult, arguments: Json) -> Outcome:
    if result.error:
        is_unhandled = shows_an_exception(result.raw, arguments)
        return Outcome(Kind.EXCEPTION if is_unhandled else Kind.REFUSED, str(result.error))
    error = unmarked_error(result, arguments)
    if error is None:
        return Outcome(Kind.ACCEPTED)
    said = f"The result of {result.origin} lacks isError, but says: {quote(error, 2000)}"
    return Outcome(Kind.EXCEPTION if shows_an_exception(error, arguments) else Kind.REFUSED, said)


def unmarked_error(result: ToolResult, arguments: Json) -> object:
    """Returns the text or the data with which a result reports an error though it lacks isError, or None."""
    text = result.readable_text
    if _READS_AS_AN_ERROR.match(text[:_LONGEST_JUDGED]) and not any(map(text.startswith, _like_errors(arguments))):
        return text
    try:
        data = unwrapped(result.data)
    except Failure:
        return None  # A tolerated breach has spoilt it.
    data = spelt_by(data) if isinstance(data, str) else data
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if {"id", "status"} <= as_dict(data).keys():
        return None  # It is a record, such as that of a job which failed.
    fields = {
        key: value for key, value in as_dict(data).items() if key not in arguments and not isinstance(value, float)
    }
    has_failed = str(fields.get("status")).lower() in _STATUSES_OF_AN_ERROR
    return data if has_failed or sign_of_error(fields, by_status=False) else None


def shows_an_exception(error: object, arguments: Json) -> bool:
    """Whether any text in an error, given as JSON, is that of an exception. An echo of the arguments is not."""
    echoes = list(_like_errors(arguments))
    for whole in _texts_at_any_depth(error):
        text = whole[:_LONGEST_JUDGED]
        for echo in echoes:
            text = text.replace(echo, "...")
        if _has_signs(text):
            return True
    return False


def _texts_at_any_depth(error: object) -> Iterator[str]:
    """Tools often put an error into JSON, and that into a text."""
    for text in texts_in(error):
        yield text
        start = re.search(r"\[?\s*\{", text[:200])
        inner = spelt_by(text[start.start() :]) if start and len(text) <= _LONGEST_JUDGED else None
        if isinstance(inner, dict | list):
            yield from _texts_at_any_depth(inner)


def _like_errors(arguments: Json) -> Iterator[str]:
    return (text for text in texts_in(arguments) if _has_signs(text) or _READS_AS_AN_ERROR.match(text))


def _has_signs(text: str) -> bool:
    return shows_a_crash(text) or bool(_UNHANDLED.match(text.strip()))
