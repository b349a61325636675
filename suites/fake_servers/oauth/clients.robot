*** Settings ***
Documentation       The ways in which a client gets its identity and its scopes. No browser is needed.

Resource            ../../../resources/fake_oauth.resource


*** Test Cases ***
A Client Without A Token Is Refused
    ${fake}=    Start Fake OAuth Server
    Run Keyword And Expect Error    *HTTP 401*resource_metadata=*    Connect To MCP Server    ${fake}

A Client Registers Itself And Gets A Token
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    client_name=Notes app
    Get Tool Names    ==    ["calculator_add", "whoami"]
    The Caller Should Have    client_name=Notes app    scope=read
    Calls Should Work

A Static Client Needs No Registration
    ${fake}=    Start Fake OAuth Server    dcr=False    client_id=my-app
    A User Connected To    ${fake}    client_id=my-app
    The Caller Should Have    client_id=my-app

A Static Client Sends Its Secret By Basic Authentication
    ${fake}=    Start Fake OAuth Server    dcr=False    client_id=my-app    client_secret=a secret: 100%
    A User Connected To    ${fake}    client_id=my-app    client_secret=a secret: 100%
    ...    auth_method=client_secret_basic
    Calls Should Work

A Service Acts As Itself With Client Credentials
    ${fake}=    Start Fake OAuth Server    client_id=reporter    client_secret=reporter-secret
    A User Connected To    ${fake}    client_id=reporter    client_secret=reporter-secret    grant=client_credentials
    Expire Access Tokens    ${fake}
    The Caller Should Have    user=reporter

A Call That Needs More Scope Is Refused
    ${fake}=    Start Fake OAuth Server    tool_scopes=calculator_add=write
    A User Connected To    ${fake}
    Call Tool And Expect Error    HTTP 403*insufficient_scope*    calculator_add    a=2    b=3

A Client That Steps Up Keeps The Scope It Had
    ${fake}=    Start Fake OAuth Server    tool_scopes=calculator_add=write
    A User Connected To    ${fake}    step_up=True
    Calls Should Work
    The Caller Should Have    scope=read write
