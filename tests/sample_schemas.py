"""Small schemas, and the comparison of two, for the tests of changes to a contract."""

from RobotMCPLibrary.contracts.compare import compare
from RobotMCPLibrary.protocol.lists import KEYS

TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def contract(**lists):
    return {kind: lists.get(kind, []) for kind in KEYS}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def changes(old, new, field="inputSchema"):
    return compare(*(contract(tools=[{"name": "t", field: schema}]) for schema in (old, new)))


def breaks(old, new, field="inputSchema"):
    return [change.text for change in changes(old, new, field) if change.kind == "breaking"]
