*** Settings ***
Documentation       What a listener sees and does in their tab. The checks look at the browser, not a tool's answer.

Resource            listener.resource


*** Variables ***
&{PLAYER}           page=css=#player    sandbox=css=#sandbox >>> css=#player
${SOUND_FOLDER}     ${CURDIR}/field_recordings


*** Keywords ***
The Sandbox Should Be Playing
    [Documentation]    Also checks that the frame is a sandbox: it has no origin, and so none of the page's cookies.
    [Arguments]    ${listener}    ${title}
    The Player Should Show    ${listener}    sandbox    ${title}
    The Player Should Show    ${listener}    page    Nothing playing
    ${origin}=    Evaluate JavaScript    ${PLAYER.sandbox}    (player) => self.origin
    Should Be Equal    ${origin}    null    The sandbox has an origin
    Take A Picture

The Page Should Be Playing
    [Arguments]    ${listener}    ${title}
    The Player Should Show    ${listener}    page    ${title}
    The Player Should Show    ${listener}    sandbox    Nothing playing
    Take A Picture

Nothing Should Be Playing
    [Arguments]    ${listener}
    The Player Should Show    ${listener}    page    Nothing playing
    The Player Should Show    ${listener}    sandbox    Nothing playing

The Player Should Show
    [Arguments]    ${listener}    ${place}    ${title}
    The Tab Should Show    ${listener}    ${PLAYER}[${place}] .title    ==    ${title}
    ...    The ${place} player shows {value}, not {expected}.

The Scheduler Should Advance
    [Arguments]    ${listener}    ${in}
    Switch To User    ${listener.user}
    ${step}=    Get Text    ${PLAYER}[${in}] .step
    The Tab Should Show    ${listener}    ${PLAYER}[${in}] .step    validate    int(value) > int(${step})
    ...    The scheduler is stuck at step {value}.

The Sandbox Should Have Loaded
    [Arguments]    ${listener}    @{samples}
    The Tab Should Show    ${listener}    ${PLAYER.sandbox} .samples    ==    ${{" ".join(sorted($samples))}}

The Console Should Show
    [Arguments]    ${listener}    ${line}
    The Tab Should Show    ${listener}    id=console    contains    ${line}

The Reaction Should Show
    [Arguments]    ${listener}    ${reaction}
    The Tab Should Show    ${listener}    id=reactions    ends    ${reaction}

The Open Panel Should Be
    [Arguments]    ${listener}    ${panel}
    Switch To User    ${listener.user}
    Get Attribute    css=aside section:not([hidden])    id    ==    ${panel}

Import The Folder Of Sounds
    [Documentation]    The folder holds door, drip and spoon, and a text file.
    [Arguments]    ${listener}
    Switch To User    ${listener.user}
    Upload File By Selector    id=import    ${SOUND_FOLDER}
    The Tab Should Show    ${listener}    id=sounds    contains    imported
    Take A Picture
