"""The page that names itself as the next one, which any backend's lists get from the front."""

import dataclasses

from mcp.server.context import CallNext, HandlerResult
from pydantic import BaseModel

from ...protocol.lists import LISTS
from ...values.json_values import Json, as_dict
from .backend import Context

LIST_METHODS = [listing.method for listing in LISTS.values()]

_CURSOR = "again"


def leading_into_loop(request: Json) -> Json:
    """Returns the request, changed to ask for that page."""
    params = as_dict(request.get("params")) | {"cursor": _CURSOR}
    return request | {"params": params}


async def serve_loop_page(ctx: Context, call_next: CallNext) -> HandlerResult:
    """This middleware makes that page from the backend's first one."""
    params = dict(ctx.params or {})
    if ctx.method not in LIST_METHODS or params.get("cursor") != _CURSOR:
        return await call_next(ctx)
    del params["cursor"]
    page = await call_next(dataclasses.replace(ctx, params=params))
    if isinstance(page, BaseModel):
        page = page.model_dump(mode="json", by_alias=True, exclude_none=True)
    return as_dict(page) | {"nextCursor": _CURSOR}
