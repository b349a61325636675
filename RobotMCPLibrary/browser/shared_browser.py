"""The one Chromium that all users share, inside the suite's Browser library. Use it on the keyword thread."""

import atexit
import contextlib
import importlib.util
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from robot.libraries.BuiltIn import BuiltIn

from ..errors import UsageError
from ..runtime import loop, scopes
from ..runtime.settings import BROWSER, HEADLESS, Settings

_EXTENSION = Path(__file__).with_name("extension.js")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_UNWANTED_FEATURES = (
    # Each context would start renderers for an address bar that nobody uses.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # Playwright's own list, which ours replaces.
    *("AutoDeElevate", "AvoidUnnecessaryBeforeUnloadCheckSync", "BlockOriginHeaderModificationOnRedirect"),
    *("DestroyProfileOnBrowserClose", "DialMediaRouteProvider", "GlobalMediaControls", "HttpsUpgrades", "LensOverlay"),
    *("MediaRouter", "OptimizationHints", "PaintHolding", "ThirdPartyStoragePartitioning", "Translate"),
    *("msEdgeUpdateLaunchServicesPreferredVersion", "msForceBrowserSignIn"),
)
_GET_CHROMIUM = "Run `rfbrowser install chromium` or `apt-get install chromium`, or set RFMCP_BROWSER to one."

_known: list["SharedBrowser"] = []


class Place(NamedTuple):
    """Where Browser's keywords act."""

    browser: str | None
    context: str | None


def current() -> "SharedBrowser":
    """Each suite has its own imports, and other import arguments make another instance of Browser."""
    if not (library := _imported()):
        if not importlib.util.find_spec("Browser"):
            raise UsageError('A login in a browser needs Browser. Run: pip install "robotframework-robotmcp[browser]"')
        BuiltIn().import_library("Browser")
        library = _imported()
    if _known and not _has_node(library):
        _known[0].extend_to(library)
    if not (shared := next((one for one in _known if library in one.libraries), None)):
        _known.append(shared := SharedBrowser(library))
    shared.library = library
    return shared


def _has_node(library: Any) -> bool:
    port = library.playwright_process_port or os.environ.get("ROBOT_FRAMEWORK_BROWSER_NODE_PORT")
    return bool(library._playwright or port)


def _imported() -> Any:
    libraries: Any = BuiltIn().get_library_instance(all=True)
    return next((one for one in libraries.values() if hasattr(type(one), "call_js_keyword")), None)


def _spare(library: Any, catalog: list[Any]) -> None:
    """Browser closes what wasn't there when a test or suite began, but a user may outlast that."""
    for catalog_at_start in library._execution_stack:
        catalog_at_start.extend(catalog)


def _contexts_in(catalog: list[Any]) -> set[str]:
    return {context["id"] for browser in catalog for context in browser["contexts"]}


