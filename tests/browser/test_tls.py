"""Private CAs, client certificates and proxies: in connections, logins, the browser and the commands."""

import contextlib
import json
import ssl
import subprocess
import sys

import httpx2
import pytest
from harness import ROOT, environment, run_robot, run_suite
from tls_sites import BEHIND_PROXY, PROXY_LOGIN, Sites

RESOURCE = (ROOT / "resources" / "fake_oauth.resource").as_posix()
SETTINGS = f"""*** Settings ***
Library    Browser    run_on_failure=None
Resource    {RESOURCE}
*** Variables ***
&{{CLIENT}}    ca_file=ca.pem    client_cert=client.pem    client_key=client.key
*** Test Cases ***
"""
UNNAMED = {"SSL_CERT_FILE": "", "SSL_CERT_DIR": ""}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    with contextlib.closing(Sites(tmp_path_factory.mktemp("certificates"))) as running:
        yield running


def run(sites, folder, tests, **env):
    variables = [f"--variable={name}:{url}" for name, url in sites.urls.items()]
    return run_suite(folder, SETTINGS + tests, *variables, cwd=sites.folder, env=UNNAMED | env).assert_passed()


# This one sends the alert that says why, which servers on asyncio don't.
SERVER = """
import http.server, ssl, sys
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[2] + ".pem", sys.argv[2] + ".key")
context.load_verify_locations("ca.pem")
context.verify_mode = ssl.CERT_REQUIRED
context.maximum_version = ssl.TLSVersion.TLSv1_2
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.BaseHTTPRequestHandler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""

NAMED_AT_CONNECT = """
Both Transports Trust The Named CA, And Show The Client Certificate
    Connect To MCP Server    ${mutual}/open    &{CLIENT}
    Call Tool    hello
    Connect To MCP Server    ${mutual}/sse    &{CLIENT}
    Call Tool    hello
    Connect To MCP Server From Config    mcp.json    site    ca_file=ca.pem
    Call Tool    hello

A Refused Certificate Is Named, With The Option
    Run Keyword And Expect Error    *'CN=good' for localhost, staging.test, issued by 'CN=Test CA'*with ca_file=*
    ...    Connect To MCP Server    ${good}/open
    Run Keyword And Expect Error    *'CN=foreign'*No CA in 'ca.pem' (ca_file) signed it*
    ...    Connect To MCP Server    ${foreign}/open    ca_file=ca.pem
    Run Keyword And Expect Error    *not valid for 'localhost'*for elsewhere.test*
    ...    Connect To MCP Server    ${misnamed}/sse    ca_file=ca.pem    transport=sse
    Run Keyword And Expect Error    *for server/discover*has expired*'CN=expired'*
    ...    Connect To MCP Server    ${expired}/open    ca_file=ca.pem
    Run Keyword And Expect Error    *name one with client_cert=*
    ...    Connect To MCP Server    ${mutual}/open    ca_file=ca.pem
    Run Keyword And Expect Error    *refused the client certificate in 'stranger.pem' (client_cert): 'CN=stranger'*
    ...    Connect To MCP Server    ${mutual}/open    ca_file=ca.pem
    ...    client_cert=stranger.pem    client_key=stranger.key
    Run Keyword And Expect Error    *is a command, so this can't apply: ca_file.
    ...    Connect To MCP Server    python    ca_file=ca.pem

A Started Server Is Reached, Or Its Certificate Is Named At Once
    VAR    ${url}    https://localhost:{port}/mcp
    ${server}=    Start MCP Server    python    server.py    {port}    good    url=${url}    &{CLIENT}
    Run Keyword And Expect Error    *HTTP 501*
    ...    Connect To MCP Server    ${server}
    Run Keyword And Expect Error    *listens at*'CN=good'*ca_file=*
    ...    Start MCP Server    python    server.py    {port}    good    url=${url}
    Run Keyword And Expect Error    *listens at*client_cert=*
    ...    Start MCP Server    python    server.py    {port}    good    url=${url}    ca_file=ca.pem

