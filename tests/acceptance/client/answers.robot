*** Settings ***
Documentation       What may stand for the answer to a request, and what a tolerated breach may not hide.

Resource            scripted.resource


*** Variables ***
${TASKS}        "capabilities": {"tasks": {"requests": {"tools": {"call": {}}}}}
${AS TASK}      ${TASKS}, "tool": {"execution": {"taskSupport": "required"}}
${TIMES}        "createdAt": "2027-01-01T00:00:00Z", "lastUpdatedAt": "2027-01-01T00:00:00Z", "ttl": null
${WORKING}      {"taskId": "a", "status": "working", ${TIMES}}
${UNREADABLE}   *can't be read, even with its breach tolerated*


*** Test Cases ***
An Error For A Notification Is No Answer To The Next Request
    FOR    ${code}    IN    -32601    -32600
        VAR    ${script}    {"to_initialized": {"code": ${code}, "message": "No"}}
        Connect To Script    2025-11-25    ${script}    tolerate=stray-answer
        Tool Should Exist    play
        Should Breach    stray-answer    probably for a notification    Connect And List    ${script}
    END

An Error With No Id Answers Only A Request That Could Not Be Read
    Connect To Script    2025-11-25    {"quirk": "errors-without-id"}
    Call Tool And Expect Error    Busy    play    result=${{{"error": {"code": -32600, "message": "Busy"}}}}
    Run Keyword And Expect Error    *must have the id of its request*Breach: stray-answer*
    ...    Call Tool And Expect Error    *    play    result=${{{"error": {"code": -32603, "message": "Busy"}}}}

A Timeout Shows The Message That Was Skipped
    Connect To Script    2025-11-25    tolerate=stray-answer    timeout=2s
    Run Keyword And Expect Error    *did not answer*\nMeanwhile it sent an error with no id*db down*
    ...    Play    "id": null    "result": {"error": {"code": -32603, "message": "db down"}}

An HTTP Error Holds The Answer Unless It Has Another Id
    Connect To Script Over HTTP    2025-11-25    {"frame": "%s", "status": 400}
    VAR    ${error}    ${{{"error": {"code": -32602, "message": "Busy"}}}}
    Call Tool And Expect Error    Busy    play    result=${error}    id=${None}
    Call Tool And Expect Error    HTTP 400*    play    result=${error}    id=other
    Run Keyword And Expect Error    *has another id than the request*
    ...    Call Tool And Expect Error    *    play    result=${error}    id=other

