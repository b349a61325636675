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


@pytest.mark.parametrize("of_client", ["stdio", "http", "sse"])
@pytest.mark.parametrize("of_server", ["stdio", "streamableHttp", "sse"])
def test_every_feature_passes_through_the_proxy(of_server, of_client, third_party, tmp_path):
    variables = ["--variable", f"TRANSPORT:{of_server}", "--variable", f"PROXY:{of_client}"]
    variables += ["--variablefile", SUITE.with_name("as_outsider.py")]
    assert run_robot(tmp_path, *third_party, *variables, SUITE).assert_passed().errors == []
