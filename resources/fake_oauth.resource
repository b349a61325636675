*** Settings ***
Documentation       The words of the fake OAuth server: its pages, its script, and who it takes the caller for.
...                 A suite that uses the pages imports Browser too. The others run without it.

Library             RobotMCPLibrary


*** Variables ***
${OAUTH_SCRIPT}     ${CURDIR}/../fakes/run-fake-oauth-mcp-server.sh


*** Keywords ***
A User Connected To
    [Arguments]    ${server}    ${name}=Alice    &{options}
    ${user}=    New OAuth User    ${name}    &{options}
    Connect To MCP Server    ${server}    user=${user}    alias=${name}
    RETURN    ${user}

Connecting Should Fail With
    [Arguments]    ${pattern}    ${server}    &{options}
    Run Keyword And Expect Error    ${pattern}    A User Connected To    ${server}    &{options}

The Script Is Started With
    [Arguments]    &{variables}
    ${server}=    Start MCP Server    ${OAUTH_SCRIPT}
    ...    url=http://localhost:{port}/mcp    env=${{ {"PORT": "{port}"} | $variables }}
    RETURN    ${server}

The Caller Should Have
    [Arguments]    &{expected}
    Call Tool    whoami
    FOR    ${field}    ${value}    IN    &{expected}
        Get Result Value    $.${field}    ==    ${value}
    END

Calls Should Work
    Call Tool    calculator_add    a=2    b=3
    Get Result Text    ==    5

Calls Should Be Refused
    Call Tool And Expect Error    HTTP 401*invalid_token*    calculator_add    a=2    b=3

Refreshes Should Number
    [Arguments]    ${fake}    ${count}
    ${grants}=    Get Fake Grants    ${fake}
    Should Be Equal As Integers    ${grants}[-1][refreshes]    ${count}

Grants Should Number
    [Arguments]    ${fake}    ${count}
    ${grants}=    Get Fake Grants    ${fake}
    Length Should Be    ${grants}    ${count}

Create An Account
    [Arguments]    ${name}
    Fill Text    id=name    ${name}
    Click    id=create-account
    The Passkey Should Be Accepted

Sign Up And Allow The App
    [Arguments]    ${name}
    Create An Account    ${name}
    Click    id=allow

Sign Up And Deny The App
    [Arguments]    ${name}
    Create An Account    ${name}
    Click    id=deny

Sign Out Then Sign In With The Passkey
    Click    id=sign-out
    Click    id=sign-in
    The Passkey Should Be Accepted
    Click    id=allow

The Passkey Should Be Accepted
    ${shown}=    Get Attribute    css=#allow, #error:visible    id
    IF    $shown == "error"    Fail    The passkey was not accepted.
