"""Third-party programs, installed on first use. A command is a list of words; what Node serves stays on loopback."""

import shutil

import environments
import pytest


@pytest.fixture(scope="session")
def everything():
    """Add `stdio`, or `streamableHttp` or `sse` with PORT set."""
    return environments.npm_program("@modelcontextprotocol/server-everything")


@pytest.fixture(scope="session")
def memory():
    return environments.npm_program("@modelcontextprotocol/server-memory")


@pytest.fixture(scope="session")
def conformance():
    return environments.npm_program("@modelcontextprotocol/conformance")


@pytest.fixture(scope="session")
def python_with():
    """`python_with("sdk1")` is the Python of an environment made from requirements/sdk1.txt."""
    return lambda name: str(environments.python_with(environments.INTEROP / "requirements" / f"{name}.txt"))


@pytest.fixture(scope="session")
def node_script(tmp_path_factory):
    """`node_script(path)` is the command that runs a script of ours, which may import what package.json lists."""
    folder = tmp_path_factory.mktemp("node")
    (folder / "node_modules").symlink_to(environments.node_modules(), target_is_directory=True)
    return lambda path: [*environments.node(), str(shutil.copy(path, folder))]


@pytest.fixture(scope="session")
def third_party():
    """Arguments that give a `robot` run the variables of third_party.py."""
    return ["--variablefile", str(environments.INTEROP / "third_party.py")]
