"""Spoils one field at a time. We accept no message that the TypeScript SDK refuses, but for those listed here."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from sample_messages import mutations, samples, shape_flaws

from RobotMCPLibrary.client.receiver import key_of
from RobotMCPLibrary.protocol import envelope
from RobotMCPLibrary.protocol.revisions import HANDSHAKE_REVISIONS

JUDGE = Path(__file__).with_name("judge_messages.mjs")

# The SDK holds every revision to one schema. Before the revision that brought it, each of these is an extra field,
# which may be anything. A pattern is searched in "METHOD PATH REPLACEMENT".
LATER_FIELDS = {
    "2025-03-26": [r"tools\[0\]\.annotations", r"capabilities\.completions", r"progress \$\.params\.message"],
    "2025-06-18": [
        r"\]\S*\._meta",
        r"(serverInfo|\])\.title",
        r"\.lastModified",
        r"\.outputSchema",
        r"\.structuredContent",
    ],
    "2025-11-25": [
        r"\.icons",
        r"\.execution",
        r"capabilities\.tasks",
        r"serverInfo\.(description|websiteUrl)",
        r"params\.(task|tools|toolChoice)\b",
        r"params\.messages\[0\]\._meta",
        r"properties\.(date|number)\.default",
    ],
    "2026-07-28": [r"capabilities\.extensions"],
}
ALLOWED_IN_EVERY_REVISION = {
    "JSON-RPC gives an error the id null if the request's can't be read": r"^ping \$\.id null",
    "lastModified only should be an ISO 8601 time": r"\.lastModified text",
}


def we_accept(revision, method, message):
    if envelope.needless_nulls(message) or envelope.problem(message):
        return False
    # An answer with another id is a stray one, unless it is an error that has none.
    id = message.get("id")
    is_paired = key_of(id) == 1 or ("error" in message and id is None)
    if "method" not in message and not is_paired:
        return False
    return not shape_flaws(revision, method, message)


@pytest.fixture(scope="module")
def sdk_accepts(node_script):
    command = node_script(JUDGE)

    def judge(pairs):
        lines = "\n".join(map(json.dumps, pairs))
        return json.loads(subprocess.check_output(command, input=lines, text=True, timeout=300))

    return judge


@pytest.mark.parametrize("revision", HANDSHAKE_REVISIONS)
def test_we_accept_no_more_than_the_typescript_sdk_and_the_specification(revision, sdk_accepts):
    sound = list(samples(revision))
    assert all(sdk_accepts(sound))
    assert all(we_accept(revision, *pair) for pair in sound)

    cases = [
        (f"{method} {path} {replacement}", (method, mutated))
        for method, message in sound
        for path, replacement, mutated in mutations(message)
    ]
    verdicts = sdk_accepts([pair for _, pair in cases])
    refused = [case for case, is_accepted in zip(cases, verdicts, strict=True) if not is_accepted]
    assert len(refused) > len(cases) / 2
    differences = [name for name, pair in refused if we_accept(revision, *pair)]
    print(f"{revision}: {len(cases)} mutations, {len(refused)} refused by the SDK, {len(differences)} of them allowed")

    later = [pattern for first, patterns in LATER_FIELDS.items() if revision < first for pattern in patterns]
    allowed = [*later, *ALLOWED_IN_EVERY_REVISION.values()]
    unlisted = [name for name in differences if not any(re.search(pattern, name) for pattern in allowed)]
    assert unlisted == [], "\n".join(unlisted)
    following = min(first for first in LATER_FIELDS if first > revision)
    needed = [*LATER_FIELDS[following], *ALLOWED_IN_EVERY_REVISION.values()]
    assert [pattern for pattern in needed if not any(re.search(pattern, name) for name in differences)] == []
