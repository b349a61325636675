*** Settings ***
Documentation       The life of a token: expiry, refresh, reuse and revocation.

Resource            ../../../resources/fake_oauth.resource

Test Setup          Alice Is Connected


*** Test Cases ***
An Expired Token Is Refreshed Without A New Login
    Expire Access Tokens    ${FAKE}
    Calls Should Work
    Refreshes Should Number    ${FAKE}    1
    Should Be Equal As Integers    ${ALICE.logins}    1

Calls Side By Side Share One Refresh
    Expire Access Tokens    ${FAKE}
    Call Tool Concurrently    whoami    calls=20    concurrency=20
    Refreshes Should Number    ${FAKE}    1

An Old Refresh Token Ends The Grant
    ${old}=    Get Refresh Token    ${ALICE}
    Refresh Access Token    ${ALICE}
    Run Keyword And Expect Error    *invalid_grant*used before*
    ...    Refresh Access Token    ${ALICE}    refresh_token=${old}
    Calls Should Be Refused

A Revoked Grant Fails Calls Until The User Signs In Again
    Revoke Access    ${ALICE}
    Grants Should Number    ${FAKE}    0
    Calls Should Be Refused
    Sign In Again    ${ALICE}
    Calls Should Work

A Grant That The Server Ends Causes No Silent Login
    Revoke Fake Grants    ${FAKE}
    Calls Should Be Refused
    Grants Should Number    ${FAKE}    0

A Token Is Good For Its Own Server Only
    ${token}=    Get Access Token    ${ALICE}
    Connect To MCP Server    ${FAKE}    token=${token}
    ${other}=    Start Fake OAuth Server
    Run Keyword And Expect Error    *HTTP 401*invalid_token*    Connect To MCP Server    ${other}    token=${token}

An Outage Of The Token Endpoint Fails One Call
    Expire Access Tokens    ${FAKE}
    Inject Fault    ${FAKE}    http_status    on=/token    status=503
    Run Keyword And Expect Error    OAuth step 'refresh' failed*HTTP 503*    Call Tool    whoami
    Calls Should Work


*** Keywords ***
Alice Is Connected
    ${server}=    Start Fake OAuth Server
    ${user}=    A User Connected To    ${server}
    VAR    ${FAKE}=    ${server}    scope=TEST    # robocop: off=no-test-variable
    VAR    ${ALICE}=    ${user}    scope=TEST    # robocop: off=no-test-variable
