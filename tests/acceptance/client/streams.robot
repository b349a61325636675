*** Settings ***
Documentation       Streams that are cut, held back, refused or ended.

Resource            scripted.resource


*** Variables ***
${HELLO}    "result": {"content": [{"type": "text", "text": "héllo"}]}


*** Test Cases ***
The Call Goes On Where The Specification Lets It
    FOR    ${quirk}    IN    cut-twice    mark    forbid-discover
        Connect To Script Over HTTP    2025-11-25    {"quirk": "${quirk}"}
        Play    ${HELLO}
        Get Result Text    ==    héllo
    END

A Forbidden Discovery Is Mentioned If There Is No Handshake
    Run Keyword And Expect Error    *Too new\nBefore that: *server/discover with HTTP 403*
    ...    Connect To Script Over HTTP    2026-07-28
    ...    {"quirk": "forbid-discover", "answers": {"initialize": {"error": {"code": -32022, "message": "Too new"}}}}

An Event That Is Not UTF-8 Is Not Mended
    Connect To Script Over HTTP    2025-11-25    {"quirk": "latin-1"}
    Should Breach    junk    can't decode byte 0xe9    Play    ${HELLO}

A Cancelled Subscription Does Not Look Quiet
    Connect To Script    2026-07-28    {${LISTS}}
    Get Notifications    tools/list_changed    ==    []
    Play
    ...    "before": [{"method": "notifications/cancelled", "params": {"requestId": "LISTEN", "reason": "Tired"}}]
    Run Keyword And Expect Error    *can no longer send*cancelled subscriptions/listen: Tired
    ...    Get Notifications    tools/list_changed
    Run Keyword And Expect Error    *can no longer send*    Get Notifications
    Get Notifications    progress    ==    []

A Refused Subscription Does Not Look Quiet
    Connect To Script    2026-07-28
    ...    {${LISTS}, "answers": {"subscriptions/listen": {"error": {"code": 1, "message": "Not now"}}}}
    Run Keyword And Expect Error    *they can't reach us.*Not now    Get Notifications    tools/list_changed
    Connect To Script    2026-07-28    {${LISTS}, "agreed": {}}
    Run Keyword And Expect Error    *left toolsListChanged out*    Get Notifications    tools/list_changed
    Get Notifications    prompts/list_changed    ==    []

A Refused Stream Does Not Look Quiet If Changes Are Declared
    Connect To Script Over HTTP    2025-11-25    {${LISTS}, "quirk": "stream-refused"}
    Play
    Run Keyword And Expect Error    *they can't reach us.*HTTP 500*    Get Notifications
    Connect To Script Over HTTP    2025-11-25    {"quirk": "stream-refused"}
    Get Notifications    tools/list_changed    ==    []

A Stream That Has Ended Is Quiet Only If It Opens Again
    Connect To Script Over HTTP    2025-11-25    {${LISTS}, "quirk": "stream-ends"}
    Play
    Run Keyword And Expect Error    *can no longer send*HTTP 500*    Get Notifications    tools/list_changed
    Run Keyword And Expect Error    *can no longer send*HTTP 500*    Get Notifications    message
    Run Keyword And Expect Error    *can no longer send*HTTP 500*    Get Server Requests
    Connect To Script Over HTTP    2025-11-25    {${LISTS}, "quirk": "stream-returns"}
    Play
    Get Notifications    tools/list_changed    ==    []

A Wrong Endpoint Is Named
    [Template]    Endpoint Should Be Refused
    /wrong    *initialize with HTTP 404*event stream named: http://*/wrong
    http://127.0.0.1:none/    *named an endpoint that is no URL: http://127.0.0.1:none/\nBreach: sse-endpoint

Answers That Come At Exit Are Mentioned
    Run Keyword And Expect Error    *did not answer initialize within 2 s.\nIts answers came at exit. *flush stdout*
    ...    Connect To Script    2025-11-25    {"quirk": "no-flush"}    timeout=2s

A Slow Starter Of Both Eras Is Not Held To The Older
    Connect To Script    2026-07-28    {"quirk": "slow"}
    Play
    ${info}=    Get Server Info
    Should Be Equal    ${info.protocol}    2026-07-28

A Breach Is Not Lost With An Unanswered Discovery
    Should Breach    stray-answer    never sent    Connect To Script    2025-11-25    {"quirk": "deaf"}

A Compressed Stream Is Mentioned
    Connect To Script Over HTTP    2025-11-25    {"quirk": "gzip"}
    List Tools
    Set MCP Timeout    2s
    Run Keyword And Expect Error    *within 2 s.\nA compressed event stream (gzip) was open.*    Play


*** Keywords ***
Endpoint Should Be Refused
    [Arguments]    ${endpoint}    ${message}
    Run Keyword And Expect Error    ${message}
    ...    Connect To Script Over HTTP    2024-11-05    {"quirk": "endpoint", "endpoint": "${endpoint}"}
