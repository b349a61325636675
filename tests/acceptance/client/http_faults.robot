*** Settings ***
Documentation       What real HTTP servers do, and the one message that each gets.

Library             OperatingSystem
Resource            awkward.resource

Suite Setup         Start The Server


*** Test Cases ***
A Redirect On The Same Origin Is Followed With The Credentials
    Connect To MCP Server    ${URL}/moved    headers={"X-Team": "blue"}
    Call Tool    seen
    Get Result Value    $[-1].headers['x-team']    ==    blue

A Redirect To Another Origin Is Not Followed
    ${other}=    Start Awkward HTTP Server
    Run Keyword And Expect Error    *HTTP 307 Temporary Redirect, a redirect to ${other.url}/mcp that is not safe*
    ...    Connect To MCP Server    ${URL}/away?${other.url}/mcp    headers={"X-Team": "blue"}
    Connect To MCP Server    ${other.url}/mcp
    Call Tool    seen
    Get Result Text    not contains    blue

An HTTP Error At Connect Or Later Has Status Challenge And Body
    [Template]    Status Should Be Explained
    401    HTTP 401 Unauthorized.\nWWW-Authenticate: Bearer error="invalid_token"\nBody: Not today
    403    HTTP 403 Forbidden.\nWWW-Authenticate: Bearer error="invalid_token"\nBody: Not today
    404    HTTP 404 Not Found*\nBody: Not today
    429    HTTP 429 Too Many Requests.\nBody: Not today
    502    HTTP 502 Bad Gateway.\nBody: Not today
    200    HTTP 200 OK and content type text/html, not JSON*\nBody: <html><h1>Please sign in*

A Forgotten Session Is Named
    Connect To MCP Server    ${URL}/mcp
    Run Keyword And Expect Error    *it has forgotten the MCP session*    Call Tool    echo    status:=404

An HTTP Error Matches Only A Pattern That Says So
    Connect To MCP Server    ${URL}/mcp
    Call Tool And Expect Error    HTTP 401*    echo    status:=401
    Run Keyword And Expect Error    *an HTTP error matches only a pattern like 'HTTP 401*
    ...    Call Tool And Expect Error    *    echo    status:=401
    Run Keyword And Expect Error    *HTTP 401*    Call Tool And Ignore Error    echo    status:=401

All The Body Of An Expected HTTP Error Is Searched
    Connect To MCP Server    ${URL}/mcp
    Call Tool And Expect Error    HTTP 403*    echo    padding:=200000
    Get Result Value    $.data.owner    ==    alice
    Result Should Not Contain    bob
    Run Keyword And Expect Error    *alice*    Result Should Not Contain    alice
    Run Keyword And Expect Error    *alice*    Get Result Text    not contains    alice
    Run Keyword And Expect Error    *Its body is over our limit*
    ...    Call Tool And Expect Error    HTTP 403*    echo    padding:=9000000

A Call With No Answer Is Cancelled At The Timeout
    Connect To MCP Server    ${URL}/mcp
    ${before}=    Set MCP Timeout    300ms
    Run Keyword And Expect Error    *did not answer tools/call 'act' within 0.3 s.    Call Tool    act    what=hang
    Set MCP Timeout    ${before}
    Call Tool Until    $[*].method    contains    notifications/cancelled    seen

A Large Result Arrives As JSON And As An Event
    FOR    ${path}    IN    mcp    events
        Connect To MCP Server    ${URL}/${path}
        Call Tool    big    characters:=10000000
        Get Result Text    validate    value == "é" * 10_000_000
    END

A Stream That Ends Without The Answer Fails At Once
    Connect To MCP Server    ${URL}/events
    Run Keyword And Expect Error    *ended its HTTP response to tools/call 'wire' unanswered.
    ...    Call Tool    wire    lines:=[{"jsonrpc": "2.0", "method": "notifications/x"}]    answer:=false

The Session Is Carried And Ended
    ${own}=    Start Awkward HTTP Server
    Connect To MCP Server    ${own.url}/mcp
    Call Tool    seen
    Get Result Value    $[-1].headers['mcp-session-id']    ==    session-1
    Get Result Value    $[-1].headers['mcp-protocol-version']    ==    2025-11-25
    Disconnect From MCP Server
    Connect To MCP Server    ${own.url}/mcp
    Server Should Have Seen    DELETE

Loopback Is Reached Past A Proxy
    ${proxy}=    Start Awkward HTTP Server
    Stop MCP Server    ${proxy}
    Set Environment Variable    HTTP_PROXY    ${proxy.url}
    Connect To MCP Server    ${URL}/mcp
    Connection Should Be Usable
    [Teardown]    Remove Environment Variable    HTTP_PROXY

A Started Server That Dies Has Its Code And Stderr
    ${own}=    Start Awkward HTTP Server
    Connect To MCP Server    ${{ dataclasses.replace($own, url=$own.url + "/mcp") }}
    Run Keyword And Expect Error    *dropped the connection during tools/call 'act'*exited with code 3*KeyError*
    ...    Call Tool    act    what=crash
    Run Keyword And Expect Error    *can't be reached for initialize: connection refused.
    ...    Connect To MCP Server    ${own.url}/mcp

A Server That Does Not Start Says Why
    Run Keyword And Expect Error    *exited with code 1 before it answered at http*\nLast stderr:\n*no database
    ...    Start MCP Server    python    -c    raise SystemExit("no database")    {port}
    Run Keyword And Expect Error    *did not answer at http* within 0.3 s.
    ...    Start MCP Server    python    -c    import time; time.sleep(60)    {port}    timeout=300ms
    Run Keyword And Expect Error    Say where the server listens*    Start MCP Server    python    server.py

The Port Is None That The System Could Give To Another Program Meanwhile
    ${own}=    Start Awkward HTTP Server
    Should Be True    20000 <= ${own.port} < 32768

A Port That Is Taken Is Not Mistaken For The New Server
    Run Keyword And Expect Error    Something already answers at *
    ...    Start MCP Server    python    -c    pass    url=${URL}/mcp

A Remote Reference Is Never Fetched
    ${fake}=    Start Fake HTTP Server
    Connect To Awkward Server    env={"REMOTE_REF": "${fake.url}"}
    Call Tool    echo    remote=5
    Get Result Value    $.remote    ==    ${{"5"}}
    ${requests}=    Get Fake Requests    ${fake}
    Should Be Empty    ${requests}

A Caught Error Shows The True Path
    ${error}=    Run Keyword And Expect Error    *    Connect To MCP Server    ${URL}/away?/s/Zk3qX9vT2mLp8RwY/mcp
    ...    transport=sse
    Should Contain    ${error}    /s/Zk3qX9vT2mLp8RwY/mcp

Stderr Of A Server That We Did Not Start Is Refused
    Connect To MCP Server    ${URL}/mcp
    Run Keyword And Expect Error    *is out of reach*    Get Server Stderr    not contains    Traceback


*** Keywords ***
Start The Server
    ${server}=    Start Awkward HTTP Server
    VAR    ${URL}    ${server.url}    scope=SUITE

Status Should Be Explained
    [Arguments]    ${status}    ${explanation}
    Run Keyword And Expect Error    Server '*' answered * with ${explanation}
    ...    Connect To MCP Server    ${URL}/status/${status}
    Connect To MCP Server    ${URL}/mcp
    Run Keyword And Expect Error    Server '*' answered tools/call 'echo' with ${explanation}
    ...    Call Tool    echo    status:=${status}
    Connection Should Be Usable
