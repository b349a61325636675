"""A keyword library that does the work of an authenticator app: six digits, new every 30 seconds."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from robot.api.types import Secret


def get_totp_code(key: Secret) -> Secret:
    """`key` is the Base32 text that a site shows beside its QR code."""
    letters = key.value.replace(" ", "").rstrip("=").upper()
    padding = "=" * (-len(letters) % 8)
    generator = TOTP(base64.b32decode(letters + padding), 6, SHA1(), 30, enforce_key_length=False)
    return Secret(generator.generate(time.time()).decode())
