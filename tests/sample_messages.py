"""A server's messages with every field filled in, and all the ways to spoil one field of them."""

import copy

from RobotMCPLibrary.protocol import shapes
from RobotMCPLibrary.values import json_text

TIME = "2026-01-02T03:04:05Z"
META = {"_meta": {"com.example/a": 1}}
ICONS = {"icons": [{"src": "https://example.com/a.png", "mimeType": "image/png", "sizes": ["any"], "theme": "dark"}]}
LISTED = {"name": "a", "title": "A", "description": "An a", **ICONS, **META}
NOTED = {"annotations": {"audience": ["user"], "priority": 0.5, "lastModified": TIME}, **META}
TEXT = {"type": "text", "text": "hi", **NOTED}
MEDIA = {"data": "AAAA", "mimeType": "a/b", **NOTED}
RESOURCE = {**LISTED, **NOTED, "uri": "a://b", "mimeType": "a/b", "size": 1}
CONTENTS = [{"uri": "a://b", "mimeType": "a/b", **META, **body} for body in ({"text": "hi"}, {"blob": "AAAA"})]
SCHEMA = {"$schema": "https://example.com/s", "type": "object", "properties": {"a": {}}, "required": ["a"]}
HINTS = dict.fromkeys(["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"], True)
TOOL = {
    **LISTED,
    "inputSchema": SCHEMA,
    "outputSchema": SCHEMA,
    "annotations": {"title": "A", **HINTS},
    "execution": {"taskSupport": "optional"},
}
INFO = {"name": "a", "title": "A", "version": "1", "description": "An a", "websiteUrl": "https://example.com", **ICONS}
CAPABILITIES = {
    **{name: {"listChanged": True} for name in ("tools", "prompts")},
    "resources": {"listChanged": True, "subscribe": True},
    "logging": {},
    "completions": {},
    "experimental": {"a": {}},
    "extensions": {"com.example/a": {}},
    "tasks": {"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}},
}
TASK = {"taskId": "t", "status": "working", "statusMessage": "Busy", "createdAt": TIME, "lastUpdatedAt": TIME}
TASK |= {"ttl": 1, "pollInterval": 1}
OPTIONS = [{"const": "a", "title": "A"}]


def results(revision):
    blocks = [TEXT, {"type": "image", **MEDIA}, {"type": "resource", "resource": CONTENTS[0], **NOTED}]
    if revision >= "2025-03-26":
        blocks.append({"type": "audio", **MEDIA})
    if revision >= "2025-06-18":
        blocks.append({"type": "resource_link", **RESOURCE})
    template = {**LISTED, **NOTED, "uriTemplate": "a://{b}", "mimeType": "a/b"}
    prompt = {**LISTED, "arguments": [{"name": "a", "title": "A", "description": "An a", "required": True}]}
    by_method = {
        "tools/list": {"tools": [TOOL], "nextCursor": "c"},
        "tools/call": {"content": blocks, "structuredContent": {"a": 1}, "isError": False},
        "resources/list": {"resources": [RESOURCE], "nextCursor": "c"},
        "resources/templates/list": {"resourceTemplates": [template], "nextCursor": "c"},
        "resources/read": {"contents": CONTENTS},
        "prompts/list": {"prompts": [prompt], "nextCursor": "c"},
        "prompts/get": {"description": "An a", "messages": [{"role": "user", "content": TEXT}]},
        "completion/complete": {"completion": {"values": ["a"], "total": 1, "hasMore": False}},
    }
    greeting = {"capabilities": CAPABILITIES, "instructions": "Be kind"}
    common = META
    if revision >= "2026-07-28":
        by_method["server/discover"] = {**greeting, "supportedVersions": [revision]}
        common = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
        common["_meta"] = {"io.modelcontextprotocol/serverInfo": INFO}
    else:
        by_method |= {"initialize": {**greeting, "protocolVersion": revision, "serverInfo": INFO}, "ping": {}}
    if revision == "2025-11-25":
        by_method |= {"tasks/get": TASK, "tasks/cancel": TASK, "tasks/list": {"tasks": [TASK], "nextCursor": "c"}}
    return {method: result | common for method, result in by_method.items()}


def notifications(revision):
    by_name = {
        "progress": {"progressToken": "t", "progress": 1, "total": 2, "message": "Half"},
        "message": {"level": "info", "logger": "a", "data": "hi"},
        "cancelled": {"requestId": 1, "reason": "Bored"},
        "resources/updated": {"uri": "a://b"},
        **{f"{name}/list_changed": {} for name in ("tools", "prompts", "resources")},
    }
    if revision == "2025-11-25":
        by_name |= {"tasks/status": TASK, "elicitation/complete": {"elicitationId": "e"}}
    if revision >= "2026-07-28":
        agreed = {"toolsListChanged": True, "resourceSubscriptions": ["a://b"]}
        by_name["subscriptions/acknowledged"] = {"notifications": agreed}
    return [(f"notifications/{name}", params | META) for name, params in by_name.items()]


def requests(revision):
    messages = [{"role": "user", "content": TEXT, **META}]
    priorities = dict.fromkeys(["costPriority", "speedPriority", "intelligencePriority"], 0.5)
    sampling = {"messages": messages, "maxTokens": 1, "systemPrompt": "Hi", "temperature": 0.5, "metadata": {}}
    sampling |= {"stopSequences": ["a"], "includeContext": "none", "tools": [TOOL], "toolChoice": {"mode": "auto"}}
    sampling["modelPreferences"] = {"hints": [{"name": "a"}], **priorities}
    fields = {
        "text": {"type": "string", "title": "A", "description": "An a", "minLength": 1, "maxLength": 2},
        "date": {"type": "string", "format": "date", "default": "2026-01-02"},
        "number": {"type": "number", "minimum": 0, "maximum": 1, "default": 1},
        "switch": {"type": "boolean", "default": True},
        "one": {"type": "string", "enum": ["a"], "enumNames": ["A"]},
    }
    form = {"message": "Well?", "requestedSchema": {"type": "object", "properties": fields, "required": ["text"]}}
    asked = [("roots/list", {}), ("sampling/createMessage", sampling)]
    if revision >= "2025-06-18":
        asked.append(("elicitation/create", form))
    if revision >= "2025-11-25":
        use = {"type": "tool_use", "id": "u", "name": "a", "input": {}, **META}
        outcome = {"type": "tool_result", "toolUseId": "u", "content": [TEXT], "structuredContent": {}, "isError": True}
        messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": outcome}]
        fields["titled"] = {"type": "string", "oneOf": OPTIONS}
        fields["several"] = {"type": "array", "items": {"type": "string", "enum": ["a"]}, "minItems": 1}
        fields["several_titled"] = {"type": "array", "items": {"anyOf": OPTIONS}, "maxItems": 1, "default": ["a"]}
        form["mode"] = "form"
        link = {"mode": "url", "message": "Go", "url": "https://example.com", "elicitationId": "e"}
        asked.append(("elicitation/create", link))
    return [(method, params | {"task": {"ttl": 1}, "_meta": {"progressToken": 1}}) for method, params in asked]


def samples(revision):
    """Yields each sound message with its method, which for a result is that of the request."""
    for method, result in results(revision).items():
        yield method, {"jsonrpc": "2.0", "id": 1, "result": result}
    for method, params in notifications(revision):
        yield method, {"jsonrpc": "2.0", "method": method, "params": params}
    for method, params in requests(revision):
        yield method, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    yield "ping", {"jsonrpc": "2.0", "id": 1, "error": {"code": 1, "message": "No", "data": {}}}


MISSING = object()
REPLACEMENTS = {"missing": MISSING, "null": None, "text": "?", "integer": 7, "fraction": -1.5, "boolean": True}
REPLACEMENTS |= {"list": [], "object": {}}


def mutations(message):
    """Yields the path of one field, what it was replaced with, and the message that results."""
    text = json_text.encode(message)  # Parsing it again undoes the sharing of parts.
    for steps in _places(message):
        for name, replacement in REPLACEMENTS.items():
            mutated = json_text.parse(text)
            parent = mutated
            for step in steps[:-1]:
                parent = parent[step]
            if replacement is MISSING:
                del parent[steps[-1]]
            else:
                parent[steps[-1]] = copy.copy(replacement)
            yield json_text.path_of(steps), name, mutated


def _places(value, steps=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*steps, step)
            yield from _places(value[step], (*steps, step))


def shape_flaws(revision, method, message):
    """Judges a message whose envelope is sound."""
    if "result" in message:
        return shapes.result_flaws(method, revision, message["result"])
    if "error" in message:
        return []
    return (shapes.request_flaws if "id" in message else shapes.notification_flaws)(revision, message)
