*** Settings ***
Documentation       Each provider refuses the defaults, the failure names an option, and that option gets past it.

Library             Collections
Library             mock_providers.py
Resource            ../../resources/fake_oauth.resource

Suite Teardown      Stop Providers


*** Variables ***
&{APP}      client_id=app
&{JOB}      client_id=app    client_secret=secret-of-the-job    grant=client_credentials


*** Test Cases ***
The Defaults Are The Specification's
    ${plain}=    Start Provider    Plain
    A User Connected To    ${plain.url}    &{APP}    scope=offline_access
    Should Be Equal    ${plain.sent}[authorize][prompt]    consent
    Should Be Equal    ${plain.sent}[authorize][resource]    ${plain.url}
    Should Be Equal    ${plain.sent}[token][resource]    ${plain.url}

Each Step Passes A Gate With The Connection's Header
    ${site}=    Start Provider    Plain    gate=open
    ${user}=    New OAuth User    Gail    &{APP}    scope=offline_access
    Run Keyword And Expect Error    *HTTP 403. If a gate*    Sign In Again    ${user}    ${site.url}
    Connect To MCP Server    ${site.url}    user=${user}    headers={"X-Gate": "open"}
    Refresh Access Token    ${user}
    Sign In Again    ${user}
    Call Tool    work
    Server Should Pass Checks    auth.resource-metadata
    Revoke Access    ${user}

Another Origin Never Gets The Connection's Header
    ${provider}=    Start Provider    Plain
    ${site}=    Start Provider    Plain    gate=open    issuer=${provider.issuer}
    Evaluate    setattr($site, "accepts", $provider.accepts)
    ${user}=    New OAuth User    Gail    &{APP}
    Connect To MCP Server    ${site.url}    user=${user}    headers={"X-Gate": "open"}
    Call Tool    work
    Server Should Pass Checks    auth.resource-metadata
    Should Be True    $provider.gate_headers == {None}

Cognito Lists No PKCE Method
    ${cognito}=    Start Provider    Cognito
    Connecting Should Fail With    *PKCE*assume_pkce\=True*    ${cognito.url}    &{APP}
    A User Connected To    ${cognito.url}    &{APP}    assume_pkce=True
    Call Tool    work

A Server That Lists Only Plain PKCE Has No Way Past
    ${plain}=    Start Provider    Plain    pkce=plain
    Connecting Should Fail With    *does not advertise PKCE with S256.    ${plain.url}    &{APP}
    Connecting Should Fail With    *does not advertise PKCE with S256.    ${plain.url}    &{APP}    assume_pkce=True

Cognito Revokes Only The Refresh Token
    ${cognito}=    Start Provider    Cognito
    ${user}=    A User Connected To    ${cognito.url}    Connie    &{APP}    assume_pkce=True
    Revoke Access    ${user}
    Call Tool    work
    Run Keyword And Expect Error    *invalid_grant*    Refresh Access Token    ${user}

Revoking Fails If Nothing Was Revoked
    ${cognito}=    Start Provider    Cognito
    ${job}=    A User Connected To    ${cognito.url}    &{JOB}
    Run Keyword And Expect Error    *unsupported_token_type*may live on until it expires.    Revoke Access    ${job}

Entra Refuses A Resource And A Prompt For Consent
    ${entra}=    Start Provider    Entra
    VAR    &{options}=    &{APP}
    Set To Dictionary    ${options}    scope=api://notes/use offline_access
    Connecting Should Fail With    *assume_pkce\=True*    ${entra.url}    &{options}
    Set To Dictionary    ${options}    assume_pkce=True
    Connecting Should Fail With    *AADSTS901002*resource\=\${EMPTY}*    ${entra.url}    &{options}
    Set To Dictionary    ${options}    resource=${EMPTY}
    Connecting Should Fail With    *AADSTS90094*parameters\={"prompt": ""}*    ${entra.url}    &{options}
    ${user}=    A User Connected To    ${entra.url}    &{options}    parameters={"prompt": ""}
    Should Not Contain    ${entra.sent}[authorize]    prompt
    Refresh Access Token    ${user}
    Call Tool    work
    Run Keyword And Expect Error    *no revocation_endpoint.    Revoke Access    ${user}

Entra Refuses A Resource From A Service Too
    ${entra}=    Start Provider    Entra
    Connecting Should Fail With    *'client credentials'*resource\=\${EMPTY}*    ${entra.url}    &{JOB}
    A User Connected To    ${entra.url}    &{JOB}    resource=${EMPTY}    scope=api://notes/.default

