from contextlib import asynccontextmanager

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from work import TOOLS


@asynccontextmanager
async def lifespan(_):
    yield {"site": "real site"}


server = FastMCP("fast", lifespan=lifespan, mask_error_details=True)
for tool in TOOLS.values():
    server.tool(tool)


@server.tool
def site(ctx: Context) -> str:
    return ctx.lifespan_context["site"]


@server.tool
def refuse() -> str:
    try:
        return {}["key"]
    except KeyError as error:
        raise ToolError("not today") from error
