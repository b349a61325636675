import pytest

from RobotMCPLibrary.client import misspelt_options
from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.errors import UsageError

OPTIONS = ["env", "cwd", "token", "timeout"]


@pytest.mark.parametrize("typed", ["t0k3n-a1", "Bearer t0k3n-a1", "bearer t0k3n-a1", " BEARER  t0k3n-a1\n"])
def test_a_token_gets_its_scheme_once(typed):
    target = Target("http://localhost/mcp")
    target.use_token(typed, "Argument token")
    assert target.headers == {"Authorization": "Bearer t0k3n-a1"}


@pytest.mark.parametrize("typed", ["", " ", "Bearer "])
def test_an_empty_token_is_refused(typed):
    with pytest.raises(UsageError, match="Argument token is empty"):
        Target("http://localhost/mcp").use_token(typed, "Argument token")


@pytest.mark.parametrize(
    ("argument", "meant"), [("evn=x", "env"), ("workdir=x", "cwd"), ("timeout_s=1", "timeout"), ("Token =x", "token")]
)
def test_a_misspelt_option_is_refused(argument, meant):
    with pytest.raises(UsageError, match=f"Did you mean '{meant}'"):
        misspelt_options.refuse(argument, ["server.py"], OPTIONS)


@pytest.mark.parametrize(("argument", "before"), [("TOKEN=x", []), ("evn=x", ["--set"]), ("colour=red", [])])
def test_a_program_keeps_its_own_arguments(argument, before):
    assert misspelt_options.refuse(argument, before, OPTIONS) is None
