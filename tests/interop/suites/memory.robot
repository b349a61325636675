*** Settings ***
Documentation       The reference server-memory: nested arguments, structured results, and state in a file.

Library             RobotMCPLibrary

Test Setup          Connect To A Graph


*** Test Cases ***
Nested Arguments Come Back As Structured Content
    Call Tool    create_entities    entities=[{"name": "007", "entityType": "agent", "observations": ["Zoë", "42"]}]
    Call Tool    search_nodes    query=007
    Get Result Value    $.entities[0].name    ==    007
    Get Result Value    $.entities[0].observations    ==    ["Zoë", "42"]

The Graph Outlives Its Server
    Call Tool    create_entities    entities=[{'name': 'Alice', 'entityType': 'person', 'observations': []}]
    Disconnect From MCP Server
    Connect To A Graph
    Call Tool    open_nodes    names=["Alice"]
    Get Result Value    $.entities[0].entityType    ==    person

A Refusal Fails The Call
    Run Keyword And Expect Error    *Entity with name Nobody not found*
    ...    Call Tool    add_observations    observations=[{"entityName": "Nobody", "contents": ["x"]}]


*** Keywords ***
Connect To A Graph
    VAR    &{env}    MEMORY_FILE_PATH=${OUTPUT_DIR}/${TEST_NAME}.jsonl
    Connect To MCP Server    @{MEMORY}    env=${env}
