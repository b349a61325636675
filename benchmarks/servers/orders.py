"""A Python SDK server with one tool, whose arguments are nested models."""

import datetime
from typing import Annotated, Literal

from mcp.server import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("orders", log_level="WARNING")


class Card(BaseModel):
    kind: Literal["card"]
    number: Annotated[str, Field(pattern=r"^\d{16}$")]


class Cash(BaseModel):
    kind: Literal["cash"]


class Line(BaseModel):
    product: str
    count: Annotated[int, Field(ge=1, le=99)]
    note: str | None = None


@server.tool()
def order(lines: list[Line], payment: Card | Cash, day: datetime.date | None = None) -> int:
    return sum(line.count for line in lines)


server.run()
