*** Settings ***
Documentation       Users' pages and passkeys, beside the pages of a suite that imports Browser itself.

Library             Browser    run_on_failure=None
Resource            ../../../resources/fake_oauth.resource

Suite Setup         Start The Fake And Make A User For The Suite


*** Variables ***
${ASK}      navigator.credentials.get({publicKey: {challenge: new Uint8Array(16), userVerification: "required"}})
...         .then(passkey => passkey.id, error => error.name)


*** Test Cases ***
A Login Leaves The Suite's Own Page Alone
    Connect To MCP Server    ${FAKE}    user=${ALICE}
    New Page    ${HOME}
    ${cookies}=    Get Cookies
    Should Be Empty    ${cookies}
    ${own}=    Get Page Ids    ACTIVE    ACTIVE    ACTIVE
    A User Connected To    ${FAKE}    Bob    login=Sign Up And Allow The App
    Get Page Ids    ACTIVE    ACTIVE    ACTIVE    ==    @{own}

The Suite's User Is Still Signed In In The Next Test
    Sign In Again    ${ALICE}    ${FAKE}    login=Click    login_args=["id=allow"]
    Open Page As    ${ALICE}    ${HOME}
    ${cookies}=    Get Cookies
    Length Should Be    ${cookies}    1

The Switch Of User Has Ended With That Test
    New Page    ${HOME}
    ${cookies}=    Get Cookies
    Should Be Empty    ${cookies}

The Passkey Works In Every Tab, With One Counter
    ${before}=    Get Passkeys    ${ALICE}
    ${first}=    Open Page As    ${ALICE}    ${HOME}
    The Page Should Get    ${before}[0][id]
    New Page    ${HOME}
    The Page Should Get    ${before}[0][id]
    Switch Page    ${first}
    The Page Should Get    ${before}[0][id]
    ${after}=    Get Passkeys    ${ALICE}
    Should Be Equal    ${after}[0][sign_count]    ${${before}[0][sign_count] + 3}

A Pop-Up That Asks As It Loads Gets The Passkey
    ${passkeys}=    Get Passkeys    ${ALICE}
    Inject Fault    ${FAKE}    junk    on=/authorize
    ...    message=<script>${ASK}.then(id => opener.postMessage(id))</script>
    Open Page As    ${ALICE}    ${HOME}
    ${id}=    Evaluate JavaScript    ${NONE}
    ...    () => new Promise(done => { onmessage = e => done(e.data); open("/authorize") })
    Should Be Equal    ${id}    ${passkeys}[0][id]

Another User Has No Such Passkey
    ${bob}=    New OAuth User    Bob
    Open Page As    ${bob}    ${HOME}
    The Page Should Get    NotAllowedError

Verification Can Fail And Pass Again In An Open Page
    Open Page As    ${ALICE}    ${HOME}
    ${passkeys}=    Get Passkeys    ${ALICE}
    Set Passkey Verification    ${ALICE}    False
    The Page Should Get    NotAllowedError
    Set Passkey Verification    ${ALICE}    True
    The Page Should Get    ${passkeys}[0][id]

One User Has Passkeys For Many Servers
    ${carol}=    New OAuth User    Carol    login=Sign Up And Allow The App
    FOR    ${_}    IN RANGE    4
        ${other}=    Start Fake OAuth Server    login=passkey
        Connect To MCP Server    ${other}    user=${carol}
    END
    ${passkeys}=    Get Passkeys    ${carol}
    Length Should Be    ${passkeys}    4
    Sign In Again    ${carol}    login=Sign In By Name

