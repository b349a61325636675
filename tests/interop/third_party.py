"""Robot variables: the commands that start third-party programs."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))
import environments


def get_variables():
    return {
        "NODE": environments.node(),
        "EVERYTHING": environments.npm_program("@modelcontextprotocol/server-everything"),
        "MEMORY": environments.npm_program("@modelcontextprotocol/server-memory"),
        "SDK1_PYTHON": str(environments.python_with(environments.INTEROP / "requirements" / "sdk1.txt")),
    }
