"""`user=` with a command. tests/interop has the same with mcp-remote."""

import textwrap

import pytest
from harness import ROOT, run_suite

from RobotMCPLibrary.client.command_login import authorize_url_in

URL = "https://login.example/authorize?response_type=code&client_id=app&state=x"
PUSHED = "https://login.example/authorize?client_id=app&request_uri=urn%3Ax"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"Connecting to https://mcp.example/mcp\nPlease visit:\n{URL}\n", URL),
        (f'{{"url": "{URL}"}}', URL),
        (f"\x1b[4m{URL}\x1b[0m", URL),
        (f"Open '{URL}'.", URL),
        (PUSHED, PUSHED),
        ("POST https://login.example/token?client_id=app", None),
        ("https://docs.example/?response_type=code", None),
    ],
)
def test_only_an_authorize_url_is_followed(text, found):
    assert authorize_url_in(text) == found


# It asks for a login that the server will refuse, and then exits or waits.
ASKING = """
    import sys

    print(f"Visit {sys.argv[1]}/authorize?response_type=code&client_id=unknown", file=sys.stderr, flush=True)
    open("starts", "a").write("x")
    sys.exit(1) if "exit" in sys.argv else sys.stdin.read()
"""

SUITE = """
    Logs In Before The First Answer
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    python    ${EXAMPLES}/oauth_bridge.py    ${fake.url}    user=${alice}
        Call Tool    whoami
        Should Be Equal As Integers    ${alice.logins}    1
    Login Fails And The Program Exits
        ${fake}=    Start Fake OAuth Server    strict=False
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    python    asking.py    ${fake.issuer}    exit    user=${alice}
    No User
        ${fake}=    Start Fake OAuth Server
        Connect To MCP Server    python    asking.py    ${fake.issuer}    timeout=2s
    Never Asks
        ${fake}=    Start Fake Stdio Server
        ${bob}=    New OAuth User    Bob
        Connect To MCP Server    ${fake}    user=${bob}
"""


def test_logins_for_a_command(tmp_path):
    (tmp_path / "asking.py").write_text(textwrap.dedent(ASKING))
    run = run_suite(tmp_path, SUITE, "--variable", f"EXAMPLES:{ROOT / 'docs' / 'examples'}")

    assert run.tests["Logs In Before The First Answer"].passed, run.console
    failure = run.tests["Login Fails And The Program Exits"].message
    assert "asked for a login, which failed.\nOAuth step 'authorization' failed for user 'Alice'" in failure
    assert (tmp_path / "starts").read_text() == "xx"
    assert "Connect with user=" in run.tests["No User"].message
    assert run.tests["Never Asks"].passed
    (warning,) = [error for error in run.errors if "did not log in" in error]
    assert "user 'Bob'" in warning
