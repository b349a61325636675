*** Settings ***
Documentation       Scopes, checks of requests, and misuse. The tests share one fake, and run in order.

Library             OperatingSystem
Library             RobotMCPLibrary

Suite Setup         Start The Shared Fake


*** Test Cases ***
A Delayed Call Takes One Turn
    FOR    ${protocol}    IN    2025-11-25    2026-07-28
        ${fake}=    Start Fake HTTP Server    protocol=${protocol}
        Add Fake Tool    ${fake}    next    text=first
        Add Fake Answer    ${fake}    next    text=second
        Connect To MCP Server    ${fake}    alias=${protocol}
        Inject Fault    ${fake}    delay    on=next    delay=0.01
        Call Tool    next
        Get Result Text    ==    first
    END

A Test Changes The Suite's Fake
    Add Fake Tool    ${FAKE}    extra    text=x
    Add Fake Answer    ${FAKE}    calculator_add    text=42
    Remove Fake Tool    ${FAKE}    shared
    Inject Fault    ${FAKE}    rpc_error    times=always    on=print_envs
    Call Tool    calculator_add    a=1    b=2
    Get Result Text    ==    42
    Call Tool And Expect Error    Injected error    print_envs
    Turns Should Start From The First

The Next Test Finds It As It Was, And Sees None Of Its Calls
    Fake Tool Should Not Have Been Called    ${FAKE}    calculator_add
    Run Keyword And Expect Error    Tool 'calculator_add' of server '*' has not been called.
    ...    Fake Tool Should Have Been Called    ${FAKE}    calculator_add
    Get Tool Names    ==    ["calculator_add", "print_envs", "turns", "shared"]
    Turns Should Start From The First
    Call Tool    print_envs
    Call Tool    calculator_add    a=1    b=2
    Get Result Text    ==    3

Arguments Match By Value And Type
    Call Tool    shared    n:=2    zip=007    flag:=true    nested:={"a": 1, "b": 2}
    Fake Tool Should Have Been Called    ${FAKE}    shared    n=2    zip=007    flag=True    nested={"a": 1}
    Fake Tool Should Have Been Called    ${FAKE}    shared    n=${2}
    Fake Tool Should Not Have Been Called    ${FAKE}    shared    n:="2"
    Fake Tool Should Not Have Been Called    ${FAKE}    shared    zip:=7
    Run Keyword And Expect Error    *has been called*    Fake Tool Should Not Have Been Called    ${FAKE}    shared    zip=7
    Run Keyword And Expect Error    *has been called*    Fake Tool Should Not Have Been Called    ${FAKE}    shared    zip=0*
    Fake Tool Should Not Have Been Called    ${FAKE}    shared    flag=1
    Run Keyword And Expect Error    * has not been called with {"name": "x"}.\nIts calls in this test (1 of 1):\n*"007"*
    ...    Fake Tool Should Have Been Called    ${FAKE}    shared    name=x
    Run Keyword And Expect Error    * has been called with {"n": "2"}.*
    ...    Fake Tool Should Not Have Been Called    ${FAKE}    shared    n=2

A Misspelt Name Never Passes
    Run Keyword And Expect Error    The fake has no tool 'shard'. Its tools: *shared.
    ...    Fake Tool Should Not Have Been Called    ${FAKE}    shard
    Run Keyword And Expect Error    Tool 'calculator_add' has no argument 'c' *It has: a, b.
    ...    Fake Tool Should Not Have Been Called    ${FAKE}    calculator_add    c=1
    Run Keyword And Expect Error    The name 'tool/call' *    Get Fake Requests    ${FAKE}    on=tool/call
    Add Fake Tool    ${FAKE}    gone
    Remove Fake Tool    ${FAKE}    gone
    Fake Tool Should Not Have Been Called    ${FAKE}    gone
    Run Keyword And Expect Error    The fake has no prompt 'shared'. Its prompts: none.
    ...    Add Fake Answer    ${FAKE}    shared    text=x    of=prompt

A Wait Consumes What It Matched
    Inject Fault    ${FAKE}    delay    on=shared    delay=0.1s
    ${call}=    Start Tool Call    shared    n=1
    ${request}=    Wait For Fake Request    ${FAKE}    shared
    Should Be Equal    ${request.params.arguments.n}    1
    Wait For Tool Call    ${call}
    Run Keyword And Expect Error    Server '*' got no new 'shared' in 0.1 s. In this test it got: *shared.
    ...    Wait For Fake Request    ${FAKE}    shared    timeout=0.1s

