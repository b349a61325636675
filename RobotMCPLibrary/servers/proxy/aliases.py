"""Keeps apart the requests of stateless clients that share a process, where their ids or progress tokens clash."""

import json
import uuid
from typing import Any

from ...protocol import meta
from ...values.json_values import Json, as_dict


class Alias:
    """The server knows one request by `name`, which stands for both its id and its progress token."""

    def __init__(self, request: Json) -> None:
        self.name = f"rfmcp-{uuid.uuid4().hex}"
        self._request = request

    def for_server(self) -> bytes:
        request = json.loads(json.dumps(self._request))
        request["id"] = self.name
        if progress_token_of(request) is not None:
            request["params"]["_meta"]["progressToken"] = self.name
        return json.dumps(request).encode()

    def for_client(self, message: Json) -> bytes:
        """Changes `message`, which is about this request, back to the client's own names."""
        content = as_dict(message.get("params") or message.get("result"))
        request_id = self._request["id"]
        places = [
            (message, "id", request_id),
            (content, "requestId", request_id),
            (content, "progressToken", progress_token_of(self._request)),
            (as_dict(content.get("_meta")), meta.SUBSCRIPTION_ID, request_id),
        ]
        for fields, name, original in places:
            if fields.get(name) == self.name:
                fields[name] = original
        return json.dumps(message).encode()


def progress_token_of(request: Json) -> Any:
    return as_dict(as_dict(request.get("params")).get("_meta")).get("progressToken")
