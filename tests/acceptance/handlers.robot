*** Settings ***
Documentation       Connect To MCP Handlers, on each kind of server.

Library             RobotMCPLibrary


*** Variables ***
${SERVERS}      ${CURDIR}/../transports/handlers/servers
&{SITE}         site=test site


*** Test Cases ***
Each Kind Answers, Refuses And Crashes Apart In Both Eras
    [Template]    Kind Should Work
    FOR    ${protocol}    IN    2026-07-28    2025-11-25
        sdk      ${protocol}
        low      ${protocol}
        fast     ${protocol}
        plain    ${protocol}
    END

A Blocking Handler Defeats No Timeout
    [Template]    Blocking Should Time Out
    sdk
    low
    fast
    plain

A Handler That Blocks Its Loop Is Pointed At
    ${gate}=    Connect Behind A Gate
    Set MCP Timeout    1s
    Run Keyword And Expect Error    *did not answer*blocked at:*in block_the_loop*gate.wait(60)*
    ...    Call Tool    block_the_loop
    Call Method    ${gate}    set

A Result That Is None Of Its Kind Is A Crash
    Connect    sdk.py:server
    Crash Should Show    wrong_output    *ValidationError*seven*
    Connect    low.py:server
    Crash Should Show    no_result    *ValidationError*content*

Progress And Requests To The Client Pass
    Queue Elicitation Answer    accept    name=Alice
    Connect    sdk.py:server    protocol=2025-11-25
    Call Tool    interview
    Get Result Text    ==    Hello, Alice
    Wait For Notification    notifications/progress

A Crash Is Not Buried Under The SDK's Own Traceback
    Connect    sdk.py:server
    ${message}=    Run Keyword And Expect Error    *KeyError: 'missing'*    Call Tool    crash
    Should Not Contain    ${message}    site-packages

A Crash That A Handler Deals With Is None
    Connect    sdk.py:server
    Call Tool    recover
    Get Result Text    ==    recovered

Resources And Prompts Show Their Crashes Too
    Connect    sdk.py:server
    Run Keyword And Expect Error    *crashed during resources/read*in broken*ZeroDivisionError*
    ...    Read Resource    note://broken
    Run Keyword And Expect Error    *crashed during prompts/get*in broken_prompt*ZeroDivisionError*
    ...    Get Prompt    broken_prompt

Plain Functions Take Models And Any Names, And Give Data Or Results
    Connect    plain.py:extras
    Call Tool    order    order={"count": 2}
    Get Result Value    $    ==    {"count": 2, "note": "none"}
    Call Tool And Expect Error    *nte: Unexpected keyword argument*    order    order={"count": 2}    nte:="x"
    Call Tool    echo    name=x    n:=1
    Get Result Value    $    ==    {"name": "x", "n": 1}
    Call Tool And Expect Error    shaped    shaped

The Context Arrives As The Same Objects
    VAR    @{seen}=    @{EMPTY}
    Connect    plain.py:collecting    context=${{{"seen": $seen}}}
    Call Tool    keep    word=hello
    Should Be Equal    ${seen}    ${{["hello"]}}
    Call Tool And Expect Error    *seen: Unexpected keyword argument*    keep    word=a    seen=b

A Function May Make The Server, And The File Sees None Of Robot's Arguments
    Connect    factories.py:greeting    context={"word": "hello"}
    Call Tool    greet
    Get Result Text    ==    hello
    Call Tool    arguments
    Get Result Value    $.arguments    ==    []

The Lifespan Spans The Connection
    VAR    @{events}=    @{EMPTY}
    Connect    factories.py:with_lifespan    context=${{{"events": $events}}}
    Should Be Equal    ${events}    ${{["up"]}}
    Disconnect From MCP Server
    Should Be Equal    ${events}    ${{["up", "down"]}}

A Lifespan's Crash Is Shown
    Run Keyword And Expect Error    *crashed as it started:*in lifespan*OSError: no database
    ...    Connect    factories.py:with_lifespan    context={"events": [], "fail": "start"}
    Connect    factories.py:with_lifespan    context={"events": [], "fail": "end"}
    Run Keyword And Expect Error    *crashed as it shut down:*in lifespan*OSError: database is gone
    ...    Disconnect From MCP Server

The Root Logger Stays Robot's
    VAR    ${before}=    ${{(logging.root.level, logging.root.handlers[:])}}
    Connect    factories.py:greeting    context={"word": "hello"}
    Should Be Equal    ${{logging.root.level}}    ${before}[0]
    Disconnect From MCP Server
    Should Be Equal    ${{(logging.root.level, logging.root.handlers)}}    ${before}

Namesakes And Their Environments Stay Apart
    Connect    north/server.py:tools    env={"HANDLER_SITE": "one"}    alias=north
    Connect    south/server.py:tools    alias=south
    Connect    north/server.py:tools    env={"HANDLER_SITE": "two"}    alias=again
    Both Imports Should Say    north    north one
    Both Imports Should Say    south    south None
    Both Imports Should Say    again    north two
    Both Imports Should Say    north    north one

