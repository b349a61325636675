"""The tools that a fake has unless a config file or a contract says otherwise."""

import json
from decimal import MAX_PREC, Context, Decimal

from .answers import Answer
from .catalog import TOOL, Call, Item


async def _add(call: Call) -> Answer:
    # The sum is decimal, so that 0.1 + 0.2 is 0.3, and 1.5 + 1.5 is 3.
    exact = Context(prec=MAX_PREC, traps=[])
    total = exact.add(Decimal(str(call.arguments["a"])), Decimal(str(call.arguments["b"])))
    return Answer(text=f"{total.normalize(exact):f}")


async def _print_envs(call: Call) -> Answer:
    return Answer(text=json.dumps(dict(call.environment), indent=2, sort_keys=True))


TOOLS = (
    Item(
        TOOL,
        {
            "name": "calculator_add",
            "title": "Add",
            "description": "Add two numbers.",
            "inputSchema": {
                "type": "object",
                "properties": {"a": {"type": "number"}, "b": {"type": "number"}},
                "required": ["a", "b"],
            },
            "annotations": {"readOnlyHint": True},
        },
        function=_add,
    ),
    Item(
        TOOL,
        {
            "name": "print_envs",
            "title": "Show the environment",
            "description": "Show the server's environment variables as JSON.",
            "inputSchema": {"type": "object", "properties": {}},
            "annotations": {"readOnlyHint": True},
        },
        function=_print_envs,
    ),
)
