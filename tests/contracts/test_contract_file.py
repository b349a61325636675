import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.contracts import contract_file
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.protocol.lists import KEYS

# Users keep files like this one. It never changes, and every release reads it.
VERSION_1 = Path(__file__).with_name("contract-version-1.json")
EMPTY = {kind: [] for kind in KEYS}
HEAD = '{"format": "rfmcp-contract", '


def test_version_1_is_read_and_written_unchanged():
    contract = contract_file.read(VERSION_1)
    assert contract["tools"][0]["description"] == "Adds € amounts.\u200b"
    assert contract["prompts"] == [{"name": "greet"}]
    assert contract_file.render(contract) == VERSION_1.read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding, tmp_path):
    (path := tmp_path / "c.json").write_text(VERSION_1.read_text("utf-8"), encoding, newline="\r\n")
    assert contract_file.read(path) == contract_file.read(VERSION_1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n<<<<<<< HEAD", "not valid JSON: .* line 2"),
        ("[" * 100_000, "not valid JSON"),
        ('{"name": "package"}', "is not a contract"),
        (HEAD + '"version": true}', 'no valid "version"'),
        (HEAD + '"version": 2}', "has version 2, .* Upgrade"),
        (HEAD + '"version": 1, "tools": {}}', '"tools" is not a list'),
        (HEAD + '"version": 1, "resources": [{"name": "a"}]}', 'item 1 of "resources" has no "uri"'),
        (HEAD + '"version": 1, "tools": [{"name": "a"}, {"name": "a"}]}', 'holds "a" twice'),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_names_the_cause(text, cause, tmp_path):
    (path := tmp_path / "c.json").write_text(text)
    with pytest.raises(UsageError, match=cause):
        contract_file.read(path)


@given(st.dictionaries(st.text(), st.text(), max_size=4))
def test_any_text_survives_and_order_does_not_matter(tmp_path_factory, descriptions):
    tools = [{"name": name, "description": text + "\ud800"} for name, text in descriptions.items()]
    path = tmp_path_factory.getbasetemp() / "any.json"
    contract_file.write(path, EMPTY | {"tools": tools})
    assert contract_file.read(path)["tools"] == sorted(tools, key=lambda tool: tool["name"])
    mirrored = [dict(reversed(tool.items())) for tool in reversed(tools)]
    assert contract_file.render(EMPTY | {"tools": mirrored}) == path.read_text("utf-8")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "c.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="can't be written: No space"):
        contract_file.write(path, EMPTY)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"c.json": "old"}
