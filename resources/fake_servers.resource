*** Settings ***
Documentation       Each test of a suite that imports this runs four times: over stdio and HTTP, in both eras of MCP.
...                 Select a test by the name that it has in its file.

Library             RobotMCPLibrary
Library             EveryConnection.py


*** Keywords ***
A Fake
    [Documentation]    Takes the options of the `Start Fake ...` keywords.
    [Arguments]    &{options}
    ${fake}=    Run Keyword    Start Fake ${TRANSPORT} Server    &{options}
    RETURN    ${fake}

Connect To
    [Arguments]    ${fake}    &{options}
    Connect To MCP Server    ${fake}    protocol=${REVISION}    &{options}

A Connected Fake
    [Arguments]    &{options}
    ${fake}=    A Fake    &{options}
    Connect To    ${fake}
    RETURN    ${fake}
