"""Asks the host that a test has opened for a tool call, as anything but the host's own page."""

import httpx2

from RobotMCPLibrary.browser.apps.sites import KEY

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "slow"}}


def outsiders_should_be_refused(host):
    origin = host.removesuffix("/")
    outsiders = [{}, {"origin": origin}, {"origin": origin, "x-key": "a"}, {"origin": "http://127.0.0.1", "x-key": KEY}]
    with httpx2.Client(base_url=host, trust_env=False) as client:
        assert KEY not in client.get("/").text
        for path in ("from-app", "to-app"):
            assert [client.post(path, json=CALL, headers=headers).status_code for headers in outsiders] == [403] * 4
