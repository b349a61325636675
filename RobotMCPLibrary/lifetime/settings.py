"""Settings in a Robot run, where a Robot variable wins over the environment and the import argument."""

from typing import Any

from robot.api import FatalError

from ..runtime.settings import Setting, Settings
from . import robot_internals


class RobotSettings(Settings):
    """A value that doesn't parse stops the run, since every later test would fail on it too."""

    error_type = FatalError

    def find(self, setting: Setting[Any]) -> tuple[object, str]:
        value = robot_internals.variable(setting.variable)
        if value is None:
            return super().find(setting)
        return value, f"Robot variable {setting.variable}"