Each OAuth Step Keeps The Certificates That Worked
    ${alice}=    New OAuth User    Alice
    Run Keyword And Expect Error    *ca_file=*
    ...    Connect To MCP Server    ${mutual_auto}/mcp    user=${alice}
    Connect To MCP Server    ${mutual_auto}/mcp    user=${alice}    &{CLIENT}
    Register Cleanup    Call Tool    hello
    Run Keyword And Expect Error    *client_cert=*
    ...    Connect To MCP Server    ${mutual_auto}/mcp    user=${alice}    ca_file=ca.pem
    Refresh Access Token    ${alice}
    Revoke Access    ${alice}
    Sign In Again    ${alice}

An OAuth Step Names The Certificate
    ${alice}=    New OAuth User    Alice
    Run Keyword And Expect Error    OAuth step 'discovery'*'CN=good'*ca_file=*
    ...    Sign In Again    ${alice}    ${good}/mcp
    Run Keyword And Expect Error    OAuth step 'authorization'*'CN=good'*ca_file=*
    ...    Authorize    ${alice}    ${good}/page

The Browser Trusts Nothing More Until It Is Told
    ${alice}=    New OAuth User    Alice    login=Sign Up And Allow The App
    Run Keyword And Expect Error    *'CN=good'*ca_file=*ERR_CERT_AUTHORITY_INVALID*
    ...    Open Page As    ${alice}    ${good}/page
    Connect To MCP Server    ${mutual}/mcp    user=${alice}    &{CLIENT}
    Call Tool    hello
    Open Page As    ${alice}    ${good}/page
    Get Text    body    ==    A page
    ${bob}=    New OAuth User    Bob
    Run Keyword And Expect Error    *ERR_CERT_AUTHORITY_INVALID*
    ...    Open Page As    ${bob}    ${good}/page
    New Context
    Run Keyword And Expect Error    *ERR_CERT_AUTHORITY_INVALID*
    ...    New Page    ${good}/page

An Open Tab Follows The Latest Connection
    ${alice}=    New OAuth User    Alice    login=Sign Up And Allow The App
    Connect To MCP Server    ${mutual}/mcp    user=${alice}    &{CLIENT}
    Open Page As    ${alice}    ${good}/page
    Run Keyword And Expect Error    *ca_file=*    Connect To MCP Server    ${mutual}/mcp    user=${alice}
    Run Keyword And Expect Error    *ERR_CERT_AUTHORITY_INVALID*    Reload

The Browser Still Verifies
    VAR    ${RFMCP_CA_FILE}    ca.pem    scope=TEST
    ${alice}=    New OAuth User    Alice    login=No Operation
    Run Keyword And Expect Error    *ERR_CERT_*not valid for 'localhost'*'CN=misnamed'*
    ...    Authorize    ${alice}    ${misnamed}/page
    Run Keyword And Expect Error    *ERR_CERT_*has expired*'CN=expired'*
    ...    Authorize    ${alice}    ${good}/away?to=${expired}/page
    Run Keyword And Expect Error    *ERR_CERT_*'CN=foreign'*No CA in 'ca.pem' (RFMCP_CA_FILE)*
    ...    Authorize    ${alice}    ${foreign}/page
    Run Keyword And Expect Error    *name one with client_cert=*
    ...    Authorize    ${alice}    ${mutual}/page
    Run Keyword And Expect Error    *'CN=expired'*
    ...    Open Page As    ${alice}    ${good}/away?to=${expired}/page
