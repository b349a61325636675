"""The one module that uses what the Browser library doesn't publish. `library` is always an instance of Browser.

A Browser that has changed gives a `Mismatch`, never a feature that is silently off: see `check`.
"""

import atexit
import contextlib
import importlib.util
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..errors import UsageError
from ..runtime.dependency import Dependency

BROWSER = Dependency("Browser", "robotframework-browser", "20.6.0")
INSTALL = 'Run: pip install "robotframework-robotmcp[browser]"'

# This is Playwright's timeout, alone or from Wait Until Keyword Succeeds, but not as one of several failures.
_WAITED_IN_VAIN = re.compile(r"(.*The last error was: )?TimeoutError: ")

# Playwright turns these features of Chromium off. A --disable-features option of ours replaces its list, and so has
# to repeat it. A test compares the two.
PLAYWRIGHTS_DISABLED_FEATURES = (
    *("AutoDeElevate", "AvoidUnnecessaryBeforeUnloadCheckSync", "BlockOriginHeaderModificationOnRedirect"),
    *("DestroyProfileOnBrowserClose", "DialMediaRouteProvider", "GlobalMediaControls", "HttpsUpgrades", "LensOverlay"),
    *("MediaRouter", "OptimizationHints", "PaintHolding", "ThirdPartyStoragePartitioning", "Translate"),
    *("msEdgeUpdateLaunchServicesPreferredVersion", "msForceBrowserSignIn"),
)


@BROWSER.checked
def is_browser(instance: object) -> bool:
    """Says whether an imported library is Browser, or extends it. This doesn't import Browser."""
    module = sys.modules.get("Browser")
    return module is not None and isinstance(instance, module.Browser)


@BROWSER.checked
def check(library: Any) -> None:
    """Call this before anything else here is done with an instance. It starts no process."""
    from Browser import Browser
    from Browser.utils import logger

    BROWSER.require(logger, "stash_this_thread clear_thread_stash flush_and_delete_thread_stash")
    BROWSER.require(library, "_playwright _execution_stack.clear _playwright_state._get_browser_catalog")
    BROWSER.require(library, "init_js_extension call_js_keyword playwright_process_port external_browser_executable")
    BROWSER.require(library.scope_stack["timeout"], "setter_function")
    log = library._playwright_log
    if log and not log.match("playwright-log*.txt"):
        raise BROWSER.mismatch(f"its log is named {log.name}, where secrets would not be masked")
    # What we write to an instance has no effect unless Browser reads it, so that is tried on a copy.
    copy: Any = object.__new__(Browser)
    vars(copy).update(vars(library))
    copy._playwright = node = object()
    if copy.playwright is not node:
        raise BROWSER.mismatch("it finds its Node process in another way")
    if _closed_automatically(copy, spared="ours", other="the suite's") != ["the suite's"]:
        raise BROWSER.mismatch("it closes contexts in another way")


def _closed_automatically(copy: Any, spared: str, other: str) -> list[str]:
    """Ends a pretended test that opened two contexts, and returns those that Browser would close."""
    closed: list[str] = []
    copy._playwright_state = SimpleNamespace(
        _get_browser_catalog=lambda *_, **__: _catalog_of([spared, other]),
        close_context=lambda context, *_, **__: closed.append(context),
        open_trace_group=lambda *_, **__: None,
        close_trace_group=lambda *_, **__: None,
    )
    copy._execution_stack = [[]]
    spare_context(copy, spared)
    copy.execute_auto_closing("", {}, "Test", "PASS")
    return closed


# Contexts


@BROWSER.checked
def catalog(library: Any) -> Any:
    """The open browsers and contexts. `Get Browser Catalog` would also question each page, and wait for a busy one."""
    return library._playwright_state._get_browser_catalog(include_page_details=False)


def spare_context(library: Any, context: str) -> None:
    spare(library, _catalog_of([context]))


@BROWSER.checked
def spare(library: Any, browsers: list[Any]) -> None:
    """Keeps a catalog's contexts open. Browser closes what wasn't there when a test or suite began."""
    for catalog_at_start in library._execution_stack:
        catalog_at_start.extend(browsers)


