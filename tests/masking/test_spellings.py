"""A secret is masked however it is encoded, and also where it is short or overlaps another."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from RobotMCPLibrary.masking import secrets

VALUE = "Zq8vLm3xTk9w"
AWKWARD = "p@ss \"w0rd\" 'é'/<&>\\+=%41"
reuses_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_short_secret_is_masked_as_a_word():
    for value in "a", "PASS", "s3cr3t":
        secrets.add(value)
    masked = secrets.mask(r"a banana PASS PASSWORD xs3cr3tx \nPASS %20a")
    assert masked == r"<secret> banana <secret> PASSWORD x<secret>x \n<secret> %20<secret>"


ENCODINGS = {
    "plain": str,
    "json": json.dumps,
    "json in utf-8": lambda value: json.dumps(value, ensure_ascii=False),
    "json twice": lambda value: json.dumps(json.dumps(value)),
    "json four times": lambda value: json.dumps(json.dumps(json.dumps(json.dumps(value)))),
    "repr": repr,
    "ascii": ascii,
    "repr of json": lambda value: repr(json.dumps(value)),
    "repr of bytes": lambda value: repr(value.encode()),
    "url": quote,
    "url component": lambda value: quote(value, safe=""),
    "form": quote_plus,
    "html": html.escape,
    "html by number": lambda value: "".join(c if c.isascii() and c.isalnum() else f"&#{ord(c)};" for c in value),
    "xml": lambda value: html.escape(value, quote=False),
}


@reuses_fixture
@given(st.text(st.characters(codec="utf-8"), max_size=12), st.sampled_from(sorted(ENCODINGS)), st.text(max_size=9))
def test_any_secret_in_any_encoding(forget, middle, encoding, around):
    forget()
    secrets.add(value := f"Zq8v{middle}Tk9w")
    masked = secrets.mask(around + ENCODINGS[encoding](value) + around)
    assert "Zq8v" not in masked
    assert "Tk9w" not in masked
    assert secrets.mask(masked) == masked


@pytest.mark.parametrize("middle", ["\\", '\\"', "\\ü", "\\\\\n'", "\\u0041"])
@pytest.mark.parametrize("quoting", [json.dumps, repr, ascii])
def test_a_secret_is_masked_however_often_it_was_quoted(middle, quoting):
    text = f"Zq8v{middle}Tk9w"
    secrets.add(text)
    for _ in range(6):
        text = quoting(text)
        assert secrets.mask(text).strip("\\\"'") == "<secret>"


@pytest.mark.parametrize("written", ["Gr%FCn%2224", "Gr&uuml;n&quot;24", "Gr&#xFC;n&#34;24", 'Gr\\xFCn\\"24'])
def test_each_encoder_may_escape_other_characters(written):
    secrets.add('Zq8vGrün"24')
    assert secrets.mask(f"[Zq8v{written}]") == "[<secret>]"


@reuses_fixture
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12))
def test_any_printable_secret_in_yaml(forget, middle):
    forget()
    value = f"Zq8v{middle}Tk9w"
    secrets.add(value)
    assert secrets.mask(yaml.dump([value], width=1000)).strip("- '\"\n") == "<secret>"


def test_a_pin_is_masked_as_the_number_that_it_becomes():
    secrets.add("0048151623")
    assert secrets.mask('{"n": 48151623}') == '{"n": <secret>}'


@pytest.mark.parametrize("user", ["a", "al", "bob"])
def test_secret_inside_basic_credentials(user):
    secrets.add(AWKWARD)
    encoded = base64.b64encode(f"{user}:{AWKWARD}".encode()).decode()
    assert len(secrets.mask(encoded).replace("<secret>", "").rstrip("=")) <= 7


def test_overlapping_secrets_leave_no_rest():
    for value in "abcdefgh12", "gh12345678", "secret":
        secrets.add(value)
    assert secrets.mask("[abcdefgh12345678] secret <secret>") == "[<secret>] <secret> <secret>"


def test_lines_of_a_key_are_masked_in_a_diff():
    secrets.add(f"-----BEGIN KEY-----\n{VALUE}\n{VALUE[::-1]}\n-----END KEY-----\n")
    assert secrets.mask(f"-{VALUE}\n+{VALUE[::-1]}") == "-<secret>\n+<secret>"
