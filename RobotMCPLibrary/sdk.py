"""Importing the MCP SDK, which takes longer than all else in a short run."""

import gc
import importlib
import sys


def load() -> None:
    """Import `mcp` without the garbage collector, which would scan its models again and again, also at exit."""
    if "mcp" in sys.modules or not gc.isenabled():
        return
    gc.disable()
    try:
        importlib.import_module("mcp")
        gc.freeze()
    finally:
        gc.enable()
