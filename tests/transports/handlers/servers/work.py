"""The same tools for each kind of server."""

import asyncio
import logging
import sys
import time

from pydantic import BaseModel


class Order(BaseModel):
    count: int


def add(a: int, b: int) -> int:
    return a + b


def crash() -> str:
    return {}["missing"]


async def crash_later() -> str:
    await asyncio.sleep(0)
    raise ValueError("too late")


async def await_cancelled() -> str:
    task = asyncio.create_task(asyncio.sleep(60, "slept"))
    task.cancel()
    return await task


def build_bad_model() -> str:
    return str(Order(count="many"))


def leave() -> str:
    sys.exit(3)


async def leave_later() -> str:
    sys.exit(4)


def block(seconds: float) -> str:
    time.sleep(seconds)
    return "woke"


def talk() -> str:
    print("*HTML* <b>printed</b>")
    sys.stderr.write("*ERROR* written\n")
    logging.getLogger("work").warning("logged")
    return "said"


_CRASHES = (crash, crash_later, await_cancelled, build_bad_model, leave, leave_later)
TOOLS = {each.__name__: each for each in (add, block, talk, *_CRASHES)}
