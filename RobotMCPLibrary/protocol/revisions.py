"""The revisions of MCP. They are dates, so they compare as text."""

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISIONS = ("2026-07-28",)
REVISIONS = HANDSHAKE_REVISIONS + STATELESS_REVISIONS

# No other revision lets several messages be sent as one JSON array.
BATCHING_REVISION = "2025-03-26"
