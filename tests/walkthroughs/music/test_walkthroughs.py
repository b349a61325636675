"""The three suites against a site that is already up, and what their documentation says of them."""

import re

import httpx
import pytest
from harness import ROOT, run_robot

SUITES = [ROOT / "suites" / name for name in ("e2e", "tools", "proxy")]
SUITE_TEXT = "".join(file.read_text("utf-8") for suite in SUITES for file in suite.glob("*.robot"))
RESOURCE_TEXT = "".join(file.read_text("utf-8") for file in (ROOT / "resources/music").glob("*.resource"))


def test_they_pass_twice_on_one_site_and_leave_no_song(site, tmp_path):
    """The second run differs in all that shouldn't matter: the era, the order, and how the address is given."""
    songs = httpx.get(f"{site}/api/songs", trust_env=False).json()
    first = run_robot(tmp_path, f"--variable=SITE:{site}", *SUITES, env={"SITE": "overridden"}).assert_passed()
    assert any("<img" in line for line in first.messages("A Site Song Plays In The Page"))
    environment = {"SITE": f"{site}/", "WORKER": site.replace("localhost", "127.0.0.1"), "RFMCP_PROTOCOL": "2025-11-25"}
    run_robot(tmp_path, "--randomize=all:1", *SUITES, env=environment).assert_passed()
    assert httpx.get(f"{site}/api/songs", trust_env=False).json() == songs


@pytest.mark.parametrize(
    ("site_url", "worker", "message"),
    [("localhost:4391", "", "SITE is 'localhost:4391'. Give a whole address"), ("", "http://localhost", "SITE is not")],
)
def test_a_bad_address_is_named(site_url, worker, message, tmp_path):
    run = run_robot(tmp_path, SUITES[0], env={"SITE": site_url, "WORKER": worker})
    assert message in run.result.suite.suites[0].message


def test_they_hold_no_sleep_selector_or_json():
    assert not re.search(r"  Sleep\b", SUITE_TEXT + RESOURCE_TEXT)
    assert not re.search(r"\b(id|css|xpath|text)=|>>|\$\.|(?<![$@&])\{|Call Tool", SUITE_TEXT)


def test_the_documented_excerpts_are_real():
    excerpts = re.findall(r"```text\n(.*?)```", (ROOT / "docs/walkthroughs.md").read_text("utf-8"), re.DOTALL)
    assert excerpts
    assert [excerpt for excerpt in excerpts if excerpt not in SUITE_TEXT + RESOURCE_TEXT] == []