Robot's Own Environment Is Not Shown
    Set Environment Variable    ONLY_IN_ROBOT    yes
    FOR    ${transport}    IN    Stdio    HTTP
        ${fake}=    Run Keyword    Start Fake ${transport} Server    env={"PORT": 1}
        Connect To MCP Server    ${fake}
        Call Tool    print_envs
        Get Result Value    $.PORT    ==    1
        Get Result Text    contains    "PATH"
        Get Result Text    not contains    ONLY_IN_ROBOT
    END

The Stdio Fake Shows What Its Host Passed, And Writes To Stderr
    ${fake}=    Start Fake Stdio Server
    Add Fake Tool    ${fake}    moan    steps=[{"stderr": "Low on {{what}}"}]
    Connect To MCP Server    ${fake}    env={"FROM_HOST": "bär=1", "EMPTY": ""}
    Call Tool    print_envs
    Result Should Match    {"FROM_HOST": "bär=1", "EMPTY": ""}
    Call Tool    moan    what=disk
    Wait For Server Stderr    Low on disk

A Stopped Fake Keeps Its Requests And Frees Its Port
    ${fake}=    Start Fake HTTP Server
    Connect To MCP Server    ${fake}    protocol=2025-11-25
    VAR    ${port}    ${{urllib.parse.urlsplit($fake.url).port}}
    Run Keyword And Expect Error    Can't listen on port ${port}: *    Start Fake HTTP Server    port=${port}
    Stop MCP Server    ${fake}
    Wait For Fake Request    ${fake}    initialize
    Run Keyword And Expect Error    Server '*' has been stopped.    Add Fake Tool    ${fake}    late
    ${again}=    Start Fake HTTP Server    port=${port}
    Should Be Equal    ${again.url}    ${fake.url}

Each Revision Can Be Pinned
    FOR    ${revision}    IN    2024-11-05    2025-03-26    2025-06-18    2025-11-25    2026-07-28
        FOR    ${transport}    IN    Stdio    HTTP
            ${fake}=    Run Keyword    Start Fake ${transport} Server    protocol=${revision}
            Connect To MCP Server    ${fake}
            ${info}=    Get Server Info
            Should Be Equal    ${info.protocol}    ${revision}
            Call Tool    calculator_add    a=1    b=2
        END
    END

Text May Look Like An Option
    VAR    ${text}=    c=3
    Add Fake Tool    ${FAKE}    t    text=a=1
    Add Fake Answer    ${FAKE}    t    b\=2
    Add Fake Answer    ${FAKE}    t    ${text}
    FOR    ${expected}    IN    a\=1    b\=2    c\=3
        Call Tool    t
        Get Result Text    ==    ${expected}
    END

Text With An Equals Sign Needs No Name
    Add Fake Resource    ${FAKE}    notes://search?q=1    1 + 1 = 2
    Read Resource    notes://search?q=1
    Get Result Text    ==    1 + 1 = 2

Bad Input Is Named
    [Template]    Run Keyword And Expect Error
    Expected what a 'Start Fake ...' keyword returned*    Add Fake Tool    http://127.0.0.1/mcp    t
    There is no option 'eror'. *    Add Fake Tool    ${FAKE}    t    eror=Busy
    * must strike at least once: *    Inject Fault    ${FAKE}    hang    times=0
    * at steps: Input should be a valid list.    Add Fake Tool    ${FAKE}    t    steps=${{ {'wait': 1} }}
    Expected what 'Start Fake OAuth Server' returned*    Get Fake Grants    ${FAKE}
    Argument data is 'words': *    Add Fake Tool    ${FAKE}    t    data=words
    * holds a set, *    Add Fake Tool    ${FAKE}    t    data=${{ {1} }}
    * at delay: * greater than or equal to 0.    Add Fake Tool    ${FAKE}    t    delay=-1s
    * at pageSize: * greater than 0.    Start Fake HTTP Server    page_size=0
    * at protocol: Expected auto or one of *    Start Fake Stdio Server    protocol=latest
    Port 70000 is not between 0 and 65535.    Start Fake HTTP Server    port=70000
    Config file 'none.json' *    Start Fake HTTP Server    config=none.json


*** Keywords ***
Start The Shared Fake
    ${fake}=    Start Fake HTTP Server
    VAR    ${FAKE}    ${fake}    scope=SUITE
    Add Fake Tool    ${FAKE}    turns    text=first
    Add Fake Answer    ${FAKE}    turns    text=last
    Add Fake Tool    ${FAKE}    shared    text=x
    Connect To MCP Server    ${FAKE}

Turns Should Start From The First
    FOR    ${expected}    IN    first    last    last
        Call Tool    turns
        Get Result Text    ==    ${expected}
    END
