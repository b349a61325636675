"""Importing the MCP SDK, which takes longer than all else in a short run."""

import gc
import importlib
import sys


def load() -> None:
    """Import `mcp` for about half the usual price.

    It defines some 700 models, of which a run uses a dozen, so each is built when first used. And the garbage
    collector is kept off them: it would scan them again and again, also at exit.
    """
    if "mcp" in sys.modules or not gc.isenabled():
        return
    gc.disable()
    from pydantic import BaseModel

    usual = BaseModel.model_config
    BaseModel.model_config = {**usual, "defer_build": True}
    try:
        importlib.import_module("mcp")
        gc.freeze()
    finally:
        BaseModel.model_config = usual
        gc.enable()
