"""When a saved login's issuer is confirmed. A mock transport stands for the server, so nothing leaves this process."""

import json

import httpx2
import pytest

from RobotMCPLibrary.auth import same_issuer, steps
from RobotMCPLibrary.auth.tokens import Tokens
from RobotMCPLibrary.runtime import loop

HOST = "https://app.test"
ISSUER = "https://id.test"


@pytest.fixture
def is_confirmed(monkeypatch):
    def ask(host=HOST, status=401, challenge=None, body=None, allow_http=False, **changes):
        url = f"{host}/mcp"
        document = {"resource": url, "authorization_servers": [ISSUER]} | changes

        def answer(request):
            assert "authorization" not in request.headers
            if request.method == "GET":
                return httpx2.Response(200, stream=httpx2.ByteStream(body or json.dumps(document).encode()))
            header = challenge or f'Bearer scope="a b", resource_metadata="{host}/metadata"'
            return httpx2.Response(status, headers={"WWW-Authenticate": header}, stream=httpx2.ByteStream(b""))

        transport = httpx2.MockTransport(answer)
        monkeypatch.setattr(steps, "new_client", lambda _, **named: httpx2.AsyncClient(transport=transport, **named))
        server = {"issuer": ISSUER, "token_endpoint": f"{ISSUER}/token"}
        tokens = Tokens(access_token="saved", resource=url, authorization_server=server)
        return loop.run(same_issuer.is_confirmed("Alice", steps.Route(url, 30), tokens, allow_http))

    return ask


@pytest.mark.parametrize("case", [{}, {"host": "http://app.test", "allow_http": True}])
def test_a_server_that_is_as_it_was(is_confirmed, case):
    assert is_confirmed(**case)


@pytest.mark.parametrize(
    "case",
    [
        {"authorization_servers": ["https://other.test"]},
        {"authorization_servers": ["https://other.test", ISSUER]},
        {"authorization_servers": ISSUER},
        {"resource": f"{HOST}/other"},
        {"padding": "x" * 70_000},
        {"body": b"<html>"},
        {"host": "http://app.test"},
        {"status": 200},
        {"challenge": "Bearer"},
        {"challenge": f'Bearer resource_metadata="{HOST}.other.test/metadata"'},
        {"challenge": f'Bearer realm="a", Other resource_metadata="{HOST}/metadata"'},
    ],
)
def test_anything_else_is_left_to_the_sdk(is_confirmed, case):
    assert not is_confirmed(**case)
