"""Teaches the masking the secrets in what OAuth sends and receives."""

from typing import Any

from ..masking import secrets

_SECRET_FIELDS = (
    *("access_token", "refresh_token", "id_token", "id_token_hint", "registration_access_token", "token"),
    *("code", "code_verifier", "client_secret", "client_assertion", "assertion", "subject_token", "actor_token"),
)


def learn_fields(fields: Any) -> None:
    """The fields that OAuth defines as secret become known. Any other is judged by its name, as an argument is."""
    if isinstance(fields, dict):
        for name in _SECRET_FIELDS:
            value = fields.get(name)
            is_error_code = name == "code" and "grant_type" not in fields
            if isinstance(value, str) and not is_error_code:
                secrets.add(value)
    secrets.learn(fields)
