import environments
from harness import run_robot

FOLDER = environments.INTEROP / "apps"


def test_the_official_examples_can_be_driven(tmp_path):
    packages = environments.node_modules(FOLDER / "package.json") / "@modelcontextprotocol"
    variables = tmp_path / "variables.py"
    variables.write_text(f"NODE = {environments.node()!r}\nPACKAGES = {str(packages)!r}\n", "utf-8")
    assert run_robot(tmp_path, "--variablefile", variables, FOLDER / "examples.robot").assert_passed().errors == []
