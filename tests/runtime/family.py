"""Descendants that are hard to find or to end. As a program: a server that starts them and exits at end-of-file."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

# Each gives up after five minutes, so that a failing test leaves nothing for long.
KINDS = {
    "plain": {"args": ["sleep", "300"]},
    "own-session": {"args": ["sleep", "300"], "start_new_session": True},
    "own-session-and-environment": {"args": ["/bin/sleep", "300"], "start_new_session": True, "env": {}},
    "orphan-in-own-session": {"args": ["sh", "-c", "sleep 300 &"], "start_new_session": True},
    "orphan-in-own-group-and-environment": {
        "args": ["/bin/sh", "-c", "/bin/sleep 300 &"],
        "process_group": 0,
        "env": {},
    },
    "deaf-to-sigterm": {"args": ["sh", "-c", "trap '' TERM; sleep 300; :"]},
}


def start(kinds):
    for kind in kinds:
        child = subprocess.Popen(**KINDS[kind], stdin=subprocess.DEVNULL)
        if kind.startswith("orphan"):
            child.wait()


def finish():
    """Takes a moment, as a server that saves its work does. A signal would cut it short."""
    time.sleep(0.3)
    Path("finished").touch()


def running_in(folder):
    """The live processes that work in `folder`, or that have inherited CASE=`folder`."""
    found = []
    for process in psutil.process_iter(["cwd", "environ", "status"]):
        places = (process.info["cwd"], (process.info["environ"] or {}).get("CASE"))
        if str(folder) in places and process.info["status"] != psutil.STATUS_ZOMBIE and process.pid != os.getpid():
            found.append(process)
    return found


def wait_until(condition, seconds=60):
    due = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < due, "waited in vain"
        time.sleep(0.02)
    return value


if __name__ == "__main__":
    start(kind for kind in sys.argv[1:] if kind != "stubborn")
    if "stubborn" in sys.argv:
        signal.signal(signal.SIGTERM, lambda *_: Path("terminated").touch())
    print("ready", flush=True)
    sys.stdin.read()
    finish()
    if "stubborn" in sys.argv:
        time.sleep(300)
