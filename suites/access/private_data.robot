*** Settings ***
Documentation       One member can't see or change another's notes. Each role is the owner in turn. Each test also shows
...                 that the call is not refused to the owner, so a broken tool can't pass for a private one.

Resource            ../../resources/wiki.resource

Suite Setup         Connect Each Role


*** Test Cases ***
A Note Is Listed For Its Owner Alone
    [Template]    Only The Owner Should List It
    viewer    editor    admin
    editor    viewer    admin
    admin    viewer    editor

A Search Finds A Note For Its Owner Alone
    [Template]    Only The Owner Should Find It
    viewer    editor    admin
    editor    viewer    admin
    admin    viewer    editor

Knowing A Note's Id Does Not Open It
    [Template]    Only The Owner Should Open It
    viewer    editor    admin
    editor    viewer    admin
    admin    viewer    editor

Knowing A Note's Id Does Not Delete It
    [Template]    Only The Owner Should Delete It
    viewer    editor    admin
    editor    viewer    admin
    admin    viewer    editor


*** Keywords ***
Only The Owner Should List It
    [Arguments]    ${owner}    ${second}    ${third}
    ${note}=    A Private Note Of    ${owner}
    The List Should Have    ${owner}    ${note}
    The List Should Not Have    ${second}    ${note}
    The List Should Not Have    ${third}    ${note}

Only The Owner Should Find It
    [Arguments]    ${owner}    ${second}    ${third}
    ${note}=    A Private Note Of    ${owner}
    The List Should Have    ${owner}    ${note}    containing=${note.clue}
    The List Should Not Have    ${second}    ${note}    containing=${note.clue}
    The List Should Not Have    ${third}    ${note}    containing=${note.clue}

Only The Owner Should Open It
    [Arguments]    ${owner}    ${second}    ${third}
    ${note}=    A Private Note Of    ${owner}
    The Note Should Open For    ${owner}    ${note}
    Opening Should Be Refused    ${second}    ${note}
    Opening Should Be Refused    ${third}    ${note}

Only The Owner Should Delete It
    [Documentation]    The note's cleanup is the owner's call.
    [Arguments]    ${owner}    ${second}    ${third}
    ${note}=    A Private Note Of    ${owner}
    Deleting Should Be Refused    ${second}    ${note}
    Deleting Should Be Refused    ${third}    ${note}
    The Note Should Open For    ${owner}    ${note}
