"""Picks the one error to report from all that pydantic has found."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

# MCP tells the members of its unions apart by these fields.
_TAGS = ("type", "mode", "method")


def relevant_error(invalid: ValidationError) -> ErrorDetails:
    """Returns the first error that is about what the value was meant to be.

    A union reports on each of its members. Those whose tag doesn't fit are beside the point, unless no tag fits.
    """
    errors = invalid.errors(include_url=False)
    wrong_tags = [error for error in errors if _is_wrong_tag(error)]
    wrong_members = {error["loc"][:-1] for error in wrong_tags}
    for error in errors:
        place = error["loc"]
        enclosing_places = (place[:length] for length in range(len(place) + 1))
        if wrong_members.isdisjoint(enclosing_places):
            return error
    return wrong_tags[0]


def _is_wrong_tag(error: ErrorDetails) -> bool:
    return error["type"] == "literal_error" and bool(error["loc"]) and error["loc"][-1] in _TAGS
