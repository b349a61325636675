"""Takes a contract from a live server, with no secret in it."""

import re
from typing import Any

from ..client.connection import Connection
from ..errors import Failure, RpcError
from ..masking import secrets
from ..masking.secret_names import is_secret_name
from ..protocol.error_codes import METHOD_NOT_FOUND
from ..protocol.lists import LISTS
from ..schema import parts
from ..values.json_values import as_dict
from . import contract_file
from .contract_file import Contract

# These hold names. A test whose password is "password" must not mask an argument of that name.
_NAMES = {"name", "type", "required", "format"}


async def take(connection: Connection, seconds: float) -> Contract:
    contract: Contract = {kind: [] for kind in LISTS}
    for kind, (capability, method) in LISTS.items():
        if capability not in connection.capabilities:
            continue
        try:
            listing = connection.tools.list(seconds) if kind == "tools" else connection.list_all(method, kind, seconds)
            contract[kind] = await listing
        except RpcError as error:
            if (kind, error.code) != ("resourceTemplates", METHOD_NOT_FOUND):
                raise
    contract = masked(contract)
    if problem := contract_file.flaw(contract):
        raise Failure(f"{connection.subject} can't have a contract: {secrets.quote(problem)}.")
    for resource in contract["resources"]:
        # These follow the content, which is no part of a contract.
        resource.pop("size", None)
        as_dict(resource.get("annotations")).pop("lastModified", None)
    return contract


def masked(contract: Contract) -> Contract:
    """A copy."""
    copy: Contract = _masked(contract)
    for tool in copy["tools"]:
        # A server may fill in a default from its own environment.
        for _, schema in parts.walk(tool.get("inputSchema")):
            for name, argument in as_dict(schema.get("properties")).items():
                default = as_dict(argument).get("default")
                if default and isinstance(default, str) and is_secret_name(name):
                    argument["default"] = secrets.MASK
    return copy


def _masked(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, key) for item in value]
    if not isinstance(value, str) or (key in _NAMES and re.fullmatch("[A-Za-z_]{,16}", value)):
        return value
    return secrets.mask(value, secrets.DISTINCTIVE)
