import re
import subprocess
import sys
import tomllib

import environments
from harness import ROOT, environment


def test_interop_says_that_node_is_missing(tmp_path):
    env = environment(PATH=str(tmp_path), INTEROP_CACHE=str(tmp_path))
    done = subprocess.run([sys.executable, ROOT / "scripts" / "interop"], env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(
        "Node.js 22 or newer is needed to run the servers from npm, and node is not installed."
    )


def test_each_dependency_has_a_tested_version_and_each_that_users_get_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    users = [*project["dependencies"], *extras["browser"], *extras["fuzz"]]
    assert [line for line in users if ">=" not in line] == []
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "constraints.txt").read_text("utf-8").lower(), re.MULTILINE)
    assert sorted(pinned) == sorted(re.match(r"[\w-]+", line)[0] for line in [*users, *extras["dev"]])


def test_each_dependency_whose_internals_we_use_has_an_upper_bound():
    bounded = {re.match(r"[\w-]+", line)[0] for line in environments.requirements() if "<" in line}
    assert bounded >= {"robotframework", "robotframework-browser", "mcp", "httpx2", "uvicorn", "python-dotenv"}


def test_the_newest_run_drops_the_upper_bounds_and_the_lowest_pins_the_lower():
    required = ["a>=1.2,<1.3", "b>=2", "c"]
    assert environments.without_upper_bounds(required) == ["a>=1.2", "b>=2", "c"]
    assert environments.at_lower_bounds(required) == ["a==1.2", "b==2"]
    assert "<" not in "".join(environments.without_upper_bounds(environments.requirements()))
