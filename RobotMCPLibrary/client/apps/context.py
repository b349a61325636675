"""How a host shows an app: its theme, locale, display mode and size."""

import re
from dataclasses import dataclass

from ...errors import UsageError
from ...masking.secrets import quote
from ...protocol.apps import DISPLAY_MODES
from ...values.json_values import Json

MAX_HEIGHT = 4000
# An inline app starts with this height, and then has the one that it asks for.
_SIZES = {"inline": (800, 600), "fullscreen": (1280, 720), "pip": (400, 300)}


@dataclass(frozen=True)
class Context:
    theme: str = "light"
    display_mode: str = "inline"
    locale: str = "en-US"
    width: int | None = None
    height: int | None = None

    def __post_init__(self) -> None:
        for name, choices in ("theme", ("light", "dark")), ("display_mode", DISPLAY_MODES):
            if getattr(self, name) not in choices:
                raise UsageError(f"Argument {name} is '{quote(getattr(self, name))}': expected {' or '.join(choices)}.")
        if not re.fullmatch(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*", self.locale):
            raise UsageError(f"Argument locale is '{quote(self.locale)}': expected a language tag, such as de-CH.")
        for name, pixels in ("width", self.width), ("height", self.height):
            if pixels is not None and not 0 < pixels <= MAX_HEIGHT:
                raise UsageError(f"Argument {name} is {pixels}: expected 1 to {MAX_HEIGHT} pixels.")

    @property
    def _app_sets_height(self) -> bool:
        return self.display_mode == "inline" and not self.height

    def frame(self, wanted_height: float | None) -> Json:
        """Returns what the host's page needs to lay out the app's frame."""
        width, height = _SIZES[self.display_mode]
        if self._app_sets_height and wanted_height is not None:
            height = int(max(1, min(wanted_height, MAX_HEIGHT)))
        return {"theme": self.theme, "width": self.width or width, "height": self.height or height}

    def for_app(self) -> Json:
        frame = self.frame(None)
        height = {"maxHeight": MAX_HEIGHT} if self._app_sets_height else {"height": frame["height"]}
        return {
            "theme": self.theme,
            "displayMode": self.display_mode,
            "locale": self.locale,
            "containerDimensions": {"width": frame["width"], **height},
        }
