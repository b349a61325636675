*** Settings ***
Documentation       The one message that our client gives for each kind of fault.

Resource            ../../../resources/fake_servers.resource


*** Variables ***
${CALL}     tools/call 'calculator_add'


*** Test Cases ***
Crash
    On Every Connection    Crash Should Be Explained

Hang
    On Every Connection    Hang Should Be Explained

Delay
    On Every Connection    Delay Should Be Explained

Junk
    On Every Connection    Junk Should Be Explained

Malformed Message
    On Every Connection    Malformed Message Should Be Explained

Malformed Result
    On Every Connection    Malformed Result Should Be Explained

RPC Error
    On Every Connection    RPC Error Should Be Explained

Cursor Loop
    On Every Connection    Cursor Loop Should Be Explained

HTTP Status
    On Every Connection    HTTP Status Should Be Explained

Dropped Connection
    On Every Connection    Dropped Connection Should Be Explained

Expired Session
    On Every Connection    Expired Session Should Be Explained


*** Keywords ***
Crash Should Be Explained
    IF    $TRANSPORT == "stdio"
        Call Should Fail    exited with code 3 during ${CALL}.\nLast stderr:\n*Bye    crash    code=3    message=Bye
    ELSE
        Call Should Fail    dropped the connection during ${CALL}*    crash
    END

Hang Should Be Explained
    Call Should Fail    did not answer ${CALL} within 0.2 s.    hang    timeout=0.2s
    Server Should Still Answer

Delay Should Be Explained
    Call Should Fail    did not answer ${CALL} within 0.2 s.    delay    timeout=0.2s    delay=1 min
    Server Should Still Answer

Junk Should Be Explained
    IF    $TRANSPORT == "stdio"
        Call Should Fail    wrote * on stdout during ${CALL}:\n*Ready!\nBreach: junk.*    junk    message=Ready!
    ELSE
        Call Should Fail    answered ${CALL} with * text/html*<h1>Oops</h1>\nBreach: http-body    junk    message=<h1>Oops</h1>
    END

Malformed Message Should Be Explained
    Call Should Fail    sent a message without "jsonrpc": "2.0" during ${CALL}*    malformed

Malformed Result Should Be Explained
    Call Should Fail    answered ${CALL} with a result that breaks MCP *$.content*    malformed    data={"content": 1}

RPC Error Should Be Explained
    Call Should Fail    answered ${CALL} with JSON-RPC error -32000: Busy\nData: {"retry": 5}
    ...    rpc_error    code=-32000    message=Busy    data={"retry": 5}
    Server Should Still Answer

Cursor Loop Should Be Explained
    ${fake}=    A Connected Fake
    Inject Fault    ${fake}    cursor_loop
    Run Keyword And Expect Error    Server '${fake}*' *cursor*again*    List Tools

HTTP Status Should Be Explained
    IF    $TRANSPORT == "stdio"
        Fault Should Be Refused    http_status
    ELSE
        Call Should Fail    answered ${CALL} with HTTP 401*WWW-Authenticate: Bearer realm\="x"*Go away
        ...    http_status    status=401    message=Go away    headers={"WWW-Authenticate": 'Bearer realm="x"'}
        Server Should Still Answer
    END

Dropped Connection Should Be Explained
    IF    $TRANSPORT == "stdio"
        Fault Should Be Refused    drop_connection
    ELSE
        Call Should Fail    dropped the connection during ${CALL}*    drop_connection
    END

Expired Session Should Be Explained
    IF    $TRANSPORT == "stdio" or $REVISION == "2026-07-28"
        Fault Should Be Refused    expire_session
    ELSE
        Call Should Fail    answered ${CALL} with HTTP 404*forgotten the MCP session*    expire_session
    END

Call Should Fail
    [Arguments]    ${pattern}    ${kind}    ${timeout}=30s    &{details}
    ${fake}=    A Connected Fake
    List Tools
    Inject Fault    ${fake}    ${kind}    on=calculator_add    &{details}
    Set MCP Timeout    ${timeout}
    Run Keyword And Expect Error    Server '${fake}*' ${pattern}    Call Tool    calculator_add    a=1    b=2

Server Should Still Answer
    Set MCP Timeout    30s
    Call Tool    calculator_add    a=1    b=2

Fault Should Be Refused
    [Arguments]    ${kind}
    ${fake}=    A Fake    protocol=${REVISION}
    Run Keyword And Expect Error    The fault '${kind}' is not valid: *    Inject Fault    ${fake}    ${kind}
