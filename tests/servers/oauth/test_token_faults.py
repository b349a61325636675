"""Faults of the token endpoint, as the official SDK's OAuth client meets them."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import ClientCredentialsAuth
from mcp.client.streamable_http import streamable_http_client

from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake.backend import front_for
from RobotMCPLibrary.servers.front import http
from RobotMCPLibrary.servers.oauth.fake import OAuthFake
from RobotMCPLibrary.servers.oauth.options import Options

pytestmark = pytest.mark.anyio


@pytest.fixture
async def oauth():
    fake = config.build({})
    front = front_for(fake, "http")
    options = Options.from_environment({"FAKE_CLIENT_ID": "app", "FAKE_CLIENT_SECRET": "s3"})
    running = await http.start(front, 0, OAuthFake(fake, options))
    yield front, running
    await running.stop()


async def add(url):
    options = {"client_id": "app", "client_secret": "s3", "scopes": ["read"]}
    auth = ClientCredentialsAuth(url, issuer=url.removesuffix("/mcp"), **options)
    web = httpx2.AsyncClient(auth=auth, trust_env=False)
    async with web, Client(streamable_http_client(url, http_client=web)) as client:
        return (await client.call_tool("calculator_add", {"a": 1, "b": 2})).content[0].text


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ({"kind": "token_error", "error": "invalid_scope"}, "HTTP 400: 'invalid_scope'"),
        ({"kind": "http_status", "status": 502}, "HTTP 502"),
        ({"kind": "junk"}, "not a JSON object"),
        ({"kind": "malformed"}, "access_token|access token"),
        ({"kind": "drop_connection"}, "A request to .* failed"),
    ],
)
async def test_no_token_is_given_while_the_fault_lasts(oauth, fault, problem):
    front, running = oauth
    fault = front.inject({**fault, "on": "/token", "times": "always"})
    with pytest.RaisesGroup(pytest.RaisesExc(match=problem), flatten_subgroups=True, allow_unwrapped=True):
        await add(running.url)
    front.withdraw(fault)
    assert await add(running.url) == "3"


@pytest.mark.parametrize("fault", [{"kind": "hang"}, {"kind": "delay", "delay": 600}])
async def test_token_request_is_held(oauth, fault):
    front, running = oauth
    fault = front.inject({**fault, "on": "/token"})
    call = asyncio.create_task(add(running.url))
    while not fault.has_struck and not call.done():
        await asyncio.wait([call], timeout=0.01)
    assert await add(running.url) == "3"
    assert not call.done()
    await running.stop()
    await asyncio.gather(call, return_exceptions=True)
