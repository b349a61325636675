"""A stand-in project-management site (`rest`), its MCP tool handlers (`handlers`), and their server (`server`)."""
