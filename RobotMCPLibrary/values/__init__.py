"""JSON and typed words as plain Python values. Nothing here knows of MCP."""
