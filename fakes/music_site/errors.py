from mcp.server.mcpserver.exceptions import ToolError


class Refused(ToolError):
    """The site says no. A tool answers with the message as an error result, and the HTTP API with status 400."""
