"""The one Chromium that all users share, inside the suite's Browser library. Use it on the keyword thread."""

import importlib.util
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from robot.libraries.BuiltIn import BuiltIn

from ..errors import UsageError
from ..runtime import loop, scopes
from ..runtime.settings import BROWSER, HEADLESS, Settings
from . import browser_internals
from .browser_internals import quietly
from .node_process import Node

_EXTENSION = Path(__file__).with_name("extension.js")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
# With these, each context would start renderers for an address bar that nobody uses.
_SLOW_FEATURES = ("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess")
# With this, Chromium would describe each form of a private site to Google.
_TELLING_FEATURES = ("AutofillServerCommunication",)
_GET_CHROMIUM = "Run `rfbrowser install chromium` or `apt-get install chromium`, or set RFMCP_BROWSER to one."

_known: list["SharedBrowser"] = []


class Place(NamedTuple):
    """A place is where Browser's keywords act."""

    browser: str | None
    context: str | None


def current() -> "SharedBrowser":
    """Returns the running suite's. Each suite has its own imports, and other arguments make another Browser."""
    library = _imported() or _import()
    shared = next((known for known in _known if library in known.libraries), None)
    if not shared:
        browser_internals.check(library)
        if _known and not browser_internals.has_node(library):
            shared = _known[0]
            shared.extend_to(library)
        else:
            shared = SharedBrowser(library)
            _known.append(shared)
    shared.library = library
    return shared


def _imported() -> Any:
    libraries: Any = BuiltIn().get_library_instance(all=True)
    return next(filter(browser_internals.is_browser, libraries.values()), None)


def _import() -> Any:
    if not importlib.util.find_spec("Browser"):
        raise UsageError(f"A login in a browser, or an app, needs Browser. {browser_internals.INSTALL}")
    BuiltIn().import_library("Browser")
    return _imported()


def _contexts_in(catalog: list[Any]) -> set[str]:
    return {context["id"] for browser in catalog for context in browser["contexts"]}


