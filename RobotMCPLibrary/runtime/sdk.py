"""Importing the MCP SDK, which takes longer than all else in a short run."""

import importlib
import sys

from . import collector


def load() -> None:
    """Import `mcp` for about half the usual price. A run uses few of its models, so each is built on first use."""
    if "mcp" in sys.modules:
        return
    with collector.paused():
        from pydantic import BaseModel

        usual = BaseModel.model_config
        BaseModel.model_config = {**usual, "defer_build": True}
        try:
            importlib.import_module("mcp")
        finally:
            BaseModel.model_config = usual
        collector.spare_after("the SDK")
