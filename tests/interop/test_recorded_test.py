from cli.commands import assert_passes_robocop, rfmcp
from harness import run_robot, run_suite

SESSION = """
    Session
        Connect To MCP Server    python    -m    RobotMCPLibrary    proxy    --record    session.rec    --    @{MEMORY}
        ...    env=${{{"MEMORY_FILE_PATH": $OUTPUT_DIR + "/memory.jsonl"}}}
        Call Tool    create_entities
        ...    entities=[{"name": "Ann", "entityType": "person", "observations": ["Has 1 cat"]}]
        Call Tool    create_entities    entities=[{"name": "Tea", "entityType": "drink", "observations": []}]
        Call Tool    create_relations    relations=[{"from": "Ann", "to": "Tea", "relationType": "likes"}]
        Call Tool    read_graph
        Call Tool And Expect Error    *not found*    add_observations
        ...    observations=[{"entityName": "Bo", "contents": []}]
        Call Tool    delete_entities    entityNames=["Ann", "Tea"]
        Call Tool    search_nodes    query=Ann
    """


def test_a_session_with_the_memory_server_becomes_a_test(memory, third_party, tmp_path):
    written = tmp_path / "written"
    written.mkdir()
    run_suite(tmp_path, SESSION, *third_party).assert_passed()
    store = tmp_path / "fresh.jsonl"
    options = ["--name", "memory", "--env", f"MEMORY_FILE_PATH={store}"]
    done = rfmcp(written, "init", "--from", tmp_path / "session.rec", *options, "--", *memory)
    assert done.returncode == 0, done.stderr
    assert not store.exists()
    assert_passes_robocop(written)
    command = ["-v", "ALLOW_CHANGES:True", "memory.robot"]
    assert len(run_robot(written, *command).assert_passed().tests) == 3

    store.write_text('{"type": "entity", "name": "Cy", "entityType": "person", "observations": []}\n')
    assert "read_graph" in run_robot(written, *command).tests["Server Repeats The Recorded Session"].message