class SharedBrowser:
    """One Node process, and the instances of Browser that talk to it. `library` is the running suite's."""

    def __init__(self, library: Any) -> None:
        self.library = library
        self.libraries = [library]
        self._id: str | None = None
        self._user_contexts: set[str] = set()
        self._blank_context: str | None = None
        self._guards_node = bool(library._playwright)
        if not _has_node(library):
            self._start_node()
        with self.quietly():
            library.init_js_extension(_EXTENSION)

    def extend_to(self, library: Any) -> None:
        library._playwright = self.library._playwright
        _spare(library, self._catalog())
        self.libraries.append(library)

    @contextlib.contextmanager
    def quietly(self) -> Iterator[None]:
        """Browser logs each call of ours, which says nothing to a tester."""
        from Browser.utils import logger

        logger.stash_this_thread()
        try:
            yield
        finally:
            logger.clear_thread_stash()
            logger.flush_and_delete_thread_stash()

    def call(self, function: str, **arguments: Any) -> Any:
        with self.quietly():
            return self.library.call_js_keyword(f"rfmcp{function}", **arguments)

    def place(self) -> Place:
        active: Any = next((browser for browser in self._catalog() if browser["activeBrowser"]), {})
        return Place(active.get("id"), active.get("activeContext"))

    def has_context(self, context: str | None) -> bool:
        return context in _contexts_in(self._catalog())

    def enter(self, context: str) -> None:
        with self.quietly():
            self.library.switch_context(context, self._id)

    def go_back(self, place: Place) -> None:
        """Never to a user's context by default: a page that the suite opens next must not be theirs."""
        contexts = _contexts_in(catalog := self._catalog())
        with self.quietly():
            if self._user_contexts and self._blank_context in contexts - {place.context}:
                self.library.switch_context(self._blank_context, self._id)
            if place.context in contexts:
                self.library.switch_context(place.context, place.browser)
            elif any(browser["id"] == place.browser for browser in catalog):
                self.library.switch_browser(place.browser)

    def new_context(self, settings: Settings) -> str:
        catalog = self._catalog()
        with self.quietly():
            if not (ours := next((browser for browser in catalog if browser["id"] == self._id), None)):
                self._launch(settings)
            elif not ours["activeBrowser"]:
                self.library.switch_browser(self._id)
            if self._blank_context not in _contexts_in(catalog):
                self._blank_context = self._new_lasting_context()
            self._user_contexts.add(context := self._new_lasting_context())
        return context

    def close_context(self, context: str) -> None:
        place = self.place()
        self._user_contexts.discard(context)
        with self.quietly():
            for one in [context] if self._user_contexts else [context, self._blank_context]:
                if self.has_context(one):
                    self.library.close_context(one, self._id)
        self.go_back(place)

    def close_page(self, page: str) -> None:
        place = self.place()
        with self.quietly():
            self.library.close_page(page)
        self.go_back(place)

    def _new_lasting_context(self) -> str:
        context: str = self.library.new_context()
        for library in self.libraries:
            _spare(library, [{"contexts": [{"id": context, "pages": []}]}])
        return context

    def _catalog(self) -> Any:
        return self.library._playwright_state._get_browser_catalog(include_page_details=False)

    def _launch(self, settings: Settings) -> None:
        program = self._find_chromium(settings[BROWSER])
        try:
            self._id = self.library.new_browser(
                headless=settings[HEADLESS],
                executablePath=program,
                args=[f"--disable-features={','.join(_UNWANTED_FEATURES)}"],
                handleSIGINT=False,
                reuse_existing=False,
            )
        except AssertionError as error:
            if "XServer" in str(error):
                raise UsageError(
                    "RFMCP_HEADLESS:False needs a display. Without one, start robot by xvfb-run."
                ) from None
            raise UsageError(f"The browser {program} did not start. {_GET_CHROMIUM}\n{error}") from None
        if self._guards_node:
            self.call("LiveAsLongAs", parent=os.getpid())

    def _find_chromium(self, named: str) -> str:
        if named:
            if not (found := shutil.which(os.path.expanduser(named))):  # noqa: PTH111
                raise UsageError(f"RFMCP_BROWSER is '{named}', which is no program. {_GET_CHROMIUM}")
            return str(Path(found).absolute())
        configured = [
            path for kind, path in self.library.external_browser_executable.items() if kind.name == "chromium"
        ]
        candidates = [*configured, self.call("PlaywrightChromium", playwright=None), *_CHROMIUMS]
        if not (found := next(filter(None, map(shutil.which, candidates)), None)):
            raise UsageError(f"No Chromium was found among Playwright's or on PATH. {_GET_CHROMIUM}")
        return found

    def _start_node(self) -> None:
        from .node_process import Node

        library = self.library
        loop.run((node := Node(library._playwright_log)).start())
        library.playwright_process_port = node.port

        def stop() -> None:
            _known.remove(self)
            atexit.unregister(library.playwright.close)
            with contextlib.suppress(AssertionError), self.quietly():
                library.playwright.close()
            for one in self.libraries:  # none may start Node again as the last suite ends
                one._playwright = one.playwright_process_port = one.scope_stack["timeout"].setter_function = None
                one._execution_stack.clear()
            loop.run(node.stop())

        scopes.stack[0].defer("the browser", stop)
