"""A plain connection needs neither the SDK nor its models, whose import would be most of a short run."""

import json
import sys

import pytest
from fake_process import announced
from harness import ROOT, run_suite

SERVER = (ROOT / "docs" / "examples" / "server.py").as_posix()
STEPS = """
    Lists The Modules
        Connect To MCP Server    {target}    protocol={protocol}
        List Tools
        Call Tool    {call}
        Send Raw MCP Message    {{"jsonrpc": "2.0", "id": "raw", "method": "tools/list"}}
        Evaluate    pathlib.Path("modules.json").write_text(json.dumps([*sys.modules, gc.get_freeze_count()]))
"""


def assert_light(folder):
    *modules, frozen = json.loads((folder / "modules.json").read_text())
    assert "RobotMCPLibrary.protocol.shapes" in modules
    assert {"mcp", "mcp_types", "pydantic"}.isdisjoint(modules)
    # Python 3.12 starts with some objects frozen.
    assert frozen < (1 if sys.version_info[:2] != (3, 12) else 1000)


@pytest.mark.parametrize("protocol", ["auto", "2025-11-25"])
def test_over_stdio(tmp_path, protocol):
    steps = STEPS.format(target=f"python    {SERVER}", protocol=protocol, call="add    a=2    b=3")
    run_suite(tmp_path, steps).assert_passed()
    assert_light(tmp_path)


@pytest.mark.parametrize("protocol", ["auto", "2025-11-25"])
def test_over_http(tmp_path, protocol):
    with announced(sys.executable, "-m", "RobotMCPLibrary", "fake", "http") as fake:
        run_suite(tmp_path, STEPS.format(target=fake.url, protocol=protocol, call="print_envs")).assert_passed()
    assert_light(tmp_path)
