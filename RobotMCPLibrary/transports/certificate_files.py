"""Reads certificates and keys in the forms in which people save them: PEM, DER, PKCS #7 and PKCS #12."""

import base64
import binascii
import contextlib
import os
import re
import warnings
from collections.abc import Iterator

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs7, pkcs12

from ..errors import UsageError
from ..masking import secrets
from .named_file import NamedFile

PASSWORD_VARIABLE = "RFMCP_CLIENT_KEY_PASSWORD"

_BEGIN = re.compile(rb"-----BEGIN ([A-Z0-9 ]+)-----")
# A PKCS #12 file is a sequence that starts with its version, 3, and then another sequence.
_PKCS12 = re.compile(rb"\x30(\x80|\x82..|\x83...)\x02\x01\x03\x30", re.DOTALL)
_KEY_OPTIONS = {"client_cert": "client_key=", "--client-cert": "--client-key", "RFMCP_CLIENT_CERT": "RFMCP_CLIENT_KEY"}


def read_authorities(file: NamedFile) -> tuple[bytes, ...]:
    """Returns each certificate in the file, as DER."""
    found = _certificates_in(file, file.read())
    return tuple(certificate.public_bytes(Encoding.DER) for certificate in found)


def read_identity(certificate_file: NamedFile, key_file: NamedFile | None) -> tuple[str, bytes]:
    """Returns a description of a client's certificate, and as PEM its key, itself and the rest of its chain."""
    content = certificate_file.read()
    if _PKCS12.match(content):
        key, chain = _open_pkcs12(certificate_file, content)
    else:
        chain = _certificates_in(certificate_file, content)
        key = None if key_file else _key_in(certificate_file, content)
    if key_file:
        key = _key_in(key_file, key_file.read())
    if not key:
        advice = "" if key_file else f" Name the key's file with {_KEY_OPTIONS[certificate_file.option]}."
        raise UsageError(f"{key_file or certificate_file} holds no private key in PEM, DER or PKCS #12.{advice}")
    own = next((one for one in chain if one.public_key() == key.public_key()), None)
    if not own:
        raise UsageError(f"The key in {key_file or certificate_file} belongs to no certificate in {certificate_file}.")
    ordered = [own, *(one for one in chain if one != own)]
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return describe(own), pem + b"".join(one.public_bytes(Encoding.PEM) for one in ordered)


def describe(certificate: x509.Certificate) -> str:
    subject = secrets.quote(certificate.subject.rfc4514_string(), 200)
    issuer = secrets.quote(certificate.issuer.rfc4514_string(), 200)
    names = ""
    with contextlib.suppress(x509.ExtensionNotFound, ValueError):
        listed = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        names = " for " + secrets.quote(", ".join(str(name.value) for name in listed), 200)
    period = f"{certificate.not_valid_before_utc:%Y-%m-%d} to {certificate.not_valid_after_utc:%Y-%m-%d}"
    return f"'{subject}'{names}, issued by '{issuer}', valid from {period}"


def _certificates_in(file: NamedFile, content: bytes) -> list[x509.Certificate]:
    blocks = list(_pem_blocks(file, content))
    found: list[x509.Certificate] = []
    for label, body in blocks:
        if label in ("CERTIFICATE", "X509 CERTIFICATE", "PKCS7"):
            certificates = _from_der(_from_base64(body))
            if not certificates:
                raise UsageError(f"{file} is damaged: its certificate number {len(found) + 1} can't be read.")
            found += certificates
    if not blocks:
        found = _from_der(content) or _from_der(_from_base64(content))
    if not found:
        raise UsageError(f"{file} holds no certificate in PEM, DER or PKCS #7. {_what_it_is(content, blocks)}".strip())
    return found


def _what_it_is(content: bytes, blocks: list[tuple[str, bytes]]) -> str:
    if any(label == "TRUSTED CERTIFICATE" for label, _ in blocks):
        return "It has OpenSSL's trust settings. Drop them with: openssl x509 -in FILE -out ca.pem"
    if blocks:
        return f"It holds only: {', '.join(dict.fromkeys(label for label, _ in blocks))}."
    if _PKCS12.match(content):
        return "It is a PKCS #12 file. Take its CAs out with: openssl pkcs12 -nokeys -in FILE -out ca.pem"
    return "" if content.strip() else "It is empty."


def _pem_blocks(file: NamedFile, content: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields each label and body. Text around the blocks, byte-order marks included, is passed over."""
    for begin in _BEGIN.finditer(content):
        end = content.find(b"-----END " + begin[1], begin.end())
        if end < 0:
            raise UsageError(f"{file} is cut short: its {begin[1].decode()} has no END line.")
        yield begin[1].decode(), content[begin.end() : end].replace(rb"\n", b"\n")


def _from_base64(text: bytes) -> bytes:
    try:
        return base64.b64decode(b"".join(text.split()), validate=True)
    except binascii.Error:
        return b""


def _from_der(der: bytes) -> list[x509.Certificate]:
    # Old public CAs in a bundle draw warnings, such as for a serial number of zero.
    with warnings.catch_warnings(action="ignore"):
        with contextlib.suppress(ValueError, x509.InvalidVersion):
            return [x509.load_der_x509_certificate(der)]
        with contextlib.suppress(ValueError, UnsupportedAlgorithm):
            return pkcs7.load_der_pkcs7_certificates(der)
    return []


def _key_in(file: NamedFile, content: bytes) -> PrivateKeyTypes | None:
    if _PKCS12.match(content):
        return _open_pkcs12(file, content)[0]
    load = serialization.load_der_private_key
    is_pem = False
    for label, body in _pem_blocks(file, content):
        if label.endswith("PRIVATE KEY"):
            lines = [line.strip() for line in body.strip().splitlines()]
            content = b"\n".join([f"-----BEGIN {label}-----".encode(), *lines, f"-----END {label}-----".encode()])
            load, is_pem = serialization.load_pem_private_key, True
            break
    try:
        return load(content, None)
    except TypeError:
        pass  # This is how an encrypted key shows.
    except (ValueError, UnsupportedAlgorithm):
        if is_pem:
            raise UsageError(f"The private key in {file} is damaged, or of a kind that TLS doesn't use.") from None
        return None
    try:
        return load(content, _password())
    except (TypeError, ValueError, UnsupportedAlgorithm):
        raise _locked(file) from None


def _open_pkcs12(file: NamedFile, content: bytes) -> tuple[PrivateKeyTypes | None, list[x509.Certificate]]:
    for password in (_password(), None):
        with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
            key, own, others = pkcs12.load_key_and_certificates(content, password)
            return key, [own, *others] if own else others
    raise _locked(file)


def _password() -> bytes | None:
    password = os.environ.get(PASSWORD_VARIABLE, "")
    secrets.add(password)
    return os.fsencode(password) or None


def _locked(file: NamedFile) -> UsageError:
    if _password():
        return UsageError(f"The key in {file} is encrypted, and the password in {PASSWORD_VARIABLE} doesn't open it.")
    return UsageError(f"The key in {file} is encrypted. Put its password in the environment, as {PASSWORD_VARIABLE}.")
