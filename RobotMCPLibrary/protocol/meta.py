"""The keys that MCP reserves in `_meta`, and what a client says of itself there or in the handshake."""

import re
from collections.abc import Mapping

from ..values.json_values import Json
from ..version import __version__
from .revisions import STATELESS_REVISIONS

PREFIX = "io.modelcontextprotocol/"
PROTOCOL_VERSION = f"{PREFIX}protocolVersion"
CLIENT_INFO = f"{PREFIX}clientInfo"
CLIENT_CAPABILITIES = f"{PREFIX}clientCapabilities"
SERVER_INFO = f"{PREFIX}serverInfo"
LOG_LEVEL = f"{PREFIX}logLevel"
SUBSCRIPTION_ID = f"{PREFIX}subscriptionId"
RELATED_TASK = f"{PREFIX}related-task"
TASKS_EXTENSION = f"{PREFIX}tasks"
APPS_EXTENSION = f"{PREFIX}ui"
APP_TYPE = "text/html;profile=mcp-app"

_LABEL = r"[A-Za-z][A-Za-z0-9-]*+(?<!-)"
# From 2025-06-18 a key is a prefix of labels and a name, and either may be left out.
VALID_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*+/)?(?:[A-Za-z0-9][A-Za-z0-9._-]*+(?<![._-]))?")

CLIENT = {"name": "RobotMCPLibrary", "version": __version__}

# This maps the name of each capability that the client has to exactly what it offers, or to None for the usual offer.
Declared = Mapping[str, Json | None]


def stateless_stamp(revision: str, declared: Declared) -> Json:
    """Returns what each request of the stateless era carries in its `_meta`."""
    return {PROTOCOL_VERSION: revision, CLIENT_INFO: CLIENT, CLIENT_CAPABILITIES: capabilities_for(declared, revision)}


def initialize_params(revision: str, declared: Declared) -> Json:
    return {"protocolVersion": revision, "capabilities": capabilities_for(declared, revision), "clientInfo": CLIENT}


def capabilities_for(declared: Declared, revision: str) -> Json:
    """Returns the client's capabilities as `revision` spells them."""
    is_stateless = revision in STATELESS_REVISIONS
    usual: Json = {
        "sampling": {},
        "elicitation": {"form": {}, "url": {}} if revision >= "2025-11-25" else {},
        "roots": {} if is_stateless else {"listChanged": True},
    }
    offers = {name: usual.get(name) if declared[name] is None else declared[name] for name in sorted(declared)}
    if "tasks" in declared and is_stateless:
        offers["tasks"] = None
        offers["extensions"] = {**(offers.get("extensions") or {}), TASKS_EXTENSION: {}}
    if "apps" in declared:
        offers["apps"] = None
        offers["extensions"] = {APPS_EXTENSION: {"mimeTypes": [APP_TYPE]}, **(offers.get("extensions") or {})}
    return {name: offer for name, offer in offers.items() if offer is not None}
