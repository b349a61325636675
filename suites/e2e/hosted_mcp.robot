*** Settings ***
Documentation       The site's hosted MCP from end to end, as a listener's own AI app would use it: a real MCP client, a
...                 real browser and a virtual passkey.

Resource            ../../resources/music/app.resource
Resource            ../../resources/music/tab.resource

Suite Setup         Alice Is Listening
Test Setup          Start Afresh    ${ALICE}

Test Tags           browser


*** Test Cases ***
An App Without A Token Is Refused
    An App Without A Token Should Be Sent To Authorize

A Listener Makes A Passkey Account And Allows The App
    ${carol}=    A New Listener    Carol
    Connect An App    ${carol}
    The Listener Should Have One Passkey    ${carol}
    The Code Should Have Come Back On Loopback    ${carol}
    The App Should Act For    ${carol}

The Same Browser Opens The Site Signed In And The Tab Is Reachable
    The Tab Should Be Signed In    ${ALICE}
    The Tab Should Be Reachable    ${ALICE}
    Their Tab Should Be Listed    ${ALICE}

The App Lists The Tools And Reads The Songs
    The Tools Should Be    ${ALICE}    @{HOSTED_TOOLS}
    ${song}=    Read The Site Song    ${ALICE}    Night Bus
    Should Contain    ${song}[code]    Dust77

Code From The App Plays In The Sandbox And Not In The Page
    ${song}=    Read The Site Song    ${ALICE}    Night Bus
    Play The Code Of    ${ALICE}    ${song}
    The Sandbox Should Be Playing    ${ALICE}    Night Bus

Samples Load And The Scheduler Advances
    Play A Loop Of    ${ALICE}    knock    chime
    The Sandbox Should Have Loaded    ${ALICE}    knock    chime
    The Scheduler Should Advance    ${ALICE}    in=sandbox

Jev Answers A Song And Charges The Listener Who Plays It
    ${bob}=    A Listener With An Open Tab    Bob
    Play A Song That Asks Jev For    ${ALICE}    a warm kit
    The Console Should Show    ${ALICE}    Jev answered Dust77
    The Sandbox Should Have Loaded    ${ALICE}    Dust77_bd
    Jev Should Have Charged    ${ALICE}    questions=1
    Jev Should Have Charged    ${bob}    questions=0

A Published Song Is Screened By Jev And Appears In My Content
    ${song}=    Publish A Song    ${ALICE}    First Light
    Jev Should Have Charged    ${ALICE}    questions=1
    Their Content Should Have The Approved Song    ${ALICE}    ${song}

A Bad Song Is Turned Down
    Publishing Should Be Turned Down    ${ALICE}    Nosy Tune    ${A_PRYING_SONG}
    ...    because=it reaches outside the player
    Their Content Should Not Have    ${ALICE}    Nosy Tune

A Second Listener Sees Only Their Own Tab
    ${bob}=    A Listener With An Open Tab    Bob
    Only Their Own Tab Should Be Listed    ${bob}
    Only Their Own Tab Should Be Listed    ${ALICE}

A Listener Cannot Play Into Someone Else's Tab
    ${bob}=    A Listener With A Connected App    Bob
    Playing Should Be Refused    ${bob}    into=${ALICE.tab}
    Nothing Should Be Playing    ${ALICE}

Disconnecting The App Ends Its Token
    ${carol}=    A Listener With An Open Tab    Carol
    ${token}=    Get Access Token    ${carol.user}
    The App Should Act For    ${carol}
    Disconnect The App    ${carol}
    The Token Should Be Refused    ${token}
    The Account Should List This Many Apps    ${carol}    0
