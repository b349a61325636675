*** Settings ***
Documentation       The words for testing an agent: how it is started, what it prints, and the tools that it is given.
...                 For an agent of your own, change `Ask The Agent` and the three keywords that read its output.

Library             RobotMCPLibrary


*** Variables ***
@{AGENT}            ${{sys.executable}}    ${CURDIR}/../fakes/agent.py
${CITY_SCHEMA}      {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


*** Keywords ***
A Model And A Travel Server
    [Documentation]    `kind` is HTTP, Stdio or OAuth.
    [Arguments]    ${kind}=HTTP
    ${model}=    Start Fake Model
    ${server}=    Run Keyword    Start Fake ${kind} Server
    Add Fake Tool    ${server}    get_weather    text=21 degrees in {{city}}    input_schema=${CITY_SCHEMA}
    Add Fake Tool    ${server}    book_trip    text=Booked: {{city}}    input_schema=${CITY_SCHEMA}
    VAR    ${MODEL}=    ${model}    scope=TEST    # robocop: off=no-test-variable
    VAR    ${SERVER}=    ${server}    scope=TEST    # robocop: off=no-test-variable

Ask The Agent
    [Arguments]    ${prompt}
    IF    $SERVER.url
        Start MCP Client    @{AGENT}    ${prompt}    ${SERVER.url}    env=${MODEL.env}
    ELSE
        Start MCP Client    @{AGENT}    ${prompt}    ${SERVER.command}    @{SERVER.args}    env=${MODEL.env}
    END

The Agent Should Answer
    [Arguments]    ${expected}
    ${answer}=    Wait For Client Output    ^Answer: (.*)\\n
    Should Be Equal    ${answer}    ${expected}
    Wait For MCP Client

The Agent Should Give Up
    [Arguments]    ${reason}
    ${output}=    Wait For MCP Client    code=1
    Should Contain    ${output}    Giving up: ${reason}

Sign In For The Agent
    [Arguments]    ${name}
    ${user}=    New OAuth User    ${name}
    ${url}=    Wait For Client Output    Sign in at (\\S+)\\n
    Authorize    ${user}    ${url}

The Model Will Ask For The Weather In
    [Arguments]    ${city}
    Queue Model Reply    ${MODEL}    tool=get_weather    arguments={"city": "${city}"}

The Model Will Book A Trip To
    [Arguments]    ${city}
    Queue Model Reply    ${MODEL}    tool=book_trip    arguments={"city": "${city}"}

The Model Will Say
    [Arguments]    ${text}
    Queue Model Reply    ${MODEL}    text=${text}

The Model Is Over Its Rate Limit
    [Arguments]    ${times}    ${seconds}
    Inject Fault    ${MODEL}    http_status    status=429    times=${times}    headers={"Retry-After": "${seconds}"}

The Server Is Over Its Rate Limit
    Inject Fault    ${SERVER}    http_status    on=get_weather    status=429    message=Too many requests

The Server Will Crash While Booking
    Inject Fault    ${SERVER}    crash    on=book_trip

The Connection Will Drop While Booking
    Inject Fault    ${SERVER}    drop_connection    on=book_trip

The Model Should Have Been Asked
    [Arguments]    ${prompt}
    ${requests}=    Get Model Requests    ${MODEL}
    Should Be Equal    ${requests}[0][messages][-1][text]    ${prompt}

The Model Should Have Been Told
    [Arguments]    ${pattern}
    ${requests}=    Get Model Requests    ${MODEL}
    Should Match    ${requests}[-1][tool_results][-1]    ${pattern}

The Agent Should Have Waited Before Asking Again
    [Arguments]    ${seconds}
    ${requests}=    Get Fake Requests    ${MODEL}
    Should Be True    ${requests}[1][time] - ${requests}[0][time] >= ${seconds}    The agent asked again too soon.

The Weather Should Have Been Fetched For
    [Arguments]    ${city}
    Fake Tool Should Have Been Called    ${SERVER}    get_weather    city=${city}

Nothing Should Have Been Booked
    Fake Tool Should Not Have Been Called    ${SERVER}    book_trip

Booking Should Have Been Tried Once
    ${calls}=    Get Fake Requests    ${SERVER}    on=book_trip
    Length Should Be    ${calls}    1    The agent did not try to book exactly once.

The Model Should Not Have Seen The Agent's Token
    ${calls}=    Get Fake Requests    ${SERVER}    on=get_weather
    ${requests}=    Get Model Requests    ${MODEL}
    Result Should Not Contain    ${calls[-1].headers.authorization.split()[1]}    result=${requests}
