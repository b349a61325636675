"""Installs what the scripts, tests and benchmarks run, the first time that it is needed. Standard library only."""

import hashlib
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
NODE_MAJOR = 22  # the conformance suite needs it
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Python 3.11 or newer is needed, and {sys.executable} is {sys.version.split()[0]}.")


def run(*command: object, cwd: Path = ROOT, env: "dict[str, str] | None" = None) -> None:
    """Run a step of an installation, and stop if it fails."""
    words = [str(word) for word in command]
    if subprocess.run(words, cwd=cwd, env=env, stdout=sys.stderr).returncode:
        sys.exit(f"Failed: {subprocess.list2cmdline(words)}")


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def activated(python: Path) -> "dict[str, str]":
    """This process's environment, with the folder of a program first on PATH."""
    return {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}


def become(python: Path, *arguments: object) -> NoReturn:
    """Run Python in place of this process, so that Ctrl-C and SIGTERM reach it alone, and its cleanups run."""
    command = [str(python), *map(str, arguments)]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=activated(python)))
    os.execve(python, command, activated(python))


def _digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:10]


def _install(venv: Path, digest: str, *arguments: object, base: str = sys.executable) -> Path:
    stamp = venv / ".installed"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing into {venv} ...", file=sys.stderr, flush=True)
        if not python_in(venv).with_stem("pip").exists():  # an interrupted `venv` leaves Python without pip
            run(base, "-m", "venv", venv)
        run(python_in(venv), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)
        stamp.write_text(digest)
    return python_in(venv)


def project(base: "str | None" = None, lowest: bool = False) -> Path:
    """The Python of an environment that has this checkout and all its extras: .venv, unless it is to be made from
    another Python, or with the lowest versions that pyproject.toml allows."""
    venv, constraints = ROOT / ".venv", ROOT / "constraints.txt"
    if base or lowest:
        venv = CACHE / f"project-{hashlib.sha256(repr((ROOT, base, lowest)).encode()).hexdigest()[:10]}"
    if lowest:
        bounds = re.findall(r'"([\w-]+)>=([\w.]+)', (ROOT / "pyproject.toml").read_text("utf-8"))
        CACHE.mkdir(parents=True, exist_ok=True)
        constraints = CACHE / "lowest.txt"
        constraints.write_text("".join(f"{name}=={version}\n" for name, version in bounds))
    digest = _digest(ROOT / "pyproject.toml", constraints) + ascii(ROOT)
    arguments = "--constraint", constraints, "--editable", ".[browser,dev]"
    return _install(venv, digest, *arguments, base=base or sys.executable)


def browser(python: Path) -> None:
    """Install a Chromium where there is none: Debian's for root, else Playwright's own."""
    if os.environ.get("RFMCP_BROWSER") or any(map(shutil.which, CHROMIUMS)):
        return
    print("Installing Chromium ...", file=sys.stderr, flush=True)
    if sys.platform == "linux" and os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian":
        env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        run("apt-get", "update", "-qq", env=env)
        run("apt-get", "install", "-qq", "--no-install-recommends", "chromium", "fonts-liberation", env=env)
    else:
        run(python, "-m", "Browser.entry", "install", "chromium")


def python_with(requirements: Path) -> Path:
    """The Python of an environment that has only these requirements."""
    digest = _digest(requirements)
    return _install(CACHE / f"{requirements.stem}-{digest}", digest, "--requirement", requirements)


@cache
def _node() -> Path:
    version = "not installed"
    if found := shutil.which("node"):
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
    """The command that runs Node.js, with whatever it serves kept on loopback."""
    return [str(_node()), "--require", str(INTEROP / "loopback.cjs")]


def node_modules() -> Path:
    """The folder with the packages of tests/interop/package.json."""
    manifest = INTEROP / "package.json"
    folder = CACHE / f"npm-{_digest(manifest)}"
    if not (stamp := folder / ".installed").exists():
        env = activated(_node())
        npm = shutil.which("npm", path=env["PATH"]) or sys.exit(f"npm is needed, and {_node()} came without it.")
        print(f"Installing into {folder} ...", file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(manifest, folder)
        run(npm, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder, env=env)
        stamp.touch()
    return folder / "node_modules"


def npm_program(package: str) -> "list[str]":
    """The command that runs a package's program."""
    folder = node_modules() / package
    (script,) = json.loads((folder / "package.json").read_bytes())["bin"].values()
    return [*node(), str(folder / script)]
