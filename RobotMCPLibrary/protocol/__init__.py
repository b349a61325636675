"""MCP as data: its revisions, messages and their shapes. Nothing here does any I/O."""
