import pytest
from robot.api.types import Secret

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.reporting.variables import learn_secret


@pytest.mark.parametrize(("value", "shown"), [(90817263544, "90817263544"), (b"Hq01aB8dK2mQ", "Hq01aB8dK2mQ")])
def test_a_secret_may_hold_a_number_or_bytes(value, shown):
    learn_secret(Secret(value))
    assert secrets.mask(f"[{shown}]") == "[<secret>]"
