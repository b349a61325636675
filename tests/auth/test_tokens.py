"""Our models of the tokens must agree with the SDK's."""

import time

import pytest
from mcp.client import oauth

from RobotMCPLibrary.auth.tokens import AuthorizationServer, Client, Tokens

SERVER = {"issuer": "https://id.test", "token_endpoint": "https://id.test/token", "unknown": [1]}
CLIENT = {"issuer": "https://id.test", "client_id": "app", "client_secret": "client-7Pa0Bn4"}
FIELDS = {"access_token": "access-4Rt8Zq1", "authorization_server": SERVER, "client": CLIENT, "issued_at": 1000}


@pytest.mark.parametrize(
    ("ours", "theirs", "fields"),
    [
        (Tokens, oauth.Tokens, FIELDS),
        (Client, oauth.RegisteredClient, CLIENT),
        (AuthorizationServer, oauth.AuthorizationServerMetadata, SERVER),
    ],
)
def test_both_write_the_same_text(ours, theirs, fields):
    assert ours(**fields).model_dump_json() == theirs(**fields).model_dump_json()


@pytest.mark.parametrize("expires_at", [None, 900, 1000, 1020, 1100])
def test_both_expire_at_the_same_time(expires_at, monkeypatch):
    ours = Tokens(**FIELDS, expires_at=expires_at)
    theirs = oauth.Tokens(**FIELDS, expires_at=expires_at)
    with monkeypatch.context() as patch:
        for now in range(890, 1110):
            patch.setattr(time, "time", lambda now=now: now)
            assert (ours.expired, ours.expires_soon) == (theirs.expired, theirs.expires_soon)


def test_no_secret_is_in_the_repr():
    assert repr(Tokens(**FIELDS)) == "Tokens()"
