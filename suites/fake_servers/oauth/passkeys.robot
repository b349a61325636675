*** Settings ***
Documentation       Logins in a real browser, with a passkey. Only the clicks are written here: see the resource file.

Library             Browser
Resource            ../../../resources/fake_oauth.resource


*** Test Cases ***
A New User Makes An Account With A Passkey
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    A User Connected To    ${fake}    login=Sign Up And Allow The App
    The Caller Should Have    user=Alice
    ${passkeys}=    Get Passkeys    ${alice}
    Length Should Be    ${passkeys}    1

The Passkey Signs In To The Same Account Later
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    A User Connected To    ${fake}    login=Sign Up And Allow The App
    ${first}=    Call Tool    whoami
    Revoke Access    ${alice}
    Sign In Again    ${alice}    login=Sign Out Then Sign In With The Passkey
    The Caller Should Have    user_id=${first.data}[user_id]

A User Who Fails Verification Is Not Signed In
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    A User Connected To    ${fake}    login=Sign Up And Allow The App
    Set Passkey Verification    ${alice}    False
    Run Keyword And Expect Error    *'authorization' failed*could not be verified*
    ...    Sign In Again    ${alice}    login=Sign Out Then Sign In With The Passkey
    Grants Should Number    ${fake}    1

An App That Is Denied Gets No Token
    ${fake}=    Start Fake OAuth Server    login=passkey
    Connecting Should Fail With    *'authorization' failed*access_denied*    ${fake}    login=Sign Up And Deny The App
    Grants Should Number    ${fake}    0

Two Users Are Connected At Once
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${alice}=    A User Connected To    ${fake}    Alice    login=Sign Up And Allow The App
    A User Connected To    ${fake}    Bob    login=Sign Up And Allow The App
    Revoke Access    ${alice}
    The Caller Should Have    user=Bob
    Switch MCP Connection    Alice
    Calls Should Be Refused
