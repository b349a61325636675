"""Imports point one way, and importing the library loads nothing heavy. docs/architecture.md explains the rows."""

import ast
import graphlib
import importlib.util
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from harness import ROOT, run_suite

PACKAGE = "RobotMCPLibrary"
# A folder imports only from the rows below its own.
ROWS = [
    ["cli"],
    ["keywords"],
    ["browser", "reporting"],
    ["lifetime"],
    ["authoring"],
    ["checks", "contracts"],
    ["servers"],
    ["assertions", "auth"],
    ["client"],
    ["transports"],
    ["runtime"],
    ["protocol", "schema"],
    ["masking", "errors"],
    ["values", "version"],
]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}
LAST_WITH_ROBOT = ROW_OF["lifetime"]
ENTRY_POINTS = {"__init__", "__main__"}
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
    "schemathesis",
    "hypothesis",
    "rich",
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


def folder_of(name):
    return name.split(".")[1]


def file_of(name):
    """The file that an imported name comes from, or None if it is another project's."""
    while name and name not in FILES and f"{name}.__init__" not in FILES:
        name = name.rpartition(".")[0]
    if not name:
        return None
    return name if name in FILES else f"{name}.__init__"


OUR_IMPORTS = {(module, file_of(name)) for module, name in IMPORTS if file_of(name)}
BELOW_THE_LINE = [module for module in FILES if ROW_OF.get(folder_of(module), -1) > LAST_WITH_ROBOT]


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)


def test_every_folder_has_a_row():
    assert {folder_of(module) for module in FILES} == ROW_OF.keys() | ENTRY_POINTS


def test_the_docs_show_the_same_rows():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    layout = page.partition("## Layout")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| (\d+) \| `(\w+)", layout, re.MULTILINE)
    assert {folder: int(number) - 1 for number, folder in cells} == ROW_OF


def test_a_folder_imports_only_from_the_rows_below_it():
    def is_allowed(importer, imported):
        return importer in ENTRY_POINTS or importer == imported or ROW_OF.get(imported, -1) > ROW_OF[importer]

    assert sorted(pair for pair in OUR_IMPORTS if not is_allowed(*map(folder_of, pair))) == []


def test_no_files_import_each_other_in_a_circle():
    """Imports for types, and those inside functions, count too."""
    sorter = graphlib.TopologicalSorter()
    for module, imported_file in OUR_IMPORTS:
        sorter.add(module, imported_file)
    assert set(sorter.static_order()) >= {module for module, _ in OUR_IMPORTS}


def test_the_front_knows_nothing_of_what_stands_behind_it():
    front = f"{PACKAGE}.servers.front"
    behind = (f"{PACKAGE}.servers.fake", f"{PACKAGE}.servers.oauth")
    assert sorted(pair for pair in OUR_IMPORTS if within(pair[0], front) and within(pair[1], *behind)) == []


def test_the_library_knows_nothing_of_the_rest_of_the_repository():
    assert [pair for pair in IMPORTS if within(pair[1], "fakes", "tests", "benchmarks", "scripts")] == []


def test_nothing_below_the_line_imports_robot_or_browser():
    assert [(module, name) for module, name in IMPORTS if module in BELOW_THE_LINE and within(name, *ROBOT)] == []
    modules = [module.removesuffix(".__init__") for module in BELOW_THE_LINE]
    loaded = python(f"import sys, {', '.join(modules)}; print(*sys.modules)").split()
    assert [name for name in loaded if name in ROBOT] == []


def test_nothing_posix_only_is_imported_unconditionally():
    at_top = [(module, name) for module, tree in FILES.items() for name in imported(module, tree.body)]
    assert [pair for pair in at_top if within(pair[1], *POSIX_ONLY)] == []


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = [*project["dependencies"], *extras["browser"], *extras["fuzz"]]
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