"""


def test_certificates_named_at_connect(sites, tmp_path):
    (sites.folder / "server.py").write_text(SERVER)
    (sites.folder / "mcp.json").write_text(json.dumps({"mcpServers": {"site": {"url": f"{sites.urls['good']}/open"}}}))
    output = run(sites, tmp_path, NAMED_AT_CONNECT).output
    key_line = sites.issued["client"].key_pem.splitlines()[2]
    assert [file for file in output.rglob("*.*") if file.is_file() and key_line in file.read_bytes()] == []


FROM_THE_ENVIRONMENT = """
A Login Goes Through The Proxy
    ${alice}=    A User Connected To    ${far}/mcp    login=Sign Up And Allow The App
    Call Tool    hello
    FOR    ${site}    IN    ${far_plain}    ${good}
        Open Page As    ${alice}    ${site}/page
        Get Text    body    ==    A page
    END
    Run Keyword And Expect Error    *No CA in 'ca.pem' (SSL_CERT_FILE)*
    ...    Open Page As    ${alice}    ${foreign}/page
    Run Keyword And Expect Error    *the proxy http://127.0.0.1:* answered HTTP 403*
    ...    Open Page As    ${alice}    https://staging.test/
"""


def test_a_ca_and_a_proxy_from_the_environment(sites, tmp_path):
    proxy = f"http://{PROXY_LOGIN}@{sites.proxy_address}"
    variables = {"https_proxy": proxy, "http_proxy": proxy, "no_proxy": "other.test", "SSL_CERT_FILE": "ca.pem"}
    output = run(sites, tmp_path, FROM_THE_ENVIRONMENT, **variables).output
    assert f"GET {sites.urls['far_plain']}/page" in sites.proxied
    assert all(BEHIND_PROXY in line for line in sites.proxied)
    password = PROXY_LOGIN.partition(":")[2].encode()
    assert [file for file in output.rglob("*.*") if file.is_file() and password in file.read_bytes()] == []


def rfmcp(folder, *args):
    command = [sys.executable, "-m", "RobotMCPLibrary", *map(str, args)]
    done = subprocess.run(command, cwd=folder, env=environment(**UNNAMED), capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.slow
def test_the_commands_and_the_starter_suite(sites, tmp_path):
    client = ["--ca-file", "ca.pem", "--client-cert", "client.pem", "--client-key", sites.folder / "client.key"]
    code, said = rfmcp(sites.folder, "check", "-d", tmp_path, "--only", "auth", *client, f"{sites.urls['mutual']}/mcp")
    assert (code, "certificate" in said) == (0, False), said
    code, said = rfmcp(sites.folder, "init", f"{sites.urls['good']}/open")
    assert code != 0
    assert "'CN=good'" in said
    assert "--ca-file" in said
    code, said = rfmcp(sites.folder, "init", *client, f"{sites.urls['mutual']}/open")
    assert code == 0, said
    run_robot(tmp_path, sites.folder / "site.robot", env=UNNAMED).assert_passed()


@pytest.mark.slow
def test_a_login_by_a_person_and_its_state(sites, tmp_path):
    client = ["--ca-file", "ca.pem", "--client-cert", "client.pem", "--client-key", "client.key"]
    server = [*client, "--state", tmp_path / "state.json", f"{sites.urls['mutual_auto']}/mcp"]
    command = [sys.executable, "-m", "RobotMCPLibrary", "login", "--no-browser", *map(str, server)]
    trust = ssl.create_default_context(cafile=sites.folder / "ca.pem")
    trust.load_cert_chain(sites.folder / "client.pem", sites.folder / "client.key")
    with subprocess.Popen(command, cwd=sites.folder, env=environment(**UNNAMED), stderr=subprocess.PIPE) as login:
        try:
            url = next(line for line in login.stderr if line.startswith(b"https://")).decode().strip()
            httpx2.get(url, verify=trust, follow_redirects=True, trust_env=False, timeout=60)
            assert login.wait(60) == 0, login.stderr.read()
        finally:
            login.kill()
    code, said = rfmcp(sites.folder, "init", "--name", "Saved", *server)
    assert code == 0, said
    run_robot(tmp_path, sites.folder / "saved.robot", env=UNNAMED).assert_passed()
