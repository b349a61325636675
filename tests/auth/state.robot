*** Settings ***
Documentation       A user's state. Each new user knows only what is in the state, as in a later run.

Library             Browser    run_on_failure=None    timeout=10s
Library             OperatingSystem
Library             Process
Library             mock_providers.py
Resource            ../../resources/fake_oauth.resource

Suite Teardown      Stop Providers
Test Setup          Name The State After The Test


*** Test Cases ***
Saved Tokens Are Used And Refreshed With No Login
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    Logins Should Number    0    ${fake}
    Expire Access Tokens    ${fake}
    Logins Should Number    0    ${fake}
    Expire Access Tokens    ${fake}
    Logins Should Number    0    ${fake}
    Refreshes Should Number    ${fake}    2

A Login That Came After A User Was Made Is Still Another Account's
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${ann}=    New OAuth User    Tester    login=Sign Up As    login_args=["ann"]    state=${STATE}
    ${bob}=    New OAuth User    Tester    login=Sign Up As    login_args=["bob"]    state=${STATE}
    Connect To MCP Server    ${fake}    user=${ann}
    Run Keyword And Expect Error    *other login_args*    Connect To MCP Server    ${fake}    user=${bob}
    Run Keyword And Expect Error    *other login_args*    Sign In Again    ${bob}    ${fake}
    Run Keyword And Expect Error    *other login_args*    Open Page As    ${bob}    ${fake.issuer}

A Command That Is Interrupted Still Saves Its Refresh
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${before}=    Get File    ${STATE}
    Expire Access Tokens    ${fake}
    Wait For Fake Request    ${fake}    /token
    Inject Fault    ${fake}    delay    on=/token    delay=2s
    Start Process    python    -m    RobotMCPLibrary    tools    ${fake.url}    --state    ${STATE}
    Wait For Fake Request    ${fake}    /token
    Send Signal To Process    SIGINT
    ${done}=    Wait For Process    timeout=30s
    Should Be Equal As Integers    ${done.rc}    130
    ${after}=    Get File    ${STATE}
    Should Be True    $after != $before
    Logins Should Number    0    ${fake}

Dead Tokens Are Replaced Once And By The Same Client
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${before}=    Get Fake Grants    ${fake}
    Revoke Fake Grants    ${fake}
    Logins Should Number    1    ${fake}
    The Caller Should Have    client_id=${before}[0][client_id]
    Logins Should Number    0    ${fake}

A Refused Refresh Token Is Not Sent Again By Another
    ${fake}=    Start Fake OAuth Server
    ${earlier}=    New OAuth User    Alice    state=${STATE}
    Connect To MCP Server    ${fake}    user=${earlier}    alias=earlier
    Revoke Fake Grants    ${fake}
    Logins Should Number    1    ${fake}
    Switch MCP Connection    earlier
    Run Keyword And Expect Error    *refused its refresh token before*    List Tools
    ${requests}=    Get Fake Requests    ${fake}    /token
    Should Contain X Times    ${{[sent.params.grant_type for sent in $requests]}}    refresh_token    1

A Grant That Is Lost After It Has Worked Is Noticed
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${alice}=    A User Connected To    ${fake}    state=${STATE}
    Revoke Fake Grants    ${fake}
    Calls Should Be Refused
    ${other run}=    New OAuth User    Alice    state=${STATE}
    Sign In Again    ${other run}    ${fake}
    Calls Should Be Refused

Revoking Saved Tokens Starts No Login
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${alice}=    New OAuth User    Alice    state=${STATE}
    Revoke Access    ${alice}    ${fake}
    Run Keyword And Expect Error    *HTTP 401*    Connect To MCP Server    ${fake}    user=${alice}

A New Login Leaves Others To Share The Old One
    ${fake}=    Start Fake OAuth Server
    ${one}=    A User Connected To    ${fake}    state=${STATE}
    ${two}=    New OAuth User    Alice    state=${STATE}
    Refresh Access Token    ${two}    ${fake}
    ${three}=    New OAuth User    Alice    state=${STATE}
    Sign In Again    ${three}    ${fake}
    Refresh Access Token    ${one}
    Refresh Access Token    ${two}
    Grants Should Number    ${fake}    2

Tokens For Other Options Are Not Used
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}    scope=read write
    Logins Should Number    1    ${fake}    scope=read
    The Caller Should Have    scope=read
    Logins Should Number    0    ${fake}    scope=write read
    Logins Should Number    1    ${fake}    scope=read    parameters={"login_hint": "bob"}

A Failed Login Says Why The Saved One Was Not Used
    ${site}=    Start Provider    Plain
    Logins Should Number    1    ${site.url}    client_id=app    scope=read
    ${site.page}=    Set Variable    Who are you?
    Connecting Should Fail With    *is not used, as these options differ: scope.
    ...    ${site.url}    client_id=app    state=${STATE}

Tokens That Another Has Refreshed May Have Expired Too
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    state=${STATE}
    ${other run}=    New OAuth User    Alice    state=${STATE}
    Refresh Access Token    ${other run}    ${fake}
    Expire Access Tokens    ${fake}
    Calls Should Work
    Refreshes Should Number    ${fake}    2

Tokens Go To No Other Server Or Issuer
    ${site}=    Start Provider    Plain
    ${other}=    Start Provider    Plain
    ${alice}=    A User Connected To    ${site.url}    client_id=app    state=${STATE}
    Logins Should Number    1    ${other.url}    client_id=app
    VAR    ${seen}=    ${{[]}}
    ${site.issuer}=    Set Variable    ${other.issuer}
    ${other.resource}=    Set Variable    ${site.url}
    ${site.accepts}=    Evaluate    lambda sent, seen=$seen, other=$other: seen.append(sent) or other.accepts(sent)
    Logins Should Number    1    ${site.url}    client_id=app
    ${old}=    Get Access Token    ${alice}
    Should Be True    $seen and "Bearer " + $old.value not in $seen
    Should Be Equal    ${other.sent}[token][grant_type]    authorization_code

