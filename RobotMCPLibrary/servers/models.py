"""Checks what a user writes to program a fake or to describe a fault, and explains what is wrong with it."""

import contextlib
import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UsageError
from ..masking import secrets
from ..protocol.model_errors import relevant_error
from ..values import json_text

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# A message may be as deep as the SDK can read, and it puts up to three levels around what it carries.
MAX_SENDABLE_DEPTH = json_text.MAX_DEPTH - 3

_WORDING = {"extra_forbidden": "Unknown name", "model_type": "Expected an object"}


class Model(BaseModel):
    """Refuses unknown names, and converts nothing."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


@contextlib.contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turns a ValueError into a UsageError that says in one line what is wrong with `subject`."""
    try:
        yield
    except ValidationError as error:
        first = relevant_error(error)
        problem = _WORDING.get(first["type"]) or first["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, first["loc"]))
        where = f" at {secrets.quote(place)}" if place else ""
        raise UsageError(f"{subject} is not valid{where}: {problem}.") from None
    except ValueError as error:
        raise UsageError(f"{subject} is not valid: {error}.") from None
    except RecursionError:
        raise UsageError(f"{subject} is nested too deeply.") from None


def check_sendable(value: Any) -> None:
    """Raises ValueError for what no message can carry. The SDK would find out late, and close the connection."""
    if json_text.is_deeper(value, MAX_SENDABLE_DEPTH):
        raise ValueError(f"It is nested too deeply: the limit is {MAX_SENDABLE_DEPTH} levels")
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_refuse)
    text.encode()  # This refuses a lone surrogate.


def _refuse(value: object) -> None:
    raise ValueError(f"It holds a {type(value).__name__}, which JSON doesn't have")
