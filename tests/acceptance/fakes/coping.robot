*** Settings ***
Documentation       What a client must cope with. This library's own client plays that part, and judges the fake.

Library             RobotMCPLibrary


*** Variables ***
${NAME_FORM}    {"elicit": "Name?", "as": "who", "schema": {"properties": {"name": {"type": "string"}}}}


*** Test Cases ***
Requests Pass Before A Fault That Has After
    ${fake}=    Start Fake Stdio Server
    Connect To MCP Server    ${fake}
    Inject Fault    ${fake}    rpc_error    on=print_envs    after=1    message=Second
    Inject Fault    ${fake}    rpc_error    on=print_envs    after=3    message=Fourth
    Call Tool    print_envs
    Call Tool And Expect Error    *Second*    print_envs
    Call Tool    calculator_add    a=1    b=2
    Call Tool    print_envs
    Call Tool And Expect Error    *Fourth*    print_envs
    Call Tool    print_envs

A Key Guards Either Transport
    [Template]    Only The Key Should Get In
    http
    sse

A Client Falls Back To The Older Transport
    ${fake}=    Start Fake HTTP Server    transport=sse    protocol=2024-11-05
    Add Fake Tool    ${fake}    ask    text={{sample.content.text}}    steps=[{"sample": "Hi"}]
    Queue Sampling Answer    Hello
    Connect To MCP Server    ${fake}
    Call Tool    ask
    Get Result Text    ==    Hello
    ${call}=    Wait For Fake Request    ${fake}    ask
    Should Be Equal    ${call.status}    ${202}
    Should Be Equal    ${call.response.result.content}[0][text]    Hello
    Fake Tool Should Not Have Been Called    ${fake}    print_envs

The Older Transport Works Behind OAuth
    ${fake}=    Start Fake OAuth Server    transport=sse
    ${alice}=    New OAuth User    Alice
    Connect To MCP Server    ${fake}    user=${alice}
    Call Tool    whoami
    Get Result Value    $.user    ==    tester

Faults Strike Over The Older Transport
    [Template]    A Call Over SSE Should Fail
    rpc_error    *Injected error*
    http_status    *HTTP 503*
    expire_session    *Server*
    malformed    *jsonrpc*
    junk    *Injected junk*
    cut_stream    *stream*
    crash    *Server*

A Cut Answer Is Lost Though The Tool Has Run
    [Template]    A Cut Answer Should Be Lost
    2025-11-25
    2026-07-28

A Cut Answer Is Resumed And The Tool Runs Once
    ${fake}=    Start Fake HTTP Server    resumable=True    protocol=2025-11-25
    Connect To MCP Server    ${fake}
    Inject Fault    ${fake}    cut_stream    on=calculator_add
    Call Tool    calculator_add    a=1    b=2
    Get Result Text    ==    3
    ${calls}=    Get Fake Requests    ${fake}    calculator_add
    Length Should Be    ${calls}    1
    Should Be Equal    ${calls}[0][response][result][content][0][text]    3

What Is Said While The GET Stream Is Down Comes Later
    [Template]    A Change Should Outlast A Dropped Stream
    True
    False

Discovery Can Fail
    ${fake}=    Start Fake HTTP Server
    Inject Fault    ${fake}    rpc_error    on=server/discover    code=-32601
    Connect To MCP Server    ${fake}
    Wait For Fake Request    ${fake}    initialize

A Task Asks, Reports And Ends
    [Template]    A Task Should Greet
    2025-11-25    Stdio
    2025-11-25    HTTP
    2026-07-28    Stdio
    2026-07-28    HTTP

A Tool That Needs A Task Refuses A Plain Call
    ${fake}=    Start Fake HTTP Server
    Add Fake Tool    ${fake}    export    task=required
    Connect To MCP Server    ${fake}
    Call Tool And Expect Error    *not declared the extension*    export
    Run Keyword And Expect Error    *tried, and was refused*    Fake Tool Should Have Been Called    ${fake}    export


*** Keywords ***
Only The Key Should Get In
    [Arguments]    ${transport}
    ${fake}=    Start Fake HTTP Server    token=key-hunter2    transport=${transport}
    Run Keyword And Expect Error    *401*    Connect To MCP Server    ${fake}
    Run Keyword And Expect Error    *401*    Connect To MCP Server    ${fake}    token=key-hunter22
    Connect To MCP Server    ${fake}    token=key-hunter2
    Connect To MCP Server    ${fake}    headers={"X-API-Key": "key-hunter2"}

A Call Over SSE Should Fail
    [Arguments]    ${kind}    ${expected}
    ${fake}=    Start Fake HTTP Server    transport=sse
    Connect To MCP Server    ${fake}
    Inject Fault    ${fake}    ${kind}    on=calculator_add
    Run Keyword And Expect Error    ${expected}    Call Tool    calculator_add    a=1    b=2

A Cut Answer Should Be Lost
    [Arguments]    ${protocol}
    ${fake}=    Start Fake HTTP Server    protocol=${protocol}
    Connect To MCP Server    ${fake}
    Inject Fault    ${fake}    cut_stream    on=calculator_add
    Run Keyword And Expect Error    *tools/call*    Call Tool    calculator_add    a=1    b=2
    Fake Tool Should Have Been Called    ${fake}    calculator_add    a=1
    ${cancellations}=    Get Fake Requests    ${fake}    notifications/cancelled
    Should Be Empty    ${cancellations}
    Call Tool    calculator_add    a=1    b=2

A Change Should Outlast A Dropped Stream
    [Arguments]    ${resumable}
    ${fake}=    Start Fake HTTP Server    protocol=2025-11-25    resumable=${resumable}
    Connect To MCP Server    ${fake}
    Inject Fault    ${fake}    drop_stream
    Add Fake Tool    ${fake}    new
    Wait For Notification    tools/list_changed
    ${streams}=    Get Fake Requests    ${fake}    GET
    Length Should Be    ${streams}    2

A Task Should Greet
    [Arguments]    ${protocol}    ${kind}
    ${fake}=    Run Keyword    Start Fake ${kind} Server    protocol=${protocol}
    Add Fake Tool    ${fake}    greet    text=Hello, {{who.content.name}}!    task=required
    ...    steps=[{"progress": 1, "message": "Half"}, {"log": "Asking"}, ${NAME_FORM}]
    Add Fake Tool    ${fake}    fail    error=Out of ink    task=required
    Queue Elicitation Answer    accept    name=Alice
    Connect To MCP Server    ${fake}    capabilities=tasks,elicitation
    Call Tool    greet
    Get Result Text    ==    Hello, Alice!
    Call Tool And Expect Error    Out of ink    fail
    Fake Tool Should Have Been Called    ${fake}    greet
