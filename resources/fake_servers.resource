# robocop: off=no-test-variable

*** Settings ***
Documentation       Runs the same steps over stdio and HTTP, in both eras of MCP.

Library             RobotMCPLibrary


*** Keywords ***
On Every Connection
    [Documentation]    Runs the keyword `steps` four times, also after a failure. It uses the keywords below.
    [Tags]    robot:continue-on-failure
    [Arguments]    ${steps}
    On One Connection    ${steps}    stdio    2025-11-25
    On One Connection    ${steps}    stdio    2026-07-28
    On One Connection    ${steps}    HTTP    2025-11-25
    On One Connection    ${steps}    HTTP    2026-07-28

On One Connection
    [Arguments]    ${steps}    ${over}    ${speaking}
    VAR    ${TRANSPORT}=    ${over}    scope=TEST
    VAR    ${REVISION}=    ${speaking}    scope=TEST
    TRY
        Run Keyword    ${steps}
    EXCEPT    AS    ${error}
        Fail    Over ${TRANSPORT}, in ${REVISION}: ${error}
    END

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
