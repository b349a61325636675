*** Settings ***
Documentation       What real stdio servers do, and the one message that each gets.

Resource            awkward.resource


*** Test Cases ***
A Banner Fails And Is Quoted
    Run Keyword And Expect Error    *not a JSON-RPC message on stdout*:\n${SPACE*2}Server v1.2 listening on stdio\nBreach: junk.*
    ...    Connect To Awkward Server    banner

A Banner Is Passed Over When Not Strict
    Connect To Awkward Server    banner    strict=False
    Connection Should Be Usable

A Log Line During A Call Fails That Call Alone
    Connect To Awkward Server
    Run Keyword And Expect Error    *on stdout during tools/call 'wire':\n*"level": "info"}\nBreach: junk.*
    ...    Call Tool    wire    lines:=[{"level": "info"}]
    Connection Should Be Usable

Junk At Exit Fails The Disconnect
    Connect To Awkward Server    goodbye
    Run Keyword And Expect Error    *on stdout*Goodbye!\nBreach: junk.*    Disconnect From MCP Server

A Notification At Exit Is Judged
    Connect To Awkward Server    last-progress
    Run Keyword And Expect Error    *Breach: stray-progress.*    Disconnect From MCP Server

An Exit At Start Has Its Code And Stderr
    Run Keyword And Expect Error    Server 'awkward' exited with code 1 * initialize.\nLast stderr:\n*API_URL is not set
    ...    Connect To Awkward Server    exit-at-start

An Exit During A Call Has Its Code And Stderr
    Connect To Awkward Server
    Run Keyword And Expect Error
    ...    Server 'awkward' exited with code 3 during tools/call 'act'.\nLast stderr:\n*KeyError: 'API_URL'
    ...    Call Tool    act    what=crash
    Run Keyword And Expect Error    Server 'awkward' exited with code 3 before tools/call 'echo'.*    Call Tool    echo
    Get Server Stderr    contains    KeyError

A Call With No Answer Is Cancelled At The Timeout
    Connect To Awkward Server
    ${before}=    Set MCP Timeout    300ms
    Run Keyword And Expect Error    Server 'awkward' did not answer tools/call 'act' within 0.3 s.
    ...    Call Tool    act    what=hang
    Set MCP Timeout    ${before}
    Server Should Have Seen    notifications/cancelled

A Server That Ignores Or Exits On Discovery Gets The Handshake
    FOR    ${quirk}    IN    ignore-discover    exit-on-discover
        Connect To Awkward Server    ${quirk}
        ${info}=    Get Server Info
        Should Be Equal    ${info.protocol}    2025-11-25
        Disconnect From MCP Server
    END

A Slow Starter Is Still Found To Be Stateless
    Connect To Awkward Server    slow-start    stateless
    ${info}=    Get Server Info
    Should Be Equal    ${info.protocol}    2026-07-28
    Connection Should Be Usable

A Pinned Revision Must Be Agreed To
    Run Keyword And Expect Error    *does not speak 2025-06-18: it answered initialize with 2024-11-05.
    ...    Connect To Awkward Server    oldest    protocol=2025-06-18
    Run Keyword And Expect Error    *It may not speak 2026-07-28.*
    ...    Connect To Awkward Server    protocol=2026-07-28

A Stubborn Server And Its Child Are Ended
    Connect To Awkward Server    stubborn
    ${pids}=    Wait For Server Stderr    pids (\\d+) (\\d+)
    Disconnect From MCP Server
    FOR    ${pid}    IN    @{pids}
        Should Be True    not psutil.pid_exists(${pid}) or psutil.Process(${pid}).status() == "zombie"
    END

Megabytes Of Stderr Block Nothing And The Tail Is Kept
    Connect To Awkward Server
    Call Tool    act    what=stderr
    Wait For Server Stderr    the end
    ${kept}=    Get Server Stderr
    Should Be True    1_000_000 < len($kept) < 2_000_000
    Run Keyword And Expect Error    *gets no verdict from 'not contains'. Only its last 1 MiB is kept*
    ...    Get Server Stderr    not contains    Traceback

Large And Unusual Values Arrive Exactly
    Connect To Awkward Server    crlf
    Call Tool    big    characters:=10000000
    Get Result Text    validate    value == "é" * 10_000_000
    Call Tool    echo    count=9007199254740993    zip=naïve 世界 \U0001F3B5 \u2028.
    Get Result Value    $.count    ==    9007199254740993
    Get Result Value    $.count    !=    9007199254740992
    Get Result Value    $.zip    ==    naïve 世界 \U0001F3B5 \u2028.

Every Page Is Followed Also After An Empty Cursor
    Connect To Awkward Server    paged
    Get Tool Names    validate    len(value) == 10

