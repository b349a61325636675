"""Makes the TLS context for a connection's certificates, and explains a handshake that failed."""

import contextlib
import os
import ssl
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import httpx2

from ..errors import UsageError
from ..masking.secrets import quote
from .certificates import Certificates
from .named_file import NamedFile

NAME_THE_CA = "To trust a private CA, name its certificate with ca_file=, --ca-file or RFMCP_CA_FILE."
_NAME_THE_CLIENT = "name one with client_cert= and client_key=, or --client-cert and --client-key"

# These are OpenSSL's X509_V_ERR codes for a chain that leads to no trusted CA.
_UNTRUSTED = (2, 7, 18, 19, 20, 21)
# With these alerts a server turns down a client's certificate, or the lack of one.
_CLIENT_ALERTS = ("CERTIFICATE", "UNKNOWN_CA", "ACCESS_DENIED", "DECRYPT_ERROR")


def context_for(certificates: Certificates) -> ssl.SSLContext:
    """The context always verifies the server's chain, dates and name. It is shared, so don't change it."""
    return _context(certificates, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


def names_system_cas() -> bool:
    """Says whether the environment names CAs in place of the system's."""
    return bool(os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"))


@lru_cache(maxsize=16)
def _context(certificates: Certificates, system_file: str | None, system_folder: str | None) -> ssl.SSLContext:
    try:
        context = httpx2.create_ssl_context()
    except OSError:
        if not system_file:
            raise
        from .certificate_files import read_authorities

        # OpenSSL reads only PEM, and doesn't say which file it failed on.
        context = ssl.create_default_context(cadata=b"".join(read_authorities(NamedFile("SSL_CERT_FILE", system_file))))
    if system_file and system_folder:
        context.load_verify_locations(capath=system_folder)  # OpenSSL takes both, and httpx2 only the file.
    context.sslobject_class = _Handshake
    if certificates.authorities:
        context.load_verify_locations(cadata=b"".join(certificates.authorities.der))
        # As in browsers and curl, an intermediate CA can be the one that is trusted, and a CA may lack the extensions
        # that Python asks for from 3.13 on.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if certificates.identity:
        try:
            load_key_and_chain(context, certificates.identity.pem)
        except ssl.SSLError as error:
            raise UsageError(f"OpenSSL refuses {certificates.identity.origin}: {_in_words(error)}.") from None
    return context


def load_key_and_chain(context: ssl.SSLContext, pem: bytes) -> None:
    """Python takes them only from a file. In that file, the key has a password that is never stored."""
    from cryptography.hazmat.primitives import serialization as forms

    password = os.urandom(32).hex().encode()
    key = forms.load_pem_private_key(pem, None)
    locked = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.BestAvailableEncryption(password))
    with tempfile.TemporaryDirectory(prefix="rfmcp-") as folder:
        file = Path(folder, "chain.pem")
        file.write_bytes(locked + pem[pem.index(b"-----BEGIN CERTIFICATE") :])
        context.load_cert_chain(file, password=password)


class _Handshake(ssl.SSLObject):
    """Attaches the refused certificate to the error, which otherwise doesn't say whose it was."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            # The chain has no public accessor before Python 3.13. Without it, a message only says less.
            with contextlib.suppress(AttributeError, TypeError, IndexError):
                vars(error)["refused_pem"] = vars(self)["_sslobj"].get_unverified_chain()[0].public_bytes()
            raise


def causes(error: BaseException) -> Iterator[BaseException]:
    """Yields the error, then each one behind it."""
    current: BaseException | None = error
    while current:
        yield current
        if isinstance(current, BaseExceptionGroup):
            current = current.exceptions[0]
        else:
            current = current.__cause__ or current.__context__


def refusal_in(error: BaseException, certificates: Certificates) -> str | None:
    """Explains the error if one side refused the other's TLS, which trying again can't mend."""
    for cause in causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _server_is_refused(cause, certificates)
        reason = (getattr(cause, "reason", None) or "") if isinstance(cause, ssl.SSLError) else ""
        if reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"):
            return "it doesn't answer in TLS. If it speaks plain HTTP, its URL starts with http://."
        if "ALERT" in reason:
            return _client_is_refused(reason, certificates)
    return None


def on_silent_close(certificates: Certificates) -> str:
    """Returns advice for an HTTPS server that hung up before any answer. Many refuse a client so, with no alert."""
    identity = certificates.identity
    if identity:
        return f"It may have refused the client certificate in {identity.origin}: {identity.description}."
    return f"If it wants a client certificate, {_NAME_THE_CLIENT}."


def may_refuse_client(error: BaseException, url: str) -> bool:
    """Says whether an HTTPS server took the connection, and then closed it."""
    kinds = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, ConnectionResetError, ssl.SSLEOFError)
    return url.lower().startswith("https:") and any(isinstance(cause, kinds) for cause in causes(error))


def explain(error: BaseException, url: str, certificates: Certificates) -> str | None:
    """Explains why a first request to `url` failed, if TLS is or may be the reason."""
    refusal = refusal_in(error, certificates)
    if not refusal and may_refuse_client(error, url):
        return f"it closed the connection without an answer.\n{on_silent_close(certificates)}"
    return refusal


def _server_is_refused(error: ssl.SSLCertVerificationError, certificates: Certificates) -> str:
    reason = quote(getattr(error, "verify_message", None) or str(error)).rstrip(".")
    lines = [f"its certificate is refused: {reason}."]
    if "refused_pem" in vars(error):
        from cryptography import x509

        from .certificate_files import describe

        with contextlib.suppress(ValueError, x509.InvalidVersion):
            refused = x509.load_pem_x509_certificate(vars(error)["refused_pem"].encode())
            lines.append(f"The certificate is {describe(refused)}.")
    authorities = certificates.authorities
    # The verifiers of Windows and macOS have codes of their own.
    is_from_openssl = getattr(error, "library", None) == "SSL"
    if is_from_openssl and error.verify_code not in _UNTRUSTED:
        named = authorities.origin if authorities else "ca_file="
        lines.append(f"No option gets past that: {named} only says which CAs to trust.")
    elif authorities:
        lines.append(
            f"No CA in {authorities.origin} signed it, or the server leaves out an intermediate certificate, "
            "which you can add to that file."
        )
    else:
        system_file = os.environ.get("SSL_CERT_FILE")
        if system_file:
            lines.append(f"No CA in {NamedFile('SSL_CERT_FILE', system_file)} signed it.")
        lines.append(NAME_THE_CA)
    return "\n".join(lines)


def _client_is_refused(reason: str, certificates: Certificates) -> str:
    alert = reason.partition("ALERT_")[2].lower().replace("_", " ")
    said = f"it ended the TLS handshake with the alert '{alert}'."
    identity = certificates.identity
    if reason.endswith("HANDSHAKE_FAILURE"):  # In TLS 1.2, this is also the answer to a missing certificate.
        return f"{said}\n{on_silent_close(certificates)}"
    if not any(word in reason for word in _CLIENT_ALERTS):
        return said
    if identity:
        return f"{said}\nIt refuses the client certificate in {identity.origin}: {identity.description}."
    return f"{said}\nIt wants a client certificate: {_NAME_THE_CLIENT}."


def _in_words(error: ssl.SSLError) -> str:
    return (error.reason or str(error)).lower().replace("_", " ")
