"""A stand-in server with an MCP App, and with apps that are broken on purpose."""
