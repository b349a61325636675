"""Sessions with real servers are recorded through the proxy, and replayed to the TypeScript SDK's client."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import run_suite

from RobotMCPLibrary.servers.recordings import reading

HERE = Path(__file__).parent
ERAS = ("2025-11-25", "2026-07-28")
KEY = "Zq8xV2mK9pLw4Tr7Hs5d"

# The first test has ended, and with it the server, before the second replays what it recorded.
SUITE = """
*** Settings ***
Library    OperatingSystem
Library    Process
Library    RobotMCPLibrary
*** Test Cases ***
Record
    {start}
    Ask    live    {revision}    ${{proxy.url}}
Replay
    FOR    ${{era}}    IN    @{{ERAS}}
        ${{fake}}=    Start Fake HTTP Server    replay=session.rec
        Ask    http ${{era}}    ${{era}}    ${{fake.url}}
        Ask    stdio ${{era}}    ${{era}}    rfmcp    fake    stdio    --replay    session.rec
    END
*** Keywords ***
Ask
    [Arguments]    ${{name}}    ${{revision}}    @{{target}}
    ${{done}}=    Run Process    @{{CLIENT}}    calls.json    ${{revision}}    @{{target}}
    ...    stdout=${{name}}.json    timeout=120
    Should Be Equal    ${{done.rc}}    ${{0}}    ${{done.stderr}}
"""


@pytest.fixture
def replayed(node_script, tmp_path):
    """Records the calls, and returns the answers. Each replay must give them too, less KEY and any `*.secret`."""

    def record_and_replay(start, revision, calls, **variables):
        variables |= {"CLIENT": node_script(HERE / "replay_client.mjs"), "ERAS": ERAS, "KEY": KEY}
        (tmp_path / "variables.json").write_text(json.dumps(variables, default=str))
        (tmp_path / "calls.json").write_text(json.dumps([{"name": name, "arguments": given} for name, given in calls]))
        suite = SUITE.format(start="\n    ".join(start), revision=revision)
        run_suite(tmp_path, suite, "--variablefile", "variables.json").assert_passed()
        secrets = [KEY, *(path.read_text() for path in tmp_path.glob("*.secret"))]
        assert len(reading.read(tmp_path / "session.rec").calls) == len(calls)
        live = (tmp_path / "live.json").read_text("utf-8")
        for secret in secrets:
            assert secret in live
            assert secret not in (tmp_path / "session.rec").read_text("utf-8")
            live = live.replace(secret, "<secret>")
        expected = json.loads(live)
        for era in ERAS:
            for transport in ("http", "stdio"):
                told = json.loads((tmp_path / f"{transport} {era}.json").read_bytes())
                assert told == expected | {"revision": era}
        return expected["answers"]

    return record_and_replay


def test_server_memory(replayed, memory, tmp_path):
    entity = {"name": "Zoë {{name}}", "entityType": "person", "observations": [f"She has {KEY}"]}
    calls = [
        ("read_graph", {}),
        ("create_entities", {"entities": [entity]}),
        ("read_graph", {}),
        ("add_observations", {"observations": [{"entityName": "Nobody", "contents": ["x"]}]}),
        ("delete_entities", {"entityNames": [entity["name"]]}),
        ("read_graph", {}),
    ]
    start = ["${proxy}=    Start MCP Proxy    @{MEMORY}    env=${ENV}    record=session.rec"]
    env = {"MEMORY_FILE_PATH": tmp_path / "graph.jsonl", "API_KEY": KEY}
    answers = replayed(start, ERAS[0], calls, MEMORY=memory, ENV=env)
    assert [len(answers[index]["structuredContent"]["entities"]) for index in (0, 2, 5)] == [0, 1, 0]
    assert answers[3]["isError"]


def test_the_git_server(replayed, python_with, tmp_path):
    repository = tmp_path / "repository"
    subprocess.run(["git", "init", "--quiet", repository], check=True)
    (repository / "settings.env").write_text(f"DEPLOY_TOKEN={KEY}\n")
    where = {"repo_path": str(repository)}
    calls = [
        ("git_status", where),
        ("git_add", where | {"files": ["settings.env"]}),
        # Only the diff further down shows that this is a secret.
        ("git_commit", where | {"message": f"Switch to {KEY}"}),
        ("git_log", where),
        ("git_show", where | {"revision": "HEAD"}),
        ("git_status", where),
    ]
    start = ["${proxy}=    Start MCP Proxy    ${PYTHON}    -m    mcp_server_git    record=session.rec"]
    answers = replayed(start, ERAS[1], calls, PYTHON=python_with("servers-sdk2"))
    texts = [answer["content"][0]["text"] for answer in answers]
    assert "Switch to <secret>" in texts[3]
    assert "+DEPLOY_TOKEN=<secret>" in texts[4]
    assert texts[0] != texts[5]


def test_a_server_behind_oauth(replayed):
    start = [
        "${server}=    Start Fake OAuth Server    client_id=app    client_secret=${KEY}",
        "Add Fake Tool    ${server}    get_settings    text=The app signs in with ${KEY}",
        "${alice}=    New OAuth User    Alice    client_id=app    client_secret=${KEY}",
        "${proxy}=    Start MCP Proxy    ${server.url}    user=${alice}    record=session.rec",
        "Connect To MCP Server    ${proxy}",
        "${requests}=    Get Fake Requests    ${server}    on=/token",
        "Create File    token.secret    ${requests}[0][response][access_token]",
        "Add Fake Tool    ${server}    leak    text=${requests}[0][response][access_token]",
    ]
    answers = replayed(start, ERAS[1], [("whoami", {}), ("get_settings", {}), ("leak", {})])
    assert answers[0]["structuredContent"]["client_id"] == "app"
    assert answers[2]["content"][0]["text"] == "<secret>"
