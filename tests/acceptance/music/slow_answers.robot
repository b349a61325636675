*** Settings ***
Documentation       The stand-in's page loses no click, in whichever order its parts and answers arrive.

Resource            ../../../resources/music/tab.resource

Suite Setup         Start The Site That Holds Answers Back
Test Setup          Open The Page As A Visitor


*** Variables ***
${PLAY}     li:has-text("Low Tide") button


*** Test Cases ***
A Song Clicked Before The Sandbox Has Loaded Plays
    Hold    /sandbox
    Go To    ${SITE_URL}    wait_until=commit
    Click    ${PLAY}
    Release    /sandbox
    The Page Should Be Playing    ${VISITOR}    Low Tide

A Panel Opens Before The Sounds Have Loaded
    Hold    /api/sounds
    Go To    ${SITE_URL}    wait_until=commit
    Click    css=nav button[value="sounds"]
    Release    /api/sounds
    The Open Panel Should Be    ${VISITOR}    sounds
    The Tab Should Show    ${VISITOR}    id=sounds    contains    knock

No Button Takes A Click Before The Script Has Run
    Hold    /static/page.js
    Go To    ${SITE_URL}    wait_until=commit
    Wait For Elements State    id=clear    attached
    ${live}=    Evaluate JavaScript    ${NONE}
    ...    () => [...document.querySelectorAll("button, input")].filter((each) => !each.closest("[inert]")).length
    Release    /static/page.js
    Should Be Equal    ${live}    ${0}

A Click Survives The Refresh That It Sets Off
    [Documentation]    Pressing the mouse gives the window the focus, on which the page fetches its songs again.
    Hover    ${PLAY}
    Mouse Button    down
    Evaluate JavaScript    id=songs    (list) => {
    ...    list.append(Object.assign(document.createElement("li"), {id: "stale"})); dispatchEvent(new Event("focus")); }
    Wait For Elements State    id=stale    detached
    Mouse Button    up
    The Page Should Be Playing    ${VISITOR}    Low Tide

Stop Also Stops A Song That Is Still On Its Way
    ${songs}=    Http    /api/songs
    VAR    ${path}=    /api/songs/${{next(song["id"] for song in $songs.body if song["title"] == "Low Tide")}}
    Hold    ${path}
    Click    ${PLAY}
    Click    id=stop
    Release    ${path}
    The Console Should Show    ${VISITOR}    The song was stopped while it loaded.
    Nothing Should Be Playing    ${VISITOR}


*** Keywords ***
Start The Site That Holds Answers Back
    ${server}=    Start MCP Server    ${MUSIC_PYTHON}    -m    tests.walkthroughs.music.held_site    {port}
    ...    url=http://localhost:{port}    cwd=${MUSIC_ROOT}
    VAR    ${SITE_URL}=    ${server.url}    scope=SUITE

Open The Page As A Visitor
    ${visitor}=    A New Listener    Visitor
    VAR    ${VISITOR}=    ${visitor}    scope=TEST
    Open Page As    ${visitor.user}    ${SITE_URL}
    The Tab Should Show    ${visitor}    id=link    ends    is reachable

Hold
    [Arguments]    ${path}
    Http    /test/hold?${path}

Release
    [Arguments]    ${path}
    Http    /test/release?${path}
