import argparse

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from RobotMCPLibrary.servers.oauth import AuthorizationServer, Config

from .tools import server

parser = argparse.ArgumentParser("python -m fakes.wiki_site", description="The stand-in wiki, on loopback.")
parser.add_argument("--port", type=int, required=True)
port = parser.parse_args().port

origin = f"http://localhost:{port}"
resource = f"{origin}/mcp"
oauth = AuthorizationServer(Config(issuer=origin, resources=[resource], name="Wiki"))
mcp = server.streamable_http_app(stateless_http=True)
routes = [Route("/mcp", oauth.protect(mcp, resource)), *oauth.routes]
app = Starlette(routes=routes, lifespan=lambda _: server.session_manager.run())
uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning", timeout_keep_alive=600, timeout_graceful_shutdown=1)
