"""Lists the tools in the JSON file named by its first argument, and answers a call with its arguments.

Each `<now>` in that file becomes the time at which the server started.
A second argument says how it treats bad ones: `strict`, `careless`, `fragile`, `throwing`, `tracing`,
or `broken` to refuse all.
"""

import json
import sys
import time
from pathlib import Path

from flawed_server import Refused, Server, serve_stdio


class ToolServer(Server):
    def result(self, method, params):
        if method != "tools/call":
            return super().result(method, params)
        manner, arguments = sys.argv[2:3], params["arguments"]
        if manner == ["broken"]:
            raise Refused(-32602)
        if manner == ["throwing"] and "count" not in arguments:
            raise Refused(-32603)
        if manner == ["fragile"] and "count" not in arguments:
            raise KeyError("count")
        if manner == ["tracing"] and "count" not in arguments:
            text = "Traceback (most recent call last):\n  File \"server.py\", line 1\nKeyError: 'count'"
            return {"content": [{"type": "text", "text": text}], "isError": True}
        if manner:
            from jsonschema_rs import Draft202012Validator

            errors = Draft202012Validator(self.tools[0]["inputSchema"]).iter_errors(arguments)
            if any(manner != ["careless"] or error.kind.name != "maximum" for error in errors):
                return {"content": [], "isError": True}
        text = json.dumps({"tool": params["name"], "arguments": arguments})
        structured = {"structuredContent": arguments} if "outputSchema" in self.tools[0] else {}
        return {"content": [{"type": "text", "text": text}], **structured}


tools = Path(sys.argv[1]).read_text("utf-8").replace("<now>", time.strftime("%H:%M:%S"))
serve_stdio(ToolServer("2025-11-25", tools))
