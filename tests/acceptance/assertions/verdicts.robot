*** Settings ***
Documentation       Each keyword that asserts follows docs/assertions.md. tests/assertions has the rules themselves.

Resource            ../client/awkward.resource

Suite Setup         Connect To Awkward Server


*** Variables ***
${ROWS}         [{\\"id\\": 1}]
${WRAPPED}      {"result": {"content": [{"type": "text", "text": "${ROWS}"}], "structuredContent": {"content": "${ROWS}"}}}
${FAILED}       {"result": {"isError": true, "content": [{"type": "text", "text": "failed with"}, {"type": "text", "text": "status 500"}]}}


*** Test Cases ***
A Leaked Note Is Noticed
    Call Tool    echo    note:={"id": "n7"}
    Run Keyword And Expect Error    *should not contain 'n7'*    Get Result Value    $.note    not contains    n7
    Run Keyword And Expect Error    *should not contain 'n7', but does at*    Result Should Not Contain    n7
    Run Keyword And Expect Error    *but $.note.id is 'n7'.    Result Should Not Have    $.note.id

A Server That Leaks Nothing Passes
    Call Tool    echo    notes:=[]
    Get Result Value    $.notes[*].id    not contains    n7
    Result Should Not Contain    n7
    Result Should Not Have    $.notes[?@.id == "n7"]
    Run Keyword And Expect Error    *matches nothing*    Get Result Value    $.ntoes[*].id    not contains    n7

A Backslash That Robot Drops Is Refused Where Something Must Be Absent
    Call Tool    echo    log=DROP TABLE $15
    Run Keyword And Expect Error    Robot drops the backslash*    Result Should Not Contain    REGEXP:\bDROP\b
    Run Keyword And Expect Error    Robot drops the backslash*    Get Result Text    not contains    REGEXP:\$[0-9]
    Run Keyword And Expect Error    Robot drops the backslash*    Result Should Not Contain    C:\Users
    Run Keyword And Expect Error    Robot drops the backslash*    Tool Should Not Exist    REGEXP:\becho\b
    Run Keyword And Expect Error    *should not contain*    Result Should Not Contain    REGEXP:\\bDROP\\b
    Result Should Not Contain    REGEXP:\\bTAB\\b\n\x41\${x}
    Result Should Not Contain    \$16

Null Does Not End A Wait For Another State
    Set MCP Timeout    0.3s
    Run Keyword And Expect Error    *The value is null*    Call Tool Until    $.state    !=    pending    echo    state:=null

Keywords That Call Take A Source Too
    Call Tool Until    $[0].id    ==    1    answer    source:text    with:=${WRAPPED}
    ${ids}=    Collect Tool Pages    $[*].id    answer    source:text    with:=${WRAPPED}
    Should Be Equal    ${ids}    [1]    type=list
    Run Keyword And Expect Error    'text' is neither name=value*    Collect Tool Pages    $    wire    text

An Error And An Earlier Result Can Be Searched
    ${earlier}=    Call Tool    echo    zip=n7
    Call Tool And Expect Error    failed*500    answer    with:=${FAILED}
    Result Should Not Contain    n7
    Run Keyword And Expect Error    *should not contain 500*    Result Should Not Contain    ${500}
    Run Keyword And Expect Error    *should not contain 'n7'*    Result Should Not Contain    n7    result=${earlier}

A Secret Is Looked For By Its Value
    ${key}=    Evaluate    robot.api.types.Secret("k-" + "51f0c9e2")
    Call Tool    echo    zip=${key}
    Run Keyword And Expect Error    *should not contain*but does at $.content*    Result Should Not Contain    ${key}

A Path Goes Into The JSON Text
    Call Tool    answer    with:=${WRAPPED}
    Get Result Value    $[0].id    ==    1    source=text
    Result Should Match    [{"id": 1}]    source=text
    Result Should Not Have    $[*].secret    source=text
    Run Keyword And Expect Error    *source=text*    Get Result Value    $[0].id
    Run Keyword And Expect Error    *'txet'*    Get Result Value    $.content    source=txet

