"""Text that is cut or quoted for a message shows no part of a secret."""

import pytest
from robot.utils import cut_long_message, format_assign_message

from RobotMCPLibrary.masking import secrets

VALUE = "Zq8vLm3xTk9w"


@pytest.mark.parametrize("shift", range(4, len(VALUE)))
def test_what_a_cut_leaves_of_a_secret(shift):
    cut_before_known = secrets.quote("x" * (500 - shift) + VALUE)
    secrets.add(VALUE)
    assigned = format_assign_message("${v}", "x" * (200 - shift) + VALUE)
    failure = cut_long_message("x" * (1557 - shift) + VALUE + "x" * 5000 + VALUE + "x" * (1557 - shift))
    assert VALUE[:4] in assigned and VALUE[:4] in failure and VALUE[-4:] in failure
    for text in cut_before_known, assigned, failure:
        assert VALUE[:4] not in secrets.mask(text)
        assert VALUE[-4:] not in secrets.mask(text)


@pytest.mark.parametrize("shift", range(1, len(VALUE) + 2))
def test_quote_is_true_and_never_cuts_a_secret_in_two(shift):
    secrets.add(VALUE)
    text = "x" * (500 - shift) + VALUE + "y" * 100
    for quoted in secrets.quote(text), secrets.quote([text[2:]]), secrets.quote(text.encode()):
        assert VALUE in quoted
        assert "Z" not in secrets.mask(quoted)


def test_quote_shows_what_a_terminal_would_obey():
    assert secrets.quote("\x1b[2Ja\rb\0\x9b\u202e\ud800\tü\n") == r"\x1b[2Ja\rb\x00\x9b\u202e\ud800" + "\tü\n"


def test_quote_cuts_large_deep_and_circular_values():
    deep = []
    for _ in range(5000):
        deep = [deep]
    circular = {}
    circular["self"] = circular
    assert secrets.quote("x" * 2**20).endswith("x... (1,048,576 characters)")
    assert secrets.quote({"a": [1, True, None], 2: b"x"}) == """{"a": [1, true, null], "2": "b'x'"}"""
    for value in deep, circular, list(range(100_000)), {"text": "x" * 2**20}:
        assert len(secrets.quote(value)) <= 503
