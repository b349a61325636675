*** Settings ***
Documentation       What users type, and what they get.

Library             OperatingSystem
Resource            awkward.resource

Suite Setup         Connect To Awkward Server


*** Variables ***
${SAMPLE}       {"n": 36, "s": "10", "yes": true, "none": null, "list": [1, 2],
...             "rows": [{"id": 1, "name": "x"}, {"id": 2, "name": "ab"}]}


*** Test Cases ***
Text Is Converted By The Schema
    [Template]    Argument Should Arrive As
    count    2    2
    count    2.0    2
    count    two    "two"
    count    2.5    "2.5"
    ratio    2.5    2.5
    ratio    1,5    "1,5"
    ratio    nan    "nan"
    flag    true    true
    flag    True    true
    flag    1    "1"
    maybe_count    None    null
    maybe_count    null    null
    maybe_count    7    7
    level    1    1
    level    auto    "auto"
    numbers    [1, 2]    [1, 2]
    numbers    ["1", "x"]    [1, "x"]
    switches    {"a": true}    {"a": true}
    switches    {'a': True}    {"a": true}
    switches    ${{ {"a": "false"} }}    {"a": false}
    point    ${{ {"x": "3", "label": "007"} }}    {"x": 3, "label": "007"}
    zip    007    "007"
    zip    123    "123"
    zip    {"a": 1}    "{\\"a\\": 1}"
    zip    None    "None"
    zip    ${123}    123
    anything    2    "2"
    anything    null    "null"
    unlisted    2    "2"

Exact JSON Bypasses The Schema
    Call Tool    echo    count:="2"    maybe_text:=null
    Get Result Text    ==    {"count": "2", "maybe_text": null}
    Call Tool With JSON    echo    {"count": "2", "zip": 7, "point": {"x": null}}
    Get Result Text    ==    {"count": "2", "zip": 7, "point": {"x": null}}
    Run Keyword And Expect Error    zip:= takes JSON*    Call Tool    echo    zip:=abc
    Run Keyword And Expect Error    *can't be sent as JSON*    Call Tool    echo    ratio=${{float("nan")}}

None For A Nullable String Is Ambiguous
    Run Keyword And Expect Error    *Write maybe_text:=null for null, or maybe_text:="None" for the text.
    ...    Call Tool    echo    maybe_text=None

Only What Is Given Is Sent Whatever Its Name
    Call Tool    echo    name=x    timeout=5    self=1
    Get Result Text    ==    {"name": "x", "timeout": 5, "self": 1}

A Misspelt Tool Or Argument Gets The Nearest Name
    Run Keyword And Expect Error    *Unknown tool: ecko\nIt lists no tool 'ecko'. Did you mean 'echo'?    Call Tool    ecko
    Connect To MCP Server    python    ${SHOP}
    Run Keyword And Expect Error    *has no argument 'nmae'. Did you mean 'name'?*    Call Tool    get_product    nmae=mug

Mistakes In The Command Are Named
    [Template]    Connecting Should Fail
    *is a whole command line in one cell*    python server.py
    Program 'no-such-program' was not found on PATH.    no-such-program
    *is a file, but not a program*    ${AWKWARD}
    *start it with http://.    localhost:3002/mcp
    There is no option 'tiemout'. Did you mean 'timeout'?*    python    x.py    tiemout\=5s
    There is no option 'header'. Did you mean 'headers'?*    python    x.py    header\=x
    The folder 'nowhere', given as cwd, does not exist.    python    cwd=nowhere
    *is a URL, so this can't apply: env.    http://127.0.0.1/mcp    env={"A": "b"}
    *is a command, so this can't apply: headers.*    python    token=abcdefgh
    *is not a valid http:// or https:// URL.    ws://127.0.0.1/mcp
    Argument env must be a dictionary*    python    env=A=b
    Argument strict is 'nope': expected True or False.    python    strict=nope
    Argument protocol is '2025': expected auto or one of *    python    protocol=2025
    Argument timeout is '0': expected a time above zero*    python    timeout=0
    *holds '<secret>'*    python    env={"A": "Bearer <secret>"}
    A connection with the alias 'awkward' is open already.    python    alias=awkward

