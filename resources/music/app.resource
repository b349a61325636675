*** Settings ***
Documentation       What a listener's app does through the MCP tools.

Library             Collections
Library             RobotMCPLibrary
Resource            listener.resource


*** Variables ***
@{SHARED_TOOLS}
...                 api_reference    ask_jev_song    ask_jev_sound    comment    get_logs    get_song    get_status
...                 list_songs    list_sounds    play_code    play_song    react    set_settings    stop    vote
@{HOSTED_TOOLS}     @{SHARED_TOOLS}    delete_song    my_content    publish_song
@{HUB_TOOLS}        @{SHARED_TOOLS}    reload_tab
${A_BEAT}           play("bd hh sd hh", {bank: "Boom88"});
${A_PRYING_SONG}    log(document.cookie);


*** Keywords ***
Call As
    [Documentation]    Calls a tool from the listener's app.
    [Arguments]    ${listener}    ${tool}    &{arguments}
    Switch MCP Connection    ${listener.app}
    Call Tool    ${tool}    &{arguments}

Call On The Tab
    [Arguments]    ${listener}    ${tool}    &{arguments}
    Call As    ${listener}    ${tool}    session=${listener.tab}    &{arguments}

Through The Hub
    [Documentation]    The same listener and tab, with the development hub in place of their app. It needs no token.
    [Arguments]    ${listener}
    Connect To MCP Server    ${HUB_MCP}    alias=hub
    VAR    &{developer}=    &{listener}    app=hub
    RETURN    ${developer}

The Tools Should Be
    [Arguments]    ${listener}    @{expected}
    Switch MCP Connection    ${listener.app}
    ${names}=    Get Tool Names
    Lists Should Be Equal    ${names}    ${expected}    ignore_order=True

The App Should Act For
    [Arguments]    ${listener}
    Call As    ${listener}    get_status
    Get Result Value    $.listener    ==    ${listener.name}

The App Should Act For Nobody
    [Arguments]    ${listener}
    Call As    ${listener}    get_status
    Get Result Value    $.listener    ==    ${NONE}

The Token Should Be Refused
    [Documentation]    Sends the bare token, so that the site is the one who refuses it.
    [Arguments]    ${token}
    Run Keyword And Expect Error    *HTTP 401*invalid_token*    Connect To MCP Server    ${HOSTED_MCP}    token=${token}

# Tabs

Their Tab Should Be Listed
    [Arguments]    ${listener}
    Call As    ${listener}    get_status
    Get Result Value    $.tabs    contains    ${listener.tab}

Only Their Own Tab Should Be Listed
    [Arguments]    ${listener}
    Call As    ${listener}    get_status
    Get Result Value    $.tabs    ==    ${{[$listener.tab]}}

Open The Panel
    [Arguments]    ${listener}    ${panel}
    Call On The Tab    ${listener}    set_settings    panel=${panel}

The Logs Should Have
    [Arguments]    ${listener}    ${line}
    Call On The Tab    ${listener}    get_logs
    Get Result Value    $.lines    contains    ${line}

