"""Serves server.py over HTTPS on the port that is named. With no port, it makes its CA and its certificate."""

import datetime
import sys
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def make_certificates():
    ca_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    now = datetime.datetime.now(datetime.UTC)

    def issue(name, public_key, extension):
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={one}") for one in ("Example CA", name))
        until = now + datetime.timedelta(days=1)
        draft = x509.CertificateBuilder(issuer, subject, public_key, x509.random_serial_number(), now, until)
        return draft.add_extension(extension, critical=True).sign(ca_key, hashes.SHA256()).public_bytes(Encoding.PEM)

    Path("ca.pem").write_bytes(issue("Example CA", ca_key.public_key(), x509.BasicConstraints(True, None)))
    certificate = issue("shop", key.public_key(), x509.SubjectAlternativeName([x509.DNSName("localhost")]))
    Path("shop.pem").write_bytes(certificate + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


if len(sys.argv) == 1:
    make_certificates()
else:
    import uvicorn
    from server import server

    uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), ssl_certfile="shop.pem")
