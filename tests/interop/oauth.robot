*** Settings ***
Documentation       Our OAuth keywords and our fake, each with a counterpart that we didn't write.

Library             Process
Resource            ../../resources/fake_oauth.resource

Suite Setup         Start The OpenID Provider


*** Variables ***
${SECRET}       the secret of static-app


*** Test Cases ***
The TypeScript Client Registers And Signs In With A Passkey
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    New OAuth User    Alice    login=Sign Up And Allow The App
    ${caller}=    Sign The TypeScript Client In    ${alice}    ${fake.url}
    Should Be Equal    ${caller}[user], ${caller}[client_name]    Alice, TypeScript client
    Refreshes Should Number    ${fake}    1

The TypeScript Client Signs In As A Static Client
    ${fake}=    Start Fake OAuth Server    dcr=0    client_id=ts    client_secret=ts-secret    required_scope=add
    ${alice}=    New OAuth User    Alice
    ${caller}=    Sign The TypeScript Client In    ${alice}    ${fake.url}    ts    ts-secret
    Should Be Equal    ${caller}[client_id], ${caller}[scope]    ts, add

A User Signs In Through The Provider's Form, Refreshes And Revokes
    ${alice}=    A User Connected To    ${PROVIDER}    login=Fill In The Form
    Refresh Access Token    ${alice}
    The Provider Should Know    Alice
    Revoke Access    ${alice}
    Call Tool And Expect Error    HTTP 401*    whoami

A Static Client Uses Its Exact Redirect URI
    A User Connected To    ${PROVIDER}    Bob    login=Fill In The Form
    ...    client_id=static-app    client_secret=${SECRET}    redirect_uri=${REDIRECT_URI}
    The Provider Should Know    Bob

Another Redirect URI Meets The Provider's Error Page
    Connecting Should Fail With    *'authorization' failed*HTTP 400*invalid_redirect_uri*    ${PROVIDER}
    ...    login=Fill In The Form    client_id=static-app    client_secret=${SECRET}

Cancelling The Form Denies Access
    Connecting Should Fail With    *access_denied*    ${PROVIDER}    login=Cancel The Form

A Service Uses Client Credentials
    A User Connected To    ${PROVIDER}    grant=client_credentials    client_id=static-app    client_secret=${SECRET}
    The Provider Should Know    static-app


*** Keywords ***
Start The OpenID Provider
    ${server}=    Start MCP Server    @{OIDC_SERVER}    {port}    ${REDIRECT_URI}    url=http://localhost:{port}/mcp
    VAR    ${PROVIDER}=    ${server}    scope=SUITE    # robocop: off=no-suite-variable

Fill In The Form
    [Arguments]    ${name}
    Fill Text    [name=login]    ${name}
    Fill Text    [name=password]    any
    Click    button >> text=Sign-in
    Click    text="Continue"

Cancel The Form
    Click    text=Cancel

The Provider Should Know
    [Arguments]    ${name}
    Call Tool    whoami
    Get Result Text    ==    ${name}

Sign The TypeScript Client In
    [Arguments]    ${user}    @{args}
    ${process}=    Start Process    @{OAUTH_CLIENT}    @{args}    stderr=STDOUT
    Register Cleanup    Terminate Process    ${process}
    Authorize    ${user}    ${process.stdout.readline().decode().split()[1]}
    ${result}=    Wait For Process    ${process}    timeout=30s
    Should Be Equal As Integers    ${result.rc}    0    ${result.stdout}
    RETURN    ${{json.loads($result.stdout)}}
