*** Settings ***
Documentation       Every feature of the reference server-everything, with keywords alone.
...                 TRANSPORT is stdio, streamableHttp or sse. With PROXY as stdio, http or sse, the client has that
...                 transport, and a proxy stands between it and the server.

Library             OperatingSystem
Library             RobotMCPLibrary

Suite Setup         Start The Server


*** Variables ***
${TRANSPORT}        stdio
${PROXY}            ${EMPTY}
&{ENV}              PORT={port}    FLAVOUR=plain
&{PATHS}            streamableHttp=mcp    sse=sse
${DOCUMENT}         demo://resource/static/document/features.md
${TEXT_TEMPLATE}    demo://resource/dynamic/text/{resourceId}
${EVERY_CAPABILITY}
...                 {"roots": {"listChanged": true}, "sampling": {}, "elicitation": {"form": {}, "url": {}},
...                 "tasks": {"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}}}


*** Test Cases ***
The Server Introduces Itself
    ${info}=    Get Server Info
    Should Be Equal    ${info.name}    mcp-servers/everything
    Should Be Equal    ${info.protocol}    2025-11-25
    Should Be Equal    ${info.transport}    ${{$PROXY or $TRANSPORT.removeprefix("streamable").lower()}}
    Should Contain    ${info.instructions}    Everything Server
    Ping MCP Server

Each Older Revision Can Be Pinned
    [Template]    The Server Should Speak
    2024-11-05
    2025-03-26
    2025-06-18

Tools Depend On What The Client Declares
    Tool Should Not Exist    trigger-sampling-request
    Connect    capabilities=${EVERY_CAPABILITY}
    Tool Should Exist    trigger-sampling-request
    ${tools}=    Get Tool Names    validate    len(value) == 19
    Create File    ${OUTPUT_DIR}/tools.txt    ${{"\n".join($tools)}}

Text And Numbers
    Call Tool    echo    message=007 Zoë 🙂
    Get Result Text    ==    Echo: 007 Zoë 🙂
    Call Tool    get-sum    a=2    b=0.5
    Get Result Text    ==    The sum of 2 and 0.5 is 2.5.
    Call Tool And Expect Error    *expected number*    get-sum    a:="2"    b=3

The Server Gets Only The Environment That It Is Given
    Call Tool    get-env
    Get Result Value    $.FLAVOUR    ==    plain
    Get Result Text    not contains    PYTEST_CURRENT_TEST

Structured Content
    Call Tool    get-structured-content    location=Chicago
    Result Should Match    {"temperature": 36, "humidity": 82}

Annotations
    Call Tool    get-annotated-message    messageType=success    includeImage=true
    Get Result Content    text    annotations    ==    {"priority": 0.7, "audience": ["user"]}
    Get Result Content    image    annotations    ==    {"priority": 0.5, "audience": ["user"]}

An Image
    Call Tool    get-tiny-image
    Get Result Content    image    mimeType    ==    image/png
    ${path}=    Save Result Content    image    logo.png
    ${saved}=    Get Binary File    ${path}
    Should Start With    ${saved}    \x89PNG

Resource Links
    Call Tool    get-resource-links    count=2
    ${uri}=    Get Result Content    resource_link    uri    index=1
    Read Resource    ${uri}
    Get Result Text    starts    Resource 2: This is a plaintext resource

An Embedded Resource
    Call Tool    get-resource-reference    resourceType=Text    resourceId=7
    Get Result Content    resource    text    starts    Resource 7:

A Tool Adds A Resource
    Call Tool    gzip-file-as-resource    name=hello.gz    data=data:text/plain,hello
    ${uri}=    Get Result Content    resource_link    uri
    Read Resource    ${uri}
    ${packed}=    Get Result Content    resource    bytes
    Should Be Equal    ${{gzip.decompress($packed).decode()}}    hello
    Wait For Notification    resources/list_changed

Static Resources
    List Resources
    Get Result Value    $.resources[*].uri    contains    ${DOCUMENT}
    Read Resource    ${DOCUMENT}
    Get Result Text    starts    \# Everything Server

Resource Templates
    List Resource Templates
    Get Result Value    $.resourceTemplates[*].uriTemplate    contains    ${TEXT_TEMPLATE}
    Read Resource    ${TEXT_TEMPLATE}    resourceId=3
    Get Result Text    starts    Resource 3:
    Read Resource    demo://resource/dynamic/blob/{resourceId}    resourceId=4
    Get Result Content    resource    bytes    validate    value.startswith(b"Resource 4:")

Subscriptions
    Subscribe To Resource    ${DOCUMENT}
    Call Tool    toggle-subscriber-updates
    Wait For Notification    resources/updated    params={"uri": "${DOCUMENT}"}
    Call Tool    toggle-subscriber-updates
    Unsubscribe From Resource    ${DOCUMENT}
    Wait For Notification    message
    ${farewell}=    Wait For Notification    message
    Should Start With    ${farewell.params.data}    Received Unsubscribe

Prompts
    List Prompts
    Get Result Value    $.prompts[*].name
    ...    ==    ["simple-prompt", "args-prompt", "completable-prompt", "resource-prompt"]
    Get Prompt    simple-prompt
    Get Result Text    ==    This is a simple prompt without arguments.
    Get Prompt    args-prompt    city=Austin    state=Texas
    Get Result Text    ==    What's weather in Austin, Texas?
    Get Prompt    resource-prompt    resourceType=Text    resourceId=2
    Get Result Value    $.messages[1].content.resource.uri    ==    demo://resource/dynamic/text/2

Completion
    Get Completions    completable-prompt    department    S
    Get Result Value    $.values    ==    ["Sales", "Support"]
    Get Completions    completable-prompt    name    E    department=Sales
    Get Result Value    $.values    ==    ["Eve"]
    Get Completions    ${TEXT_TEMPLATE}    resourceId    5
    Get Result Value    $.values    ==    ["5"]

Progress
    Call Tool    trigger-long-running-operation    duration=0.2    steps=2
    Wait For Notification    progress    params={"progress": 1, "total": 2}
    Wait For Notification    progress    params={"progress": 2, "total": 2}

Cancellation Leaves The Connection Usable
    ${call}=    Start Tool Call    trigger-long-running-operation    duration=1    steps=10
    Wait For Notification    progress
    Cancel Tool Call    ${call}
    Call Tool    echo    message=still here
    Get Result Text    ==    Echo: still here

Log Messages
    Set Server Log Level    debug
    Call Tool    toggle-simulated-logging
    ${log}=    Wait For Notification    message
    Should Match    ${log.params.data}    ${log.params.level}?level?message*    ignore_case=True
    Call Tool    toggle-simulated-logging

Concurrent Calls
    Call Tool Concurrently    get-sum    a=1    b=2    calls=50    concurrency=10
    Result Should Match    {"calls": 50, "errors": 0}

Any Request
    Set Request Meta    {"com.example/tenant": "north"}
    Send MCP Request    prompts/get    {"name": "simple-prompt"}
    Get Result Value    $.messages[0].role    ==    user
    Send MCP Request    prompts/destroy    error=-32601
    Send Raw MCP Message    {"jsonrpc": "2.0", "id": "raw", "method": "ping"}
    Result Should Match    {"id": "raw", "result": {}}

Roots And Their Change
    Connect    capabilities=roots
    Set Roots    file:///first
    Call Tool Until    text    contains    file:///first    get-roots-list
    Set Roots    file:///second    file:///third
    Wait For Notification    message    params={"data": "Roots updated: 2 root(s) received from client"}
    Call Tool    get-roots-list
    Get Result Text    contains    file:///third

Sampling
    Connect    capabilities=sampling
    Queue Sampling Answer    A fine teapot.    model=tea-1
    Call Tool    trigger-sampling-request    prompt=Praise it    maxTokens=20
    Get Result Text    contains    "text": "A fine teapot."
    Get Server Requests    sampling
    Get Result Value    $.requests[0].params.maxTokens    ==    20
    Queue Sampling Answer    decline=True
    Call Tool And Expect Error    *-1*    trigger-sampling-request    prompt=Again

A Form Is Accepted, Declined And Cancelled
    Connect    capabilities=elicitation
    Queue Elicitation Answer    accept    name=007    check=true    integer=7
    Call Tool    trigger-elicitation-request
    Get Result Text    contains    - Name: 007\n- Agreed to terms: true\n- Favorite Integer: 7
    Queue Elicitation Answer    decline
    Call Tool    trigger-elicitation-request
    Get Result Text    contains    User declined
    Queue Elicitation Answer    cancel
    Call Tool    trigger-elicitation-request
    Get Result Text    contains    User cancelled

A URL Is Asked For By Request And By Error
    Connect    capabilities=elicitation
    Queue Elicitation Answer    accept
    Call Tool    trigger-url-elicitation    url=http://localhost/pay
    Get Result Text    contains    User completed the URL elicitation
    Get Server Requests    elicitation
    Get Result Value    $.requests[0].params.url    ==    http://localhost/pay
    Call Tool And Expect Error    -32042: *    trigger-url-elicitation    url=http://localhost/pay    errorPath=true

A Task Asks A Question And Ends With A Result
    Connect    capabilities=tasks,elicitation
    Queue Elicitation Answer    accept    interpretation=snake
    Call Tool    simulate-research-query    topic=python    ambiguous=true
    Get Result Text    starts    \# Research Report: python (snake)

A Task Is Listed And Cancelled
    Connect    capabilities=tasks
    ${call}=    Start Tool Call    simulate-research-query    topic=tea
    ${task}=    Get Task    ${call}
    Should Be Equal    ${task.status}    working
    Cancel Tool Call    ${call}
    Send MCP Request    tasks/list
    Get Result Value    $.tasks[?@.taskId=='${task.taskId}'].status    ==    cancelled

The Server Offers Its Questions As Tasks
    Connect    capabilities=${EVERY_CAPABILITY}
    Queue Sampling Answer    Later.
    Call Tool    trigger-sampling-request-async    prompt=When?
    Get Result Text    contains    "text": "Later."
    Queue Elicitation Answer    accept    name=Alice
    Call Tool    trigger-elicitation-request-async
    Get Result Text    contains    "name": "Alice"


*** Keywords ***
Start The Server
    IF    $TRANSPORT != "stdio"
        ${server}=    Start MCP Server    @{EVERYTHING}    ${TRANSPORT}
        ...    env=${ENV}    url=http://127.0.0.1:{port}/${PATHS}[${TRANSPORT}]
        VAR    ${SERVER}    ${server}    scope=SUITE
    END
    IF    $PROXY    Start The Proxy
    Connect

Start The Proxy
    IF    $TRANSPORT == "stdio"
        ${proxy}=    Start MCP Proxy    @{EVERYTHING}    env=${ENV}
    ELSE
        ${proxy}=    Start MCP Proxy    ${SERVER}
    END
    VAR    ${SERVER}    ${proxy}    scope=SUITE

Connect
    [Arguments]    ${protocol}=auto    ${capabilities}=${None}
    IF    $PROXY
        Connect To MCP Server    ${SERVER}    transport=${PROXY}    protocol=${protocol}    capabilities=${capabilities}
    ELSE IF    $TRANSPORT == "stdio"
        Connect To MCP Server    @{EVERYTHING}    env=${ENV}    protocol=${protocol}    capabilities=${capabilities}
    ELSE
        Connect To MCP Server    ${SERVER}    protocol=${protocol}    capabilities=${capabilities}
    END

The Server Should Speak
    [Arguments]    ${revision}
    Connect    protocol=${revision}
    ${info}=    Get Server Info
    Should Be Equal    ${info.protocol}    ${revision}
    Call Tool    echo    message=${revision}
    Get Result Text    ==    Echo: ${revision}
