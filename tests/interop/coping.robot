*** Settings ***
Documentation       The official SDKs' clients cope with what a fake does to them, and the fake finds no breach.

Library             RobotMCPLibrary


*** Variables ***
${FORM}     {"elicit": "Name?", "as": "who", "schema": {"properties": {"name": {"type": "string"}}}}


*** Test Cases ***
Both Speak The Older Transport
    ${fake}=    A Fake That Greets    transport=sse
    Client Should Print    Hello, Alice! after 1    @{TYPESCRIPT}    call    ${fake.url}
    Client Should Print    Hello, Alice!    @{PYTHON}    call    ${fake.url}    legacy
    Client Should Print    Hello, Alice!    @{PYTHON}    call    ${fake.url}    auto

Both Resume A Cut Answer
    ${fake}=    A Fake That Greets    resumable=True
    Inject Fault    ${fake}    cut_stream    on=greet    times=2
    Client Should Print    Hello, Alice! after 1    @{TYPESCRIPT}    call    ${fake.url}
    Client Should Print    Hello, Alice!    @{PYTHON}    call    ${fake.url}    legacy
    ${calls}=    Get Fake Requests    ${fake}    greet
    Should Be True    [call.response.result.content[0].text for call in $calls] == ["Hello, Alice!"] * 2

TypeScript Sends A Key, And Does Without A GET Stream
    ${fake}=    A Fake That Greets    token=key-hunter2
    Inject Fault    ${fake}    http_status    on=GET    status=405
    Client Should Print    Hello, Alice! after 1    @{TYPESCRIPT}    call    ${fake.url}    key-hunter2

TypeScript Gets What It Has Missed On A Dropped Stream
    ${fake}=    Start Fake HTTP Server    resumable=True
    Start MCP Client    @{TYPESCRIPT}    listen    ${fake.url}
    Wait For Fake Request    ${fake}    GET
    Inject Fault    ${fake}    drop_stream
    Add Fake Tool    ${fake}    new
    Wait For Client Output    Changed
    Wait For MCP Client
    ${again}=    Wait For Fake Request    ${fake}    GET
    Should Contain    ${again.headers}    last-event-id

Python Notices A Dropped Listen Stream
    ${fake}=    Start Fake HTTP Server
    Inject Fault    ${fake}    drop_stream    on=subscriptions/listen
    Client Should Print    Lost    @{PYTHON}    listen    ${fake.url}    auto

Python Shakes Hands When Discovery Fails
    ${fake}=    A Fake That Greets
    Inject Fault    ${fake}    http_status    on=server/discover    status=400
    Client Should Print    Hello, Alice!    @{PYTHON}    call    ${fake.url}    auto
    Wait For Fake Request    ${fake}    initialize

TypeScript Follows A Task That Asks
    ${fake}=    A Fake That Greets    required
    Client Should Print    Hello, Alice!\\s+completed    @{TYPESCRIPT}    task    ${fake.url}

TypeScript Logs In Without The Metadata
    [Template]    A Login Should Do Without
    /.well-known/oauth-protected-resource
    /.well-known/oauth-authorization-server


*** Keywords ***
A Fake That Greets
    [Arguments]    ${task}=${None}    &{options}
    ${fake}=    Start Fake HTTP Server    &{options}
    Add Fake Tool    ${fake}    greet    text=Hello, {{who.content.name}}!    task=${task}
    ...    steps=[{"progress": 1}, ${FORM}]
    RETURN    ${fake}

Client Should Print
    [Arguments]    ${expected}    @{command}
    Start MCP Client    @{command}
    Wait For Client Output    (?m)^${expected}$
    Wait For MCP Client

A Login Should Do Without
    [Arguments]    ${document}
    ${fake}=    Start Fake OAuth Server
    Inject Fault    ${fake}    http_status    on=${document}    status=404    times=always
    Start MCP Client    @{OAUTH_CLIENT}    ${fake.url}
    ${url}=    Wait For Client Output    Open (\\S+)\\s
    Evaluate    httpx2.get($url, follow_redirects=True, trust_env=False)
    Wait For Client Output    tester
    Wait For MCP Client
