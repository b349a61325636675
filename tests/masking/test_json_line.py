"""A masked line of JSON stays JSON, and hides what Robot's log would."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.masking import json_line, secrets

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('ab1"\\nu0é\n,:{ '),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('ab"\\'), inner),
    max_leaves=10,
)


@pytest.fixture(autouse=True)
def no_secrets():
    secrets.forget()
    yield
    secrets.forget()


def test_an_ordinary_word_is_masked_beside_its_name_and_nowhere_else():
    value = {"password": "postgres", "driver": "postgres", "n": 1.5}
    secrets.learn(value)
    assert json.loads(json_line.masked(value)) == value | {"password": "<secret>"}


def test_a_secret_that_is_sent_as_a_number_becomes_a_string():
    secrets.add("73915528")
    assert json.loads(json_line.masked([73915528, 7, "is 73915528."])) == ["<secret>", 7, "is <secret>."]


@given(VALUES, st.text('ab1"\\nu0é\n,:{ ', min_size=1, max_size=6))
def test_no_secret_breaks_the_json(value, secret):
    secrets.forget()
    assert json.loads(json_line.masked(value)) == value
    secrets.add(secret)
    assert isinstance(json.loads(json_line.masked([value, secret])), list)
