*** Settings ***
Documentation       A fake that misbehaves on cue.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Recovers From An Error
    On Every Connection    An Error Should Strike Once

Serves On While A Call Hangs
    On Every Connection    A Hanging Call Should Block No Other

Has Its Endless List Noticed
    On Every Connection    An Endless List Should Fail


*** Keywords ***
An Error Should Strike Once
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    rpc_error    on=calculator_add    code=-32050    message=Busy
    Call Tool And Expect Error    Busy    calculator_add    a=1    b=2
    Call Tool    calculator_add    a=1    b=2

A Hanging Call Should Block No Other
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    hang    on=calculator_add
    ${call}=    Start Tool Call    calculator_add    a=1    b=2
    Wait For Fake Request    ${fake}    calculator_add
    Cancel Tool Call    ${call}
    Call Tool    calculator_add    a=1    b=2

An Endless List Should Fail
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    cursor_loop    on=tools/list
    Run Keyword And Expect Error    *cursor*    List Tools
