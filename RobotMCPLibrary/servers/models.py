"""The base of everything that a user writes to program a fake."""

import contextlib
import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UsageError
from ..masking import secrets
from ..protocol.model_errors import relevant_error

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]

MAX_DEPTH = 100

_WORDING = {"extra_forbidden": "Unknown name", "model_type": "Expected an object"}


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


@contextlib.contextmanager
def explained(subject: str) -> Iterator[None]:
    """Report what is wrong with `subject` in one line."""
    try:
        yield
    except ValidationError as error:
        first = relevant_error(error)
        problem = _WORDING.get(first["type"]) or first["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, first["loc"]))
        raise UsageError(f"{subject} is not valid{place and f' at {secrets.quote(place)}'}: {problem}.") from None
    except ValueError as error:
        raise UsageError(f"{subject} is not valid: {error}.") from None
    except RecursionError:
        raise UsageError(f"{subject} is nested too deeply.") from None


def check_sendable(value: Any) -> None:
    """The SDK would only find out when it writes to a client, and then close the connection."""
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        if not (level := [inner for one in nested for inner in one]):
            json.dumps(value, ensure_ascii=False, allow_nan=False, default=_refuse).encode()
            return
    raise ValueError(f"It is nested too deeply: the limit is {MAX_DEPTH} levels")


def _refuse(value: object) -> None:
    raise ValueError(f"It holds a {type(value).__name__}, which JSON doesn't have")
