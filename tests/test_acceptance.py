"""Each suite under acceptance/ must pass. Those that test failures expect them by their message."""

import pytest
from harness import ROOT, run_robot

SUITES = sorted((ROOT / "tests" / "acceptance").rglob("*.robot"))
WARNED_USERS = {"oauth_real_pages": ["Alice", "Remy"]}


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.stem)
def test_suite_passes(suite, tmp_path):
    run = run_robot(tmp_path, suite).assert_passed()
    cut_short = [warning.split("'")[1] for warning in run.errors if "reached the redirect while" in warning]
    assert cut_short == WARNED_USERS.get(suite.stem, [])
