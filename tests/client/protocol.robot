*** Settings ***
Documentation       The whole protocol, against an SDK server. test_protocol.py runs it in each era, over each transport.

Resource            ../acceptance/client/awkward.resource

Suite Setup         Connect To The Shop


*** Variables ***
${TRANSPORT}    stdio


*** Test Cases ***
The Revision And Transport Are Those Asked For
    ${info}=    Get Server Info
    Should Be Equal    ${info.name}    shop
    Should Be Equal    ${info.protocol}    ${RFMCP_PROTOCOL}
    Should Be Equal    ${info.transport}    ${TRANSPORT}

Resources Are Listed And Read
    List Resources
    Get Result Value    $.resources[*].uri    ==    ["shop://hours"]
    List Resource Templates
    Get Result Value    $.resourceTemplates[0].uriTemplate    ==    shop://products/{name}
    Read Resource    shop://products/{name}    name=mug
    Get Result Value    $.price    ==    8
    Get Result Content    resource    mimeType    ==    application/json
    Run Keyword And Expect Error    *resources/read 'shop://nothing' with JSON-RPC error*    Read Resource    shop://nothing
    Run Keyword And Expect Error    *has no variable 'nmae'.    Read Resource    shop://products/{name}    nmae=mug

Prompts Are Listed Completed And Got
    List Prompts
    Get Result Value    $.prompts[0].name    ==    review
    Get Completions    review    product    m
    Get Result Value    $.values    ==    ["mug"]
    Get Prompt    review    product=007
    Get Result Text    ==    Write a short review of our 007.

Progress Comes While A Call Runs And The Call Can Be Cancelled
    ${call}=    Start Tool Call    restock    crates=1000
    Wait For Notification    progress    params={"progress": 2, "total": 1000}
    Cancel Tool Call    ${call}
    Run Keyword And Expect Error    The call has been cancelled*    Wait For Tool Call    ${call}
    Call Tool    add    a=1    b=1

Started Calls Are Waited For In Any Order
    ${slow}=    Start Tool Call    restock    crates=5
    ${failing}=    Start Tool Call    get_product    name=kettle
    Wait For Tool Call    ${slow}
    Get Result Text    ==    Restocked 5 crates
    Run Keyword And Expect Error    *no product 'kettle'*    Wait For Tool Call    ${failing}
    Run Keyword And Expect Error    It is too late to cancel*    Cancel Tool Call    ${slow}
    Start Tool Call    restock    crates=1000
    Run Keyword And Expect Error    *did not answer tools/call 'restock' within 0.1 s*    Wait For Tool Call    timeout=0.1

Sampling Answers Are Used In Order
    Queue Sampling Answer    First
    Queue Sampling Answer    Second
    Call Tool    write_advert    product=mug
    Get Result Text    ==    First
    Call Tool    write_advert    product=teapot
    Get Result Text    ==    Second
    Get Server Requests    sampling
    Get Result Value    $.requests[*].params.messages[0].content.text    ==    ["Praise our mug.", "Praise our teapot."]

A Request With No Answer Queued Fails
    Run Keyword And Expect Error    *asked for sampling/createMessage during tools/call 'write_advert'. No answer is queued*
    ...    Call Tool    write_advert    product=mug

A Form Is Filled Declined Or Cancelled
    [Tags]    elicitation
    Queue Elicitation Answer    accept    street=007    number=12
    Queue Elicitation Answer    accept    street=Mill Lane
    Queue Elicitation Answer    decline
    Queue Elicitation Answer    cancel
    FOR    ${outcome}    IN    to 12 007    to 1 Mill Lane    decline    cancel
        Call Tool    deliver    product=mug
        Get Result Text    ends    ${outcome}
    END

Roots Can Change
    Set Roots    file:///one
    Call Tool    list_folders
    Get Result Text    ==    file:///one
    Set Roots    file:///two    ${CURDIR}
    Call Tool    list_folders
    Get Result Text    matches    ^file:///two\nfile://.*client$

Roots End With Their Test
    Call Tool    list_folders
    Get Result Text    ==    ${EMPTY}

