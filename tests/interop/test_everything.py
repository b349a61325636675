import re
from pathlib import Path

import pytest
from harness import run_robot

SUITE = Path(__file__).with_name("everything.robot")


@pytest.mark.parametrize("transport", ["stdio", "streamableHttp", "sse"])
def test_every_feature_of_the_reference_server(transport, third_party, tmp_path):
    run = run_robot(tmp_path, *third_party, "--variable", f"TRANSPORT:{transport}", SUITE).assert_passed()
    assert run.errors == []
    called = set(re.findall(r"Call Tool {4}(\S+)", SUITE.read_text("utf-8")))
    assert called == set((run.output / "tools.txt").read_text().split())
