"""The passkey login, with an authenticator written here that can get each part wrong."""

import hashlib
import json
import re
import secrets

import cbor2
import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from .oauth_site import ISSUER, Site, base64url, query_of

PRESENT, VERIFIED, HAS_KEY = 0x01, 0x04, 0x40


class Authenticator:
    def __init__(self, site):
        self.http = site.http
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.id = secrets.token_bytes(16)
        self.count = 0

    def create(self, name="Alice", flags=PRESENT | VERIFIED):
        begun, client_data, data = self._begin("create", flags | HAS_KEY, name=name, create=True)
        point = self.key.public_key().public_numbers()
        public_key = cbor2.dumps({1: 2, 3: -7, -1: 1, -2: point.x.to_bytes(32), -3: point.y.to_bytes(32)})
        data += bytes(16) + len(self.id).to_bytes(2) + self.id + public_key
        attestation = cbor2.dumps({"fmt": "none", "attStmt": {}, "authData": data})
        return self._finish(begun, clientDataJSON=client_data, attestationObject=attestation)

    def get(self, flags=PRESENT | VERIFIED, key=None, origin=ISSUER, challenge=None, **more):
        begun, client_data, data = self._begin("get", flags, origin, challenge)
        signature = (key or self.key).sign(data + hashlib.sha256(client_data).digest(), ec.ECDSA(hashes.SHA256()))
        return self._finish(begun, clientDataJSON=client_data, authenticatorData=data, signature=signature, **more)

    def _begin(self, kind, flags, origin=ISSUER, challenge=None, **body):
        begun = self.http.post("/passkey/begin", json=body).json()
        self.count += 1
        client = {"type": f"webauthn.{kind}", "challenge": challenge or begun["options"]["challenge"], "origin": origin}
        data = hashlib.sha256(b"localhost").digest() + bytes([flags]) + self.count.to_bytes(4)
        return begun, json.dumps(client).encode(), data

    def _finish(self, begun, **response):
        credential = {"id": base64url(self.id), "rawId": base64url(self.id), "type": "public-key"}
        credential["response"] = {name: base64url(value) for name, value in response.items()}
        self.last = {"ceremony": begun["ceremony"], "credential": credential}
        return self.http.post("/passkey/finish", json=self.last)


@pytest.fixture
def site():
    return Site(login="passkey")


@pytest.fixture
def passkey(site):
    """Of an account that is signed out."""
    passkey = Authenticator(site)
    assert passkey.create().status_code == 200
    passkey.account = site.http.get("/me").json()
    site.http.post("/sign-out")
    return passkey


def is_signed_out(site):
    return 'id="sign-in"' in site.http.get("/me").text


def decide(site, decision):
    form_key = re.search(r'name="form_key" value="(.*?)"', site.authorize().text)[1]
    return site.authorize({"form_key": form_key, "decision": decision})


def test_the_passkey_signs_in_to_its_account(site, passkey):
    assert is_signed_out(site)
    assert passkey.get().status_code == 200
    assert site.http.get("/me").json() == passkey.account


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"key": ec.generate_private_key(ec.SECP256R1())}, "signature"),
        ({"flags": PRESENT}, "not verified"),
        ({"origin": "http://localhost:1"}, "origin"),
        ({"challenge": "b2xk"}, "challenge"),
        ({"userHandle": b"someone else"}, "no account"),
    ],
)
def test_a_bad_assertion_is_refused(site, passkey, fault, reason):
    response = passkey.get(**fault)
    assert response.status_code == 400
    assert reason in response.json()["error_description"]
    assert is_signed_out(site)


def test_a_replayed_or_cloned_or_unknown_passkey_is_refused(site, passkey):
    assert passkey.get().status_code == 200
    assert "used" in site.http.post("/passkey/finish", json=passkey.last).text
    passkey.count -= 1
    assert "sign count" in passkey.get().text
    assert "no account" in Authenticator(site).get().text


def test_no_account_is_made_unverified_or_with_a_passkey_that_is_taken(site, passkey):
    assert Authenticator(site).create(flags=PRESENT).status_code == 400
    assert "already" in passkey.create("Bob").text
    assert is_signed_out(site)


@pytest.mark.parametrize("credential", [None, 7, "x", [], {}, {"rawId": 1}, {"rawId": "AA", "response": []}])
@pytest.mark.parametrize("create", [True, False])
def test_a_malformed_credential_is_refused(site, credential, create):
    ceremony = site.http.post("/passkey/begin", json={"create": create, "name": "A" * create}).json()["ceremony"]
    assert site.http.post("/passkey/finish", json={"ceremony": ceremony, "credential": credential}).status_code == 400


def test_only_consent_from_the_servers_own_form_brings_a_code(site, passkey):
    assert "location" not in site.authorize({"form_key": "", "decision": "allow"}).headers
    passkey.get()
    assert "location" not in site.authorize({"form_key": "guess", "decision": "allow"}).headers
    assert query_of(decide(site, "deny"))["error"] == "access_denied"
    assert site.call(site.swap(query_of(decide(site, "allow"))["code"]).json()).json()["user"] == "Alice"


def test_names_stay_text(site):
    site.client_id = site.register(client_name="<i>App").json()["client_id"]
    assert "&lt;i&gt;App" in site.authorize().text
    Authenticator(site).create("<i>Eve")
    page = site.authorize().text
    assert "&lt;i&gt;Eve" in page
    assert "<i>" not in page
