"""Stands in on loopback for the services behind a public server, so that the server has no reason to reach out."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def serving():
    """Yields its URL. It has the metadata of a sound authorization server, and nothing else."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            is_metadata = self.path == "/.well-known/oauth-authorization-server"
            body = json.dumps(_metadata(url) if is_metadata else {}).encode()
            self.send_response(200 if is_metadata else 404)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield url
        finally:
            listener.shutdown()


def _metadata(url):
    return {
        "issuer": url,
        "authorization_endpoint": f"{url}/authorize",
        "token_endpoint": f"{url}/token",
        "registration_endpoint": f"{url}/register",
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": True,
    }