A Client That The Server Has Forgotten Registers Anew
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${grants}=    Get Fake Grants    ${fake}
    Revoke Fake Grants    ${fake}
    ${text}=    Get File    ${STATE}
    Create File    ${STATE}    ${text.replace("${grants}[0][client_id]", "forgotten")}
    Logins Should Number    1    ${fake}

A Service Keeps Its Token But Not Its Secret
    ${fake}=    Start Fake OAuth Server    client_id=job    client_secret=the-job-K3y-99x
    VAR    &{job}=    client_id=job    client_secret=the-job-K3y-99x    grant=client_credentials
    Logins Should Number    0    ${fake}    &{job}
    Logins Should Number    0    ${fake}    &{job}
    Grants Should Number    ${fake}    1
    Expire Access Tokens    ${fake}
    Logins Should Number    0    ${fake}    &{job}
    Should Be True    "K3y" not in pathlib.Path($STATE).read_text()

A Secret Keeps Its Rotated Token For The Run
    ${fake}=    Start Fake OAuth Server
    Logins Should Number    1    ${fake}
    ${copy}=    A Copy Of The State
    FOR    ${_}    IN RANGE    2
        Expire Access Tokens    ${fake}
        Logins Should Number    0    ${fake}    state=${copy}
    END

An Account With A Passkey Signs In Run After Run
    ${fake}=    Start Fake OAuth Server    login=passkey
    Connecting Should Fail With    *access_denied*    ${fake}    state=${STATE}    login=Sign Up And Deny The App
    Logins Should Number    1    ${fake}    login=Allow With The Saved Cookie
    ${account}=    Get Fake Grants    ${fake}
    Logins Should Number    0    ${fake}    login=Fail
    ${text}=    Evaluate    json.dumps(json.loads(pathlib.Path($STATE).read_text()) | {"cookies": []})
    FOR    ${run}    IN RANGE    3
        Revoke Fake Grants    ${fake}
        ${stale}=    Evaluate    robot.api.types.Secret($text + " " * $run)    modules=robot.api.types
        Logins Should Number    1    ${fake}    state=${stale}    login=Sign In With The Passkey
        The Caller Should Have    user_id=${account}[0][user_id]
    END
    Revoke Fake Grants    ${fake}
    Logins Should Number    1    ${fake}    login=Sign Out Then Sign In With The Passkey
    Revoke Fake Grants    ${fake}
    ${without a browser}=    Run Keyword And Expect Error    *    A User Connected To    ${fake}    state=${STATE}
    Should Match    ${without a browser}    *rfmcp login*no longer works.

A Passkey From A Page Is Saved With Its PRF
    ${site}=    Start Provider    Plain    page=Hello
    VAR    ${url}=    ${site.issuer}/authorize?redirect_uri=${site.origin}&state=1
    ${alice}=    New OAuth User    Alice    state=${STATE}
    Open Page As    ${alice}    ${url}
    ${made}=    PRF Of    create
    Get Passkeys    ${alice}
    ${later}=    New OAuth User    Alice    state=${STATE}
    ${passkeys}=    Get Passkeys    ${later}
    Length Should Be    ${passkeys}    1
    Open Page As    ${later}    ${url}
    ${again}=    PRF Of    get
    Length Should Be    ${again}    32
    Should Be Equal    ${again}    ${made}

What Is Refused
    VAR    ${empty: Secret}=    %{NO_SUCH_VARIABLE=}
    New OAuth User    Alice    state=${STATE}
    Run Keyword And Expect Error    *belongs to user 'Alice', not to 'Bob'*    New OAuth User    Bob    state=${STATE}
    Run Keyword And Expect Error    *inside the output folder*    New OAuth User    A    state=${OUTPUT_DIR}/x/a.json
    Run Keyword And Expect Error    The Secret in state\= is empty*    New OAuth User    A    state=${empty}
    Run Keyword And Expect Error    The name of the state file is empty.    New OAuth User    A    state=


*** Keywords ***
Name The State After The Test
    VAR    ${STATE}=    ${EXECDIR}/states/${TEST_NAME}.json    scope=TEST

Logins Should Number
    [Arguments]    ${count}    ${server}    ${state}=${STATE}    &{options}
    ${user}=    New OAuth User    Alice    state=${state}    &{options}
    Connect To MCP Server    ${server}    user=${user}
    List Tools
    Should Be Equal As Integers    ${user.logins}    ${count}

A Copy Of The State
    ${copy}=    Evaluate    robot.api.types.Secret(pathlib.Path($STATE).read_text())    modules=robot.api.types,pathlib
    RETURN    ${copy}

Allow With The Saved Cookie
    Click    id=allow

Sign In With The Passkey
    Click    id=sign-in
    The Passkey Should Be Accepted
    Click    id=allow

PRF Of
    [Arguments]    ${call}
    ${output}=    Evaluate JavaScript    ${NONE}    async () => {
    ...    const bytes = new Uint8Array(16), user = {id: bytes, name: "a", displayName: "a"};
    ...    const key = await navigator.credentials.${call}({publicKey: {challenge: bytes, rp: {name: "x"}, user,
    ...    pubKeyCredParams: [], authenticatorSelection: {residentKey: "required"},
    ...    extensions: {prf: {eval: {first: bytes}}}}});
    ...    return [...new Uint8Array(key.getClientExtensionResults().prf.results.first)] }
    RETURN    ${output}

Sign Up As
    [Arguments]    ${name}
    Fill Text    id=name    ${name}
    Click    id=create-account
    Click    id=allow
