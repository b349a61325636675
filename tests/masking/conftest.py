import pytest

from RobotMCPLibrary.masking import secrets


@pytest.fixture(autouse=True)
def forget():
    """Each test starts with no secrets, and can call this to start afresh."""
    secrets.forget()
    yield secrets.forget
    secrets.forget()
