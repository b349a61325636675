"""Imports the MCP SDK, which the fakes, OAuth and in-process handlers need. A plain connection does without it."""

import importlib

from . import collector


def load() -> None:
    with collector.paused():
        importlib.import_module("mcp")
