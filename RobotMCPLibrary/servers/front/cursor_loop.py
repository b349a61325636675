"""The page that names itself as the next one, which the front makes from any backend's first page."""

from ...protocol.lists import LISTS
from ...values.json_values import Json, as_dict

LIST_METHODS = [listing.method for listing in LISTS.values()]

_CURSOR = "again"


def asks_for_it(request: Json) -> bool:
    return request["method"] in LIST_METHODS and as_dict(request.get("params")).get("cursor") == _CURSOR


def for_first_page(request: Json) -> Json:
    params = {name: value for name, value in as_dict(request.get("params")).items() if name != "cursor"}
    return request | {"params": params}


def leading_into_loop(answer: Json) -> Json:
    page = answer.get("result")
    return answer | {"result": page | {"nextCursor": _CURSOR}} if isinstance(page, dict) else answer
