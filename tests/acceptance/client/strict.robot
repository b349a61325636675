*** Settings ***
Documentation       Each kind of breach fails under its own id, and what the specification allows passes.

Resource            scripted.resource


*** Variables ***
${IMAGE}        {"type": "image", "mimeType": "image/png", "data": "data:image/png;base64,AAAA"}
${AUDIO}        {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"}
${LINK}         {"type": "resource_link", "name": "a", "uri": "a://b"}
${PROGRESS}     {"method": "notifications/progress", "params": {"progressToken": "TOKEN", "progress": 1}}
${LOG}          {"method": "notifications/message", "params": {"level": "info", "data": "hi"}}
${CHANGE}       {"method": "notifications/tools/list_changed"}
${ON_STREAM}    "params": {"_meta": {"io.modelcontextprotocol/subscriptionId": "LISTEN"}}
${SAMPLING}     "method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 1, "tools": []}
${BY_URL}       "method": "elicitation/create",
...             "params": {"mode": "url", "message": "Go", "url": "https://example.com", "elicitationId": "e"}
${NESTED}       "method": "elicitation/create", "params": {"message": "Where?",
...             "requestedSchema": {"type": "object", "properties": {"address": {"type": "object"}}}}
${FORM}         "method": "elicitation/create",
...             "params": {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}
${PING}         {"id": 0, "method": "ping"}
${CANCEL}       {"method": "notifications/cancelled", "params": {"requestId": 0}}
${ASKING}       "resultType": "input_required", "inputRequests"


*** Test Cases ***
Null For An Optional Field Of A Tool Is A Breach
    [Template]    Should Breach Unless Tolerated
    FOR    ${field}    IN    title    annotations    outputSchema    _meta
        null-field    $.${field} should be    2025-06-18    {"tool": {"${field}": null}}
    END

Null For An Optional Field Of A Result Is A Breach
    [Template]    Should Breach Unless Tolerated
    null-field    $.nextCursor should be a string, but is null
    ...    2024-11-05    {"answers": {"tools/list": {"tools": [], "nextCursor": null}}}
    null-field    $._meta should be    2026-07-28    {}    "result": {"content": [], "_meta": null}
    null-field    $.structuredContent    2025-11-25    {}    "result": {"content": [], "structuredContent": null}
    null-field    whose params is null    2025-11-25    {}    "before": [{"method": "notifications/x", "params": null}]

Content Is Held To Its Revision
    [Template]    Should Breach Unless Tolerated
    base64    $.content[0].data should be base64    2025-11-25    {}    "result": {"content": [${IMAGE}]}
    newer-content    'audio', which came in 2025-03-26    2024-11-05    {}    "result": {"content": [${AUDIO}]}
    newer-content    'resource_link'    2024-11-05    {}    "result": {"content": [${LINK}]}
    uri    with a scheme    2025-11-25    {}    "result": {"content": [{"type": "resource_link", "name": "a", "uri": "b"}]}
    result-type    $.resultType is null    2026-07-28    {}    "result": {"content": [], "resultType": null}
    surrogate    .text holds half a surrogate pair (U+D83D)    2025-11-25    {}
    ...    "result": {"content": [{"type": "text", "text": "\\ud83d"}]}

A Notification Needs A Reason
    [Template]    Should Breach Unless Tolerated
    stray-progress    a token that no request had    2025-11-25    {}    "before": [${PROGRESS.replace("TOKEN", "x")}]
    stray-progress    already answered    2025-11-25    {}    "after": [${PROGRESS}]
    progress-order    progress 1 after 1    2025-11-25    {}    "before": [${PROGRESS}, ${PROGRESS}]
    undeclared-log    without declaring the capability logging    2024-11-05    {}    "before": [${LOG}]
    undeclared-change    without declaring tools.listChanged    2025-06-18    {}    "before": [${CHANGE}]
    stray-log    no request that asks for them    2026-07-28    {"capabilities": {"logging": {}}}    "after": [${LOG}]
    stray-change    without the id of a subscriptions/listen    2026-07-28    {${LISTS}}    "before": [${CHANGE}]
    stray-change    did not ask for it    2026-07-28    {${LISTS}}
    ...    "before": [{"method": "notifications/prompts/list_changed", ${ON_STREAM}}]
    stray-cancel    cancelled something other    2026-07-28    {}
    ...    "before": [{"method": "notifications/cancelled", "params": {"requestId": "x"}}]
    stateless-request    which MCP 2026-07-28 forbids    2026-07-28    {}    "before": [{"id": 1, "method": "ping"}]

What The Revision Allows Is Fine
    [Template]    Should Be Fine
    2025-03-26    {"tool": {"outputSchema": {"type": "object", "required": ["a"]}, "title": null}}
    2025-03-26    {}    "before": [${CHANGE}]    "result": {"content": [${AUDIO}]}
    2025-06-18    {${LISTS}}    "before": [${CHANGE}, ${PROGRESS}]    "result": {"content": [${LINK}]}
    2026-07-28    {${LISTS}}    "before": [{"method": "notifications/tools/list_changed", ${ON_STREAM}}]
    2026-07-28    {"capabilities": {"logging": {}}}    "before": [${LOG}]
    2026-07-28    {"tool": {"outputSchema": {"type": "null"}}}    "result": {"content": [], "structuredContent": null}

A Request For What The Client Did Not Offer Is A Breach
    FOR    ${request}    ${id}    ${words}    IN
    ...    ${SAMPLING}    unoffered-request    capabilities={"sampling": {"tools": {}}}
    ...    ${BY_URL}    unoffered-request    capabilities={"elicitation": {"url": {}}}
    ...    ${NESTED}    nested-form    .address is nested
        Connect To Script    2025-11-25    capabilities={"sampling": {}, "elicitation": {}}
        Should Breach    ${id}    ${words}    Play    "before": [{"id": 1, ${request}}]
        Connect To Script    2026-07-28    capabilities={"sampling": {}, "elicitation": {}}
        Should Breach    ${id}    ${words}    Play    "result": {${ASKING}: {"q": {${request}}}}
    END

A Refused Request Uses Up Its Queued Answer
    FOR    ${request}    ${id}    IN    ${BY_URL}    unoffered-request    ${NESTED}    nested-form
        Connect To Script    2025-11-25    capabilities={"elicitation": {}}
        Queue Elicitation Answer
        Should Breach    ${id}    ${EMPTY}    Play    "before": [{"id": 1, ${request}}]
        Connect To Script    2026-07-28    capabilities={"elicitation": {}}
        Queue Elicitation Answer
        Queue Elicitation Answer
        Should Breach    ${id}    ${EMPTY}    Play    "result": {${ASKING}: {"q": {${request}}, "r": {${request}}}}
    END
    Queue Elicitation Answer    decline
    Play    "result": {${ASKING}: {"q": {${FORM}}}}
    Get Result Value    $.q.action    ==    decline

A Server Names Its Own Requests Once And Cancels No Others
    [Template]    Should Breach Unless Tolerated
    reused-id    the id of an earlier one    2025-11-25    {}    "before": [${PING}, ${PING}]
    stray-cancel    that it never sent    2024-11-05    {}    "before": [${CANCEL}]

A Server Is Not Blamed For What It Cannot Know Or We Cannot See
    Should Be Fine    2025-11-25    {}    "before": [${PING}, ${CANCEL}]
    Connect To Script Over HTTP    2025-11-25
    Play    "before": [${CANCEL}, ${PING}]
    Play    "before": [${PING}]

A Tolerated Request Is Answered
    Connect To Script    2026-07-28    capabilities=elicitation    tolerate=nested-form
    Queue Elicitation Answer    accept    address={"street": "Mill Lane"}
    Play    "result": {${ASKING}: {"q": {${NESTED}}}}
    Get Result Value    $.q.content.address.street    ==    Mill Lane

A Tool Is Held To The Rules For Headers
    Should Breach Unless Tolerated    header-annotation    misuses x-mcp-header    2026-07-28
    ...    {"tool": {"inputSchema": {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": ""}}}}}

An Unknown Revision Fails Even When Not Strict
    Run Keyword And Expect Error    *initialize with 2020-01-01*\nBreach: unknown-revision
    ...    Connect To Script    2020-01-01    strict=False

A Task Without Its Times Is A Breach
    Connect To Script    2026-07-28    capabilities=tasks
    Should Breach    missing-field    $.createdAt is missing
    ...    Play    "result": {"resultType": "task", "taskId": "t", "status": "working"}

An Empty Request For Input Is A Breach
    Connect To Script    2026-07-28
    Should Breach    empty-input-required    no requestState    Play    "result": {${ASKING}: {}}

Over A Hundred Completions Are A Breach
    Connect To Script    2024-11-05    {"answers": {"completion/complete": {"completion": {"values": ${{json.dumps(["a"] * 101)}}}}}}
    Should Breach    too-many-completions    has 101 items    Send MCP Request    completion/complete

A List Of Tools Is Judged Whoever Asks For It
    Connect To Script    2025-11-25    {"tool": {"description": 5}}
    Should Breach    wrong-type    $.tools[0].description    Send MCP Request    tools/list

A Batch Gets All Its Answers
    FOR    ${connect}    IN    Connect To Script    Connect To Script Over HTTP
        Run Keyword    ${connect}    2025-03-26
        Send Raw MCP Message
        ...    [{"jsonrpc": "2.0", "id": "a", "method": "ping"}, {"jsonrpc": "2.0", "id": "b", "method": "nothing"}]
        Get Result Value    $[*].id    ==    ["a", "b"]
        Get Result Value    $[1].error.code    ==    -32601
        Play
    END

A Server That Asks For Time Gets It Until The Timeout
    Connect To Script    2026-07-28
    Play    "busy": 2.5
    Set MCP Timeout    1s
    Run Keyword And Expect Error    *did not answer tools/call 'play' within 1 s.\nIt kept answering input_required*
    ...    Play    "busy": 60

Output That Fits Is Fine
    [Template]    Output Should Be Fine
    2025-11-25    {"multipleOf": 0.01}    19.99
    2025-11-25    {"type": "integer"}    12.0
    2025-11-25    {"pattern": "^\\\\p{L}+$"}    "Ünï"
    2025-11-25    {"pattern": "^(?<y>[0-9]{4})$"}    "2026"
    2025-11-25    {"pattern": "^a[^]b$"}    "a b"
    2025-06-18    {"items": [{"type": "string"}, {"type": "integer"}]}    ["a", 1]

Output That Does Not Fit Has The Id Of Its Problem
    [Template]    Output Should Breach
    output-format    $.a    {"format": "date-time"}    "2026-01-02T03:04:05"
    output-schema    does not match    {"pattern": "^\\\\d{5}$"}    "12345\\n"
    output-schema    does not match    {"pattern": "^\\\\d{5}$"}    "١٢٣٤٥"
    output-schema    does not match    {"pattern": "^(\\\\w+\\\\s?)*$"}    "${{"a" * 69}}!"
    invalid-schema    the schema itself is invalid    {"items": [{"type": "string"}]}    ["a"]
    invalid-schema    which it doesn't hold    {"$ref": "#/nowhere"}    1

Output That We Cannot Judge Is Named As Our Limit
    Connect To Tool With Output    2025-11-25    {"$ref": "other.json"}
    Run Keyword And Expect Error    *a limit of ours*\nThis is no breach. *tolerate=unjudged-output    Play Output    1
    Connect To Tool With Output    2025-11-25    {"$ref": "other.json"}    tolerate=unjudged-output
    Play Output    1

A Tolerated Breach Hides No Other In The Same Message
    Connect To Script    2025-11-25    tolerate=null-field,surrogate
    Should Breach    base64    $.content[1].data
    ...    Play    "result": {"content": [{"type": "text", "text": null}, ${IMAGE}]}
    Should Breach    undeclared-log    logging    Play    "before": [${LOG.replace('"info"', 'null')}]
    Connect To Tool With Output    2025-11-25    {"items": {"type": "string", "format": "date"}}    tolerate=output-schema
    Should Breach    output-format    $.a[1]    Play Output    [5, "today"]
    Connect To Tool With Output    2025-11-25    {"items": {"type": "string"}}    tolerate=surrogate
    Play Output    ["\\ud83d"]
    Should Breach    output-schema    $.a[1]    Play Output    ["\\ud83d", 5]
    Connect To Tool With Output    2025-11-25    {}    tolerate=null-field
    Should Breach    missing-output    no structured content
    ...    Play    "result": {"content": [], "structuredContent": null}

One Failure Gives Every Id Of A Result
    Connect To Script    2024-11-05
    Should Breach    base64,newer-content    tolerate=base64,newer-content
    ...    Play    "result": {"content": [${IMAGE}, ${AUDIO}]}

What A Suite Does With A Definition Is Not Held Against The Server
    Connect To Script    2025-11-25    {"tool": {"icons": [{"src": "https://example.com/i.png"}]}}
    ${tools}=    List Tools
    Play
    ${tool}=    Get Tool    play
    Evaluate    $tool.icons.append(None)
    Play

A Tool With A Tolerated Flaw Is Still Listed
    Connect To Script    2025-11-25    {"tool": {"title": null, "description": 5}}    tolerate=${{["null-field", "wrong-type"]}}
    ${tools}=    List Tools
    Should Be Equal    ${tools}[0][name]    play

The Setting Holds Unless The Keyword Says Otherwise
    VAR    ${RFMCP_TOLERATE}    base64    scope=TEST
    Connect To Script    2025-11-25
    Play    "result": {"content": [${IMAGE}]}
    Connect To Script    2025-11-25    tolerate=${EMPTY}
    Should Breach    base64    data    Play    "result": {"content": [${IMAGE}]}

Every Connecting Keyword Refuses An Unknown Id
    [Template]    Run Keyword And Expect Error
    Argument tolerate *no breach has the id 'nul-feild'. The nearest is 'null-field'.
    ...    Connect To MCP Server    python    ${SCRIPTED}    tolerate=junk,nul-feild
    *The nearest is 'null-field'.    Connect To MCP Handlers    ${SCRIPTED}:server    tolerate=null
    *The nearest is 'base64'.
    ...    Connect To MCP Server From Config    ${CURDIR}/../../../docs/examples/mcp.json    shop    tolerate=b64
    *'http-body' can't be tolerated*    Connect To MCP Server    python    ${SCRIPTED}    tolerate=http-body


*** Keywords ***
Connect To Tool With Output
    [Arguments]    ${revision}    ${schema}    &{options}
    VAR    ${script}    {"tool": {"outputSchema": {"type": "object", "properties": {"a": ${schema}}}}}
    Connect To Script    ${revision}    ${script}    &{options}

Play Output
    [Arguments]    ${value}
    Play    "result": {"content": [], "structuredContent": {"a": ${value}}}

Output Should Be Fine
    [Arguments]    ${revision}    ${schema}    ${value}
    Connect To Tool With Output    ${revision}    ${schema}
    Play Output    ${value}

Output Should Breach
    [Arguments]    ${id}    ${words}    ${schema}    ${value}
    Connect To Tool With Output    2025-11-25    ${schema}
    ${error}=    Run Keyword And Expect Error    *\nBreach: ${id}. *    Play Output    ${value}
    Should Contain    ${error}    ${words}
    Connect To Tool With Output    2025-11-25    ${schema}    tolerate=${id}
    Play Output    ${value}