def _catalog_of(contexts: Iterable[str]) -> list[Any]:
    return [{"contexts": [{"id": context, "pages": []} for context in contexts]}]


# Calls


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Drops what Browser logs of our calls, which says nothing to a tester."""
    from Browser.utils import logger

    logger.stash_this_thread()
    try:
        yield
    finally:
        logger.clear_thread_stash()
        logger.flush_and_delete_thread_stash()


def load_extension(library: Any, path: Path) -> None:
    """The public way is an import argument, which a suite that imports Browser itself doesn't give."""
    with quietly():
        library.init_js_extension(path)


def call_extension(library: Any, function: str, arguments: dict[str, Any]) -> Any:
    with quietly():
        return library.call_js_keyword(function, **arguments)


@BROWSER.checked
def set_selector_prefix(library: Any, prefix: str) -> str:
    """Sets it for the running test or suite, and returns the earlier one. The package doesn't export `Scope`."""
    from Browser.utils.data_types import Scope

    before: str | None = library.set_selector_prefix(
        prefix, Scope.Test if library.is_test_case_running else Scope.Suite
    )
    return before or ""


def configured_chromiums(library: Any) -> list[str]:
    """The programs that the suite named in the import argument `external_browser_executable`."""
    return [path for kind, path in library.external_browser_executable.items() if kind.name == "chromium"]


def lacks_display(launch_error: AssertionError) -> bool:
    """Only Playwright's words tell. If they change, the tester reads them in place of our advice."""
    return "XServer" in str(launch_error)


def is_network_error(page_error: AssertionError) -> bool:
    """Says whether Chromium could not load a page. If its words change, the failure only lacks our explanation."""
    return "net::ERR_" in str(page_error)


def waited_in_vain(keyword_error: Exception) -> bool:
    """Says whether a keyword failed because Playwright gave up waiting. If its words change, the failure stands."""
    return bool(_WAITED_IN_VAIN.match(str(keyword_error)))


# The Node process


def has_used_node(library: Any) -> bool:
    return bool(library._playwright)


def has_node(library: Any) -> bool:
    """Says whether the instance is using a Node process, or has been told of one."""
    port = library.playwright_process_port or os.environ.get("ROBOT_FRAMEWORK_BROWSER_NODE_PORT")
    return has_used_node(library) or bool(port)


def share_node(library: Any, newcomer: Any) -> None:
    """Given the same port instead, each instance would close all browsers when it exits."""
    newcomer._playwright = library._playwright


def node_log(library: Any) -> Path | None:
    log: Path | None = library._playwright_log
    return log


@BROWSER.checked
def node_command(host: str, port: int) -> list[str]:
    """The command with which Browser would start its Node process. It runs in the folder of its second word."""
    from Browser.entry.constant import ensure_playwright_browsers_path

    batteries = _folder_of("BrowserBatteries")
    if batteries:
        ensure_playwright_browsers_path()
        node = shutil.which("node", path=batteries / "bin")
        wrapper = batteries / "bin" / "wrapper"
    else:
        node = shutil.which("node")
        wrapper = Path(_folder_of("Browser") or "", "wrapper")
    script = wrapper / "index.js"
    if not script.is_file():
        raise BROWSER.mismatch(f"it has no {script}")
    if not node or not (wrapper / "node_modules").is_dir():
        raise UsageError(f"Browser has no Node process to run. {INSTALL}")
    return [node, str(script), host, str(port)]


def node_environment() -> dict[str, str]:
    return {"PLAYWRIGHT_BROWSERS_PATH": "0", **os.environ, "ROBOT_FRAMEWORK_BROWSER_PINO_LOG_LEVEL": "info"}


def use_node(library: Any, port: int) -> None:
    library.playwright_process_port = port


@BROWSER.checked
def leave_node(libraries: list[Any]) -> None:
    """Closes the browsers of instances that share a Node process. None may start another as the last suite ends."""
    close: Callable[[], None] = libraries[0].playwright.close
    atexit.unregister(close)
    with contextlib.suppress(AssertionError), quietly():
        close()
    for library in libraries:
        library._playwright = None
        library.playwright_process_port = None
        library.scope_stack["timeout"].setter_function = None
        library._execution_stack.clear()


def _folder_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None
