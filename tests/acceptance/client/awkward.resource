*** Settings ***
Documentation       The server that misbehaves on cue.

Library             Collections
Library             RobotMCPLibrary


*** Variables ***
${AWKWARD}      ${CURDIR}/../../client/awkward.py
${EXAMPLES}     ${CURDIR}/../../../docs/examples
${SHOP}         ${EXAMPLES}/server.py


*** Keywords ***
Connect To Awkward Server
    [Arguments]    @{quirks}    &{options}
    Connect To MCP Server    python    ${AWKWARD}    @{quirks}    alias=awkward    &{options}

Start Awkward HTTP Server
    [Arguments]    @{quirks}
    ${server}=    Start MCP Server    python    ${AWKWARD}    --http    {port}    @{quirks}
    ...    url=http://127.0.0.1:{port}
    RETURN    ${server}

Server Should Have Seen
    [Arguments]    ${method}
    Call Tool    seen
    Get Result Value    $[*].method    contains    ${method}

Connection Should Be Usable
    Call Tool    echo    zip=fine
    Get Result Value    $.zip    ==    fine
