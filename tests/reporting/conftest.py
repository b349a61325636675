import importlib

import pytest

from RobotMCPLibrary.reporting import secrets, transcript, usage


@pytest.fixture(autouse=True)
def forget():
    """Each test starts with no secrets and no events, and can call this to start afresh."""

    def forget():
        importlib.reload(secrets)
        transcript.take()
        usage.servers.clear()

    forget()
    yield forget
    forget()