Auth0 Needs An Audience From A Service
    ${auth0}=    Start Provider    Auth0
    Connecting Should Fail With    *No audience*token_parameters\={"audience":*    ${auth0.url}    &{JOB}
    A User Connected To    ${auth0.url}    &{JOB}    token_parameters={"audience": "notes-api"}
    Call Tool    work

Auth0 Needs An Audience From A User
    ${auth0}=    Start Provider    Auth0
    Connecting Should Fail With    *has just been given.*and parameters\={"audience":*    ${auth0.url}    &{APP}
    A User Connected To    ${auth0.url}    &{APP}    parameters={"audience": "notes-api"}

Token Parameters Go With The Code And With Each Refresh
    ${plain}=    Start Provider    Plain
    ${user}=    A User Connected To    ${plain.url}    &{APP}    token_parameters={"tenant": 7}
    Should Be Equal    ${plain.sent}[token][tenant]    7
    Should Not Contain    ${plain.sent}[authorize]    tenant
    Refresh Access Token    ${user}
    Should Be Equal    ${plain.sent}[token][grant_type] ${plain.sent}[token][tenant]    refresh_token 7

A Parameter May Be JSON
    ${plain}=    Start Provider    Plain
    A User Connected To    ${plain.url}    &{APP}    parameters={"claims": {"id_token": {"acr": null}}}
    Should Be Equal    ${plain.sent}[authorize][claims]    {"id_token": {"acr": null}}

An Empty Stored Token Is Refused
    ${plain}=    Start Provider    Plain
    ${user}=    A User Connected To    ${plain.url}    &{APP}
    Run Keyword And Expect Error    refresh_token is empty.*    Refresh Access Token    ${user}    refresh_token=${EMPTY}

Token Parameters Work For A Client That Registers Itself
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    token_parameters={"tenant": "7"}
    Calls Should Work

Okta Needs The Key's Id, And Each Endpoint As The Audience
    [Template]    Okta Should Take An Assertion With
    client_credentials
    authorization_code

Metadata For Another Resource Shows Both
    ${plain}=    Start Provider    Plain    resource=api://notes
    Connecting Should Fail With    *different resource, 'api://notes'. The server is '${plain.url}'.*resource\=*
    ...    ${plain.url}    &{APP}
    A User Connected To    ${plain.url}    &{APP}    resource=api://notes
    Should Be Equal    ${plain.sent}[authorize][resource] ${plain.sent}[token][resource]    api://notes api://notes

A Stored Refresh Token Stands In For A Login
    ${fake}=    Start Fake OAuth Server    client_id=app    client_secret=secret-of-the-app
    VAR    &{client}=    client_id=app    client_secret=secret-of-the-app
    ${earlier}=    A User Connected To    ${fake}    &{client}    parameters={"login_hint": "alice"}
    ${stored}=    Get Refresh Token    ${earlier}
    ${nameless}=    New OAuth User    Nameless
    Run Keyword And Expect Error    *'refresh' failed*the client_id= that the token was issued to.
    ...    Refresh Access Token    ${nameless}    ${fake.url}    refresh_token=${stored}
    ${later}=    New OAuth User    Later    &{client}
    Run Keyword And Expect Error    *invalid_grant*    Refresh Access Token    ${later}    ${fake}    refresh_token=wrong
    Run Keyword And Expect Error    *has no token*    Get Access Token    ${later}
    Refresh Access Token    ${later}    ${fake.url}    refresh_token=${stored}
    Connect To MCP Server    ${fake}    user=${later}
    Expire Access Tokens    ${fake}
    The Caller Should Have    user=alice
    Should Be Equal As Integers    ${later.logins}    0

A Slash At The End Names The Same Server
    ${plain}=    Start Provider    Plain
    ${user}=    A User Connected To    ${plain.url}    &{APP}
    Revoke Access    ${user}    ${plain.url}/
    Run Keyword And Expect Error    *HTTP 401*    Connect To MCP Server    ${plain.url}/    user=${user}
    Sign In Again    ${user}    ${plain.url}/
    Switch MCP Connection    Alice
    Call Tool    work
    Should Be Equal As Integers    ${user.logins}    2

Options That Would Be Ignored Or Clash Are Refused
    [Template]    A New User Should Fail With
    *never opens. Use token_parameters\=.    &{JOB}    parameters={"audience": "notes-api"}
    *among the token_parameters. Use resource\=.    token_parameters={"resource": "api://notes"}
    The login sets grant_type itself*    token_parameters={"grant_type": "password"}
    *need a private_key.    &{APP}    key_id=key-2
    *need a private_key.    &{APP}    assertion_audience=endpoint
    *must be a URI*    resource=api://notes#part
    *'authenticator'*    authenticator=phone


*** Keywords ***
Okta Should Take An Assertion With
    [Arguments]    ${grant}
    ${okta}=    Start Provider    Okta
    VAR    &{options}=    &{APP}    grant=${grant}    private_key=${okta.private_key}
    Connecting Should Fail With    *kid is invalid*key_id\=*    ${okta.url}    &{options}
    Connecting Should Fail With    *audience claim*as key_id\=key-2.*need assertion_audience\=endpoint*
    ...    ${okta.url}    &{options}    key_id=key-2
    ${user}=    A User Connected To    ${okta.url}    ${grant}    &{options}    key_id=key-2
    ...    assertion_audience=endpoint
    Call Tool    work
    Revoke Access    ${user}
    Call Tool And Expect Error    HTTP 401*    work

A New User Should Fail With
    [Arguments]    ${pattern}    &{options}
    Run Keyword And Expect Error    ${pattern}    New OAuth User    Alice    &{options}