Nothing Stays In The Process
    VAR    ${look}=    (sys.path[:], dict(os.environ), print, {"server", "config", "lazy"} & {*sys.modules})
    ${before}=    Evaluate    ${look}
    Connect    north/server.py:tools    env={"HANDLER_SITE": "one"}
    Call Tool    later
    Disconnect From MCP Server
    ${after}=    Evaluate    ${look}
    Should Be Equal    ${after}    ${before}

A Namesake That Robot Imported Is Neither Used Nor Lost
    Import Variables    ${SERVERS}/south/config.py
    Connect    north/server.py:tools    alias=north
    Both Imports Should Say    north    north None
    Disconnect From MCP Server
    Should Be Equal    ${{sys.modules.pop("config").NAME}}    south

Another Environment Waits For A Running Call
    ${gate}=    Connect Behind A Gate    env={"HANDLER_SITE": "one"}
    Start Tool Call    print_later
    Run Keyword And Expect Error    Handlers with another env= are in the middle of a call*
    ...    Connect    north/server.py:tools
    Call Method    ${gate}    set
    Wait For Server Stderr    HTML. later

A File In A Package Imports Its Neighbours
    Connect    shop/server.py:tools
    Call Tool    price
    Get Result Text    ==    12

A File That Serves As It Is Imported Finds No Input, And Goes On
    Connect    unguarded.py:server
    Call Tool    ping
    Get Result Text    ==    pong

A Wrong Target Is Explained
    [Template]    Connecting Should Fail
    Expected path.py:attribute*                                 sdk.py
    There is no Python file *nowhere.py.                        nowhere.py:server
    *has no attribute 'mcp'. It has the server 'server'.        sdk.py:mcp
    'plain.py:not_functions' must map names to functions*       plain.py:not_functions
    'factories.py:ARGUMENTS' gives a list. Expected*            factories.py:ARGUMENTS
    * in env can't be set*                                      sdk.py:server    env={"A=B": "1"}
    *crashed as it started:*SystemExit: Set API_KEY first       exits.py:server

A Misspelt Name In The Context Is Refused
    [Template]    Connecting Should Fail
    The context has sight, but*yields has site.*          sdk.py:server            context={"sight": 1}
    The context has sight, but*yields has site.*          fast.py:server           context={"sight": 1}
    The context has site, but*nothing to replace*         unguarded.py:server      context={"site": 1}
    The context has sight, which no function*             plain.py:server          context={"sight": 1}
    The context doesn't fit*takes word: missing*          factories.py:greeting    context={"wort": 1}


*** Keywords ***
Connect
    [Arguments]    ${target}    &{options}
    Connect To MCP Handlers    ${SERVERS}/${target}    &{options}

Connect Behind A Gate
    [Arguments]    &{options}
    VAR    &{context}=    gate=${{threading.Event()}}
    Connect    plain.py:gated    context=${context}    &{options}
    RETURN    ${context.gate}

Connecting Should Fail
    [Arguments]    ${message}    ${target}    &{options}
    Run Keyword And Expect Error    ${message}    Connect    ${target}    &{options}

Kind Should Work
    [Arguments]    ${kind}    ${protocol}
    Connect    ${kind}.py:server    context=${SITE}    protocol=${protocol}
    Call Tool And Expect Error    *not today    refuse
    Call Tool And Expect Error    *valid integer*    add    a=two    b=3
    Each Crash Should Show
    Call Tool    site
    Get Result Text    ==    test site
    Call Tool    add    a=2    b=3
    Get Result Text    ==    5

Each Crash Should Show
    Crash Should Show    crash    *work.py", line *, in crash*KeyError: 'missing'*
    Crash Should Show    crash_later    *in crash_later*ValueError: too late*
    Crash Should Show    build_bad_model    *in build_bad_model*ValidationError*
    Crash Should Show    leave    *in leave*SystemExit: 3*
    Crash Should Show    await_cancelled    *in await_cancelled*CancelledError*
    Crash Should Show    leave_later    *in leave_later*SystemExit: 4*

Crash Should Show
    [Arguments]    ${tool}    ${traceback}
    Run Keyword And Expect Error    Server '*' crashed during tools/call '${tool}':${traceback}
    ...    Call Tool And Expect Error    *    ${tool}

Blocking Should Time Out
    [Arguments]    ${kind}
    Connect    ${kind}.py:server    context=${SITE}
    Call Tool    add    a=2    b=3
    Set MCP Timeout    0.1s
    Run Keyword And Expect Error    *did not answer*'block' within 0.1 s*    Call Tool    block    seconds=0.6
    Set MCP Timeout    30s
    Call Tool    add    a=2    b=3

Both Imports Should Say
    [Arguments]    ${alias}    ${expected}
    Switch MCP Connection    ${alias}
    FOR    ${tool}    IN    early    later
        Call Tool    ${tool}
        Get Result Text    ==    ${expected}
    END
