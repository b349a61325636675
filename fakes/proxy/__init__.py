"""A stdio MCP proxy to the music site's development hub or its hosted MCP. Run it with `python -m fakes.proxy`."""
