import pytest

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import tool_usage, transcript


@pytest.fixture(autouse=True)
def forget():
    """Each test starts with no secrets and no events, and can call this to start afresh."""

    def forget():
        secrets.forget()
        transcript.take()
        tool_usage.servers.clear()

    forget()
    yield forget
    forget()
