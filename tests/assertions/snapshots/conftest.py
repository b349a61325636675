import json

import pytest

from RobotMCPLibrary.assertions.snapshots import verdict
from RobotMCPLibrary.assertions.time_limit import TimeLimit
from RobotMCPLibrary.errors import Failure, UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import scopes


class Snapshots:
    """Does what the keyword does, with no Robot. Each write is a run of its own."""

    def __init__(self, path):
        self.path = path

    def write(self, result, *ignore):
        secrets.learn(result.raw)
        scopes.stack[0] = scopes.Scope("run", "")
        return verdict.update(self.path, result, ignore, TimeLimit(60))

    def failure(self, result, *ignore):
        """Returns the message, or None if the result matches."""
        try:
            verdict.judge(self.path, result, ignore, TimeLimit(60))
        except (Failure, UsageError) as error:
            return str(error)
        return None

    def differences(self, result, *ignore):
        return [line.strip() for line in self.failure(result, *ignore).splitlines() if line.startswith("  ")]

    @property
    def text(self):
        return self.path.read_text("utf-8")

    @property
    def stored(self):
        return json.loads(self.text)["result"]


@pytest.fixture
def snapshots(tmp_path):
    run = scopes.stack[0]
    secrets.forget()
    yield Snapshots(tmp_path / "new" / "snapshot.json")
    secrets.forget()
    scopes.stack[0] = run
