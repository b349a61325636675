"""Each suite under suites/ must pass. It gets the variables of third_party.py."""

from pathlib import Path

import pytest
from harness import run_robot

SUITES = sorted((Path(__file__).parent / "suites").rglob("*.robot"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.stem)
def test_suite_passes(suite, third_party, tmp_path):
    run_robot(tmp_path, *third_party, suite).assert_passed()
