"""Fills in a resource template, and refuses a misspelt or forgotten variable."""

from ..errors import UsageError
from ..masking.secrets import quote


def expand(uri: str, variables: dict[str, str]) -> str:
    # The SDK takes long to import, and few suites use templates.
    from mcp.shared.uri_template import UriTemplate

    try:
        template = UriTemplate.parse(uri)
    except ValueError as error:
        raise UsageError(f"Argument uri is '{quote(uri)}': {error}.") from None
    unknown = variables.keys() - set(template.variable_names)
    if unknown:
        raise UsageError(f"The template '{quote(uri)}' has no variable '{min(unknown)}'.")
    for variable in template.variables:
        # A variable with an operator, such as {?page}, may be left out: it takes its separator with it.
        if not variable.operator and variable.name not in variables:
            raise UsageError(f"The template '{quote(uri)}' needs a value for '{variable.name}'.")
    return template.expand(variables)
