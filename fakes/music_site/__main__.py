import argparse
import contextlib
import socket

import uvicorn

from .app import HOSTED_PATH, HUB_PATH, build_app

parser = argparse.ArgumentParser("python -m fakes.music_site", description="The stand-in music site, on loopback.")
parser.add_argument("--port", type=int, default=4391, help="0 picks a free one (default: %(default)s)")
port = parser.parse_args().port
try:
    listening = socket.create_server(("127.0.0.1", port))
except (OSError, OverflowError) as error:
    parser.error(f"cannot listen on port {port}: {error}")

# Browsers allow passkeys for the name localhost, but not for an address.
origin = f"http://localhost:{listening.getsockname()[1]}"
config = uvicorn.Config(build_app(origin), log_level="warning", timeout_keep_alive=600, timeout_graceful_shutdown=1)
print(f"Loopery is at {origin} (hosted MCP: {HOSTED_PATH}, development hub: {HUB_PATH})", flush=True)
with contextlib.suppress(KeyboardInterrupt):
    uvicorn.Server(config).run([listening])
