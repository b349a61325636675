*** Settings ***
Documentation       The fake as a program of its own, set up by its environment variables. Each test sets PORT too.

Library             Browser
Resource            ../../../resources/fake_oauth.resource


*** Test Cases ***
FAKE_DCR And FAKE_CLIENT_ID Admit One Client
    ${server}=    The Script Is Started With    FAKE_DCR=0    FAKE_CLIENT_ID=my-app
    Connecting Should Fail With    *'registration' failed*client_id*    ${server}
    Connecting Should Fail With    *'authorization' failed*invalid_client*    ${server}    client_id=another-app
    A User Connected To    ${server}    client_id=my-app
    The Caller Should Have    client_id=my-app

FAKE_CLIENT_SECRET Is Required For A Token
    ${server}=    The Script Is Started With    FAKE_CLIENT_ID=my-app    FAKE_CLIENT_SECRET=my-app-secret
    Connecting Should Fail With    *'token exchange' failed*invalid_client*    ${server}    client_id=my-app
    A User Connected To    ${server}    client_id=my-app    client_secret=my-app-secret
    Calls Should Work

FAKE_REQUIRED_SCOPE Must Be Asked For
    ${server}=    The Script Is Started With    FAKE_REQUIRED_SCOPE=calculate
    Connecting Should Fail With    *'authorization' failed*HTTP 400*invalid_scope*    ${server}    scope=read
    A User Connected To    ${server}
    The Caller Should Have    scope=calculate

FAKE_TOKEN_TTL_SEC Ends A Token That Nobody Refreshes
    ${server}=    The Script Is Started With    FAKE_TOKEN_TTL_SEC=1
    ${alice}=    A User Connected To    ${server}
    ${token}=    Get Access Token    ${alice}
    Wait Until Keyword Succeeds    10s    200ms
    ...    Run Keyword And Expect Error    *HTTP 401*expired*    Connect To MCP Server    ${server}    token=${token}
    Switch MCP Connection    Alice
    Calls Should Work

FAKE_LOGIN Asks For A Passkey
    ${server}=    The Script Is Started With    FAKE_LOGIN=passkey
    Connecting Should Fail With    *shows a page*    ${server}
    A User Connected To    ${server}    login=Sign Up And Allow The App
    The Caller Should Have    user=Alice

FAKE_TOOL_SCOPES Guards A Tool
    ${server}=    The Script Is Started With    FAKE_TOOL_SCOPES=whoami=profile
    A User Connected To    ${server}
    Calls Should Work
    Call Tool And Expect Error    HTTP 403*scope="profile"*    whoami

A Bad Variable Stops The Server
    Run Keyword And Expect Error    *FAKE_CLIENT_ID is required when FAKE_DCR is off*
    ...    The Script Is Started With    FAKE_DCR=0
