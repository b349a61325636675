*** Settings ***
Documentation       Each way in which a login or a refresh fails has one message, which names the step.

Resource            ../../../resources/fake_oauth.resource


*** Test Cases ***
Faults At The Code Exchange
    [Template]    Connecting Should Say
    'token exchange' failed for user 'Alice' at http://*/token: *HTTP 400: 'invalid_grant'*says: No    token_error
    ...    message=No
    'token exchange' failed*HTTP 503.\nBody: Injected status    http_status    on=/token
    'token exchange' failed*not a JSON object.\nBody: Injected junk    junk    on=/token
    'token exchange' failed*invalid access_token*    malformed    on=/token    data={"token_type": "Bearer"}
    'token exchange' failed*: Server disconnected*    drop_connection    on=/token

Faults At Other Steps
    [Template]    Connecting Should Say
    'registration' failed*/register: *HTTP 500*    http_status    on=/register    status=500
    'authorization' failed*/authorize: it answered HTTP 502*    http_status    on=/authorize    status=502
    'authorization' failed*can't be reached*    drop_connection    on=/authorize
    'authorization' failed*20 redirects*    http_status    on=/authorize    status=302    times=always
    ...    headers={"Location": "/authorize"}

A Token Endpoint That Hangs Is Blamed, Not The MCP Server
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    timeout=3s
    Set MCP Timeout    2s
    Expire Access Tokens    ${fake}
    Inject Fault    ${fake}    hang    on=/token
    Run Keyword And Expect Error    OAuth step 'refresh' failed*/token: no answer came in 3 s.    Call Tool    whoami
    Set MCP Timeout    30s
    Calls Should Work

A Connection's Timeout Bounds Each Step
    [Template]    A Hang Should End At The Connection's Timeout
    /register    registration
    /authorize    authorization
    /token    token exchange

A Connection's Timeout Bounds Later Refreshes
    ${fake}=    Start Fake OAuth Server
    ${alice}=    New OAuth User    Alice
    Connect To MCP Server    ${fake}    user=${alice}    timeout=3s
    Inject Fault    ${fake}    hang    on=/token
    Run Keyword And Expect Error    OAuth step 'refresh' failed* in 3 s.    Refresh Access Token    ${alice}

An Expired Token That Can't Be Renewed Is Not Handed Out
    ${fake}=    Start Fake OAuth Server    token_ttl=2
    ${alice}=    A User Connected To    ${fake}
    Revoke Fake Grants    ${fake}
    Wait Until Keyword Succeeds    10s    0.2s
    ...    Run Keyword And Expect Error    *can't be renewed*The grant was revoked*    Get Access Token    ${alice}

A Name That The Fake Was Never Told Is Not Taken To Have No Grants
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    Alice
    Run Keyword And Expect Error    *no login as 'Alice'*login_hint*    Get Fake Grants    ${fake}    Alice
    ${bob}=    A User Connected To    ${fake}    Bob    parameters={"login_hint": "Bob"}
    Revoke Access    ${bob}
    ${grants}=    Get Fake Grants    ${fake}    Bob
    Should Be Empty    ${grants}

Authorize Needs URLs
    ${alice}=    New OAuth User    Alice
    Run Keyword And Expect Error    *is not a valid http*    Authorize    ${alice}    http://[::1/authorize
    ${fake}=    Start Fake OAuth Server
    Run Keyword And Expect Error    'callback' is not a valid http*
    ...    Authorize    ${alice}    ${fake.issuer}/authorize    redirect_uri=callback

A Refused Refresh Explains The 401 And Starts No Login
    ${fake}=    Start Fake OAuth Server
    ${alice}=    A User Connected To    ${fake}
    Expire Access Tokens    ${fake}
    Inject Fault    ${fake}    token_error
    Run Keyword And Expect Error    *with HTTP 401*'refresh' failed*invalid_grant*Sign In Again*    Call Tool    whoami
    Calls Should Be Refused
    Should Be Equal As Integers    ${alice.logins}    1

Many Expiries And Logins Meet No Limit
    ${fake}=    Start Fake OAuth Server
    ${alice}=    A User Connected To    ${fake}
    ${first}=    Call Tool    whoami
    FOR    ${_}    IN RANGE    7
        Sign In Again    ${alice}
    END
    FOR    ${_}    IN RANGE    7
        Expire Access Tokens    ${fake}
        Calls Should Work
    END
    Refreshes Should Number    ${fake}    7
    The Caller Should Have    client_id=${first.data}[client_id]

