import pytest

from RobotMCPLibrary.schema import patterns


@pytest.mark.parametrize("pattern", ["(", "a)", "[a", "a\\", "*.txt", "a|+", "(*)", "a**", "a{2,1}", "[z-a]"])
def test_what_is_no_regular_expression(pattern):
    assert patterns.syntax_error(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        r"^[\w.+\-]+?@[^\]()]{1,64}$",
        r"(?<y>\d)(?:a|)(?<!b)\k<y>\1",
        "[^]",
        r"[a-][-a][+--]\u00e9\x41\/\(",
        r"[\0-z]",
    ],
)
def test_what_every_host_reads(pattern):
    assert patterns.syntax_error(pattern) is None
    assert list(patterns.unportable(pattern)) == []


@pytest.mark.parametrize(
    ("pattern", "piece"),
    [
        (r"\p{L}+", r"\p{L}"),
        (r"[\p{L}_]", r"\p{L}"),
        (r"a\:b", r"\:"),
        (r"[\_]", r"\_"),
        (r"a\-b", r"\-"),
        (r"a\Z", r"\Z"),
        (r"[\w-.]", r"\w-."),
        ("(?i)a", "(?i"),
        ("(?P<a>b)", "(?P<a>"),
        ("a++", "++"),
        ("a{", "{"),
    ],
)
def test_what_only_some_hosts_read(pattern, piece):
    assert patterns.syntax_error(pattern) is None
    assert list(patterns.unportable(pattern)) == [piece]


def test_a_huge_broken_pattern_is_read_at_once():
    pattern = "[" * 1_000_000
    assert patterns.syntax_error(pattern) == "a [ is never closed"
    assert list(patterns.unportable(pattern)) == []
