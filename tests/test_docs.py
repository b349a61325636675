"""Every `robotframework` block in the docs runs, in a copy of docs/examples: a whole suite, or one test's steps."""

import inspect
import re
import shutil
import textwrap

import pytest
from harness import HEADER, ROOT, run_robot

from RobotMCPLibrary.keywords.library import RobotMCPLibrary, keywords

BLOCK = re.compile(r"^ *```robotframework\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
KEYWORDS = keywords()


def documents():
    texts = {page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
    del texts["staging.md"]  # Its examples need a real site, which tests/interop/test_staging.py has.
    texts["library"] = inspect.getdoc(RobotMCPLibrary)
    for method in KEYWORDS.values():
        texts[method.__module__] = f"{texts.get(method.__module__, '')}\n{inspect.getdoc(method)}"
    return {name: blocks for name, text in sorted(texts.items()) if (blocks := BLOCK.findall(text))}


DOCUMENTS = documents()


@pytest.mark.parametrize("name", DOCUMENTS)
def test_examples_pass(name, tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    suites = []
    for number, block in enumerate(map(textwrap.dedent, DOCUMENTS[name]), 1):
        text = block if block.startswith("***") else f"{HEADER}Example {number}\n{textwrap.indent(block, '    ')}"
        suites.append(folder / f"example_{number}.robot")
        suites[-1].write_text(text, "utf-8")
    run_robot(folder, *suites).assert_passed()


def test_each_keyword_has_an_example_that_uses_it():
    lacking = [name for name, method in KEYWORDS.items() if name not in "".join(BLOCK.findall(method.__doc__ or ""))]
    assert lacking == []
