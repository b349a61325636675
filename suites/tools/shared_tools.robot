*** Settings ***
Documentation       The tools that the hosted MCP and the development hub share, called by Alice's app.

Resource            ../../resources/music/app.resource
Resource            ../../resources/music/tab.resource

Suite Setup         Alice Is Listening
Test Setup          Start Afresh    ${ALICE}

Test Tags           browser


*** Test Cases ***
A Change Of Settings Opens The Sounds Panel
    The Open Panel Should Be    ${ALICE}    console
    Open The Panel    ${ALICE}    sounds
    The Open Panel Should Be    ${ALICE}    sounds

An Imported Folder Is Listed Under User And Imported
    Open The Panel    ${ALICE}    sounds
    Import The Folder Of Sounds    ${ALICE}
    The Category Should Hold    ${ALICE}    user    door    drip    spoon
    The Category Should Hold    ${ALICE}    imported    door    drip    spoon
    Play A Loop Of    ${ALICE}    door    drip
    The Sandbox Should Have Loaded    ${ALICE}    door    drip

Sounds Are Listed By Category
    The Category Should Hold    ${ALICE}    synths    sine    triangle    square    sawtooth
    The Category Should Hold    ${ALICE}    samples    chime    wind    knock
    The Drum Machines Should Be In The Banks    ${ALICE}    Boom88    Dust77    Chrome90

Sounds Are Listed In Pages
    The Pages Should Add Up To All Sounds    ${ALICE}    page_size=4

Jev Picks A Bank Among The Drum Machines And Charges For It
    Jev Should Pick The Sound    ${ALICE}    Chrome90    among=drum-machines    for=crisp techno drums
    Jev Should Have Charged    ${ALICE}    questions=1

Jev Picks A Synth And Charges For It
    Jev Should Pick The Sound    ${ALICE}    square    among=synths    for=an arcade melody
    Jev Should Have Charged    ${ALICE}    questions=1

A Repeated Question Is Free
    Jev Should Pick The Sound    ${ALICE}    triangle    among=synths    for=a gentle flute
    Jev Should Pick The Sound    ${ALICE}    triangle    among=synths    for=a gentle flute
    The Answer Should Have Come From The Cache
    Jev Should Have Charged    ${ALICE}    questions=1

The API Reference Explains A Function
    The Reference Should Explain    ${ALICE}    jev

A Site Song Plays In The Page
    ${song}=    Read The Site Song    ${ALICE}    Sunrise Sprint
    Play The Song    ${ALICE}    ${song}
    The Page Should Be Playing    ${ALICE}    Sunrise Sprint
    The Scheduler Should Advance    ${ALICE}    in=page

A Listener's Song Plays In The Sandbox
    ${song}=    Publish A Song    ${ALICE}    Kitchen Disco
    Play The Song    ${ALICE}    ${song}
    The Sandbox Should Be Playing    ${ALICE}    ${song}[title]

The Logs Come From The Console Panel
    Play A Song That Logs    ${ALICE}    hello from the sandbox
    The Console Should Show    ${ALICE}    hello from the sandbox
    The Logs Should Have    ${ALICE}    hello from the sandbox

A Reaction Shows In The Tab And In The Summary
    ${song}=    Publish A Song    ${ALICE}    Kitchen Disco
    Play The Song    ${ALICE}    ${song}
    React With    ${ALICE}    love
    The Reaction Should Show    ${ALICE}    love
    The Summary Should Count One Reaction    ${ALICE}    ${song}    love

A Vote Counts Once In The Summary
    ${song}=    Publish A Song    ${ALICE}    Kitchen Disco
    The Summary Should Count The Votes    ${ALICE}    ${song}    0
    Vote For    ${ALICE}    ${song}
    Vote For    ${ALICE}    ${song}
    The Summary Should Count The Votes    ${ALICE}    ${song}    1

Jev Picks A Song And The Tab Plays It
    ${pick}=    Ask Jev For A Song    ${ALICE}    something calm by the sea
    Should Be Equal    ${pick}    Low Tide
    The Page Should Be Playing    ${ALICE}    ${pick}
    Jev Should Have Charged    ${ALICE}    questions=1

A Comment Appears Under The Listener's Name
    ${song}=    Publish A Song    ${ALICE}    Kitchen Disco
    Comment On    ${ALICE}    ${song}    More cowbell next time
    The Summary Should Have Their Comment    ${ALICE}    ${song}    More cowbell next time

The Hub's MCP Works On The Same Tab
    ${developer}=    Through The Hub    ${ALICE}
    The Tools Should Be    ${developer}    @{HUB_TOOLS}
    Their Tab Should Be Listed    ${developer}
    ${song}=    Read The Site Song    ${developer}    Night Bus
    Play The Song    ${developer}    ${song}
    The Page Should Be Playing    ${ALICE}    Night Bus
    The Logs Should Have    ${ALICE}    Playing Night Bus in the page
