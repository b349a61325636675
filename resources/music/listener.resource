*** Settings ***
Documentation       A listener: a passkey account, an app that is connected to it, and a signed-in tab.
...
...                 The keywords pass a listener around as a dictionary. `name` is the account's name, `user` the OAuth
...                 user, `app` the alias of the MCP connection, and `tab` the session id of the newest tab.

Library             Collections
Library             String
Library             Browser    timeout=${PATIENCE}    retry_assertions_for=${PATIENCE}
Library             RobotMCPLibrary
Resource            site.resource


*** Variables ***
# How long the page may take to show what a test expects.
${PATIENCE}     10s


*** Keywords ***
Alice Is Listening
    [Documentation]    A suite setup. Signing up is the slow part, so tests that don't change her account share ALICE.
    Use The Music Site
    ${listener}=    A Listener With An Open Tab    Alice
    VAR    ${ALICE}=    ${listener}    scope=SUITE    # robocop: off=no-suite-variable

A New Listener
    [Documentation]    Nobody knows them yet: the account is made when an app first sends them to the authorize page.
    [Arguments]    ${name}
    ${user}=    New OAuth User    ${name}    login=Allow The App
    VAR    &{listener}=    name=${name}    user=${user}
    RETURN    ${listener}

A Listener With A Connected App
    [Arguments]    ${name}
    ${listener}=    A New Listener    ${name}
    Connect An App    ${listener}
    RETURN    ${listener}

A Listener With An Open Tab
    [Arguments]    ${name}
    ${listener}=    A Listener With A Connected App    ${name}
    Open A Tab    ${listener}
    RETURN    ${listener}

Connect An App
    [Arguments]    ${listener}
    Connect To MCP Server    ${HOSTED_MCP}    user=${listener.user}    alias=${listener.name}'s app
    Set To Dictionary    ${listener}    app=${listener.name}'s app

Allow The App
    [Documentation]    The login keyword. The library runs it with the authorize page open in the listener's browser.
    [Arguments]    ${name}
    ${is_new}=    Get Element Count    id=create-account
    IF    ${is_new}
        Fill Text    id=name    ${name}
        Click    id=create-account
    END
    Get Text    id=account    ==    ${name}
    Take A Picture
    Click    id=allow

Open A Tab
    [Arguments]    ${listener}
    ${tab}=    Generate Random String    8    [LOWER]
    Open Page As    ${listener.user}    ${SITE_URL}/?session=${tab}
    Set To Dictionary    ${listener}    tab=${tab}
    The Tab Should Be Reachable    ${listener}
    Start Afresh    ${listener}

Start Afresh
    [Documentation]    Also a test setup, so that no test passes on what another left playing or in the console.
    ...    The click lets the page play sound. The rest is for `Jev Should Have Charged` and `Never Asked Before`.
    [Arguments]    ${listener}
    Switch To User    ${listener.user}
    Click    id=clear
    ${account}=    Get The Account    ${listener}
    ${visit}=    Generate Random String    8    [NUMBERS]
    Set To Dictionary    ${listener}    spent_before=${account.spent}    visit=${visit}

The Tab Should Be Reachable
    [Arguments]    ${listener}
    The Tab Should Show    ${listener}    id=link    ==    Tab ${listener.tab} is reachable

The Tab Should Be Signed In
    [Arguments]    ${listener}
    The Tab Should Show    ${listener}    id=listener    ==    ${listener.name}
    Take A Picture

The Tab Should Show
    [Arguments]    ${listener}    ${selector}    ${operator}    ${expected}    ${message}=${NONE}
    Switch To User    ${listener.user}
    Get Text    ${selector}    ${operator}    ${expected}    message=${message}

Take A Picture
    Take Screenshot    EMBED    fileType=jpeg    quality=60

An App Without A Token Should Be Sent To Authorize
    Run Keyword And Expect Error    *HTTP 401*resource_metadata=*    Connect To MCP Server    ${HOSTED_MCP}

The Listener Should Have One Passkey
    [Arguments]    ${listener}
    ${passkeys}=    Get Passkeys    ${listener.user}
    Length Should Be    ${passkeys}    1

The Code Should Have Come Back On Loopback
    [Arguments]    ${listener}
    Should Start With    ${listener.user.redirected_to}    http://127.0.0.1:

Get The Account
    [Documentation]    Asks the account API from the listener's tab, with their cookie.
    [Arguments]    ${listener}
    Switch To User    ${listener.user}
    ${response}=    Http    /api/account
    Should Be Equal    ${response.status}    ${200}    The account API answered ${response.body}
    RETURN    ${response.body}

The Account Should List This Many Apps
    [Arguments]    ${listener}    ${count}
    ${account}=    Get The Account    ${listener}
    Length Should Be    ${account.apps}    ${count}    ${listener.name} should have ${count} apps: ${account.apps}

Disconnect The App
    [Arguments]    ${listener}
    ${account}=    Get The Account    ${listener}
    ${response}=    Http    /api/account/apps/${account.apps}[0][id]    DELETE
    Should Be True    ${response.ok}    The account API answered ${response.status}: ${response.body}

Jev Should Have Charged
    [Documentation]    Counts the questions charged since `Start Afresh`.
    [Arguments]    ${listener}    ${questions: int}
    ${account}=    Get The Account    ${listener}
    Should Be Equal    ${{$account.spent - $listener.spent_before}}    ${questions}
    ...    Questions charged to ${listener.name}
