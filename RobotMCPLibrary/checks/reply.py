"""What a server sent back for one request of a check."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import HttpError
from ..masking.secrets import quote
from ..values.json_values import Json, as_dict, as_list
from .verdict import Undecided


@dataclass
class Reply:
    """It holds a JSON-RPC message, an HTTP status, or both. `title` names the request. As text, it is a finding."""

    title: str
    message: Json
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_http_error(cls, title: str, error: HttpError) -> "Reply":
        if error.status == 429:
            raise Undecided(str(error))
        message = {"error": error.error} if error.error else {}
        return cls(title, message, error.status, error.headers)

    @property
    def result(self) -> Json | None:
        return self.message.get("result")

    @property
    def error(self) -> Json:
        return dict(self.message.get("error", {}))

    @property
    def code(self) -> int | None:
        return self.error.get("code")

    @property
    def supported_revisions(self) -> list[object]:
        """These are what an error about an unsupported revision offers instead."""
        return as_list(as_dict(self.error.get("data")).get("supported"))

    @property
    def is_event_stream(self) -> bool:
        return self.headers.get("content-type", "").lower().startswith("text/event-stream")

    def is_error(self, code: int, status: int) -> bool:
        """Tells whether it is this JSON-RPC error. The status counts only on a transport that has one."""
        return self.code == code and self.status in (None, status)

    def __str__(self) -> str:
        parts = [f"HTTP {self.status}"] if self.status else []
        if self.error:
            on_one_line = " ".join(quote(self.error["message"], 200).split())
            parts.append(f"error {self.code} ({on_one_line})")
        elif self.result is not None:
            parts.append(f"the result {quote(self.result, 120)}")
        return f"It answered {self.title} with {' and '.join(parts)}."
