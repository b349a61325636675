*** Settings ***
Documentation       What real login pages do: finish by themselves, and ask for PRF or for a security key.

Library             Browser    run_on_failure=None    timeout=4s
Library             ../../auth/mock_providers.py
Resource            ../../../resources/fake_oauth.resource

Suite Teardown      Stop Providers


*** Variables ***
${HELPERS}          <body>Please wait.<script>
...                 const challenge = new Uint8Array(16), salt = text => new TextEncoder().encode(text);
...                 const hex = buffer => [...new Uint8Array(buffer)].map(byte => byte.toString(16).padStart(2, 0)).join("");
...                 const create = (selection, extensions) => navigator.credentials.create({publicKey: {
...                 challenge, extensions, rp: {name: "x"}, user: {id: salt("a"), name: "a", displayName: "a"},
...                 pubKeyCredParams: [], authenticatorSelection: {residentKey: "required", ...selection}}});
...                 const get = (extensions, more) => navigator.credentials.get({publicKey: {challenge, extensions}, ...more});
...                 const finish = () => location = home;
...                 const show = error => document.body.textContent = error.name;
...                 </script>
# The page goes on by itself once the mock serves another one, which makes sure that the keyword has begun by then.
${RELEASED}         const released = new Promise(go => setInterval(async () =>
...                 (await (await fetch(location)).text()).includes("GO".toLowerCase() + "-on") && go(), 100));
${REMEMBERS}        ${HELPERS}<script>${RELEASED} released.then(finish)</script>
${ONE_BUTTON}       ${HELPERS}<button onclick="finish()">Start</button>


*** Test Cases ***
Autofill Finishes While The Keyword Waits For A Field
    ${site}=    Start Provider    Plain    page=${HELPERS}<script>create().then(finish)</script>
    ${alice}=    A User Connected To    ${site.url}    client_id=app    login=No Operation
    ${before}=    Get Passkeys    ${alice}
    ${site.page}=    Catenate    ${HELPERS}<input autocomplete="username webauthn"><script>${RELEASED}
    ...    released.then(() => get({}, {mediation: 'conditional'})).then(finish, show)</script>
    Sign In Again    ${alice}    login=Release And Run    login_args=${{[$site, "Fill In The Password"]}}
    Call Tool    work
    The Passkey Should Have Been Used Once    ${alice}    ${before}

A Remembered User Arrives Before The Keyword's Deadline Passes
    ${site}=    Start Provider    Plain    page=${REMEMBERS}
    A User Connected To    ${site.url}    Remy    client_id=app    timeout=5s
    ...    login=Release And Run    login_args=${{[$site, "Wait Long For The Password"]}}
    Call Tool    work

A Check That Waits In Vain Fails Though The Page Went On By Itself
    [Template]    A Remembered User Should Fail To
    Read The Scopes
    See The Consent Page

A Field That Never Comes After The Keyword's Own Click Fails The Login
    ${site}=    Start Provider    Plain    page=${ONE_BUTTON}
    Connecting Should Fail With    *failed: TimeoutError*The redirect had already come.*    ${site.url}
    ...    client_id=app    login=Start And Fill In The Password    login_args=["button"]

A Check That Fails After The Redirect Still Fails The Login
    ${site}=    Start Provider    Plain    page=${ONE_BUTTON}
    Connecting Should Fail With    *keyword * failed: *No consent page was shown.*    ${site.url}
    ...    client_id=app    login=Start And Miss The Consent Page

A Wait That Runs Out Before Any Redirect Fails The Login
    ${site}=    Start Provider    Plain    page=${ONE_BUTTON}
    Connecting Should Fail With    *failed: TimeoutError*Please wait.*    ${site.url}
    ...    client_id=app    login=Fill In The Password

A Page That Wants A Security Key
    ${site}=    Start Provider    Plain
    ...    page=${HELPERS}<script>create({authenticatorAttachment: "cross-platform"}).then(finish, show)</script>
    Connecting Should Fail With    *says: NotAllowedError\n*authenticator\=security_key.    ${site.url}
    ...    client_id=app    login=Fail On The Page's Error
    ${bob}=    A User Connected To    ${site.url}    Bob    client_id=app    login=No Operation
    ...    authenticator=security_key
    ${site.page}=    Catenate    ${HELPERS}<script>
    ...    get().then(key => key.authenticatorAttachment === "cross-platform" && finish(), show)</script>
    ${before}=    Get Passkeys    ${bob}
    Sign In Again    ${bob}
    The Passkey Should Have Been Used Once    ${bob}    ${before}