Revoked Client Credentials Are Not Renewed Unasked
    ${fake}=    Start Fake OAuth Server    client_id=job    client_secret=job-secret
    ${job}=    A User Connected To    ${fake}    client_id=job    client_secret=job-secret    grant=client_credentials
    Revoke Access    ${job}
    Calls Should Be Refused
    Sign In Again    ${job}
    Calls Should Work

One User Has A Token For Each Server
    ${one}=    Start Fake OAuth Server
    ${two}=    Start Fake OAuth Server
    ${alice}=    New OAuth User    Alice    parameters={"login_hint": "alice"}
    Sign In Again    ${alice}    ${one}
    Connect To MCP Server    ${two}    user=${alice}
    Revoke Access    ${alice}    ${one}
    The Caller Should Have    user=alice
    Grants Should Number    ${one}    0

A Static Client's Secret Goes To Its Own Issuer Only
    ${own}=    Start Fake OAuth Server
    ${other}=    Start Fake OAuth Server    client_id=app    client_secret=app-secret
    Connecting Should Fail With    *invalid_client*    ${other}
    ...    client_id=app    client_secret=app-secret    issuer=${own.issuer}
    Grants Should Number    ${other}    0

A Redirect URI Is Used As Given
    ${fake}=    Start Fake OAuth Server
    ${alice}=    A User Connected To    ${fake}    redirect_uri=http://localhost:{port}/my/app?tab=1
    Should Match Regexp    ${alice.redirected_to}    ^http://localhost:\\d+/my/app$
    Connecting Should Fail With    The port of the redirect_uri * is taken*    ${fake}
    ...    name=Bob    redirect_uri=${fake.issuer}/x

Bad Options Fail At Once
    [Template]    A New User Should Fail With
    No keyword with name 'Log Inn'*    login=Log Inn
    *need a client_id.    client_secret=some-secret
    *needs a client_secret or a private_key.    grant=client_credentials    client_id=app
    *must be the PEM text*    client_id=app    private_key=my-key.pem
    Nothing here can listen at*    redirect_uri=https://app.example/callback
    Nothing here can listen at*    redirect_uri=http://localhost:99999/callback
    *must be HTTPS*    client_metadata_url=http://localhost/app.json
    The login sets scope itself*    parameters={"scope": "read"}
    'localhost' is not a valid http*    issuer=localhost
    Argument step_up is 'maybe'*    step_up=maybe

Token Keywords Need A User With A Token
    ${alice}=    New OAuth User    Alice
    Run Keyword And Expect Error    Expected what 'New OAuth User' returned*    Get Access Token    Alice
    Run Keyword And Expect Error    User 'Alice' hasn't connected*    Get Access Token    ${alice}
    ${fake}=    Start Fake HTTP Server
    Connect To MCP Server    ${fake}    user=${alice}
    Run Keyword And Expect Error    *hasn't asked for a login.    Revoke Access    ${alice}
    Run Keyword And Expect Error    Expected what 'Start Fake OAuth Server'*    Expire Access Tokens    ${fake}

No Login Above Has Loaded Browser
    Should Not Contain    ${{list(sys.modules)}}    Browser
    Should Not Contain    ${{list(sys.modules)}}    webauthn


*** Keywords ***
Connecting Should Say
    [Arguments]    ${pattern}    ${kind}    &{details}
    ${fake}=    Start Fake OAuth Server
    Inject Fault    ${fake}    ${kind}    &{details}
    Connecting Should Fail With    OAuth step ${pattern}    ${fake}

A Hang Should End At The Connection's Timeout
    [Arguments]    ${path}    ${step}
    ${fake}=    Start Fake OAuth Server
    ${alice}=    New OAuth User    Alice
    Inject Fault    ${fake}    hang    on=${path}
    Run Keyword And Expect Error    OAuth step '${step}' failed* in 2 s.
    ...    Connect To MCP Server    ${fake}    user=${alice}    timeout=2s

A New User Should Fail With
    [Arguments]    ${pattern}    &{options}
    Run Keyword And Expect Error    ${pattern}    New OAuth User    Alice    &{options}
