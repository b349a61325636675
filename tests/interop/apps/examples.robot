*** Settings ***
Documentation       The official examples of MCP Apps. None declares an origin, so any use of the network would fail.

Library             RobotMCPLibrary
Library             Browser


*** Test Cases ***
Plain JavaScript
    The Basic Example Should Work    basic-vanillajs

React
    The Basic Example Should Work    basic-react

Vue
    The Basic Example Should Work    basic-vue

An Error That The SDK Catches Is Seen
    Open Example    basic-vanillajs    get-time
    Evaluate JavaScript    html    (page) => { page.setAttribute = () => { throw new Error("No theme") } }
    Run Keyword And Expect Error    *in notification handler*No theme*    Set App Context    theme=dark

Budget Allocator
    Open Example    budget-allocator    get-budget-data
    Get Text    id=status-bar    contains    $100,000
    Select Options By    id=budget-selector    value    250000
    Get Text    id=status-bar    contains    $250,000

Cohort Heatmap
    Open Example    cohort-heatmap    get-cohort-data
    Select Options By    select >> nth=0    value    revenue
    ${call}=    Wait For App Request    tools/call    params={"arguments": {"metric": "revenue"}}
    Get Text    body    contains    ${call.result.structuredContent.cohorts[0].cohortLabel}

System Monitor
    ${info}=    Open Example    system-monitor    get-system-info
    Get Text    id=info-hostname    ==    ${info.data}[hostname]
    Wait For App Request    tools/call    params={"name": "poll-system-stats"}
    Get Text    id=memory-percent    matches    \\d+%
    Click    "Stop"
    Get Text    id=poll-toggle-btn    ==    Start


*** Keywords ***
Open Example
    [Arguments]    ${example}    ${tool}
    Connect To MCP Server    @{NODE}    ${PACKAGES}/server-${example}/dist/index.js    --stdio    capabilities=apps
    ${result}=    Open Tool App    ${tool}
    Get Result Text    !=    ${EMPTY}
    RETURN    ${result}

The Basic Example Should Work
    [Arguments]    ${example}
    ${first}=    Open Example    ${example}    get-time
    Get Text    code    ==    ${first.text}
    Click    "Get Server Time"
    ${call}=    Wait For App Request    tools/call    params={"name": "get-time"}
    Get Text    code    ==    ${call.result.content[0].text}
    Fill Text    textarea    Hello
    Click    "Send Message"
    Wait For App Request    ui/message    params={"content": [{"text": "Hello"}]}
    Click    "Send Log"
    Wait For App Request    notifications/message
    Fill Text    input[type=url]    https://link.invalid/
    Click    "Open Link"
    Wait For App Request    ui/open-link    params={"url": "https://link.invalid/"}
    Set App Context    theme=dark
    Server Should Pass Checks    apps
