*** Settings ***
Documentation       The words of the stand-in budget app, for suites/apps. For your own app, change the command, the
...                 tools' names and the selectors.

Library             RobotMCPLibrary
Library             Browser


*** Keywords ***
Connect To The Budget Server
    Connect To MCP Server    ${{sys.executable}}    -m    fakes.budget_app    cwd=${CURDIR}/..    capabilities=apps

Save The Amount
    [Arguments]    ${amount}
    Fill Text    id=amount    ${amount}
    Press    Save
    Wait For App Request    tools/call    params={"name": "save_budget", "arguments": {"amount": ${amount}}}

Press
    [Arguments]    ${button}
    Click    role=button[name="${button}"]

The Total Should Read
    [Arguments]    ${text}
    Get Text    id=total    ==    ${text}

The Status Should Say
    [Arguments]    ${text}
    Get Text    id=status    contains    ${text}

The Stored Amount Should Be
    [Arguments]    ${amount}    ${year}
    Call Tool    show_budget    year=${year}
    Get Result Value    $.amount    ==    ${amount}

The App Should Be Reported For
    [Documentation]    Left alone, the app's fault would fail the test at its end.
    [Arguments]    ${pattern}
    Run Keyword And Expect Error    ${pattern}    Wait For App Request    ui/message
