"""What a tester without fakes writes: the smallest server on the Python SDK."""

from mcp.server import MCPServer

server = MCPServer("calculator")


@server.tool()
def calculator_add(a: int, b: int) -> int:
    return a + b


server.run()
