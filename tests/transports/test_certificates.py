"""Files of certificates and keys as people save them, what a handshake makes of them, and which proxy a URL gets."""

import base64
import codecs
import contextlib
import ssl
import subprocess

import httpx2
import pytest
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs7,
    pkcs12,
)
from tls_sites import issue

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime.settings import Settings
from RobotMCPLibrary.transports import tls, tunnels
from RobotMCPLibrary.transports.certificates import NONE, CertificateOptions
from RobotMCPLibrary.transports.named_file import NamedFile

CA = issue("CA", is_ca=True)
OTHER = issue("Other", is_ca=True)
MIDDLE = issue("Middle", CA, is_ca=True)
SERVER = issue("server", CA, ["localhost"])
CLIENT = issue("client", MIDDLE)
PASSWORD = "Heron4-opens-keys"
LOCK = BestAvailableEncryption(PASSWORD.encode())
CHAIN = CLIENT.pem + MIDDLE.pem


def der(issued):
    return issued.certificate.public_bytes(Encoding.DER)


def key(encoding=Encoding.PEM, form=PrivateFormat.PKCS8, lock=None):
    return CLIENT.key.private_bytes(encoding, form, lock or NoEncryption())


def p12(lock):
    return pkcs12.serialize_key_and_certificates(b"c", CLIENT.key, CLIENT.certificate, [MIDDLE.certificate], lock)


