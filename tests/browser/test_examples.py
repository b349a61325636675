"""A login imports Browser by itself, which an editor and a dry run don't see. So our examples import it."""

import re

from harness import ROOT, run_robot
from test_docs import DOCUMENTS

USES_A_PAGE = re.compile(r"^ *(Click|Fill Text|Fill Secret|Get Text|Get Title)  |login=Sign ", re.MULTILINE)
IMPORTS_BROWSER = re.compile(r"^ *Library +Browser\b", re.MULTILINE)
SUITES = ROOT / "suites" / "fake_servers" / "oauth"


def test_an_example_that_uses_a_page_imports_browser():
    examples = [block for blocks in DOCUMENTS.values() for block in blocks]
    examples += [suite.read_text("utf-8") for suite in SUITES.glob("*.robot")]
    with_pages = [example for example in examples if USES_A_PAGE.search(example)]
    assert with_pages
    assert [example for example in with_pages if not IMPORTS_BROWSER.search(example)] == []


def test_the_examples_pass_a_dry_run(tmp_path):
    blocks = [*DOCUMENTS["oauth.md"], *DOCUMENTS["RobotMCPLibrary.keywords.passkeys"]]
    for number, block in enumerate(block for block in blocks if block.startswith("***")):
        (tmp_path / f"example_{number}.robot").write_text(block, "utf-8")
    run_robot(tmp_path, "--dryrun", *tmp_path.glob("*.robot"), SUITES).assert_passed()
