"""A user with a plain function for a login. A mock transport stands for the servers."""

import json
import threading

import httpx2
import pytest

from RobotMCPLibrary.auth import steps
from RobotMCPLibrary.auth.options import ClientOptions
from RobotMCPLibrary.auth.user import User, server_key
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import loop, scopes
from RobotMCPLibrary.runtime.dependency import Mismatch

HOST = "https://app.test"
TOKEN = "k7Qw2-issued-to-the-job-9Zx4"
DOCUMENTS = {
    "/.well-known/oauth-authorization-server": {"issuer": HOST, "token_endpoint": f"{HOST}/token"},
    "/token": {"access_token": TOKEN},
}


def options(**changes):
    unset = dict.fromkeys(["id", "secret", "private_key", "auth_method", "metadata_url", "issuer", "seconds", "scopes"])
    usual = {"name": "App", "grant": "authorization_code", "redirect_uri": "http://127.0.0.1:{port}/callback"}
    return ClientOptions(**unset | usual | changes, step_up=False, allow_http=False, parameters={})


@pytest.fixture(autouse=True)
def own_scope(monkeypatch):
    monkeypatch.setattr(scopes, "stack", [scopes.Scope("run", ""), scopes.Scope("test", "Signs In")])


def test_a_login_runs_on_the_keyword_thread_and_can_be_replaced_once():
    calls = []

    def login_named(name):
        def login(user, attempt):
            calls.append((name, user, attempt.url, threading.current_thread()))
            return "http://localhost/back?code=1"

        return login

    alice = User("Alice", options(), login_named("own"), 5)
    for login in (login_named("other"), None):
        loop.run(alice.visit(HOST, None, 5, login))
    assert calls == [(name, alice, HOST, threading.current_thread()) for name in ("other", "own")]
    assert (alice.logins, alice.redirected_to) == (2, "http://localhost/back")


def test_what_a_user_gets_later_outlasts_the_cleanups_registered_meanwhile():
    order = []
    alice = User("Alice", options(), None, 5)
    scopes.current().defer("cleanup", lambda: order.append("cleanup"))
    alice.on_end(lambda: order.append("browser"))
    assert scopes.stack.pop().unwind() == []
    assert order == ["cleanup", "browser"]
    with pytest.raises(UsageError, match="User 'Alice' ended with the test 'Signs In'"):
        alice.session(HOST)


@pytest.mark.parametrize("uri", ["http://localhost:65536/", "http://localhost:0/", "https://localhost:80/", HOST])
def test_a_redirect_uri_where_we_cannot_listen(uri):
    with pytest.raises(UsageError, match="Nothing here can listen"):
        options(redirect_uri=uri)


@pytest.mark.parametrize("url", [f"{HOST}/mcp/", "HTTPS://APP.test/mcp", f"{HOST}:443/mcp", f"{HOST}/mcp#top"])
def test_spellings_of_one_server(url):
    assert server_key(url) == server_key(f"{HOST}/mcp")


@pytest.mark.parametrize("url", [f"{HOST}/MCP", "http://app.test/mcp", f"{HOST}:80/mcp", f"{HOST}/mcp?tenant=2"])
def test_urls_of_other_servers(url):
    assert server_key(url) != server_key(f"{HOST}/mcp")


def test_the_latest_spelling_holds_until_a_login_has_worked(job):
    job.session(f"{HOST}/mcp/")
    job.sign_in(f"{HOST}/mcp")
    job.sign_in(f"{HOST}/mcp/")
    assert job.session().tokens.resource == f"{HOST}/mcp"


@pytest.fixture
def job(monkeypatch):
    def answer(request):
        document = DOCUMENTS.get(request.url.path)
        return httpx2.Response(200 if document else 404, stream=httpx2.ByteStream(json.dumps(document).encode()))

    transport = httpx2.MockTransport(answer)
    monkeypatch.setattr(steps, "new_client", lambda _, **named: httpx2.AsyncClient(transport=transport, **named))
    return User("Job", options(id="job", secret="secret-of-the-job", grant="client_credentials"), None, 30)


def test_a_token_is_learnt_from_the_response(job):
    job.sign_in(f"{HOST}/mcp")
    assert secrets.mask_known(TOKEN) == "<secret>"


def test_an_httpx2_that_ignores_the_stream_we_give_it(job, monkeypatch):
    def keep_the_first(response, stream):
        if not isinstance(stream, steps._Tee):
            vars(response)["stream"] = stream

    stream = property(lambda response: vars(response)["stream"], keep_the_first)
    monkeypatch.setattr(httpx2.Response, "stream", stream, raising=False)
    with pytest.raises(Mismatch, match=r"installed httpx2 [\d.]+: .* can't be masked\. Install httpx2=="):
        job.sign_in(f"{HOST}/mcp")
