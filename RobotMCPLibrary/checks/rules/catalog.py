"""All checks, in the order in which they run. A new module of rules is added here."""

from types import ModuleType

from ..check import Check
from . import (
    apps,
    authorization,
    capabilities,
    features,
    http,
    messages,
    oauth_metadata,
    opening,
    requests,
    sessions,
    subscriptions,
    tool_definitions,
    tool_presentation,
    tool_schemas,
)

# Each of these spoils or ends the first connection.
_DISRUPTIVE = [
    requests.malformed_json,
    messages.exits,
    opening.unsupported_revision,
    opening.negotiation,
    opening.newest_revision,
    apps.resource,
    apps.content,
    apps.csp,
]


def _harmless_checks_in(*modules: ModuleType) -> list[Check]:
    defined = [value for module in modules for value in vars(module).values() if isinstance(value, Check)]
    return [check for check in defined if check not in _DISRUPTIVE]


OPENS = opening.opens
CHECKS = [
    *_harmless_checks_in(opening, requests, capabilities, features, subscriptions),
    *_harmless_checks_in(tool_definitions, tool_schemas, tool_presentation),
    *_harmless_checks_in(http, sessions, authorization, oauth_metadata),
    *_DISRUPTIVE,
    # These look at what the server has sent to all the others.
    *_harmless_checks_in(messages),
]
