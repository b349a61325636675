"""Shows an MCP App in the shared Chromium. Only a suite that opens an app loads this."""
