*** Settings ***
Documentation       Slips that must not pass, and that get a message of their own.

Resource            awkward.resource

Suite Setup         Connect To Awkward Server    capabilities=elicitation


*** Variables ***
${SAMPLE}       {"text": "5", "tags": ["a"], "rows": [{"name": "x"}]}
${PROGRESS}     {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": "t", "progress": 1}}


*** Test Cases ***
An Assertion That Could Not Fail Is Refused
    [Setup]    Call Tool With JSON    echo    ${SAMPLE}
    [Template]    Run Keyword And Expect Error
    *expected 0 to 2 non-named arguments, got 3.    Get Tool Names    contains    echo    missing
    *should not contain ?"echo"?*    Get Tool Names    not contains    ${{["echo"]}}
    *It is at ?0?.name.    Get Result Value    $.rows    not contains    x
    Argument assertion_expected is '?a?'*    Get Result Value    $.tags    !=    [a]
    *is the number 5, but '1,000' is no number.    Get Result Value    $.text    >    1,000
    There is no notification 'log'*    Get Notifications    log    ==    []
    There is no notification*    Get Notifications    notifications/tools/listChanged    ==    []
    *only a pattern that names it*    Call Tool And Expect Error    Unknown*    now

Bad Input Is Named
    [Setup]    Call Tool With JSON    echo    ${SAMPLE}
    [Template]    Run Keyword And Expect Error
    *is not a valid JSONPath*    Get Result Value    $.tags[?@ =~ /(/]
    The text can't be saved as*    Save Result Content    text    .
    _meta must be an object*    Send MCP Request    tools/list    {"_meta": null}
    Argument uri is*Unclosed*    Read Resource    a://{name    name=x
    *needs a value for 'id'.    Read Resource    a://{name}/{id}{?page}    name=x
    Argument decline is 'maybe'*    Queue Sampling Answer    decline=maybe
    Argument answered is 'flase'*    Send Raw MCP Message    x    answered=flase
    Unknown capability '5'*    Connect To MCP Server    python    capabilities=${5}
    *whole command line in one cell*    Start MCP Server    python server.py {port}
    Say where the server listens*    Start MCP Server    python    url=http://127.0.0.1:{port}/mcp

An Extension's Notification Has Its Full Name
    Call Tool    wire    lines:=[{"jsonrpc": "2.0", "method": "notifications/com.example/tick"}]
    Wait For Notification    notifications/com.example/tick

Paging Does Not Stop At A Cursor That It Cannot Find
    Run Keyword And Expect Error    *no cursor at $.nextCursor, but $.page.next_token suggests*
    ...    Collect Tool Pages    $.numbers    echo    numbers=[1]    page:={"next_token": "b"}
    Run Keyword And Expect Error    *no cursor at $.nxet, but $.next suggests*
    ...    Collect Tool Pages    $.numbers    echo    numbers=[1]    next=b    next_path=$.nxet
    Collect Tool Pages    $.numbers    echo    numbers=[1]    hasMore:=false
    Get Result Value    $.pages    ==    1

Misspelt Fields And Named Values Are Not Lost
    Connect To MCP Server    python    ${SHOP}    capabilities=elicitation
    Queue Elicitation Answer    accept    street=Mill Lane    numbr=7
    Run Keyword And Expect Error    *the form has no field 'numbr', only street, number.*    Call Tool    deliver    product=mug
    Queue Elicitation Answer    accept    street=Mill Lane    numbr:=7
    Call Tool    deliver    product=mug
    Get Completions    review    product    value=m
    Get Result Value    $.values    ==    ["mug"]

A Malformed Tool Still Exists
    Connect To MCP Server    python    ${AWKWARD}    malformed-tool    strict=False
    Run Keyword And Expect Error    *lists the tool 'broken'*    Tool Should Not Exist    broken

A Call That Never Started Cannot Be Waited For
    Run Keyword And Expect Error    *holds '<secret>'*    Start Tool Call    echo    zip=<secret>
    Run Keyword And Expect Error    No call that this test started is left*    Wait For Tool Call

Only A Server That Declares Tasks Is Asked For One
    Connect To MCP Server    python    ${AWKWARD}    no-tasks    capabilities=tasks
    Run Keyword And Expect Error    *which the client did not ask for.*    Call Tool    task    states:=[]

A Progress Token Can Be Used Again
    Set Request Meta    {"progressToken": "t"}
    Call Tool    wire    lines:=[${PROGRESS}]
    Call Tool    wire    lines:=[${PROGRESS}]
    Get Notifications    progress    validate    len(value) == 2

A Call Is Given Up While The Server Works On It
    Set Request Meta    {"progressToken": "t"}
    Start Tool Call    act    what=hang
    Cancel Tool Call

Progress Of An Earlier Test's Call Is Not This Test's
    Call Tool    wire    lines:=[${PROGRESS}]
    Get Notifications    progress    ==    []

A Stopped HTTP Server Does Not Pass For A Quiet One
    FOR    ${revision}    IN    2026-07-28    2025-11-25
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake}    protocol=${revision}
        Get Notifications    tools/list_changed    ==    []
        Stop MCP Server    ${fake}
        Run Keyword And Expect Error    *can no longer send notifications of changes*
        ...    Wait For Notification    tools/list_changed    2s
        Run Keyword And Expect Error    *can no longer send*    Get Notifications    tools/list_changed    ==    []
    END

A Fixed URL Gives Its Own Port
    ${first}=    Start Awkward HTTP Server
    Stop MCP Server    ${first}
    ${second}=    Start MCP Server    python    ${AWKWARD}    --http    ${first.port}    url=${first.url}
    Should Be Equal    ${second.port}    ${first.port}
