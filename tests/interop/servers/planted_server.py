"""Each tool named bug_... has one planted bug, and the others have none. The argument is `sdk`, `sdk1` or `fastmcp`."""

import datetime
import logging
import sys
from typing import Annotated, Literal

from pydantic import BaseModel, Field

if sys.argv[1] == "sdk":
    from mcp.server import MCPServer as Server
    from mcp.server.mcpserver.exceptions import ToolError
elif sys.argv[1] == "sdk1":
    from mcp.server.fastmcp import FastMCP as Server
    from mcp.server.fastmcp.exceptions import ToolError
else:
    from fastmcp import FastMCP as Server
    from fastmcp.exceptions import ToolError

server = Server("planted")
logging.disable()  # To draw a traceback takes far longer than a call.
tool = server.tool(annotations={"readOnlyHint": True, "openWorldHint": False})


class Folder(BaseModel):
    name: str
    children: list["Folder"] = []


class Card(BaseModel):
    kind: Literal["card"]
    number: Annotated[str, Field(pattern=r"^\d{16}$")]


class Cash(BaseModel):
    kind: Literal["cash"]


class Voucher(BaseModel):
    kind: Literal["voucher"]
    code: str


class Line(BaseModel):
    product: str
    count: Annotated[int, Field(ge=1, le=99)]
    note: str | None = None


Payment = Annotated[Card | Cash | Voucher, Field(discriminator="kind")]


@tool
def bug_empty_list(scores: list[int]) -> int:
    return max(scores)


@tool
def bug_zero(total: Annotated[int, Field(ge=0, le=1000)], people: Annotated[int, Field(ge=-50, le=50)]) -> int:
    return total // people


@tool
def bug_maximum(day: Annotated[int, Field(ge=1, le=366)]) -> int:
    return list(range(365))[day - 1]


@tool
def bug_null(title: str | None = "Dr") -> str:
    return title.upper()


@tool
def bug_beyond_ascii(name: str) -> str:
    return name.encode("ascii").hex()


@tool
def bug_recursive(top: Folder) -> str:
    def marks(folder, depth):
        return "*-+."[depth] + "".join(marks(child, depth + 1) for child in folder.children)

    return marks(top, 0)


@tool
def bug_rare_arm(payment: Payment) -> int:
    return {"card": 2, "cash": 0}[payment.kind]


@tool
def bug_last_date(day: datetime.date) -> str:
    return str(day + datetime.timedelta(days=1))


@tool
def sound_order(lines: list[Line], payment: Payment, day: datetime.date | None = None) -> int:
    if not lines:
        raise ToolError("An order needs a line.")
    return sum(line.count for line in lines)


@tool
def sound_divide(a: int, b: int) -> str:
    if b == 0:
        raise ToolError("Cannot divide by zero.")
    return str(a // b)


@tool
def sound_tree(top: Folder) -> int:
    return 1 + sum(map(sound_tree, top.children))


@tool
def sound_echo(text: Annotated[str, Field(examples=["KeyError: 'x'"])]) -> str:
    if len(text) > 12:
        raise ToolError(f"Too long: {text}")
    return text


server.run(**{"show_banner": False} if sys.argv[1] == "fastmcp" else {})
