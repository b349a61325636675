"""The commands in docs/cleanup.md print and write what the page says."""

import json
import re
import shlex

from harness import ROOT, run_robot


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "cleanup.md").read_text("utf-8"), re.DOTALL)


def test_commands(tmp_path):
    (tmp_path / "orders.robot").write_text(blocks("robotframework")[0])
    assert len(blocks("sh")) == 2
    for command, printed in zip(blocks("sh"), blocks("text"), strict=True):
        assert printed in run_robot(tmp_path, *shlex.split(command)[1:]).assert_passed().console
    (file,) = tmp_path.glob("output/leftovers-*")
    assert json.loads(file.read_text()) == json.loads(blocks("json")[0])