The Reference Should Explain
    [Arguments]    ${listener}    ${function}
    Call On The Tab    ${listener}    api_reference    name=${function}
    Get Result Value    $.functions[0].usage    contains    ${function}(

# Playing

Read The Site Song
    [Documentation]    Finds the song in the list, and returns all that the site has on it.
    [Arguments]    ${listener}    ${title}
    Call As    ${listener}    list_songs
    ${id}=    Get Result Value    $.songs[?@.title == "${title}" && @.author == null].id
    Call As    ${listener}    get_song    song_id=${id}[0]
    ${song}=    Get Result Value    $
    RETURN    ${song}

Play The Song
    [Arguments]    ${listener}    ${song}
    Call On The Tab    ${listener}    play_song    song_id=${song}[id]

Play The Code Of
    [Arguments]    ${listener}    ${song}
    Call On The Tab    ${listener}    play_code    title=${song}[title]    code=${song}[code]

Play A Song That Logs
    [Arguments]    ${listener}    ${line}
    Call On The Tab    ${listener}    play_code    code=log("${line}");

Play A Loop Of
    [Arguments]    ${listener}    @{sounds}
    Call On The Tab    ${listener}    play_code    code=play("${{" ".join($sounds)}}");

Play A Song That Asks Jev For
    [Documentation]    The song plays its bass drum from the bank that Jev picks.
    [Arguments]    ${listener}    ${wish}
    ${question}=    Never Asked Before    ${listener}    ${wish}
    VAR    ${code}=
    ...    const bank = await jev("${question}", {Boom88: "deep", Dust77: "warm", Chrome90: "bright"});
    ...    play("bd", {bank});
    Call On The Tab    ${listener}    play_code    code=${code}

Playing Should Be Refused
    [Arguments]    ${listener}    ${into}
    Switch MCP Connection    ${listener.app}
    Call Tool And Expect Error    *no open tab '${into}'*    play_code    session=${into}    code=${A_BEAT}

# Sounds

The Category Should Hold
    [Arguments]    ${listener}    ${category}    @{expected}
    Call On The Tab    ${listener}    list_sounds    category=${category}
    ${names}=    Get Result Value    $.sounds[*].name
    Lists Should Be Equal    ${names}    ${expected}    ignore_order=True

The Drum Machines Should Be In The Banks
    [Arguments]    ${listener}    @{expected}
    Call On The Tab    ${listener}    list_sounds    category=drum-machines
    ${banks}=    Get Result Value    $.sounds[*].bank
    ${banks}=    Remove Duplicates    ${banks}
    Lists Should Be Equal    ${banks}    ${expected}    ignore_order=True

The Pages Should Add Up To All Sounds
    [Arguments]    ${listener}    ${page_size}
    Call On The Tab    ${listener}    list_sounds    limit=100
    ${all}=    Get Result Value    $.sounds
    ${paged}=    Collect Tool Pages    $.sounds    list_sounds    limit=${page_size}    session=${listener.tab}
    Get Result Value    $.pages    >    1
    Lists Should Be Equal    ${paged}    ${all}

# Jev

Never Asked Before
    [Documentation]    Jev answers any question of the last hour for free, also one from an earlier run. A number
    ...    makes the text new to Jev, and keeps it the same throughout a test.
    [Arguments]    ${listener}    ${text}
    RETURN    ${text} (${listener.visit})

Jev Should Pick The Sound
    [Arguments]    ${listener}    ${expected}    ${among}    ${for}
    ${question}=    Never Asked Before    ${listener}    ${for}
    Call On The Tab    ${listener}    ask_jev_sound    category=${among}    question=${question}
    Get Result Value    $.answer    ==    ${expected}

The Answer Should Have Come From The Cache
    Get Result Value    $.cached    ==    True

Ask Jev For A Song
    [Documentation]    Returns the title of the pick.
    [Arguments]    ${listener}    ${wish}
    ${question}=    Never Asked Before    ${listener}    ${wish}
    Call On The Tab    ${listener}    ask_jev_song    question=${question}
    ${title}=    Get Result Value    $.title
    RETURN    ${title}

# Publishing

Publish A Song
    [Documentation]    The song is deleted when the test ends, and its votes, reactions and comments with it.
    [Arguments]    ${listener}    ${title}    ${code}=${A_BEAT}
    ${title}=    Never Asked Before    ${listener}    ${title}
    Call As    ${listener}    publish_song    title=${title}    code=${code}
    ${song}=    Get Result Value    $
    Register Cleanup    Call Tool    delete_song    song_id=${song}[id]
    RETURN    ${song}

Publishing Should Be Turned Down
    [Documentation]    Goes through `Publish A Song`, so that a song which does get in is still deleted.
    [Arguments]    ${listener}    ${title}    ${code}    ${because}
    Run Keyword And Expect Error    *Jev turned the song down: ${because}*
    ...    Publish A Song    ${listener}    ${title}    ${code}

Their Content Should Have The Approved Song
    [Arguments]    ${listener}    ${song}
    Call As    ${listener}    my_content
    Get Result Value    $.songs[*].title    contains    ${song}[title]
    Get Result Value    $.songs[?@.id == "${song}[id]"].screening    ==    approved

Their Content Should Not Have
    [Arguments]    ${listener}    ${title}
    Call As    ${listener}    my_content
    Get Result Text    not contains    ${title}

React With
    [Arguments]    ${listener}    ${reaction}
    Call On The Tab    ${listener}    react    reaction=${reaction}

Vote For
    [Arguments]    ${listener}    ${song}
    Call On The Tab    ${listener}    vote    song_id=${song}[id]

Comment On
    [Arguments]    ${listener}    ${song}    ${text}
    Call On The Tab    ${listener}    comment    song_id=${song}[id]    text=${text}

The Summary Should Count The Votes
    [Arguments]    ${listener}    ${song}    ${count}
    Call As    ${listener}    get_song    song_id=${song}[id]
    Get Result Value    $.summary.votes    ==    ${count}

The Summary Should Count One Reaction
    [Arguments]    ${listener}    ${song}    ${reaction}
    Call As    ${listener}    get_song    song_id=${song}[id]
    Get Result Value    $.summary.reactions.${reaction}    ==    1

The Summary Should Have Their Comment
    [Arguments]    ${listener}    ${song}    ${text}
    Call As    ${listener}    get_song    song_id=${song}[id]
    Get Result Value    $.summary.comments[0].author    ==    ${listener.name}
    Get Result Value    $.summary.comments[0].text    ==    ${text}
