import re

import pytest
from assertions.verdicts import complaint, limit

from RobotMCPLibrary.assertions import patterns
from RobotMCPLibrary.assertions.paths import select
from RobotMCPLibrary.assertions.time_limit import TimeLimit

EXPLODING = "^(a|aa)+$"
TEXT = "a" * 80 + "!"


@pytest.mark.parametrize(("pattern", "captured"), [(r"\d+", "12"), (r"(\d)", "1"), (r"(\d)(\d)", ["1", "2"])])
def test_what_a_find_captures(pattern, captured):
    assert patterns.Regexp(pattern, limit()).find("id 12").captured == captured


@pytest.mark.parametrize(
    "pattern", ["a{e}", "a{i<=1}", "a{1<=d<=2}", r"a\{e}", r"a\\{e}", "a{2}", "a{,1}b", "[{]", "a{}"]
)
@pytest.mark.parametrize("text", ["a", "b", "aa", "a{e}", "a{}", "a\\{e}"])
def test_a_brace_means_what_it_does_to_python(pattern, text):
    assert (patterns.Regexp(pattern, limit()).find(text) is None) == (re.search(pattern, text) is None)


def test_a_pattern_that_explodes_ends_at_the_timeout():
    assert "within the timeout of 0.1 s" in complaint(patterns.fits, f"REGEXP:{EXPLODING}", TEXT, TimeLimit(0.1))


@pytest.mark.parametrize("test", [f"match(@, '{EXPLODING}')", f"search(@, '{EXPLODING}')", f"@ =~ /{EXPLODING}/"])
def test_so_does_one_in_a_filter(test):
    assert "within the timeout of 0.1 s" in complaint(select, [TEXT], f"$[?{test}]", TimeLimit(0.1))


def test_a_glob_with_many_stars_does_not_explode():
    assert not patterns.fits("*a" * 30 + "*b", "a" * 10_000, limit())


def test_an_empty_expression_is_refused():
    assert "matches any text" in complaint(patterns.regexp_to_find, "", limit())
