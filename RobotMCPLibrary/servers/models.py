"""The base of everything that a user writes to program a fake."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UsageError
from ..reporting import secrets

Json = dict[str, Any]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


@contextlib.contextmanager
def explained(subject: str) -> Iterator[None]:
    """Report what is wrong with `subject` in one line."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        problem = "Unknown name" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, first["loc"]))
        raise UsageError(f"{subject} is not valid{place and f' at {secrets.quote(place)}'}: {problem}.") from None
    except ValueError as error:
        raise UsageError(f"{subject} is not valid: {error}.") from None
    except RecursionError:
        raise UsageError(f"{subject} is nested too deeply.") from None


def same(left: Any, right: Any) -> bool:
    """Equality as JSON has it, where true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)
