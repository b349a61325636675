"""Makes assertions as the keywords do, with no Robot."""

import json

from RobotMCPLibrary.assertions import absence, results
from RobotMCPLibrary.assertions.operators import Assertion, Operator
from RobotMCPLibrary.assertions.time_limit import TimeLimit
from RobotMCPLibrary.client.results import ToolResult
from RobotMCPLibrary.errors import Failure, UsageError


def limit():
    return TimeLimit(60)


def evaluate(expression, variables):
    try:
        return eval(expression, dict(variables))
    except Exception as error:
        raise RuntimeError(error) from None


def assertion(operator, expected, log=print):
    return Assertion(Operator(operator), expected, limit(), evaluate, log)


def answer(*blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return ToolResult({"content": content, **fields}, "the call")


def as_text(data):
    return answer(json.dumps(data))


def complaint(check, *args, **named):
    """Returns the message of the failure, or None if the check passes."""
    try:
        check(*args, **named)
    except (Failure, UsageError) as error:
        return str(error)
    return None


def check_lacks(result, sought):
    absence.check_lacks(result, sought, limit())


def verdict(data, path, operator, expected, source=None):
    result = data if isinstance(data, ToolResult) else as_text(data)
    return complaint(lambda: results.value_at(result, path, assertion(operator, expected), limit(), source))
