"""Browser is altered as a new release might alter it. No test here starts its Node process."""

import re
from pathlib import Path

import pytest
from Browser import Browser
from Browser.utils import logger

from RobotMCPLibrary.browser import browser_internals
from RobotMCPLibrary.runtime.dependency import Mismatch

MESSAGE = r"does not work with the installed Browser [\d.]+: .*{}.*\. Install robotframework-browser==[\d.]+, or "


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Browser()


def test_the_installed_browser_fits_and_is_left_as_it_was(library):
    before = dict(vars(library))
    browser_internals.check(library)
    assert vars(library) == before
    assert library._execution_stack == []
    assert browser_internals.is_browser(library)
    assert not browser_internals.is_browser(object())


def close_by_another_list(self, *_):
    self._prune_execution_stack([], "PASS")


def read_another_shape(self, catalog_before, status):
    return catalog_before["contexts"]


CHANGES = {
    "closes contexts": lambda patch, _: patch.setattr(Browser, "execute_auto_closing", close_by_another_list),
    "indices": lambda patch, _: patch.setattr(Browser, "_prune_execution_stack", read_another_shape),
    "finds its Node process": lambda patch, _: patch.setattr(Browser, "playwright", property(lambda _: None)),
    "setter_function": lambda patch, library: patch.delattr(library.scope_stack["timeout"], "setter_function"),
    "_execution_stack": lambda patch, library: patch.delattr(library, "_execution_stack"),
    "stash_this_thread": lambda patch, _: patch.delattr(logger, "stash_this_thread"),
    "node.log, where secrets": lambda patch, library: patch.setattr(library, "_playwright_log", Path("node.log")),
}


@pytest.mark.parametrize("difference", CHANGES)
def test_an_altered_browser(monkeypatch, library, difference):
    CHANGES[difference](monkeypatch, library)
    with pytest.raises(Mismatch, match=MESSAGE.format(difference)):
        browser_internals.check(library)


def test_a_node_script_that_has_moved(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(browser_internals, "_folder_of", lambda _: tmp_path)
    with pytest.raises(Mismatch, match=MESSAGE.format("index.js")):
        browser_internals.node_command("127.0.0.1", 1)


def test_we_disable_the_features_that_playwright_does(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    wrapper = Path(browser_internals.node_command("127.0.0.1", 1)[1]).parent
    source = (wrapper / "node_modules/playwright-core/lib/coreBundle.js").read_text("utf-8")
    listing = re.search(r"disabledFeatures = \[(.*?)\]", source, re.DOTALL)[1]
    theirs = re.findall(r'^\s*"(\w+)"', listing, re.MULTILINE)
    assert sorted(browser_internals.PLAYWRIGHTS_DISABLED_FEATURES) == sorted(theirs)