Only True Validates
    Call Tool    echo    n:=[1]    rows:=[{"id": 1, "tags": []}]
    Run Keyword And Expect Error    *gives str*    Get Result Value    $.n    validate    "len(value) == 2"
    Run Keyword And Expect Error    *gives generator*    Get Result Value    $.n    validate    (n > 5 for n in value)
    Run Keyword And Expect Error    *but not for that match*
    ...    Get Result Value    $.rows[?@.id==1].tags    validate    len(value) > 0
    Get Result Value    $.rows[?@.id==1].id    validate    len(value) == 1
    Get Result Value    $.rows[?@.id==1].tags    validate    all(tags == [] for tags in matches)
    Get Result Content    text    ${None}    validate    value.type == "text"

Every Spelling Of An Operator Works
    [Setup]    Call Tool    echo    zip=abc
    [Template]    Get Result Value
    $.zip    should be    abc
    $.zip    inequal    ab
    $.zip    *=    b
    $.zip    ^=    a
    $.zip    should end with    c

Brackets In An Expected Error Are Text
    Run Keyword And Expect Error    *but got another*    Call Tool And Expect Error    *[403]*    answer    with:=${FAILED}
    Call Tool And Expect Error    GLOB:failed*[45]00    answer    with:=${FAILED}

The First Page Does Not Pass For All
    Run Keyword And Expect Error    *$.total_pages suggests*
    ...    Collect Tool Pages    $.numbers    echo    numbers=[1]    total_pages:=3

Listing Tools Replaces The Latest Result
    Call Tool    echo    zip=1
    Tool Should Exist    echo
    Get Result Text    contains    zip
    List Tools
    Run Keyword And Expect Error    *has no text*    Get Result Text    contains    zip
    Get Result Value    $.tools[*].name    contains    echo

A Pattern Finds A Tool That Should Not Exist
    Run Keyword And Expect Error    *lists the tool 'echo', but should not.    Tool Should Not Exist    ec*
    Tool Should Not Exist    ec
    Get Tool Names    not contains    ec

A Malformed Tool Is Among The Names
    Connect To MCP Server    python    ${AWKWARD}    malformed-tool    strict=False
    Run Keyword And Expect Error    *should not contain 'broken'*    Get Tool Names    not contains    broken

Waiting Follows The Same Rules
    Set MCP Timeout    1s
    Run Keyword And Expect Error    It still doesn't hold*should not contain 'n7'*
    ...    Call Tool Until    $.note    not contains    n7    echo    note:={"id": "n7"}

A Pattern That Explodes Ends At The Timeout
    VAR    ${pattern}    ^(a|aa)+$
    VAR    ${text}    ${{"a" * 80}}!
    Call Tool    answer    with:={"result": {"content": [{"type": "text", "text": "${text}"}]}}    log=${text}
    Wait For Server Stderr    (?=a+!)
    Set MCP Timeout    1s
    Run Keyword And Expect Error    *gave no answer within the timeout of 1 s*    Get Result Text    matches    ${pattern}
    Run Keyword And Expect Error    *gave no answer within the timeout of 1 s*    Get Result Match    ${pattern}
    Run Keyword And Expect Error    *gave no answer within the timeout of 1 s*    Wait For Server Stderr    ${pattern}
    Connection Should Be Usable

Notifications Are Searched In Depth
    Call Tool    wire    lines:=[{"jsonrpc": "2.0", "method": "notifications/com.example/tick", "params": {"of": "n7"}}]
    Run Keyword And Expect Error    *should not contain 'n7'*    Get Notifications    ${None}    not contains    n7

A Notification That A Wait Consumed Is Still Searched
    Call Tool    wire    lines:=[{"jsonrpc": "2.0", "method": "notifications/com.example/tick", "params": {"of": "n7"}}]
    Wait For Notification    notifications/com.example/tick
    Get Notifications    ${None}    ==    []    consumed=False
    Get Notifications    ${None}    validate    value[0].params.of == "n7"    consumed=True
    Run Keyword And Expect Error    *add consumed=False*    Get Notifications    ${None}    ==    []
    Run Keyword And Expect Error    *add consumed=False*    Get Notifications    ${None}    validate    len(value) == 0
    Run Keyword And Expect Error    *should not contain 'n7'*    Get Notifications    ${None}    not contains    n7

