"""The MCP Apps extension as data: how a tool names its UI, what that resource must be, and what an app may send."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from ..masking.secrets import quote
from ..values.json_values import Json, as_dict, as_list
from . import envelope
from .grammar import ANYTHING, NUMBER, OBJECT, TEXT, TEXTS, any_of, choice, flaws_of, list_of, record, tagged
from .meta import APP_TYPE
from .notifications import LOG_LEVELS
from .part_shapes import Parts
from .revisions import REVISIONS

REVISION = "2026-01-26"
DISPLAY_MODES = ("inline", "fullscreen", "pip")

_CSP_LISTS = ("connectDomains", "resourceDomains", "frameDomains", "baseUriDomains")
# Any other character would end the entry, and could add a keyword or a directive to the policy.
_ONE_SOURCE = re.compile(r"[\w.:/*%~@+=\[\]-]+", re.ASCII)
_TAG = re.compile(r"<(!doctype|html|body|p|img)\b|</[a-z][\w-]*\s*>", re.IGNORECASE)
_PARTS = Parts(REVISIONS[-1])
_BLOCK = _PARTS.content()
_BLOCKS = list_of(_BLOCK)
_FILE = tagged("type", {"resource": _BLOCK, "resource_link": _BLOCK})

# These are the shapes of the params of all that an app may send.
PARAMS = {
    "ui/initialize": record(
        {
            "protocolVersion": TEXT,
            "appInfo": record({"name": TEXT, "version": TEXT}),
            "appCapabilities": record({"availableDisplayModes?": TEXTS}),
        }
    ),
    "ping": OBJECT,
    "tools/call": record({"name": TEXT, "arguments?": OBJECT}),
    "resources/read": record({"uri": TEXT}),
    "resources/list": record({"cursor?": TEXT}),
    "ui/open-link": record({"url": TEXT}),
    "ui/download-file": record({"contents": list_of(_FILE)}),
    # The specification shows one block, and its SDK sends a list.
    "ui/message": record({"role": choice("user"), "content": any_of(_BLOCKS, _BLOCK)}),
    "ui/update-model-context": record({"content?": _BLOCKS, "structuredContent?": OBJECT}),
    "ui/request-display-mode": record({"mode": choice(*DISPLAY_MODES)}),
    "ui/notifications/initialized": OBJECT,
    "ui/notifications/size-changed": record({"width?": NUMBER, "height?": NUMBER}),
    "ui/notifications/request-teardown": OBJECT,
    "notifications/message": record({"level": choice(*LOG_LEVELS), "data": ANYTHING}),
    "notifications/cancelled": OBJECT,
}


def ui_of(holder: Any) -> Json:
    """Returns the `_meta.ui` of a tool or a resource."""
    return as_dict(as_dict(as_dict(holder).get("_meta")).get("ui"))


def resource_uri(tool: Any) -> Any:
    """Returns what the tool names as its UI, or None. Hosts still read the older, flat key."""
    return ui_of(tool).get("resourceUri", as_dict(as_dict(tool).get("_meta")).get("ui/resourceUri"))


def is_ui_uri(uri: Any) -> bool:
    return isinstance(uri, str) and uri.startswith("ui://")


def is_visible(tool: Json, to: str) -> bool:
    """`to` is `model` or `app`."""
    return to in as_list(ui_of(tool).get("visibility", [to]))


def content_of(result: Any, uri: str) -> Json | None:
    """Returns the item that holds the UI, in a result of resources/read."""
    items = map(as_dict, as_list(as_dict(result).get("contents")))
    return next((item for item in items if item.get("uri") == uri), None)


def content_problems(content: Json) -> Iterator[str]:
    if content.get("mimeType") != APP_TYPE:
        yield f"its mimeType is {quote([content.get('mimeType')])[1:-1]}, not {APP_TYPE}"
    body = {name: content[name] for name in ("uri", "text", "blob") if content.get(name)}
    if len(body) < 2 or flaws_of(_PARTS.resource_contents(), body):
        yield "it has no HTML, as text or as a base64 blob"
    elif not _TAG.search(html_of(content)):
        yield f"it has no HTML, but only: {quote(html_of(content), 200)}"


def html_of(content: Json) -> str:
    return str(content.get("text") or base64.b64decode(content["blob"] + "==").decode(errors="replace"))


def csp_problems(content: Json) -> Iterator[str]:
    csp = ui_of(content).get("csp", {})
    shape_flaws = flaws_of(record({f"{name}?": TEXTS for name in _CSP_LISTS}), csp)
    for flaw in shape_flaws:
        yield f"in its _meta.ui.csp, {flaw}"
    for name in () if shape_flaws else _CSP_LISTS:
        for source in csp.get(name, []):
            if not _ONE_SOURCE.fullmatch(source):
                yield f"its {name} has '{quote(source)}', which is not one origin"


def ignored_csp(tool: Json, content: Json) -> Iterator[str]:
    """Yields each part of a CSP that stands where no host looks for it."""
    if "csp" in ui_of(tool) and "csp" not in ui_of(content):
        yield "its CSP is on the tool, where hosts ignore it"
    if "csp" in as_dict(content.get("_meta")) and "csp" not in ui_of(content):
        yield "its CSP is in _meta.csp, where hosts ignore it"
    for name in _CSP_LISTS:
        if name in ui_of(content):
            yield f"its {name} is beside csp, where hosts ignore it"
    for name in as_dict(ui_of(content).get("csp")):
        if name not in _CSP_LISTS:
            yield f"its CSP has '{quote(name)}', but hosts read only {', '.join(_CSP_LISTS)}"


def policy(content: Json) -> str:
    """Returns the Content-Security-Policy for a resource that has no `csp_problems`."""
    csp = as_dict(ui_of(content).get("csp"))
    connect, resources, frames, bases = (csp.get(name, []) for name in _CSP_LISTS)
    own = ["'self'"] if "csp" in ui_of(content) else []
    directives = {
        "default-src": [],
        "script-src": ["'self'", "'unsafe-inline'", *resources],
        "style-src": ["'self'", "'unsafe-inline'", *resources],
        "img-src": ["'self'", "data:", *resources],
        "media-src": ["'self'", "data:", *resources],
        "font-src": [*own, *resources],
        "connect-src": [*own, *connect],
        "frame-src": frames,
        "object-src": [],
        "base-uri": bases or ["'self'"],
    }
    return "; ".join(" ".join([name, *(sources or ["'none'"])]) for name, sources in directives.items())


def message_problem(message: Any) -> str | None:
    """Returns what is wrong with a message from an app, in words that follow "a message"."""
    if not isinstance(message, dict):
        return "that is no object"
    problem = envelope.problem(message)
    method = message.get("method")
    if problem or method not in PARAMS:
        return problem
    if ("notifications/" in method) == ("id" in message):
        return "that is a notification, but has an id" if "id" in message else "that is a request, but has no id"
    flaws = flaws_of(PARAMS[method], message.get("params", {}))
    return f"in whose params {'; '.join(map(str, flaws))}" if flaws else None