A Security Key Is No Passkey In The Device
    ${site}=    Start Provider    Plain
    ...    page=${HELPERS}<script>create({authenticatorAttachment: "platform"}).then(finish, show)</script>
    Connecting Should Fail With    *authenticator\=platform.    ${site.url}
    ...    client_id=app    login=Fail On The Page's Error    authenticator=security_key

A Sign-In That Allows Only The Other Kind Of Authenticator Names The Option
    [Template]    Signing In Should Name
    security_key    platform    ["usb", "nfc"]
    platform    security_key    ["internal", "hybrid"]

PRF Gives Each Passkey And Input One Lasting Output
    [Template]    PRF Should Work With
    platform
    security_key

An Error Page Names The Option That Gets Past It
    ${site}=    Start Provider    Plain    page=AADSTS901002: The 'resource' request parameter isn't supported.
    Connecting Should Fail With    *AADSTS901002*resource\=\${EMPTY}*    ${site.url}    client_id=app    login=Fail


*** Keywords ***
Start And Fill In The Password
    [Arguments]    ${start}
    Click    ${start}
    Fill In The Password

Fill In The Password
    VAR    ${password: Secret}=    %{NO_SUCH_VARIABLE=a hidden password}
    Fill Secret    id=password    ${password}

Release And Run
    [Arguments]    ${site}    ${keyword}
    ${site.page}=    Catenate    go-on
    Run Keyword    ${keyword}

A Remembered User Should Fail To
    [Arguments]    ${keyword}
    ${site}=    Start Provider    Plain    page=${REMEMBERS}
    Connecting Should Fail With    *failed: TimeoutError*The redirect had already come.*    ${site.url}
    ...    client_id=app    login=Release And Run    login_args=${{[$site, $keyword]}}

Read The Scopes
    Get Text    id=scopes    ==    read
    Click    id=allow

See The Consent Page
    Wait For Elements State    id=consent
    Click    id=allow

Signing In Should Name
    [Arguments]    ${wanted}    ${owned}    ${transports}
    ${page}=    Catenate    ${HELPERS}<script>navigator.credentials.get({publicKey: {challenge,
    ...    allowCredentials: [{type: "public-key", id: challenge, transports: ${transports}}]}}).catch(show)</script>
    ${site}=    Start Provider    Plain    page=${page}
    Connecting Should Fail With    *says: NotAllowedError\n*authenticator\=${wanted}.    ${site.url}
    ...    client_id=app    login=Fail On The Page's Error    authenticator=${owned}

The Passkey Should Have Been Used Once
    [Arguments]    ${user}    ${before}
    ${after}=    Get Passkeys    ${user}
    Should Be Equal    ${after}[0][sign_count]    ${${before}[0][sign_count] + 1}

Wait Long For The Password
    Wait For Elements State    id=password    timeout=1 min
    Click    id=password

Start And Miss The Consent Page
    Click    button
    Get Text    body    ==    Signed in.
    Run Keyword And Continue On Failure    Wait For Elements State    id=allow    timeout=100ms
    Fail    No consent page was shown.

Fail On The Page's Error
    Get Text    body    ==    NotAllowedError
    Fail    The page gave up.

PRF Should Work With
    [Arguments]    ${authenticator}
    ${site}=    Start Provider    Plain    page=${HELPERS}
    VAR    ${url}=    ${site.issuer}/authorize?redirect_uri=${site.origin}&state=1
    ${user}=    New OAuth User    Alice    authenticator=${authenticator}
    Open Page As    ${user}    ${url}
    ${made}=    Output Of    create({}, {prf: {eval: {first: salt("one")}}})
    Should Be True    ${made}[enabled]
    Length Should Be    ${made}[first]    64
    Open Page As    ${user}    ${url}
    ${later}=    Output Of    get({prf: {eval: {first: salt("two"), second: salt("one")}}})
    Should Be Equal    ${later}[second]    ${made}[first]
    Should Not Be Equal    ${later}[first]    ${made}[first]
    ${other}=    Output Of    create({}, {prf: {eval: {first: salt("one")}}})
    Should Not Be Equal    ${other}[first]    ${made}[first]

Output Of
    [Documentation]    Returns the PRF results of a call, as hex. The credential's JSON must have the same.
    [Arguments]    ${call}
    ${output}=    Evaluate JavaScript    ${NONE}    async () => {
    ...    const key = await ${call}, {enabled, results} = key.getClientExtensionResults().prf;
    ...    const text = key.toJSON().clientExtensionResults.prf.results.first.replaceAll("-", "+").replaceAll("_", "/");
    ...    const inJson = hex(Uint8Array.from(atob(text), letter => letter.charCodeAt()));
    ...    return {enabled, inJson, first: hex(results.first), second: hex(results.second)} }
    Should Be Equal    ${output}[inJson]    ${output}[first]
    RETURN    ${output}
