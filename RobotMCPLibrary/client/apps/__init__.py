"""The part of a host for MCP Apps that needs no browser."""