A Program Gets Its Arguments And Only The Default Environment
    Set Environment Variable    ONLY_IN_ROBOT    yes
    Run Keyword And Expect Error    *\n*?'--port=3', 'mode=fast', 'header=1'? None 5
    ...    Connect To MCP Server    python    -c
    ...    import os, sys; sys.exit(f"{sys.argv[1:]} {os.getenv('ONLY_IN_ROBOT')} {os.getenv('GIVEN')}")
    ...    --port=3    mode=fast    ${{["header=1"]}}    env={"GIVEN": 5}

A Config File Is Read As A Host Would
    Connect To MCP Server From Config    ${EXAMPLES}/mcp.json    shop
    Tool Should Exist    add

Expected Errors Cannot Pass By Accident
    VAR    ${refusal}    {"error": {"code": -32000, "message": "Busy"}}
    Call Tool And Expect Error    -32000: Bus?    answer    with:=${refusal}
    Get Result Value    $.code    ==    -32000
    Call Tool And Expect Error    -32000: *    answer    with:=${refusal}
    Call Tool And Expect Error    REGEXP:-32000: B.+    answer    with:=${refusal}
    Call Tool And Expect Error    *gone*    gone
    Run Keyword And Expect Error    *but got another*Busy    Call Tool And Expect Error    Idle    answer    with:=${refusal}
    Run Keyword And Expect Error    *but tools/call 'echo' * succeeded*    Call Tool And Expect Error    *    echo
    Run Keyword And Expect Error    *only a pattern that names it*    Call Tool And Expect Error    *    ecko
    Run Keyword And Expect Error    *breaks MCP*    Call Tool And Expect Error    *    answer    with:={"result": {}}
    Connect To MCP Server    python    ${AWKWARD}    no-list
    Run Keyword And Expect Error    *The list is needed*    Call Tool And Expect Error    *    echo
    Connect To MCP Server    python    ${AWKWARD}
    Run Keyword And Expect Error    *exited with code 3*    Call Tool And Expect Error    *    act    what=crash

Assertions Hold Where They Should
    [Setup]    Call Tool With JSON    echo    ${SAMPLE}
    [Template]    Get Result Value
    $.n    ==    36
    $.n    ==    36.0
    $.n    >    9
    $.s    ==    10
    $.s    >    9
    $.yes    ==    true
    $.none    ==    null
    $.list    ==    [1, 2]
    $.list    contains    2
    $.rows[?@.id==2].name    ==    ab
    $.rows[?@.id==2].name    !=    a
    $.rows[*].id    ==    [1, 2]