A Site Can Exclude A Passkey, And Have It Forgotten
    ${dave}=    A User Connected To    ${FAKE}    Dave    login=Sign Up And Allow The App
    ${passkeys}=    Get Passkeys    ${dave}
    Open Page As    ${dave}    ${HOME}
    ${error}=    Evaluate JavaScript    ${NONE}
    ...    id => navigator.credentials.create({publicKey: PublicKeyCredential.parseCreationOptionsFromJSON({
    ...    rp: {name: "x"}, user: {id: "AA", name: "x", displayName: "x"}, challenge: "AAAA", pubKeyCredParams: [],
    ...    excludeCredentials: [{type: "public-key", id}]})}).catch(error => error.name)    arg=${passkeys}[0][id]
    Should Be Equal    ${error}    InvalidStateError
    Evaluate JavaScript    ${NONE}
    ...    id => PublicKeyCredential.signalUnknownCredential({rpId: "localhost", credentialId: id})
    ...    arg=${passkeys}[0][id]
    The Page Should Get    NotAllowedError

A Server That Redirects At Once Needs No Clicks
    ${fake}=    Start Fake OAuth Server
    A User Connected To    ${fake}    login=Fail
    Calls Should Work

An Error Page Fails Before The Login Keyword Runs
    Connecting Should Fail With    *HTTP 400.\nThe page */authorize says: invalid_client*    ${FAKE}
    ...    login=Sign Up And Allow The App    client_id=unknown

A Login Keyword That Stops Short Is Named
    Connecting Should Fail With    *'Create An Account' ended, but no redirect came in 5 s.*Allow this app?*    ${FAKE}
    ...    login=Create An Account    timeout=5s

A Connection's Timeout Bounds The Authorize Page
    [Timeout]    2 min
    ${fake}=    Start Fake OAuth Server
    Inject Fault    ${fake}    hang    on=/authorize
    Run Keyword And Expect Error    *'authorization' failed*did not load*2000ms*
    ...    Connect To MCP Server    ${fake}    user=${ALICE}    timeout=2s

A Page That Never Yields Fails The Login
    [Timeout]    2 min
    ${fake}=    Start Fake OAuth Server
    Inject Fault    ${fake}    junk    on=/authorize
    ...    message=<script>onload = () => setTimeout(() => { for (;;); })</script>
    Connecting Should Fail With    *'authorization' failed*doesn't respond*    ${fake}
    ...    login=No Operation    timeout=2s

A Login Keyword Gets A Secret As Its Argument
    VAR    ${name: Secret}=    %{NO_SUCH_VARIABLE=a hidden name}
    A User Connected To    ${FAKE}    login=Sign Up With A Secret Name    login_args=${name}
    The Caller Should Have    user=${name.value}

A Redirect That Nobody Listens For Fails
    ${closed}=    Start Fake HTTP Server
    Stop MCP Server    ${closed}
    ${fake}=    Start Fake OAuth Server    client_id=app
    VAR    ${url}=    ${fake.issuer}/authorize?client_id=app&response_type=code&redirect_uri=${closed.url}
    ...    code_challenge=${{"c" * 43}}&code_challenge_method=S256    separator=&
    Run Keyword And Expect Error    *${closed.url} can't be reached*    Authorize    ${ALICE}    ${url}

The Passkey Outlives A Browser That The Suite Closes
    Close Browser    ALL
    Sign In Again    ${ALICE}    ${FAKE}    login=Sign In And Allow The App


*** Keywords ***
Start The Fake And Make A User For The Suite
    ${server}=    Start Fake OAuth Server    login=passkey
    ${user}=    New OAuth User    Alice    login=Sign Up And Allow The App
    # robocop: off=no-suite-variable
    VAR    ${FAKE}=    ${server}    scope=SUITE
    VAR    ${ALICE}=    ${user}    scope=SUITE
    VAR    ${HOME}=    ${server.issuer}/.well-known/oauth-authorization-server    scope=SUITE

Sign In And Allow The App
    Click    id=sign-in
    Click    id=allow

Sign Up With A Secret Name
    [Arguments]    ${name}
    Fill Secret    id=name    ${name}
    Click    id=create-account
    Click    id=allow

Sign In By Name
    [Arguments]    ${name}
    Click    id=sign-out
    Fill Text    id=name    ${name}
    Sign In And Allow The App

The Page Should Get
    [Arguments]    ${expected}
    ${answer}=    Evaluate JavaScript    ${NONE}    () => ${ASK}
    Should Be Equal    ${answer}    ${expected}
