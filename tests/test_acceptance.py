"""Each suite under acceptance/ must pass. Those that test failures expect them by their message."""

import pytest
from harness import ROOT, run_robot

SUITES = sorted((ROOT / "tests" / "acceptance").rglob("*.robot"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.stem)
def test_suite_passes(suite, tmp_path):
    run_robot(tmp_path, suite).assert_passed()
