"""JSON Schema validation that never fetches a remote `$ref`."""

import json
import re
from functools import lru_cache
from typing import Any, cast

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from ..masking.secrets import quote
from ..values import json_text


def validator(schema: dict[str, Any]) -> Validator:
    """Raises SchemaError."""
    return _compile(json.dumps(schema))


@lru_cache(maxsize=1024)
def _compile(text: str) -> Validator:
    schema = json.loads(text)
    dialect: Any = validator_for(schema if isinstance(schema.get("$schema"), str) else {}, Draft202012Validator)
    # No format checks: a `pattern` is ECMAScript's, and Python's `re` refuses some valid ones.
    dialect.check_schema(schema, format_checker=None)
    return cast(Validator, dialect(schema, registry=Registry()))


def problem(value: Any, schema: dict[str, Any]) -> str | None:
    """Why `value` doesn't fit `schema`, or can't be held against it."""
    try:
        error = best_match(validator(schema).iter_errors(value))
    except SchemaError as invalid:
        return f"the schema itself is invalid at {json_text.path_of(invalid.absolute_path)}: {quote(invalid.message)}"
    except Unresolvable as missing:
        return f"the schema refers to '{quote(missing.ref)}', which it doesn't hold and we never fetch"
    except re.error as unreadable:
        return f"the schema has a pattern that Python can't read: {quote(unreadable.pattern)}"
    except RecursionError:
        return "the schema refers to itself without end"
    if error is None:
        return None
    path = quote(json_text.path_of(error.absolute_path))
    if error.validator == "type":
        wanted = error.validator_value
        expected = " or ".join(wanted) if isinstance(wanted, list) else wanted
        return (
            f"{path} should be {expected}, but is {json_text.type_of(error.instance)} {quote([error.instance])[1:-1]}"
        )
    return f"at {path}, {quote(error.message)}"
