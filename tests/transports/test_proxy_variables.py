"""A proxy that can't be used fails only the requests that need it, and is named."""

import asyncio
import socket

import httpx2
import pytest

from RobotMCPLibrary.transports import tunnels
from RobotMCPLibrary.transports.http_client import new_client


@pytest.fixture
def closed_port(monkeypatch):
    for name in ("https", "http", "all", "no"):
        monkeypatch.setenv(f"{name}_proxy", "")
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def get(url):
    async def ask():
        async with new_client() as client:
            return await client.get(url)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("proxy", "cause"),
    [("socks5://{}", "socksio"), ("http://joe:Wrong#55@{}", "%23"), ("http://localhost:1/x@{}", "%2F")],
)
def test_a_bad_proxy_spares_loopback(proxy, cause, closed_port, monkeypatch):
    monkeypatch.setenv("all_proxy", proxy.format(f"127.0.0.1:{closed_port}"))
    with pytest.raises(httpx2.ConnectError):
        get(f"http://127.0.0.1:{closed_port}")
    with pytest.raises(httpx2.ProxyError, match=cause):
        get("https://staging.invalid")


def test_the_way_through_a_proxy_is_named_without_its_password(closed_port, monkeypatch):
    monkeypatch.setenv("https_proxy", f"http://joe:secret55@127.0.0.1:{closed_port}")
    assert f"the proxy http://127.0.0.1:{closed_port}," in tunnels.route_to("https://staging.invalid")
    assert tunnels.route_to("https://localhost") == ""
