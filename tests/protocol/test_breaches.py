import re

import pytest
from harness import ROOT

from RobotMCPLibrary.errors import Breach, OverLimit
from RobotMCPLibrary.protocol.breaches import FATAL, TOLERABLE, Kind, failure, parse_tolerated


def test_the_docs_list_each_id_once():
    listed = re.findall(r"^\| `([a-z0-9-]+)` \|", (ROOT / "docs" / "strict.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(Kind)


@pytest.mark.parametrize("given", ["junk,uri", " JUNK , uri ", "junk uri", ["junk", "uri"], ("junk,uri", "uri")])
def test_ids_are_read_from_text_or_a_list(given):
    assert parse_tolerated(given) == {Kind.JUNK, Kind.URI}


@pytest.mark.parametrize("given", ["*", "all", True, "junk;uri", *sorted(FATAL)])
def test_nothing_else_is_an_id(given):
    with pytest.raises(ValueError, match=r"nearest|can't be tolerated"):
        parse_tolerated(given)


@pytest.mark.parametrize("kind", Kind)
def test_a_failure_offers_what_can_be_tolerated(kind):
    raised = failure("It is wrong.", kind)
    assert kind in str(raised)
    assert parse_tolerated(str(raised).partition("tolerate=")[2]) == {kind} & TOLERABLE
    assert type(raised) is (OverLimit if kind in (Kind.UNJUDGED_OUTPUT, Kind.APP_SECRET) else Breach)
