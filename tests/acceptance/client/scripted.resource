*** Settings ***
Documentation       The server that sends what a test has scripted. A script is JSON, as scripted.py describes.

Library             RobotMCPLibrary


*** Variables ***
${SCRIPTED}     ${CURDIR}/../../client/scripted.py
${LISTS}        "capabilities": {"tools": {"listChanged": true}}


*** Keywords ***
Connect To Script
    [Arguments]    ${revision}    ${script}={}    &{options}
    Connect To MCP Server    python    ${SCRIPTED}    ${revision}    ${script}    &{options}

Connect To Script Over HTTP
    [Arguments]    ${revision}    ${script}={}    &{options}
    ${server}=    Start MCP Server    python    ${SCRIPTED}    ${revision}    ${script}    {port}
    Connect To MCP Server    ${server}    &{options}

Play
    [Documentation]    Calls the server's one tool. Each argument is a member of a JSON object.
    [Arguments]    @{members}
    Call Tool With JSON    play    {${{", ".join($members)}}}

Should Breach
    [Documentation]    The keyword fails with this id alone, and with these words.
    [Arguments]    ${id}    ${words}    @{keyword}
    ${error}=    Run Keyword And Expect Error    *\nBreach: ${id}. *    @{keyword}
    Should Contain    ${error}    ${words}

Should Breach Unless Tolerated
    [Documentation]    A call with these arguments fails under the id, and passes once that id is tolerated.
    [Arguments]    ${id}    ${words}    ${revision}    ${script}    @{members}
    Connect To Script    ${revision}    ${script}
    Should Breach    ${id}    ${words}    Play    @{members}
    Connect To Script    ${revision}    ${script}    tolerate=${id}
    Play    @{members}

Should Be Fine
    [Arguments]    ${revision}    ${script}    @{members}
    Connect To Script    ${revision}    ${script}
    Play    @{members}
