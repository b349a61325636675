from mcp.server import MCPServer

server = MCPServer("unguarded")
server.add_tool(lambda: "pong", "ping")
server.run()