def from_windows(pem):
    return codecs.BOM_UTF8 + pem.replace(b"\n", b"\r\n")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("CA_FILE", "CLIENT_CERT", "CLIENT_KEY", "CLIENT_KEY_PASSWORD"):
        monkeypatch.delenv(f"RFMCP_{name}", raising=False)
    # A small file stands for the system's CAs, which are slow to load.
    (tmp_path / "system").write_bytes(OTHER.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system"))
    return tmp_path


@pytest.fixture
def read(folder):
    def read(**contents):
        for name, content in contents.items():
            (folder / name).write_bytes(content)
        return CertificateOptions(**{name: name for name in contents}).read(Settings())

    return read


def shake_hands(certificates, server=SERVER, wants_client=False):
    """Runs a handshake in memory, and raises what the client would see."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_key_and_chain(context, server.key_pem + server.pem)
    if wants_client:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(cadata=der(CA))
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    ours = tls.context_for(certificates).wrap_bio(down, up, server_hostname="localhost")
    theirs = context.wrap_bio(up, down, server_side=True)
    for _ in range(2):
        with contextlib.suppress(ssl.SSLWantReadError):
            ours.do_handshake()
        with contextlib.suppress(ssl.SSLError):
            theirs.do_handshake()
            theirs.write(b"hello")
    assert ours.read() == b"hello"


def refusal(certificates, **options):
    with pytest.raises(ssl.SSLError) as caught:
        shake_hands(certificates, **options)
    return tls.refusal_in(caught.value, certificates)


CA_FILES = {
    "pem": CA.pem,
    "der": der(CA),
    "bare base64": base64.encodebytes(der(CA)),
    "bundle with comments": "# Főtanúsítvány\n".encode() + MIDDLE.pem + b"subject=CA\n" + CA.pem,
    "joined without a line break": MIDDLE.pem.strip() + CA.pem,
    "joined on Windows": from_windows(MIDDLE.pem) + from_windows(CA.pem),
    "utf-16": CA.pem.decode().encode("utf-16"),
    "one line": CA.pem.replace(b"\n", b" "),
    "escaped line breaks": CA.pem.replace(b"\n", rb"\n"),
    "with its key": CA.key_pem + CA.pem,
    "pkcs7 der": pkcs7.serialize_certificates([MIDDLE.certificate, CA.certificate], Encoding.DER),
    "pkcs7 pem": pkcs7.serialize_certificates([CA.certificate], Encoding.PEM),
}


@pytest.mark.parametrize("form", CA_FILES)
def test_a_ca_is_trusted_in_any_form(form, read, folder, monkeypatch):
    shake_hands(read(ca_file=CA_FILES[form]))
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca_file"))
    shake_hands(NONE)


def test_the_systems_file_and_folder_both_count(folder, monkeypatch):
    (folder / "cas").mkdir()
    (folder / "cas/ca.pem").write_bytes(CA.pem)
    subprocess.run(["openssl", "rehash", "cas"], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", str(folder / "cas"))
    shake_hands(NONE)


def test_a_named_ca_adds_to_the_systems_for_its_own_connection(read):
    shake_hands(read(ca_file=CA.pem), issue("public", OTHER, ["localhost"]))
    assert "(SSL_CERT_FILE) signed it" in refusal(NONE)


def test_an_intermediate_or_the_servers_own_certificate_can_be_trusted(read):
    shake_hands(read(ca_file=MIDDLE.pem), issue("server", MIDDLE, ["localhost"]))
    own = issue("own", hosts=["localhost"])
    shake_hands(read(ca_file=own.pem), own)
    assert "No CA in 'ca_file' (ca_file) signed it" in refusal(read(ca_file=own.pem))


def test_a_ca_with_the_same_name_is_another_ca(read):
    assert "No CA in 'ca_file'" in refusal(read(ca_file=issue("CA", is_ca=True).pem))


IDENTITIES = {
    "two files": (CHAIN, key()),
    "key first": (key() + CHAIN, None),
    "key last, from Windows": (from_windows(CHAIN) + from_windows(key()), None),
    "chain reversed": (MIDDLE.pem + CLIENT.pem, key()),
    "der key": (CHAIN, key(Encoding.DER)),
    "key from ecparam": (
        CHAIN,
        b"-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
        + key(form=PrivateFormat.TraditionalOpenSSL),
    ),
    "key in one line": (CHAIN, key().replace(b"\n", b" ")),
    "pkcs12": (p12(NoEncryption()), None),
}
LOCKED_IDENTITIES = {
    "pem": (CHAIN, key(lock=LOCK)),
    "old pem": (from_windows(CHAIN + key(form=PrivateFormat.TraditionalOpenSSL, lock=LOCK)), None),
    "der": (CHAIN, key(Encoding.DER, lock=LOCK)),
    "pkcs12": (p12(LOCK), None),
}


def files(certificate, key):
    return {"ca_file": CA.pem, "client_cert": certificate} | ({"client_key": key} if key else {})


@pytest.mark.parametrize("form", IDENTITIES)
def test_a_client_certificate_is_shown_in_any_form(form, read):
    certificates = read(**files(*IDENTITIES[form]))
    shake_hands(certificates, wants_client=True)
    assert "KEY" not in repr(certificates)


@pytest.mark.parametrize("form", LOCKED_IDENTITIES)
def test_an_encrypted_key_needs_its_password(form, read, monkeypatch):
    given = files(*LOCKED_IDENTITIES[form])
    with pytest.raises(UsageError, match=r"is encrypted\. Put its password .* RFMCP_CLIENT_KEY_PASSWORD"):
        read(**given)
    monkeypatch.setenv("RFMCP_CLIENT_KEY_PASSWORD", "Not-the-1-password")
    with pytest.raises(UsageError, match="doesn't open it"):
        read(**given)
    monkeypatch.setenv("RFMCP_CLIENT_KEY_PASSWORD", PASSWORD)
    shake_hands(read(**given), wants_client=True)


def test_an_alert_about_the_client_names_the_option(read):
    assert "wants a client certificate: name one with client_cert=" in refusal(read(ca_file=CA.pem), wants_client=True)
    without_chain = refusal(read(**files(CLIENT.pem, key())), wants_client=True)
    assert "refuses the client certificate in 'client_cert' (client_cert): 'CN=client'" in without_chain


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"ca_file": b""}, r"'ca_file' \(ca_file\) holds no certificate.* It is empty"),
        ({"ca_file": b"<html>Sign in</html>"}, "holds no certificate in PEM, DER or PKCS #7"),
        ({"ca_file": CA.key_pem}, "It holds only: PRIVATE KEY"),
        ({"ca_file": CA.pem[:200]}, "cut short"),
        ({"ca_file": OTHER.pem + CA.pem[:100] + CA.pem[120:]}, "certificate number 2 can't be read"),
        ({"ca_file": p12(LOCK)}, "PKCS #12"),
        ({"client_cert": CHAIN}, "holds no private key.*client_key="),
        ({"client_key": key()}, "without the client certificate"),
        ({"client_cert": key(), "client_key": CHAIN}, r"'client_cert' \(client_cert\) holds no certificate"),
        ({"client_cert": CHAIN, "client_key": CHAIN}, r"'client_key' \(client_key\) holds no private key"),
        ({"client_cert": CHAIN, "client_key": OTHER.key_pem}, "belongs to no certificate in 'client_cert'"),
        ({"client_cert": CHAIN, "client_key": key()[:40] + key()[60:]}, "is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_with_the_cause(contents, message, read):
    with pytest.raises(UsageError, match=message):
        read(**contents)


def test_a_wrong_path_is_named_as_it_was_given(monkeypatch):
    with pytest.raises(UsageError, match=r"'gone' \(--ca-file\) can't be read: No such file"):
        CertificateOptions("gone", are_flags=True).read(Settings())
    with pytest.raises(UsageError, match=r"^client_cert takes the path of a file, not its text\.$"):
        CertificateOptions(client_cert=key().decode()).read(Settings())
    with pytest.raises(UsageError, match=r"^client_cert takes the path of a file, not its text\.$"):
        CertificateOptions(client_cert=base64.b64encode(key()).decode()).read(Settings())
    assert secrets.mask(base64.b64encode(key()).decode()) == secrets.MASK
    monkeypatch.setenv("SSL_CERT_FILE", "gone")
    with pytest.raises(UsageError, match=r"'gone' \(SSL_CERT_FILE\) can't be read"):
        tls.context_for(NONE)


def test_the_path_of_a_key_is_not_masked():
    said = f"{NamedFile('client_key', 'certs/tester.key')} can't be read"
    assert secrets.mask(said) == said


def test_an_argument_wins_over_a_started_server_and_that_over_a_setting(read, folder, monkeypatch):
    started = read(**files(CHAIN, key()))
    (folder / "both").write_bytes(SERVER.pem + SERVER.key_pem)
    monkeypatch.setenv("RFMCP_CA_FILE", "system")
    monkeypatch.setenv("RFMCP_CLIENT_CERT", "client_cert")
    monkeypatch.setenv("RFMCP_CLIENT_KEY", "client_key")
    assert CertificateOptions().read(Settings()).authorities.origin == "'system' (RFMCP_CA_FILE)"
    assert CertificateOptions().read(Settings()).identity.pem == started.identity.pem
    assert CertificateOptions().read(Settings(), started) == started
    assert "CN=server" in CertificateOptions(client_cert="both").read(Settings(), started).identity.description
    assert CertificateOptions("", "").read(Settings(), started) == NONE


@pytest.mark.parametrize(
    ("url", "no_proxy", "is_proxied"),
    [
        ("https://a.staging.test", "", True),
        ("https://a.staging.test", "other.test, staging.test", False),
        ("https://a.staging.test", ".staging.test", False),
        ("https://astaging.test", "staging.test", True),
        ("https://staging.test:8443", "staging.test:8443", False),
        ("https://staging.test", "*", False),
        ("https://localhost", "", False),
        ("http://staging.test", "", False),
    ],
)
def test_the_browser_gets_the_proxy_that_a_connection_would(url, no_proxy, is_proxied, monkeypatch):
    for name, value in {"https": "proxy.test:3128", "http": "", "all": "", "no": no_proxy}.items():
        monkeypatch.setenv(f"{name}_proxy", value)
    proxy = tunnels.proxy_for(httpx2.URL(url))
    assert (proxy and str(proxy.url)) == ("http://proxy.test:3128" if is_proxied else None)
