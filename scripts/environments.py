"""Installs what the scripts, tests and benchmarks run, the first time that it is needed.

This module runs before anything is installed, so it uses only the standard library.
"""

import hashlib
import itertools
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("INTEROP_CACHE") or ROOT / ".cache").resolve()
INTEROP = ROOT / "tests" / "interop"
NODE_MAJOR = 22  # The conformance suite needs this version.
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Python 3.11 or newer is needed, and {sys.executable} is {sys.version.split()[0]}.")


def run(*command: object, cwd: Path = ROOT, env: "dict[str, str] | None" = None) -> None:
    """Runs a step of an installation, and exits if it fails."""
    words = [str(word) for word in command]
    if subprocess.run(words, cwd=cwd, env=env, stdout=sys.stderr).returncode:
        sys.exit(f"Failed: {subprocess.list2cmdline(words)}")


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def activated(python: Path) -> "dict[str, str]":
    """Returns this process's environment, with the folder of a program first on PATH."""
    return {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}


def become(python: Path, *arguments: object) -> NoReturn:
    """Runs Python in place of this process, so that Ctrl-C and SIGTERM reach it alone, and its cleanups run."""
    command = [str(python), *map(str, arguments)]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=activated(python)))
    os.execve(python, command, activated(python))


def _digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


def _pip(python: Path, *arguments: object) -> "list[object]":
    return [python, "-m", "pip", "--disable-pip-version-check", *arguments]


def _create(venv: Path, base: str) -> Path:
    """Makes an environment from the Python `base`, unless it is there already, and returns its Python."""
    print(f"Installing into {venv} ...", file=sys.stderr, flush=True)
    python = python_in(venv)
    if not python.with_stem("pip").exists():  # An interrupted `venv` leaves Python without pip.
        run(base, "-m", "venv", venv)
    return python


def _install(venv: Path, digest: str, *arguments: object, base: str = sys.executable) -> Path:
    """Runs `pip install` in an environment, unless the last installation there had the same digest."""
    stamp = venv / ".installed"
    if not stamp.exists() or stamp.read_text() != digest:
        run(*_pip(_create(venv, base), "install", "--quiet", *arguments))
        stamp.write_text(digest)
    return python_in(venv)


def requirements() -> "list[str]":
    """Returns all that pyproject.toml requires, with every extra."""
    import tomllib  # An older Python lacks it, and must get as far as the message above.

    table = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = table["optional-dependencies"].values()
    return [*table["dependencies"], *itertools.chain(*extras)]


def at_lower_bounds(required: "list[str]") -> "list[str]":
    """Pins each requirement that has a lower bound to that bound."""
    return [line.replace(">=", "==") for line in without_upper_bounds(required) if ">=" in line]


def without_upper_bounds(required: "list[str]") -> "list[str]":
    return [re.sub(r",\s*<=?[\w.]+", "", line) for line in required]


def _cached_project(base: "str | None", versions: str) -> Path:
    """Returns the folder for an environment that is made from `base` and has this checkout."""
    key = hashlib.sha256(repr((ROOT, base)).encode()).hexdigest()[:10]
    return CACHE / f"project-{versions}-{key}"


def project(base: "str | None" = None, lowest: bool = False) -> Path:
    """Returns the Python of an environment that has this checkout and all its extras.

    That is .venv, unless it is to be made from the Python `base`, or with the lowest versions that we allow.
    """
    venv = _cached_project(base, "pinned") if base else ROOT / ".venv"
    constraints = ROOT / "constraints.txt"
    if lowest:
        venv = _cached_project(base, "lowest")
        constraints = CACHE / "lowest.txt"
        CACHE.mkdir(parents=True, exist_ok=True)
        constraints.write_text("\n".join(at_lower_bounds(requirements())))
    digest = _digest(ROOT / "pyproject.toml", constraints) + ascii(ROOT)
    arguments = "--constraint", constraints, "--editable", ".[browser,fuzz,dev]"
    return _install(venv, digest, *arguments, base=base or sys.executable)


def newest_project(base: "str | None" = None) -> Path:
    """Returns the Python of an environment that has this checkout and today's releases, whatever our upper bounds."""
    python = _create(_cached_project(base, "newest"), base or sys.executable)
    unbounded = without_upper_bounds(requirements())
    run(*_pip(python, "install", "--quiet", "--upgrade", "--upgrade-strategy", "eager", *unbounded))
    run(*_pip(python, "install", "--quiet", "--no-deps", "--editable", "."))
    return python


def version_report(python: Path) -> str:
    """Says which installed releases are past a bound, and which are not the newest that there is."""
    sections = {
        "Bounds that these releases are past:": ["check"],
        "Not at their newest release, as when another package holds them back:": ["list", "--outdated"],
    }
    lines = []
    for heading, arguments in sections.items():
        command = [str(word) for word in _pip(python, *arguments)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
        lines += ["", heading, printed.strip() or "None."]
    return "\n".join(lines)


def browser(python: Path) -> None:
    """Installs a Chromium where there is none: Debian's for root, else Playwright's own."""
    if os.environ.get("RFMCP_BROWSER") or any(map(shutil.which, CHROMIUMS)):
        return
    print("Installing Chromium ...", file=sys.stderr, flush=True)
    if sys.platform == "linux" and os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian":
        env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        run("apt-get", "update", "-qq", env=env)
        run("apt-get", "install", "-qq", "--no-install-recommends", "chromium", "fonts-liberation", env=env)
    else:
        run(python, "-m", "Browser.entry", "install", "chromium")


def python_with(file: Path) -> Path:
    """Returns the Python of an environment that has only the requirements in this file."""
    digest = _digest(file)
    return _install(CACHE / f"{file.stem}-{digest}", digest, "--requirement", file)


@cache
def _node() -> Path:
    version = "not installed"
    found = shutil.which("node")
    if found:
        version = subprocess.run([found, "--version"], capture_output=True, text=True, check=True).stdout.strip()
        if int(version.lstrip("v").split(".")[0]) >= NODE_MAJOR:
            return Path(found)
    prefix = CACHE / f"node-{NODE_MAJOR}"
    program = prefix / ("node.exe" if os.name == "nt" else "bin/node")
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit(
                f"Node.js {NODE_MAJOR} or newer is needed to run the servers from npm, and node is {version}. "
                "Install it, or install micromamba, with which this script gets a Node.js of its own."
            )
        print(f"Installing Node.js into {prefix} ...", file=sys.stderr, flush=True)
        run("micromamba", "create", "--yes", "--quiet", "-p", prefix, "-c", "conda-forge", f"nodejs={NODE_MAJOR}")
    return program


def node() -> "list[str]":
    """Returns the command that runs Node.js, with whatever it serves kept on loopback."""
    return [str(_node()), "--require", str(INTEROP / "loopback.cjs")]


def node_modules(manifest: Path = INTEROP / "package.json") -> Path:
    """Returns the folder with the packages of a package.json."""
    folder = CACHE / f"npm-{_digest(manifest)}"
    stamp = folder / ".installed"
    if not stamp.exists():
        env = activated(_node())
        npm = shutil.which("npm", path=env["PATH"])
        if not npm:
            sys.exit(f"npm is needed, and {_node()} came without it.")
        print(f"Installing into {folder} ...", file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(manifest, folder)
        run(npm, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder, env=env)
        stamp.touch()
    return folder / "node_modules"


def npm_program(package: str) -> "list[str]":
    """Returns the command that runs a package's program."""
    folder = node_modules() / package
    (script,) = json.loads((folder / "package.json").read_bytes())["bin"].values()
    return [*node(), str(folder / script)]
