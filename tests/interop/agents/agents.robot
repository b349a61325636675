*** Settings ***
Documentation       Each agent runs three times in one process: against a fake over HTTP, an older one that has
...                 sessions, and one over stdio. The fakes are strict, so a test fails if one blames the agent.

Library             RobotMCPLibrary    timeout=2 min

Test Template       Should Answer From Its Tools


*** Variables ***
&{QUIET}        PYDANTIC_AI_NO_BANNER=1    FASTMCP_CHECK_FOR_UPDATES=off    OTEL_SDK_DISABLED=true
${BOTH}         [{"tool": "get_weather", "arguments": {"city": "Oslo"}}, {"tool": "get_weather", "arguments": {"city": "Łódź"}}]
@{RESULTS}      Sunny in Oslo    Sunny in Łódź


*** Test Cases ***
Vercel On Chat Completions
    [Setup]    Expect Results Wrapped In JSON
    chat    @{VERCEL}
Vercel On Responses    responses    @{VERCEL}
Vercel On Anthropic    messages    @{VERCEL}
Pydantic AI On Chat Completions    chat    ${PYTHON}    ${CURDIR}/with_pydantic_ai.py
Pydantic AI On Responses    responses    ${PYTHON}    ${CURDIR}/with_pydantic_ai.py
Pydantic AI On Anthropic    messages    ${PYTHON}    ${CURDIR}/with_pydantic_ai.py
OpenAI Agents On Chat Completions    chat    ${PYTHON}    ${CURDIR}/with_openai_agents.py
OpenAI Agents On Responses    responses    ${PYTHON}    ${CURDIR}/with_openai_agents.py

The Official Packages Parse Every Kind Of Reply
    [Template]    NONE
    ${model}=    Start Fake Model
    VAR    ${text}    Zażółć "🌦"\n\ndata: and more
    FOR    ${_}    IN RANGE    6
        Queue Model Reply    ${model}    text=${text}
        Queue Model Reply    ${model}    text=${EMPTY}
        Queue Model Reply    ${model}    tool=get_weather
        Queue Model Reply    ${model}    text=Wait.    tool=get_weather    arguments={"days": [1, {"a": null}]}
        Queue Model Reply    ${model}    calls=${BOTH}
    END
    Inject Fault    ${model}    http_status    on=/v1/responses    status=429    headers={"Retry-After-Ms": 1}
    Inject Fault    ${model}    drop_connection    on=/v1/messages
    Start MCP Client    ${PYTHON}    ${CURDIR}/with_official_packages.py    5    env=${model.env}
    ${output}=    Wait For MCP Client
    VAR    @{expected}
    ...    ${{[$text, []]}}
    ...    ${{["", []]}}
    ...    ${{["", [["get_weather", {}]]]}}
    ...    ${{["Wait.", [["get_weather", {"days": [1, {"a": None}]}]]]}}
    ...    ${{["", [["get_weather", {"city": "Oslo"}], ["get_weather", {"city": "Łódź"}]]]}}
    Should Be Equal    ${{json.loads($output)}}    ${{[$expected] * 6}}

Anthropic's Tool Runner Continues A Thread
    [Template]    NONE
    ${model}=    Start Fake Model
    Queue Model Reply    ${model}    tool=get_weather    arguments={"city": "Oslo"}
    Queue Model Reply    ${model}    tool=get_weather    arguments={"city": "Łódź"}
    Queue Model Reply    ${model}    text=It is sunny in both.
    Start MCP Client    ${PYTHON}    ${CURDIR}/with_tool_runner.py    env=${model.env}
    Wait For MCP Client
    ${requests}=    Get Model Requests    ${model}
    Should Be Equal    ${requests}[-1][raw][thread][type]    continue
    Should Be Equal    ${requests}[-1][messages][0][text]    Be brief.
    Should Be Equal    ${requests}[-1][tool_results]    ${RESULTS}


*** Keywords ***
Should Answer From Its Tools
    [Arguments]    ${api}    @{command}
    ${model}=    Start Fake Model
    ${http}=    Start Fake HTTP Server
    ${older}=    Start Fake HTTP Server    protocol=2025-06-18
    ${stdio}=    Start Fake Stdio Server
    VAR    @{fakes}    ${http}    ${older}    ${stdio}
    FOR    ${fake}    IN    @{fakes}
        Add Fake Tool    ${fake}    get_weather    text=Sunny in {{city}}
        ...    input_schema={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
        Queue Model Reply    ${model}    text=Let me look.    calls=${BOTH}
        Queue Model Reply    ${model}    text=It is sunny in both.
    END
    VAR    @{runs}
    ...    ${{{"server": {"url": $http.url}, "stream": False}}}
    ...    ${{{"server": {"url": $older.url}, "stream": True}}}
    ...    ${{{"server": {"command": $stdio.command, "args": $stdio.args}, "stream": True}}}
    VAR    &{env}    &{model.env}    &{QUIET}
    Start MCP Client    @{command}    ${api}    ${{json.dumps($runs)}}    env=${env}
    ${output}=    Wait For MCP Client
    Should Contain X Times    ${output}    Answer: It is sunny in both.    3
    FOR    ${fake}    IN    @{fakes}
        Fake Tool Should Have Been Called    ${fake}    get_weather    city=Oslo
        Fake Tool Should Have Been Called    ${fake}    get_weather    city=Łódź
    END
    ${requests}=    Get Model Requests    ${model}
    FOR    ${run}    ${request}    IN ZIP    ${runs}    ${requests}[1::2]    mode=STRICT
        Should Be The Second Request    ${request}    ${api}    ${run}[stream]
    END

Expect Results Wrapped In JSON
    VAR    @{RESULTS}    [{"type":"text","text":"Sunny in Oslo"}]    [{"type":"text","text":"Sunny in Łódź"}]
    ...    scope=TEST

Should Be The Second Request
    [Documentation]    Whatever the framework and the API, the request reads the same.
    [Arguments]    ${request}    ${api}    ${stream}
    Should Be Equal    ${request.api}    ${api}
    Should Be Equal    ${request.raw.get("stream", False)}    ${stream}
    Should Contain    ${request.tools}    get_weather
    Should Be Equal    ${{[message.role for message in $request.messages]}}
    ...    ["system", "user", "assistant", "tool", "tool"]    type=list
    Should Be Equal    ${request.messages}[0][text]    Be brief.
    Should Be Equal    ${request.messages}[1][text]    Where is it warmer?
    Should Be Equal    ${request.messages}[2][text]    Let me look.
    Should Be Equal    ${request.messages}[2][calls]    ${{json.loads($BOTH)}}
    Should Be Equal    ${request.tool_results}    ${RESULTS}
