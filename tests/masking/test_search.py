"""The search for many secrets at once."""

import random
import string

from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.masking.search import Needles


@given(st.lists(st.text("abc", min_size=1, max_size=7), max_size=8), st.text("abc", max_size=60), st.booleans())
def test_needles_finds_what_a_plain_search_finds(words, text, many):
    needles = Needles()
    for word in [*words, *(f"other-{number}" for number in range(200 * many))]:
        needles.add(word)
    expected = {(at, at + len(word)) for word in words for at in range(len(text)) if text.startswith(word, at)}
    assert set(needles.find(text)) == expected


def test_needles_finds_the_same_in_a_text_that_is_full_of_them():
    draw = random.Random(3)
    words = ["".join(draw.choices(string.ascii_letters, k=draw.randint(7, 30))) for _ in range(500)]
    needles = Needles()
    for word in words:
        needles.add(word)
    text = "".join(words)
    assert sorted(needles.find(text)) == [(text.index(word), text.index(word) + len(word)) for word in words]


def test_thousands_of_secrets():
    draw = random.Random(1)
    values = ["eyJhbGci" + "".join(draw.choices(string.ascii_letters, k=draw.randint(8, 40))) for _ in range(2000)]
    for value in values:
        secrets.add(value)
    assert secrets.mask(" ".join(values)) == " ".join(["<secret>"] * 2000)


@given(st.lists(st.text("ab", min_size=7, max_size=12), min_size=20, max_size=40), st.text("ab", max_size=60))
def test_needles_that_share_all_their_blocks(words, text):
    needles = Needles()
    for word in words:
        needles.add(word)
    text = words[-1] + text + words[-2]
    expected = {(at, at + len(word)) for word in words for at in range(len(text)) if text.startswith(word, at)}
    assert sorted(needles.find(text)) == sorted(expected)


@given(
    st.text("ab", min_size=1, max_size=5), st.lists(st.integers(0, 900), max_size=4), st.sampled_from(["", "a", "-"])
)
def test_a_long_needle_that_overlaps_itself_is_masked_as_far_as_it_occurs(unit, lengths, gap):
    word = (unit * 250)[:250]
    text = gap.join((unit * length)[:length] for length in lengths)
    needles = Needles()
    needles.add(word)
    every = [(at, at + len(word)) for at in range(len(text)) if text.startswith(word, at)]
    assert secrets.replace(text, needles.find(text)) == secrets.replace(text, every)


def test_hundreds_of_tiny_needles():
    needles = Needles()
    for number in range(100, 900):
        needles.add(str(number))
    assert sorted(needles.find("1234 099 900 899")) == [(0, 3), (1, 4), (13, 16)]
