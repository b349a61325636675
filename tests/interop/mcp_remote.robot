*** Settings ***
Documentation       mcp-remote is the client of the OAuth fake, which judges it, and our users log in for it.

Library             Browser
Library             RobotMCPLibrary
Resource            ../../resources/fake_oauth.resource


*** Test Cases ***
Each User Logs In Once And Stays Apart From The Other
    ${fake}=    Start Fake OAuth Server
    ${alice}=    New OAuth User    Alice
    ${bob}=    New OAuth User    Bob
    Connect Through The Bridge    ${fake}    ${alice}
    The Caller Should Have    client_name=MCP CLI Proxy
    Connect Through The Bridge    ${fake}    ${bob}
    Calls Should Work
    Connect Through The Bridge    ${fake}    ${alice}
    Calls Should Work
    Should Be Equal    ${{[$alice.logins, $bob.logins]}}    ${{[1, 1]}}
    Grants Should Number    ${fake}    2

A Login Keyword Fills In The Page
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    New OAuth User    Alice    login=Sign Up And Allow The App
    Connect Through The Bridge    ${fake}    ${alice}    protocol=2025-11-25
    The Caller Should Have    user=Alice

A Denied Login Fails The Connection
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    New OAuth User    Alice    login=Sign Up And Deny The App
    Run Keyword And Expect Error    Server * asked for a login, which failed.*access_denied*
    ...    Connect Through The Bridge    ${fake}    ${alice}


*** Keywords ***
Connect Through The Bridge
    [Arguments]    ${fake}    ${user}    &{options}
    Connect To MCP Server    ${MCP_REMOTE}    ${fake.url}    user=${user}    &{options}
