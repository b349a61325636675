"""How a user's OAuth steps reach a server."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx2

from ..transports.certificates import NONE, Certificates
from ..transports.http import same_origin

_ADDED = "rfmcp.added_headers"


@dataclass(repr=False)
class Route:
    url: str
    seconds: float  # Each step may take this long.
    certificates: Certificates = NONE
    headers: Mapping[str, str] = field(default_factory=dict)  # These are the connection's own.

    async def add_headers(self, request: httpx2.Request) -> None:
        """A gate in front of a staging site wants its header on every path. No other origin gets it."""
        # A redirect carries over the headers of the request before it, and also this note of them.
        for name in request.extensions.pop(_ADDED, ()):
            request.headers.pop(name, None)
        if same_origin(request.url, httpx2.URL(self.url)):
            added = {name: value for name, value in self.headers.items() if name not in request.headers}
            request.headers.update(added)
            request.extensions[_ADDED] = list(added)
