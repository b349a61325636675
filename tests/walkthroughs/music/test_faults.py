"""The walkthroughs can fail: each fault, edited into a copy of the stand-ins, turns the right tests red."""

import shutil
from dataclasses import dataclass

import pytest
from harness import ROOT, run_robot

SUITES = ["suites/e2e", "suites/tools", "suites/proxy"]


@dataclass
class Fault:
    file: str
    sound: str
    broken: str
    red: dict[str, str]  # each test that must fail, and a part of its message


FAULTS = {
    "tabs not isolated": Fault(
        "music_site/tabs.py",
        " if caller is None or tab.listener == caller",
        "",
        {
            "A Second Listener Sees Only Their Own Tab": "$.tabs",
            "A Listener Cannot Play Into Someone Else's Tab": "succeeded",
        },
    ),
    # The tool still answers "sandbox".
    "playback outside the sandbox": Fault(
        "music_site/static/page.js",
        'await (place === "page" ?',
        "await (true ?",
        {
            "Code From The App Plays In The Sandbox And Not In The Page": "The sandbox player shows 'Nothing playing'",
            "A Listener's Song Plays In The Sandbox": "The sandbox player shows 'Nothing playing'",
        },
    ),
    "scheduler stalled": Fault(
        "music_site/static/player.js",
        "await this.#audio.resume();",
        "await this.#audio.suspend();",
        {"Samples Load And The Scheduler Advances": "The scheduler is stuck"},
    ),
    "wrong listener charged": Fault(
        "music_site/api.py",
        "self._jev.choose(listener,",
        "self._jev.choose(self._tabs.reachable_by(None)[-1].listener,",
        {"Jev Answers A Song And Charges The Listener Who Plays It": "Questions charged to Alice: 0 != 1"},
    ),
    # The song is still marked as approved.
    "screening skipped": Fault(
        "music_site/tools.py",
        r'self._jev.screen(listener, f"{title}\n{about}\n{code}")["answer"]',
        "APPROVED",
        {
            "A Published Song Is Screened By Jev And Appears In My Content": "Questions charged to Alice: 0 != 1",
            "A Bad Song Is Turned Down": "Jev turned the song down",
        },
    ),
    # The app still vanishes from the account's list.
    "token alive after disconnect": Fault(
        "music_site/api.py",
        "self._oauth.grants.revoke(grant)",
        "self._oauth.grants.of = lambda who, of=self._oauth.grants.of: [g for g in of(who) if g != grant]",
        {
            "Disconnecting The App Ends Its Token": "did not occur",
            "After A Disconnect The Error Leads To A New Sign-In": "succeeded",
        },
    ),
    "no list_changed": Fault(
        "proxy/server.py",
        "await self._announce_new_tools(ctx)",
        "pass",
        {"Switching To Prod Signs In And Changes The Tool List": "notifications/tools/list_changed"},
    ),
    "no revocation at exit": Fault(
        "proxy/upstream.py",
        "revoke=True",
        "revoke=False",
        {"The Grant Is Revoked When The Proxy Exits": "Alice should have 0 apps"},
    ),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_the_right_tests_go_red(fault, tmp_path):
    for folder in ["fakes/music_site", "fakes/proxy", "resources/music", *SUITES]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    file = tmp_path / "fakes" / fault.file
    source = file.read_text("utf-8")
    assert source.count(fault.sound) == 1
    file.write_text(source.replace(fault.sound, fault.broken), "utf-8")

    chosen = [f"--test={name}" for name in fault.red]
    run = run_robot(tmp_path, *chosen, *SUITES, env={"SITE": "", "WORKER": ""})

    assert run.tests.keys() == fault.red.keys(), run.console
    for name, reason in fault.red.items():
        assert run.tests[name].failed, name
        assert reason in run.tests[name].message
