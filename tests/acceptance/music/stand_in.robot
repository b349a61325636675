*** Settings ***
Documentation       The stand-ins off the walkthroughs' path: bad input, refusals, and use by hand.

Resource            ../../../resources/music/proxy.resource
Resource            ../../../resources/music/tab.resource

Suite Setup         Use The Music Site


*** Variables ***
${SITE}         ${EMPTY}
${WORKER}       ${EMPTY}


*** Test Cases ***
Bad Input Is Refused With Its Cause
    ${alice}=    A Listener With A Connected App    Alice
    Call Tool And Expect Error    *You have no open tab.    stop
    Open A Tab    ${alice}
    Call Tool And Expect Error    *There is no song 'nothing'.    play_song    song_id=nothing
    Call Tool And Expect Error    *There is no sample 'nothing'.    play_code    code=play("nothing")
    Call Tool And Expect Error    *'h9' is not a note*    play_code    code=play("h9", {synth: "sine"})
    Call Tool And Expect Error    *'kazoo' is not a synth*    play_code    code=play("c3", {synth: "kazoo"})
    Call Tool And Expect Error    *tempo 0 is not from 30 to 300.    play_code    code=tempo(0)
    Call Tool And Expect Error    *at least one option*    play_code    code=await jev("Which?", {})
    Call Tool And Expect Error    *No published song is playing.    react    reaction=love
    Call Tool And Expect Error    *no sounds under 'user'.    ask_jev_sound    question=Which?    category=user
    Call Tool And Expect Error    *There are: tempo, play, jev, log.    api_reference    name=nothing
    Call Tool And Expect Error    *advertisement.    publish_song    title=Buy now    code=${A_BEAT}
    Nothing Should Be Playing    ${alice}
    Open A Tab    ${alice}
    Call Tool And Expect Error    *Several tabs are open.*    stop

The Sandbox Has No Cookies And No Page, And Its Text Stays Text
    ${alice}=    A Listener With An Open Tab    Alice
    Call Tool And Expect Error    *sandboxed*    play_code    code=${A_PRYING_SONG}
    Call Tool And Expect Error    *cross-origin*    play_code    code=log(parent.document.title)
    Call Tool    play_code    title=<b>Loud</b>    code=log("<b>line</b>")
    The Sandbox Should Be Playing    ${alice}    <b>Loud</b>
    The Console Should Show    ${alice}    <b>line</b>
    Call Tool    stop
    Nothing Should Be Playing    ${alice}

A Tab With The Same Id Takes Nothing From Another Listener
    ${alice}=    A Listener With An Open Tab    Alice
    ${bob}=    A Listener With A Connected App    Bob
    Open Page As    ${bob.user}    ${SITE_URL}/?session=${alice.tab}
    Set To Dictionary    ${bob}    tab=${alice.tab}
    The Tab Should Be Reachable    ${bob}
    Run Keyword And Expect Error    *Sound is off*    Play A Loop Of    ${bob}    knock
    Play A Loop Of    ${alice}    knock
    The Sandbox Should Be Playing    ${alice}    Untitled
    Nothing Should Be Playing    ${bob}

A Visitor Signs In, Plays And Disconnects By Hand
    ${alice}=    A New Listener    Alice
    Open Page As    ${alice.user}    ${SITE_URL}
    Click    css=header a
    Fill Text    id=name    Alice
    Click    id=create-account
    The Tab Should Be Signed In    ${alice}
    Click    li:has-text("Low Tide") button
    The Page Should Be Playing    ${alice}    Low Tide
    Upload File By Selector    id=import    ${SOUND_FOLDER}
    The Console Should Show    ${alice}    Skipped notes.txt
    Connect An App    ${alice}
    Switch To User    ${alice.user}
    Click    text=Account
    Click    text=Disconnect
    Wait For Elements State    text=Disconnect    detached
    The Account Should List This Many Apps    ${alice}    0

The Hub Reloads A Tab
    ${alice}=    A Listener With An Open Tab    Alice
    Play A Loop Of    ${alice}    knock
    ${developer}=    Through The Hub    ${alice}
    Call On The Tab    ${developer}    reload_tab
    Wait For Elements State    id=sound-on    visible
    The Tab Should Be Reachable    ${alice}
    Nothing Should Be Playing    ${alice}

The Proxy Stays On Dev When The Listener Denies It
    ${alice}=    A Listener Who Has Started The Proxy    Alice
    Call Tool And Expect Error    *There are: dev, prod.    use_environment    environment=staging
    ${switch}=    Start Tool Call    use_environment    environment=prod
    ${url}=    Wait For Server Stderr    Sign in to prod at (\\S+)
    Open Page As    ${alice.user}    ${url}
    Fill Text    id=name    Alice
    Click    id=create-account
    Click    id=deny
    Run Keyword And Expect Error    *Still using dev.*    Wait For Tool Call    ${switch}
    The Tools Should Be    ${alice}    @{DEV_TOOLS}

The Proxy Names An Environment That It Cannot Reach
    ${gone}=    Start Fake HTTP Server
    Stop MCP Server    ${gone}
    Connect To MCP Server    ${MUSIC_PYTHON}    -m    fakes.proxy    ${HUB_MCP}    ${gone.url}    cwd=${MUSIC_ROOT}
    Call Tool And Expect Error    Cannot reach prod at ${gone.url}*    use_environment    environment=prod
    Call Tool    get_status
