from pathlib import Path

import pytest
from harness import run_robot

SUITE = Path(__file__).with_name("protocol.robot")


@pytest.mark.parametrize(
    ("revision", "transport"),
    [
        ("2026-07-28", "stdio"),
        ("2026-07-28", "http"),
        ("2025-11-25", "stdio"),
        ("2025-11-25", "http"),
        ("2025-06-18", "http"),
        ("2025-03-26", "http"),
        ("2024-11-05", "stdio"),
    ],
)
def test_one_suite_passes_in_each_revision(revision, transport, tmp_path):
    lacking = ["--exclude", "elicitation"] if revision < "2025-06-18" else []
    variables = ["-v", f"RFMCP_PROTOCOL:{revision}", "-v", f"TRANSPORT:{transport}"]
    assert run_robot(tmp_path, *variables, *lacking, SUITE).assert_passed().errors == []