Assertions Fail Where They Should
    [Setup]    Call Tool With JSON    echo    ${SAMPLE}
    [Template]    Assertion Should Fail
    $.n of tools/call 'echo' on server 'awkward' should be 35, but is 36.    $.n    ==    35
    *should be 1 (integer), but is true (boolean).    $.yes    ==    ${1}
    *should be 10 (integer), but is '10' (string).    $.s    ==    ${10}
    *should not be 36*    $.n    !=    36.0
    *but is no number: true.    $.yes    >    0
    The path $.nope matches nothing*    $.nope    !=    1
    The path * matches nothing*    $.rows[?@.id==9]
    *is not a valid JSONPath*    $.[
    *should not be 1, but is 1.*$.rows?0?.id*    $.rows[*].id    !=    1
    *can't compare integer 36 with string 'x'.    $.n    !=    x
    *can't compare string '10' with integer 10. To use a number as text*    $.s    !=    ${10}
    *can't compare boolean true with integer 1.    $.yes    !=    1
    *can't compare integer 2 with boolean true.    $.list    not contains    ${True}
    *should not contain 'a', but is 'ab'.*    $.rows[?@.id==2].name    not contains    a
    *needs an expected value*    $.n    ==
    *same outcome for any value.    $.s    contains    ${EMPTY}
    *assert nothing*    $.n    then    value + 1
    *can't compare integer 36 with string '3'.    $.n    contains    3

A Message Of Our Own Comes First
    Call Tool With JSON    echo    ${SAMPLE}
    Run Keyword And Expect Error    Mine {too}\n*should be 1*    Get Result Value    $.n    ==    1    message=Mine {too}

A Subset Shows Each Difference
    Call Tool With JSON    echo    ${SAMPLE}
    Result Should Match    {"n": 36, "rows": [{"id": 1}, {"name": "ab"}]}
    Run Keyword And Expect Error
    ...    *does not match:\n*$.yes: expected 1, got true\n*$.rows?1?.size: expected 3, but it is missing
    ...    Result Should Match    {"yes": 1, "rows": [{}, {"size": 3}]}

A Result Without Text Has No Text To Assert On
    Call Tool    answer    with:={"result": {"content": [{"type": "audio", "data": "AAEC", "mimeType": "audio/wav"}]}}
    Run Keyword And Expect Error    *has no text*    Get Result Text    not contains    error
    Run Keyword And Expect Error    *has no image. It has: audio.    Get Result Content    image
    Get Result Content    audio    size    ==    3
    ${path}=    Save Result Content    audio    sounds/beep.wav
    ${saved}=    Get Binary File    ${path}
    Should Be Equal    ${saved}    \x00\x01\x02    type=bytes

Leaves A Result A Switch A Timeout And Events Behind
    Call Tool    flood    count:=1    log=from the test before
    Wait For Server Stderr    from the
    Connect To MCP Server    python    ${AWKWARD}    alias=other
    Set MCP Timeout    1ms

The Next Test Sees None Of Them
    Run Keyword And Expect Error    There is no result to look at*    Get Result Text
    Run Keyword And Expect Error    No open connection has the alias 'other'*    Switch MCP Connection    other
    Get Notifications    message    ==    []
    Get Server Stderr    not contains    before
    Run Keyword And Expect Error    *did not write 'before' on stderr within*    Wait For Server Stderr    before    50ms
    Connection Should Be Usable

The Latest Result Belongs To Its Connection And Its Call
    ${first}=    Call Tool    echo    count=1
    Connect To MCP Server    python    ${AWKWARD}    alias=other
    Run Keyword And Expect Error    There is no result*    Get Result Text
    Disconnect From MCP Server
    Get Result Value    $.count    ==    1
    Run Keyword And Expect Error    *Unknown tool*    Call Tool    gone
    Run Keyword And Expect Error    There is no result*    Get Result Text
    Get Result Value    $.count    ==    1    result=${first}

A Wait Consumes What It Matched
    Call Tool    flood    count:=2    log=ticket 1, ticket 2
    Wait For Notification    message    params={"data": 1}
    ${first}=    Wait For Notification    notifications/message
    Should Be Equal    ${first.params.data}    ${0}
    Run Keyword And Expect Error    *did not send notifications/message within*    Wait For Notification    message    50ms
    Wait For Server Stderr    ticket \\d
    ${second}=    Wait For Server Stderr    ticket (\\d)
    Should Be Equal    ${second}    2
    Run Keyword And Expect Error    *did not write*    Wait For Server Stderr    ticket    50ms


*** Keywords ***
Argument Should Arrive As
    [Arguments]    ${name}    ${typed}    ${json}
    Call Tool    echo    ${name}=${typed}
    Get Result Text    ==    {"${name}": ${json}}

Connecting Should Fail
    [Arguments]    ${error}    @{cells}    &{options}
    Run Keyword And Expect Error    ${error}    Connect To MCP Server    @{cells}    &{options}

Assertion Should Fail
    [Arguments]    ${error}    @{cells}
    Run Keyword And Expect Error    ${error}    Get Result Value    @{cells}
