*** Settings ***
Documentation       Tasks, raw messages, `_meta`, and the limits.

Resource            awkward.resource


*** Variables ***
${DONE}     {"status": "completed", "result": {"content": [{"type": "text", "text": "ready"}]}}
${FORM}     {"method": "elicitation/create", "params": {"message": "How many?",
...         "requestedSchema": {"type": "object", "properties": {"count": {"type": "integer"}}}}}


*** Test Cases ***
A Task Is Followed To Its Result In Both Eras
    FOR    ${era}    IN    handshake    stateless
        Connect To Awkward Server    ${era}    capabilities=tasks
        Call Tool    task    states:=[{"status": "working", "pollIntervalMs": 10}, ${DONE}]
        Get Result Text    ==    ready
        Disconnect From MCP Server
    END

A Task Gets The Input That It Asks For Once
    Connect To Awkward Server    stateless    capabilities=tasks,elicitation
    Queue Elicitation Answer    accept    count=3
    VAR    ${asking}    {"status": "input_required", "pollIntervalMs": 10, "inputRequests": {"q": ${FORM}}}
    Call Tool    task    states:=[${asking}, ${asking}, ${DONE}]
    Call Tool    seen
    Get Result Value    $[?@.method=="tasks/update"].params.inputResponses.q.content    ==    {"count": 3}

A Task That Fails Or Was Not Asked For Fails The Call
    Connect To Awkward Server    stateless    capabilities=tasks
    Call Tool And Expect Error    Disk full    task    states:=[{"status": "failed", "error": {"code": 1, "message": "Disk full"}}]
    Run Keyword And Expect Error    *cancelled the task*    Call Tool    task    states:=[{"status": "cancelled"}]
    Connect To MCP Server    python    ${AWKWARD}    stateless
    Run Keyword And Expect Error    *a task, which the client did not ask for.\nBreach: unasked-task.*    Call Tool    task    states:=[${DONE}]

A Task Is Looked At And Cancelled
    Connect To Awkward Server    stateless    capabilities=tasks
    Start Tool Call    task    states:=[{"status": "working", "statusMessage": "Half way"}]
    ${task}=    Get Task
    Should Be Equal    ${task.statusMessage}    Half way
    Cancel Tool Call
    Server Should Have Seen    tasks/cancel

Only The Capabilities That Were Set Up Are Declared
    Connect To Awkward Server
    Call Tool    seen
    Get Result Value    $[?@.method=="initialize"].params.capabilities    ==    {}
    Run Keyword And Expect Error    *did not declare sampling*    Queue Sampling Answer    Hello
    Disconnect From MCP Server
    Set Roots    file:///one
    Connect To Awkward Server    capabilities={"sampling": {"tools": {}}}
    Set Roots    file:///two
    Server Should Have Seen    notifications/roots/list_changed
    Get Result Value    $[?@.method=="initialize"].params.capabilities
    ...    ==    {"roots": {"listChanged": true}, "sampling": {"tools": {}}}

A Revision Without Elicitation Says So
    Connect To Awkward Server    oldest    capabilities=elicitation
    Run Keyword And Expect Error    *speaks MCP 2024-11-05, which lacks elicitation.    Queue Elicitation Answer

Request Meta Is Sent
    Connect To Awkward Server
    Set Request Meta    {"com.example/tenant": "north"}
    Call Tool    seen
    Get Result Value    $[-1].params._meta["com.example/tenant"]    ==    north

Raw Text Gets The Raw Answer
    Connect To Awkward Server
    Send Raw MCP Message    {"jsonrpc":
    Get Result Value    $.error.code    ==    -32700
    Send Raw MCP Message    {"jsonrpc": "2.0", "id": "mine", "method": "ping"}
    Get Result Value    $    ==    {"jsonrpc": "2.0", "id": "mine", "result": {}}
    Send Raw MCP Message    junk    answered=False
    Connection Should Be Usable

Progress That Does Not Grow Is A Breach
    Connect To Awkward Server
    VAR    ${step}    {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": 1, "progress": 1}}
    Run Keyword And Expect Error    *reported progress 1 after 1*    Call Tool    wire    lines:=[${step}, ${step}]

A Line That Never Ends Is Refused
    Connect To Awkward Server
    Run Keyword And Expect Error    *over our limit of 64 MiB (RFMCP_MAX_MESSAGE_MIB) during tools/call 'act'.
    ...    Call Tool    act    what=endless

The Size Limit Is A Setting And Holds Over HTTP
    VAR    ${RFMCP_MAX_MESSAGE_MIB}    1    scope=TEST
    ${server}=    Start Awkward HTTP Server
    FOR    ${path}    IN    mcp    events
        Connect To MCP Server    ${server.url}/${path}
        Run Keyword And Expect Error    *over our limit of 1 MiB*    Call Tool    big    characters:=600000
    END

Deep Nesting Is Refused
    Connect To Awkward Server
    Run Keyword And Expect Error    *nested deeper than our limit of 200 levels*    Call Tool    act    what=deep

A Flood Of Notifications Is Refused
    Connect To Awkward Server
    Run Keyword And Expect Error    *more than our limit of 100,000 messages*    Call Tool    flood    count:=150000

Pages That Never End Are Refused
    Connect To Awkward Server    endless-pages
    Run Keyword And Expect Error    *more than our limit of 10,000 pages in tools/list.    List Tools

Input That Is Never Enough Is Refused
    Set Roots    file:///one
    Connect To Awkward Server    stateless
    Run Keyword And Expect Error    *still wants input for tools/call 'ask' after our limit of 20 rounds.    Call Tool    ask

A Hundred Connections Are Open At Once
    ${http}=    Start Fake HTTP Server
    ${stdio}=    Start Fake Stdio Server
    FOR    ${number}    IN RANGE    100
        Connect To MCP Server    ${{[$http, $stdio][$number % 2]}}    alias=c${number}
    END
    FOR    ${number}    IN RANGE    100
        Switch MCP Connection    c${number}
        Call Tool    calculator_add    a=${number}    b=0
        Get Result Text    ==    ${{str($number)}}
    END
