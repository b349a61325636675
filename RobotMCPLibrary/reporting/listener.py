"""Keeps secrets out of Robot's output files."""

from typing import Any

from . import secrets


class ReportListener:
    ROBOT_LISTENER_API_VERSION = 3

    def log_message(self, message: Any) -> None:
        message.message = secrets.mask(message.message)
