"""A program from `Start MCP Client` that breaks a rule fails its test, even if nothing questions the fake."""

from pathlib import Path

import pytest
from harness import run_suite

PROGRAM = (Path(__file__).parent / "broken_client.py").as_posix()

# Each flaw has the fake that it is tried on, the id of the breach, and words of the message.
FLAWS = {
    "junk": ("Stdio", "junk", "not a JSON-RPC message:\n  Thinking..."),
    "malformed": ("Stdio", "wrong-type", "$.params.arguments should be an object"),
    "no-handshake": ("Stdio", "no-handshake", "tools/call"),
    "missing-header": ("HTTP", "http-header", "without Mcp-Protocol-Version"),
    "wrong-header": ("HTTP", "http-header", "must list application/json and text/event-stream"),
    "no-pkce": ("OAuth", "pkce", "without PKCE"),
    "no-resource": ("OAuth", "resource-parameter", "without the parameter resource"),
}


def case(name, flaw, kind, option=""):
    address = "${fake.command}    @{fake.args}" if kind == "Stdio" else "${fake.url}"
    return (
        f"{name}\n"
        f"    ${{fake}}=    Start Fake {kind} Server    {option}\n"
        f"    Start MCP Client    python    {PROGRAM}    {flaw}    {address}\n"
        "    Wait For MCP Client\n"
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cases = [case(flaw, flaw, kind) for flaw, (kind, _, _) in FLAWS.items()]
    cases += [
        case("Sound", "sound-login", "OAuth"),
        case("Tolerated", "no-resource", "OAuth", "tolerate=resource-parameter"),
        case("Not Strict", "wrong-header", "HTTP", "strict=False"),
    ]
    return run_suite(tmp_path_factory.mktemp("broken"), "".join(cases))


@pytest.mark.parametrize("flaw", FLAWS)
def test_the_failure_has_the_message_and_the_rule(run, flaw):
    _, id, said = FLAWS[flaw]
    test = run.tests[flaw]
    assert test.failed
    assert test.message.startswith("Teardown failed:\nA client of server")
    assert said in test.message
    assert f"Breach: {id}." in test.message


def test_a_sound_client_passes_and_a_tolerated_one_warns(run):
    assert [name for name, test in run.tests.items() if test.passed] == ["Sound", "Tolerated", "Not Strict"]
    assert [warning.splitlines()[-1] for warning in run.errors] == [
        "Tolerated: resource-parameter",
        "Tolerated: http-header",
    ]
