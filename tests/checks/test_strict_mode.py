"""The checks report each breach that strict mode meets on the same requests, and tolerate it by the same id."""

import json
import re
import sys

import pytest
from checks import flawed_server

from RobotMCPLibrary.checks import runner
from RobotMCPLibrary.checks.probe import Probe
from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.contracts import capture
from RobotMCPLibrary.errors import Breach
from RobotMCPLibrary.protocol.breaches import Kind
from RobotMCPLibrary.runtime import loop, transcript

OLD, NEW = "2025-11-25", "2026-07-28"
NULL_CURSOR = json.dumps({"prompts/list": {"nextCursor": None}})


def connection_to(revision, flaw, **options):
    target = Target(sys.executable, ["-S", flawed_server.__file__, revision, flaw])
    return loop.run(target.connection("flawed", **options))


def complaints(revision, flaw, **options):
    checks = runner.select(
        ["messages, subscriptions, tools.shape, stdio.clean-stdout, capabilities.declared", "pagination"]
    )
    try:
        verdicts = loop.run(runner.run(checks, Probe(connection_to(revision, flaw, **options), 10)))
    finally:
        transcript.take()
    return [verdict for verdict in verdicts.values() if verdict.status in ("FAIL", "WARN")]


def ids_in(message, heading="Breach"):
    return {id for ids in re.findall(rf"{heading}: ([\w,-]+)", message) for id in ids.split(",")}


async def connect_and_list(connection):
    try:
        await connection.open(10)
        await capture.take(connection, 10)
    finally:
        await connection.close()


def says(**message):
    return f"says {json.dumps(message)}"


def tools(**fields):
    return json.dumps([flawed_server.TOOLS[0] | fields])


@pytest.mark.parametrize(
    ("revision", "flaw"),
    [
        (OLD, "banner"),
        (OLD, "no jsonrpc"),
        (OLD, "no version"),
        (OLD, "asks for roots"),
        (OLD, "undeclared logging"),
        (OLD, "changes early"),
        (OLD, says(method="notifications/cancelled", params={"requestId": 77})),
        (OLD, NULL_CURSOR),
        (OLD, json.dumps({"initialize": {"instructions": None}})),
        (OLD, json.dumps({"resources/templates/list": {"_meta": None}})),
        (OLD, json.dumps({"resources/list": {"resources": [{"uri": "no scheme", "name": "a"}]}})),
        (OLD, json.dumps({"prompts/list": {"prompts": [{"name": 1}]}})),
        (OLD, tools(annotations=None)),
        (OLD, tools(outputSchema=None)),
        (OLD, tools(description="\ud83d")),
        (OLD, says(id=77, result={})),
        (OLD, says(method="notifications/message", params={"level": "loud", "data": 1})),
        (OLD, says(method="notifications/progress", params={"progressToken": 7, "progress": 1})),
        (OLD, says(method="notifications/prompts/list_changed")),
        (OLD, says(method="ping", id="mine", params={"_meta": 1})),
        (NEW, "without resultType"),
        (NEW, "asks for roots"),
        (NEW, "public second page"),
        (OLD, says(method="notifications/message", id="n", params={"level": "info", "data": 1})),
        (NEW, "has nameless subscriptions"),
        (NEW, says(method="notifications/cancelled", params={"requestId": 77})),
        (NEW, tools(inputSchema={"type": "object", "properties": {"a": {"type": "number", "x-mcp-header": "A"}}})),
    ],
    ids=lambda text: text[-50:],
)
@pytest.mark.slow
def test_a_breach_fails_a_check_unless_it_is_tolerated(revision, flaw):
    found = complaints(revision, flaw)
    assert "FAIL" in {verdict.status for verdict in found}
    reported = ids_in("\n".join(verdict.message for verdict in found))
    with pytest.raises(Breach) as strict:
        loop.run(connect_and_list(connection_to(revision, flaw)))
    transcript.take()
    assert set() < ids_in(str(strict.value)) <= reported

    tolerant = complaints(revision, flaw, tolerate=set(map(Kind, reported)))
    assert {verdict.status for verdict in tolerant} == {"WARN"}
    assert ids_in("\n".join(verdict.message for verdict in tolerant), "Tolerated") == reported


def test_a_tolerated_breach_hides_no_other():
    flaw = json.dumps({"prompts/list": {"nextCursor": None}, "resources/list": {"resources": [{}]}})
    (verdict,) = complaints(OLD, flaw, tolerate={Kind.NULL_FIELD})
    assert verdict.status == "FAIL"
    assert "Breach: missing-field\n  Tolerated: null-field" in verdict.message


def test_turning_strict_mode_off_excuses_nothing():
    assert [verdict.status for verdict in complaints(OLD, NULL_CURSOR, strict=False)] == ["FAIL"]


@pytest.mark.parametrize("method", ["initialize", "prompts/list"])
def test_a_limit_of_ours_is_neither_a_pass_nor_called_a_breach(method):
    flaw = f'{{"{method}": {{"_meta": {{"deep": {"[" * 300}{"]" * 300}}}}}}}'
    (verdict,) = complaints(OLD, flaw)
    assert verdict.status == "FAIL"
    assert re.match(r"\S+ could not be judged\. .* our limit", verdict.message)


def test_a_malformed_discovery_fails_though_the_handshake_works():
    (verdict,) = complaints(OLD, "offers a string")
    assert verdict.status == "FAIL"
    assert verdict.message.startswith("messages.schema")
    assert "$.supportedVersions should be" in verdict.message
    assert ids_in(verdict.message) == {"wrong-type"}
