import pytest
from robot.api import FatalError

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.lifetime import robot_internals
from RobotMCPLibrary.lifetime.settings import RobotSettings
from RobotMCPLibrary.runtime import settings
from RobotMCPLibrary.runtime.settings import TIMEOUT, Setting, Settings


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for setting in settings.ALL:
        monkeypatch.delenv(setting.variable, raising=False)


def test_every_setting_is_in_the_table_and_its_default_parses():
    assert [value for value in vars(settings).values() if isinstance(value, Setting)] == settings.ALL
    Settings().check()


def test_a_robot_variable_wins_over_the_environment_and_that_over_the_argument(monkeypatch):
    assert RobotSettings()[TIMEOUT] == 30
    monkeypatch.setenv("RFMCP_TIMEOUT", "")
    assert RobotSettings(timeout="1s")[TIMEOUT] == 1
    monkeypatch.setenv("RFMCP_TIMEOUT", "2s")
    assert RobotSettings(timeout="1s")[TIMEOUT] == 2
    monkeypatch.setattr(robot_internals, "variable", {"RFMCP_TIMEOUT": 3}.get)
    assert RobotSettings(timeout="1s")[TIMEOUT] == 3
    assert Settings(timeout="1s")[TIMEOUT] == 2


@pytest.mark.parametrize(("kind", "error"), [(Settings, UsageError), (RobotSettings, FatalError)])
@pytest.mark.parametrize(
    ("variable", "value"),
    [
        *(("RFMCP_TIMEOUT", value) for value in ["0", "-1", "nan", "inf", "soon"]),
        ("RFMCP_PROTOCOL", "1999"),
        ("RFMCP_STRICT", "maybe"),
        ("RFMCP_MAX_MESSAGE_MIB", "0"),
    ],
)
def test_a_bad_value_is_named_with_its_origin(monkeypatch, kind, error, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(error, match=f"^The environment variable {variable} is '{value}': expected "):
        kind().check()