Polling And Paging End
    Call Tool Until    text    contains    delivered    track_order    id=1
    ${names}=    Collect Tool Pages    $.products    list_products    limit=1
    Should Be Equal    ${names}    ["teapot", "teaspoon", "mug"]    type=list
    Run Keyword And Expect Error    There is no list at $.items*    Collect Tool Pages    $.items    list_products
    Run Keyword And Expect Error    *repeats the cursor 'teapot'*
    ...    Collect Tool Pages    $.tags    get_product    name=teapot    next_path=$.name
    Set MCP Timeout    2s
    Run Keyword And Expect Error    It still doesn't hold after * calls in 2 s.\n*should be 3, but is 2.
    ...    Call Tool Until    $.result    ==    3    add    a=1    b=1

Concurrent Calls Overlap And Their Errors Count
    Call Tool Concurrently    restock    crates=4    calls=40    concurrency=40
    Result Should Match    {"calls": 40, "errors": 0}
    Get Result Value    $.p50_ms    >=    200
    ${summed}=    Get Result Value    $.p50_ms
    Get Result Value    $.seconds    <    ${{$summed * 20 / 1000}}
    Run Keyword And Expect Error    5 of 5 calls of 'get_product' * failed*5 times: *no product*
    ...    Call Tool Concurrently    get_product    name=kettle    calls=5
    Call Tool Concurrently    get_product    name=kettle    calls=5    max_errors=5
    Get Result Value    $.errors    ==    5
    Run Keyword And Expect Error    * refused every call. It lists no tool 'get_prodcut'. Did you mean 'get_product'*
    ...    Call Tool Concurrently    get_prodcut    name=kettle    calls=5    max_errors=5

Any Request Can Be Sent
    Send MCP Request    prompts/get    {"name": "review", "arguments": {"product": "mug"}}
    Get Result Value    $.messages[0].role    ==    user
    Send MCP Request    no/such    error=-32601
    Run Keyword And Expect Error    *JSON-RPC error -32601*Expected error -32602.    Send MCP Request    no/such    error=-32602
    Run Keyword And Expect Error    Expected error -32601, but * succeeded*    Send MCP Request    tools/list    error=-32601

Ping Belongs To The Handshake Era
    IF    $RFMCP_PROTOCOL == "2026-07-28"
        Run Keyword And Expect Error    Ping MCP Server needs ping, which MCP 2026-07-28 lacks*    Ping MCP Server
    ELSE
        Ping MCP Server
    END

Updates Come Only While Subscribed
    ${fake}=    Run Keyword    Start Fake ${TRANSPORT} Server
    Add Fake Resource    ${fake}    test://a    text=1
    Add Fake Resource    ${fake}    test://b    text=1
    Connect To MCP Server    ${fake}
    Subscribe To Resource    test://a
    Subscribe To Resource    test://b
    Unsubscribe From Resource    test://a
    Read Resource    test://a
    Add Fake Resource    ${fake}    test://a    text=2
    Add Fake Resource    ${fake}    test://b    text=2
    Wait For Notification    resources/updated    params={"uri": "test://b"}
    Get Notifications    resources/updated    ==    []    consumed=False

Log Messages Follow The Level And A Changed List Is Read Again
    ${fake}=    Run Keyword    Start Fake ${TRANSPORT} Server
    Connect To MCP Server    ${fake}
    Call Tool    calculator_add    a=1    b=1
    Add Fake Tool    ${fake}    work    text=done    steps=[{"log": "Working"}]
    Wait For Notification    tools/list_changed
    Call Tool    work
    Wait For Notification    message    params={"data": "Working"}
    Set Server Log Level    error
    Call Tool    work
    Get Notifications    message    ==    []    consumed=False


*** Keywords ***
Connect To The Shop
    IF    $TRANSPORT == "http"
        ${target}=    Start MCP Server    python    ${SHOP}    {port}
    ELSE
        VAR    @{target}    python    ${SHOP}
    END
    Connect To MCP Server    ${target}    capabilities=sampling,elicitation,roots
