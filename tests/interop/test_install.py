"""The library as a user gets it: installed outside the checkout, with none of its extras."""

import shutil
import subprocess
import sys

import environments
import pytest
from harness import ROOT, Run, write_suite

SUITE = """
    Is The Installed Copy
        ${file}=    Evaluate    RobotMCPLibrary.__file__
        Should Contain    ${file}    site-packages
        ${browser}=    Evaluate    importlib.util.find_spec("Browser")    modules=importlib.util
        Should Be Equal    ${browser}    ${None}

    Stdio Fake
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Get Result Text    ==    3

    HTTP Fake
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}
        Call Tool    calculator_add    a=1    b=2
        Get Result Text    ==    3

    OAuth Fake
        ${fake}=    Start Fake OAuth Server
        ${alice}=    New OAuth User    Alice
        Connect To MCP Server    ${fake}    user=${alice}
        Call Tool    calculator_add    a=1    b=2
        Get Result Text    ==    3

    Python Server
        Connect To MCP Server    python    server.py
        Call Tool    add    a=2    b=3
        Get Result Text    ==    5

    Node Server
        Connect To MCP Server    @{EVERYTHING}
        Call Tool    get-structured-content    location=Chicago
        Get Result Value    $.temperature    ==    36
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    return environments.python_in(venv)


def wheel(folder):
    # By way of the source distribution, so that a file missing from either shows.
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_library_runs_a_suite(source, python, third_party, tmp_path):
    def run(*command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 900}
        done = subprocess.run(command, cwd=tmp_path, env=environments.activated(python), **options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    run(python, "-m", "pip", "uninstall", "--yes", "robotframework-robotmcp")
    run(python, "-m", "pip", "install", source(tmp_path / "dist"))
    shutil.copy(ROOT / "docs" / "examples" / "server.py", tmp_path)
    console = run(python.with_stem("robot"), "--outputdir", "output", *third_party, write_suite(tmp_path, SUITE))
    assert len(Run(tmp_path / "output", 0, console).assert_passed().tests) == 6
    assert "fake" in run(python.with_stem("rfmcp"), "--help")