class SharedBrowser:
    """This holds a Node process and the instances of Browser that talk to it. `library` is the running suite's."""

    def __init__(self, library: Any) -> None:
        self.library = library
        self.libraries = [library]
        self._id: str | None = None
        self._user_contexts: set[str] = set()
        self._blank_context: str | None = None
        self._browser_started_node = browser_internals.has_used_node(library)
        if not browser_internals.has_node(library):
            self._start_node()
        self._loaded: set[Path] = set()
        self._is_inside_an_app = False
        self._own_prefix = ""  # The suite had set this selector prefix before an app opened.
        self.load(_EXTENSION)

    def load(self, extension: Path) -> None:
        if extension not in self._loaded:
            browser_internals.load_extension(self.library, extension)
            self._loaded.add(extension)

    def look_inside(self, app_prefix: str | None) -> Callable[[], None]:
        """Makes selectors look inside an app, or with None at the page again. Returns what undoes that."""
        was_inside = self._is_inside_an_app
        if not app_prefix and not was_inside:
            return lambda: None
        before = browser_internals.set_selector_prefix(self.library, app_prefix or self._own_prefix)
        self._is_inside_an_app = bool(app_prefix)
        if not was_inside:
            self._own_prefix = before

        def undo() -> None:
            browser_internals.set_selector_prefix(self.library, before)
            self._is_inside_an_app = was_inside

        return undo

    def extend_to(self, library: Any) -> None:
        browser_internals.share_node(self.library, library)
        browser_internals.spare(library, self._catalog())
        self.libraries.append(library)

    def call(self, function: str, **arguments: Any) -> Any:
        """Calls a function of an extension that has been loaded."""
        return browser_internals.call_extension(self.library, f"rfmcp{function}", arguments)

    def place(self) -> Place:
        active: Any = next((browser for browser in self._catalog() if browser["activeBrowser"]), {})
        return Place(active.get("id"), active.get("activeContext"))

    def has_context(self, context: str | None) -> bool:
        return context in _contexts_in(self._catalog())

    def enter(self, context: str) -> None:
        with quietly():
            self.library.switch_context(context, self._id)

    def go_back(self, place: Place) -> None:
        """Leaves no user's context active by default, since a page that the suite opens next must not be theirs."""
        catalog = self._catalog()
        contexts = _contexts_in(catalog)
        with quietly():
            if self._user_contexts and self._blank_context in contexts - {place.context}:
                self.library.switch_context(self._blank_context, self._id)
            if place.context in contexts:
                self.library.switch_context(place.context, place.browser)
            elif any(browser["id"] == place.browser for browser in catalog):
                self.library.switch_browser(place.browser)

    def new_context(self, settings: Settings, proxy: dict[str, str] | None) -> str:
        catalog = self._catalog()
        ours = next((browser for browser in catalog if browser["id"] == self._id), None)
        with quietly():
            if not ours:
                self._launch(settings)
            elif not ours["activeBrowser"]:
                self.library.switch_browser(self._id)
            if self._blank_context not in _contexts_in(catalog):
                self._blank_context = self._new_lasting_context()
            context = self._new_lasting_context(proxy)
        self._user_contexts.add(context)
        return context

    def close_context(self, context: str) -> None:
        place = self.place()
        self._user_contexts.discard(context)
        unused = [context] if self._user_contexts else [context, self._blank_context]
        with quietly():
            for one in unused:
                if self.has_context(one):
                    self.library.close_context(one, self._id)
        self.go_back(place)

    def close_page(self, page: str) -> None:
        place = self.place()
        with quietly():
            self.library.close_page(page)
        self.go_back(place)

    def _new_lasting_context(self, proxy: dict[str, str] | None = None) -> str:
        context: str = self.library.new_context(proxy=proxy)
        for library in self.libraries:
            browser_internals.spare_context(library, context)
        return context

    def _catalog(self) -> Any:
        return browser_internals.catalog(self.library)

    def _launch(self, settings: Settings) -> None:
        from . import gateway  # It is too slow to import with the library.

        program = self._find_chromium(settings[BROWSER])
        disabled = [*_SLOW_FEATURES, *_TELLING_FEATURES, *browser_internals.PLAYWRIGHTS_DISABLED_FEATURES]
        try:
            self._id = self.library.new_browser(
                headless=settings[HEADLESS],
                executablePath=program,
                args=[f"--disable-features={','.join(disabled)}", gateway.chromium_option()],
                handleSIGINT=False,
                reuse_existing=False,
            )
        except AssertionError as error:
            if browser_internals.lacks_display(error):
                raise UsageError(
                    "RFMCP_HEADLESS:False needs a display. Without one, start robot by xvfb-run."
                ) from None
            raise UsageError(f"The browser {program} did not start. {_GET_CHROMIUM}\n{error}") from None
        if self._browser_started_node:
            self.call("LiveAsLongAs", parent=os.getpid())

    def _find_chromium(self, named: str) -> str:
        if named:
            found = shutil.which(os.path.expanduser(named))  # noqa: PTH111
            if not found:
                raise UsageError(f"RFMCP_BROWSER is '{named}', which is no program. {_GET_CHROMIUM}")
            return str(Path(found).absolute())
        configured = browser_internals.configured_chromiums(self.library)
        for candidate in [*configured, self.call("PlaywrightChromium", playwright=None), *_CHROMIUMS]:
            found = shutil.which(candidate)
            if found:
                return found
        raise UsageError(f"No Chromium was found among Playwright's or on PATH. {_GET_CHROMIUM}")

    def _start_node(self) -> None:
        node = Node(browser_internals.node_log(self.library))
        loop.run(node.start())
        browser_internals.use_node(self.library, node.port)

        def stop() -> None:
            _known.remove(self)
            browser_internals.leave_node(self.libraries)
            loop.run(node.stop())

        scopes.stack[0].defer("the browser", stop)
