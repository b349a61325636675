"""The client that the conformance suite starts: it runs the test of conformance_client.robot that has its tag.

conformance client --command "python conformance_client.py" --scenario NAME --spec-version REVISION
"""

import os
import sys
from pathlib import Path

import robot

options = ["--include", os.environ["MCP_CONFORMANCE_SCENARIO"], "--variable", f"URL:{sys.argv[-1]}"]
options += ["--variable", f"RFMCP_PROTOCOL:{os.environ.get('MCP_CONFORMANCE_PROTOCOL_VERSION', 'auto')}"]
robot.run_cli([*options, "--log", "NONE", "--report", "NONE", str(Path(__file__).with_suffix(".robot"))])
