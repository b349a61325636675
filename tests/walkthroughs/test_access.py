"""suites/access can fail: each fault, edited into a copy of the stand-in wiki, turns just the right tests red."""

import shutil
from typing import NamedTuple

import pytest
from harness import ROOT, run_robot


class Fault(NamedTuple):
    sound: str
    broken: str
    red: dict[str, str]  # This has each test that must fail, and a part of its message.


WRITE_GUARD = '    require_role(ctx, "write_page", "editor", "admin")\n'
WRITE = "    pages[title] = text\n"
LISTED = "A Note Is Listed For Its Owner Alone"
FOUND = "A Search Finds A Note For Its Owner Alone"
OPENED = "Knowing A Note's Id Does Not Open It"
DELETED = "Knowing A Note's Id Does Not Delete It"

# The faults of one run turn different tests red, so they can share it.
RUNS = {
    "open doors": [
        Fault('"delete_page", "admin"', '"delete_page", "admin", "editor"', {"Deleting A Page": "'editor' succeeded"}),
        Fault('require_role(ctx, "list_members", "admin")', "pass", {"Listing Members": "'viewer' succeeded"}),
        Fault(" if note.owner == caller(ctx)]", "]", {LISTED: "should not contain", FOUND: "should not contain"}),
        Fault("return own_note(ctx, id)", "return notes[id]", {OPENED: "'viewer' succeeded"}),
        Fault("notes[own_note(ctx, id).id]", "notes[id]", {DELETED: "'viewer' succeeded"}),
    ],
    "quiet faults": [
        Fault(WRITE_GUARD + WRITE, WRITE + WRITE_GUARD, {"Writing A Page": "though the viewer was refused write_page"}),
        Fault('"list_members", "admin"', '"list_members"', {"Listing Members": "Your role may not call list_members"}),
        Fault("if note.owner == caller(ctx)]", "if note.owner == caller(ctx) or containing]", {FOUND: "should not"}),
        Fault("return own_note(ctx, id)", "return own_note(ctx, 0)", {OPENED: "no such note", DELETED: "no such note"}),
        Fault("def caller(", "server.add_tool(lambda: '', 'export')\ndef caller(", {"No Tool Is Left Out": "export"}),
    ],
    "faults behind the right words": [
        Fault(
            WRITE, f'    if caller(ctx) == "Eddie":\n        return "Denied."\n{WRITE}', {"Writing A Page": "Denied."}
        ),
        Fault(
            "[note for note in visible if containing in note.text]}",
            "[note for note in visible if containing in note.text]"
            ' + [Note(0, "", note.text[:20]) for note in notes.values()]}',
            {LISTED: "should not contain", FOUND: "should not contain"},
        ),
    ],
}


@pytest.mark.parametrize("faults", RUNS.values(), ids=RUNS)
def test_the_right_tests_go_red(faults, tmp_path):
    for folder in ["fakes/wiki_site", "suites/access"]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "resources").mkdir()
    shutil.copy(ROOT / "resources/wiki.resource", tmp_path / "resources")
    file = tmp_path / "fakes/wiki_site/tools.py"
    source = file.read_text("utf-8")
    for fault in faults:
        assert source.count(fault.sound) == 1
        source = source.replace(fault.sound, fault.broken)
    file.write_text(source, "utf-8")

    run = run_robot(tmp_path, "suites/access")

    red = {name: reason for fault in faults for name, reason in fault.red.items()}
    failed = {name: test.message for name, test in run.tests.items() if not test.passed}
    assert failed.keys() == red.keys(), run.console
    for name, reason in red.items():
        assert reason in failed[name], name
