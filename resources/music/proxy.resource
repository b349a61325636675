*** Settings ***
Documentation       The stdio proxy as a listener's app. Its dev environment is the hub, and prod the hosted MCP.

Library             Collections
Library             RobotMCPLibrary
Resource            app.resource


*** Variables ***
@{DEV_TOOLS}        use_environment    @{HUB_TOOLS}
@{PROD_TOOLS}       use_environment    @{HOSTED_TOOLS}


*** Keywords ***
A Listener Who Has Started The Proxy
    [Arguments]    ${name}
    ${listener}=    A New Listener    ${name}
    Connect To MCP Server    ${MUSIC_PYTHON}    -m    fakes.proxy    ${HUB_MCP}    ${HOSTED_MCP}
    ...    cwd=${MUSIC_ROOT}    alias=proxy
    Set To Dictionary    ${listener}    app=proxy
    RETURN    ${listener}

A Listener On Prod
    [Arguments]    ${name}
    ${listener}=    A Listener Who Has Started The Proxy    ${name}
    Switch To Prod And Sign In    ${listener}
    The Tool List Should Change
    RETURN    ${listener}

A Listener On Prod With An Open Tab
    [Arguments]    ${name}
    ${listener}=    A Listener On Prod    ${name}
    Open A Tab    ${listener}
    RETURN    ${listener}

Switch To Prod And Sign In
    [Documentation]    The call answers only after the sign-in, so it runs in the background while the browser works.
    [Arguments]    ${listener}
    ${switch}=    Start Tool Call    use_environment    environment=prod
    ${url}=    Wait For Server Stderr    Sign in to prod at (\\S+)
    Authorize    ${listener.user}    ${url}
    Wait For Tool Call    ${switch}
    Get Result Text    ==    Now using prod.

Switch To Dev
    Call Tool    use_environment    environment=dev
    Get Result Text    ==    Now using dev.

The Tool List Should Change
    Wait For Notification    notifications/tools/list_changed    timeout=${PATIENCE}

The Next Call Should Ask For A Sign-In
    [Documentation]    Returns the address that the error gives.
    Call Tool And Expect Error    Signed out of prod.*    get_status
    ${url}=    Get Result Match    (http\\S+)
    RETURN    ${url}

Stop The Proxy
    Disconnect From MCP Server
