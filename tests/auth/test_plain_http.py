"""Plain HTTP to a host that isn't loopback. A mock transport stands for that host, so nothing leaves this process."""

import httpx2
import pytest

from RobotMCPLibrary import RobotMCPLibrary
from RobotMCPLibrary.auth import steps
from RobotMCPLibrary.errors import Failure

HOST = "http://app.test"
DOCUMENTS = {
    "/.well-known/oauth-authorization-server": {"issuer": HOST, "token_endpoint": f"{HOST}/token"},
    "/token": {"access_token": "token-over-plain-http"},
}


def test_credentials_go_over_plain_http_only_if_allowed(monkeypatch):
    asked = []

    def answer(request):
        asked.append(path := request.url.path)
        return httpx2.Response(200, json=DOCUMENTS[path]) if path in DOCUMENTS else httpx2.Response(404)

    monkeypatch.setattr(
        steps, "new_client", lambda *_, **__: httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    )
    library = RobotMCPLibrary()
    client = {"client_id": "job", "client_secret": "secret-of-the-job", "grant": "client_credentials"}
    with pytest.raises(Failure, match=r"credentials to http://app\.test\. Use HTTPS, or give .* allow_http=True\.$"):
        library.sign_in_again(library.new_oauth_user("Job", **client), f"{HOST}/mcp")
    assert asked == []
    library.sign_in_again(user := library.new_oauth_user("Job", **client, allow_http=True), f"{HOST}/mcp")
    assert library.get_access_token(user).value == "token-over-plain-http"