A Misplaced Answer Is Named
    [Template]    Play Over HTTP Should Fail
    {"frame": "event: response\\ndata: %s\\n\\n"}    *in an event named 'response'*
    {"frame": "data: %s\\n"}    *no blank line after it: {"jsonrpc"*
    {"frame": "%s\\n\\n"}    *a line without 'data:'*
    {"frame": "", "status": 202}    *HTTP 202 and no message*Breach: http-body*
    {"frame": "%s", "status": 202}    *HTTP 202 and no message that a client would read*\nBody: {"jsonrpc"*\nBreach: http-body*
    {"frame": "event: error\\ndata: db down\\n\\n"}    *an event named 'error'*: db down*
    {"quirk": "answer-on-get"}    *answered on the GET stream*Breach: stray-answer*

An Answer To A Probe That Got An Error Status Is Stray
    Connect To Script Over HTTP    2025-11-25    {"quirk": "forbid-discover"}
    Should Breach    stray-answer    "id": 1    Play    "id": 1

A Malformed Discovery Is Named
    VAR    ${text}    {"answers": {"server/discover": {"supportedVersions": "2026-07-28"}}}
    VAR    ${none}    {"answers": {"server/discover": {"capabilities": {}}}}
    FOR    ${protocol}    IN    auto    2026-07-28
        Run Keyword And Expect Error    *server/discover*$.supportedVersions*Breach: wrong-type*
        ...    Connect To Script    2026-07-28    ${text}    protocol=${protocol}
        Run Keyword And Expect Error    *server/discover*$.supportedVersions*Breach: missing-field*
        ...    Connect To Script    2026-07-28    ${none}    protocol=${protocol}
    END
    Connect To Script    2026-07-28    ${none}    tolerate=missing-field
    Play

An Empty Discovery Leads To The Handshake
    Should Be Fine    2025-11-25    {"quirk": "bare", "answers": {"server/discover": {}}}
    VAR    ${answers}    {"server/discover": {}, "initialize": {"error": {"code": -32601, "message": "No"}}}
    Run Keyword And Expect Error    *initialize*server/discover gave a result*: {}*
    ...    Connect To Script    2025-11-25    {"quirk": "bare", "answers": ${answers}}

A Call With No Readable Outcome Never Passes
    Connect To Script    2026-07-28    strict=False
    Run Keyword And Expect Error    *can't be read*"resultType": "error"*
    ...    Play    "result": {"resultType": "error", "content": []}
    Run Keyword And Expect Error    *can't be read*"resultType": "inputRequired"*
    ...    Play    "result": {"resultType": "inputRequired", "requestState": "s"}
    Run Keyword And Expect Error    *seems to ask for input*"inputRequests"*
    ...    Play    "result": {"resultType": null, "inputRequests": {"a": {"method": "roots/list"}}}
    Connect To Script    2025-11-25    {"quirk": "error-in-result"}    tolerate=missing-field
    Run Keyword And Expect Error    *holds an error*db down*    Play    "result": {"error": {"message": "db down"}}

An Acknowledgment With A Wrong Id Is Named
    Run Keyword And Expect Error    *without the id of a subscriptions/listen*Breach: stray-change*
    ...    Connect To Script    2026-07-28    {${LISTS}, "quirk": "wrong-listen"}    timeout=2s

An Unreadable List Is Not Empty
    [Template]    Answer Should Be Unreadable
    tools/list    {"tools": {"play": {}}}    Tool Should Not Exist    play
    tools/list    {"tools": null}    List Tools
    tools/list    {"result": {"tools": []}}    List Tools
    tools/list    {"tools": ["play"]}    Tool Should Not Exist    play
    tools/list    {"tools": [{"function": {"name": "play"}}]}    List Tools
    resources/list    {"resources": [{"url": "a://b"}]}    List Resources
    prompts/list    {"prompts": "greet"}    List Prompts
    completion/complete    {"completion": {"values": "tea"}}    Get Completions    greet    who

Unreadable Capabilities Make No Empty Contract
    Answer Should Be Unreadable    initialize
    ...    {"protocolVersion": "2025-11-25", "capabilities": ["tools"], "serverInfo": {"name": "a", "version": "1"}}
    ...    Write A Contract

Unreadable Content Is Not Empty
    Connect To Script    2025-11-25    strict=False
    FOR    ${content}    IN    "secret"    ["secret"]    [{"text": "secret"}]    [{"type": "Text", "text": "secret"}]
        Play    "result": {"content": ${content}}
        Run Keyword And Expect Error    ${UNREADABLE}    Get Result Text    not contains    secret
    END
    Play    "result": {"structuredContent": {"a": 1}}
    Get Result Value    $.a    ==    1
    Result Should Not Contain    secret

A Duration That Hosts Accept Is No Breach
    Should Be Fine    2025-11-25
    ...    {"tool": {"outputSchema": {"type": "object", "properties": {"a": {"format": "duration"}}}}}
    ...    "result": {"content": [], "structuredContent": {"a": "PT1H5S"}}

The Result Of A Task Names That Task
    FOR    ${meta}    IN    {}    {"io.modelcontextprotocol/related-task": {"taskId": "b"}}
        Should Breach Unless Tolerated    wrong-task    for the task 'a'    2025-11-25
        ...    {${AS TASK}, "answers": {"tasks/result": {"content": [], "_meta": ${meta}}}}
        ...    "result": {"task": ${WORKING}}
    END

A Server That Accepts A Request For A Task Makes One
    Should Breach Unless Tolerated    missing-task    a plain result    2025-11-25    {${AS TASK}}
    Connect To Script    2025-11-25    {${AS TASK}}
    Call Tool And Expect Error    No    play    result:={"isError": true, "content": [{"type": "text", "text": "No"}]}

A Task That Has Ended Stays So
    Connect To Script    2026-07-28    {"answers": {"tasks/get": {"taskId": "a", "status": "working", "ttlMs": 1, ${TIMES}}}}
    ...    capabilities=tasks
    Should Breach    revived-task    though it had ended as cancelled
    ...    Play    "result": {"resultType": "task", "taskId": "a", "status": "cancelled", "ttlMs": 1, ${TIMES}}

A Task That Is Cancelled Says So
    Connect To Script    2025-11-25    {${AS TASK}, "quirk": "slow-task", "answers": {"tasks/cancel": ${WORKING}}}
    ...    timeout=2s
    Run Keyword And Expect Error    *did not finish the task*    Play    "result": {"task": ${WORKING}}
    Should Breach    uncancelled-task    did not cancel the task    List Tools


*** Keywords ***
Connect And List
    [Arguments]    ${script}
    Connect To Script    2025-11-25    ${script}
    List Tools

Play Over HTTP Should Fail
    [Arguments]    ${script}    ${pattern}
    Connect To Script Over HTTP    2025-11-25    ${script}
    Run Keyword And Expect Error    ${pattern}    Play

Answer Should Be Unreadable
    [Arguments]    ${method}    ${result}    @{keyword}
    Connect To Script    2025-11-25    {"answers": {"${method}": ${result}}}    strict=False
    Run Keyword And Expect Error    ${UNREADABLE}    @{keyword}

Write A Contract
    VAR    ${RFMCP_UPDATE_CONTRACTS}    True    scope=TEST
    Server Should Match Contract    ${OUTPUT DIR}/empty.json