A Repeated Cursor Is Named
    Connect To Awkward Server    cursor-loop
    Run Keyword And Expect Error    *repeats the cursor 'same' in tools/list*    List Tools

A Server Error Shows Code Message And Data
    Connect To Awkward Server
    Run Keyword And Expect Error
    ...    EQUALS:Server 'awkward' answered tools/call 'answer' with JSON-RPC error -32000: Busy\nData: {"retry": 5}
    ...    Call Tool    answer    with:={"error": {"code": -32000, "message": "Busy", "data": {"retry": 5}}}
    Connection Should Be Usable

Structured Content Is Held To The Output Schema
    Connect To Awkward Server
    Run Keyword And Expect Error    *breaks its output schema: $.total should be integer, but is string "36".\nBreach: output-schema.*
    ...    Call Tool    typed    with:={"result": {"content": [], "structuredContent": {"total": "36"}}}
    Run Keyword And Expect Error    *no structured content, though the tool has an output schema.\nBreach: missing-output.*
    ...    Call Tool    typed    with:={"result": {"content": []}}
    Call Tool    typed    with:={"result": {"content": [], "structuredContent": {"total": 36}}}

One Malformed Tool Spoils The List But Not The Others
    Connect To Awkward Server    malformed-tool
    Run Keyword And Expect Error    *malformed tool, 'broken': $.inputSchema should be an object, but is string "none".\n*
    ...    List Tools
    Connection Should Be Usable
    Run Keyword And Expect Error    *malformed tool, 'broken'*    Call Tool    broken

Results Are Held To The Protocol Without Coercion
    [Template]    Result Should Be A Breach
    {"content": [], "isError": "false"}    $.isError should be a boolean, but is string "false".
    {}    $.content is missing.
    {"content": [{"type": "image", "data": "AA=="}]}    $.content?0?.mimeType is missing.
    {"content": [{"type": "text", "text": 5}]}    $.content?0?.text should be a string, but is integer 5.
    {"content": [{"type": "video"}]}    $.content?0?.type should be *, but is string "video".
    {"content": "none", "task": 1}    $.content should be a list, but is string "none".

Envelopes Are Held To JSON-RPC
    [Template]    Line Should Be A Breach
    {"id": "ID", "result": {"content": []}}    without "jsonrpc": "2.0"
    {"jsonrpc": "2.0", "id": "ID"}    exactly one of method, result and error
    {"jsonrpc": "2.0", "id": "ID", "result": 5}    whose result is not an object
    {"jsonrpc": "2.0", "id": "ID", "error": "bad"}    whose error lacks
    {"jsonrpc": "2.0", "id": 999, "result": {}}    a request that was never sent
    {"jsonrpc": "2.0", "method": "notifications/message", "params": {}}    is missing
    {"jsonrpc": "2.0", "id": 1, "method": "roots/list"}    did not declare capabilities=roots
    "{\\"jsonrpc\\": \\"2.0\\", \\"id\\": 1, \\"result\\": {\\"a\\": NaN}}"    NaN is not JSON

A Missing Version Is Passed Over When Not Strict
    Connect To Awkward Server    strict=False
    Call Tool    wire    answer:=false
    ...    lines:=[{"id": "ID", "result": {"content": [{"type": "text", "text": "hi"}], "isError": "false"}}]
    Get Result Text    ==    hi

Bytes That Are Not UTF-8 Are A Breach
    Connect To Awkward Server
    Run Keyword And Expect Error    *can't decode byte 0xe9*    Call Tool    act    what=latin1

Server Text Stays Text In A Failure
    Connect To Awkward Server
    ${error}=    Run Keyword And Expect Error    Server 'awkward' answered *
    ...    Call Tool    answer    with:={"error": {"code": 1, "message": "*HTML* <b>\${{6*7}}\\u001b[2J"}}
    Should Contain    ${error}    *HTML* <b>\${{6*7}}
    Should Not Contain    ${error}    \x1b


*** Keywords ***
Result Should Be A Breach
    [Arguments]    ${result}    ${problem}
    Connect To Awkward Server
    Run Keyword And Expect Error    Server 'awkward' answered tools/call 'answer' with *${problem}\nBreach: *
    ...    Call Tool    answer    with:={"result": ${result}}
    [Teardown]    Disconnect From MCP Server

Line Should Be A Breach
    [Arguments]    ${line}    ${problem}
    Connect To Awkward Server
    Run Keyword And Expect Error    Server 'awkward' *${problem}* during tools/call 'wire':\n*
    ...    Call Tool    wire    lines:=[${line}]    answer:=false
    [Teardown]    Disconnect From MCP Server
