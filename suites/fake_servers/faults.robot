*** Settings ***
Documentation       A fake that misbehaves on cue.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Recovers From An Error
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    rpc_error    on=calculator_add    code=-32050    message=Busy
    Call Tool And Expect Error    Busy    calculator_add    a=1    b=2
    Call Tool    calculator_add    a=1    b=2

Serves On While A Call Hangs
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    hang    on=calculator_add
    ${call}=    Start Tool Call    calculator_add    a=1    b=2
    Wait For Fake Request    ${fake}    calculator_add
    Cancel Tool Call    ${call}
    Call Tool    calculator_add    a=1    b=2

Has Its Endless List Noticed
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    cursor_loop    on=tools/list
    Run Keyword And Expect Error    *cursor*    List Tools