An Earlier Result Is Not Searched In Place Of A Tool
    ${result}=    Call Tool    echo    zip=1
    Tool Should Exist    echo
    Get Tool Names    contains    echo
    Result Should Not Contain    inputSchema
    Get Tool    echo
    Run Keyword And Expect Error    What Get Tool returns is no result*    Result Should Not Contain    inputSchema
    Result Should Not Contain    inputSchema    result=${result}
    Get Result Text    contains    zip

An Earlier Result Is Not Searched After Any Keyword That Fetches Data
    [Template]    Search Should Be Refused After
    Get Server Info
    Get Server Stderr
    Get Notifications
    Get Tool Names
    Wait For Server Stderr    fetched
    Wait For Notification    notifications/com.example/tick

A Keyword That Asserts Or Reads The Result Leaves It Searchable
    Call Tool    echo    zip=1
    Get Server Stderr    not contains    n7
    Get Notifications    assertion_operator=not contains    assertion_expected=n7
    Get Result Text
    Result Should Not Contain    n7
    Start Tool Call    echo    zip=1
    Wait For Tool Call
    Result Should Not Contain    n7

What A Fake Got Can Be Searched
    ${fake}=    Start Fake Stdio Server
    Connect To MCP Server    ${fake}
    ${result}=    Call Tool    calculator_add    a=1    b=4711
    ${request}=    Wait For Fake Request    ${fake}    calculator_add
    Run Keyword And Expect Error    What Wait For Fake Request returns*    Result Should Not Contain    4711
    Run Keyword And Expect Error    *should not contain '4711'*    Result Should Not Contain    4711    result=${request}
    ${requests}=    Get Fake Requests    ${fake}
    Run Keyword And Expect Error    *should not have*    Result Should Not Have    $..b    result=${requests}
    Result Should Not Contain    wholesale    result=${requests}
    Result Should Not Have    $..password    result=${requests}
    Run Keyword And Expect Error    *only JSON values*    Result Should Not Contain    n7    result=${{[$result]}}

A List Of Tools Should Not Exist
    Run Keyword And Expect Error    *lists the tool 'echo'*    Tool Should Not Exist    ${{["drop", "echo"]}}
    Tool Should Not Exist    ${{["drop", "delete*"]}}

A Slip In Typed JSON Is Refused
    Call Tool    echo    zip=1
    Run Keyword And Expect Error    *expected has a key twice*    Result Should Match    {"zip": "2", "zip": "1"}
    Run Keyword And Expect Error    *meta has two texts with no comma*    Set Request Meta    {"a": ["b" "c"]}

A Mistake Is Told What To Write
    Call Tool    echo    zip=1    log=[INFO] up (1)
    Run Keyword And Expect Error    There is no operator 'not matches'. There are: ==, *    Get Result Text    not matches    a
    Run Keyword And Expect Error    *taken for an option*    Get Result Text    contains    result=5
    Run Keyword And Expect Error    *To use a number as text*    Get Result Text    contains    ${1}
    Run Keyword And Expect Error    *For text, use Get Result Text*    Result Should Match    Hel*
    Wait For Server Stderr    (?=.INFO. up)
    Run Keyword And Expect Error    *this is a regular expression*    Wait For Server Stderr    up (1)    0.1s

Coloured Stderr Is Searched As It Reads
    Call Tool    echo    log=\x1b[31mERROR\x1b[0m: db down
    Wait For Server Stderr    db down
    Run Keyword And Expect Error    *should not contain*    Get Server Stderr    not contains    ERROR: db down

A Traceback That Was Dropped Is Not Taken For None
    Call Tool    echo    log=Traceback
    Call Tool    act    what=stderr
    Wait For Server Stderr    the end
    Run Keyword And Expect Error    *gets no verdict*    Get Server Stderr    not contains    Traceback
    Get Server Stderr    contains    the end

The Next Test Has Its Verdict Again
    Get Server Stderr    not contains    Traceback


*** Keywords ***
Search Should Be Refused After
    [Arguments]    ${keyword}    @{arguments}
    Call Tool    wire    lines:=[{"jsonrpc": "2.0", "method": "notifications/com.example/tick"}]
    Call Tool    echo    log=fetched
    Run Keyword    ${keyword}    @{arguments}
    Run Keyword And Expect Error    What ${keyword} returns is no result*    Result Should Not Contain    n7
    Run Keyword And Expect Error    What ${keyword} returns is no result*    Result Should Not Have    $.n7
