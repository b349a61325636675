"""Imports point one way, and importing the library loads nothing heavy."""

import ast
import importlib.util
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from harness import ROOT, run_suite

PACKAGE = "RobotMCPLibrary"
ROBOT = ("robot", "assertionengine", "Browser")
HEAVY = {
    "mcp",
    "mcp_types",
    "Browser",
    "httpx2",
    "starlette",
    "uvicorn",
    "jsonschema",
    "jsonschema_rs",
    "pydantic",
    "psutil",
    "webauthn",
}
POSIX_ONLY = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in sorted((ROOT / PACKAGE).rglob("*.py"))
}


def imported(module, nodes):
    """The full names that the import statements among `nodes` may refer to."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{base}.{alias.name}" for alias in node.names)


IMPORTS = [(module, name) for module, tree in FILES.items() for name in imported(module, ast.walk(tree))]


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def ours(*names):
    return [f"{PACKAGE}.{name}" for name in names]


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)


@pytest.mark.parametrize(("layer", "users"), [("keywords", ["__init__"]), ("cli", ["__main__"])])
def test_nothing_uses_the_outer_layers(layer, users):
    importers = {module for module, name in IMPORTS if within(name, *ours(layer)) and not within(module, *ours(layer))}
    assert importers == set(ours(*users))


def test_the_library_knows_nothing_of_the_rest_of_the_repository():
    assert [pair for pair in IMPORTS if within(pair[1], "fakes", "tests", "benchmarks", "scripts")] == []


def test_client_and_servers_do_without_robot():
    layers = ours("client", "servers")
    assert [(module, name) for module, name in IMPORTS if within(module, *layers) and within(name, *ROBOT)] == []
    modules = [module.removesuffix(".__init__") for module in FILES if within(module, *layers)]
    loaded = python(f"import sys, {', '.join(modules)}; print(*sys.modules)").split()
    assert [name for name in loaded if name in ROBOT] == []


def test_nothing_posix_only_is_imported_unconditionally():
    at_top = [(module, name) for module, tree in FILES.items() for name in imported(module, tree.body)]
    assert [pair for pair in at_top if within(pair[1], *POSIX_ONLY)] == []


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = [*project["dependencies"], *extras["browser"]]
    # mcp and pydantic pin their parts; fastmcp is imported only for a user's server that is written with it.
    declared = {re.match(r"[\w-]+", line)[0] for line in requirements} | {"mcp-types", "pydantic-core", "fastmcp-slim"}
    providers = packages_distributions()
    tops = {name.partition(".")[0] for _, name in IMPORTS} - sys.stdlib_module_names - {PACKAGE}
    assert {top for top in tops if not declared & {d.lower().replace("_", "-") for d in providers[top]}} == set()


def test_a_run_that_only_imports_the_library_loads_nothing_heavy(tmp_path):
    suite = """
        Lists The Modules
            Evaluate    pathlib.Path("modules.json").write_text(json.dumps(list(sys.modules)))
    """
    run_suite(tmp_path, suite).assert_passed()
    loaded = set(json.loads((tmp_path / "modules.json").read_text()))
    assert f"{PACKAGE}.keywords.library" in loaded
    assert loaded & HEAVY == set()
