*** Settings ***
Documentation       One member can't see or change another's notes. Each test also shows that the same call works for
...                 the owner, so a broken tool can't pass for a private one.

Resource            ../../resources/wiki.resource

Suite Setup         Connect Each Role


*** Test Cases ***
A Note Is Listed For Its Owner Alone
    ${note}=    A Private Note Of    editor
    The List Should Have    editor    ${note}
    The List Should Not Have    viewer    ${note}
    The List Should Not Have    admin    ${note}

A Search Finds A Note For Its Owner Alone
    ${note}=    A Private Note Of    editor
    The List Should Have    editor    ${note}    containing=${NOTE_PREFIX}
    The List Should Not Have    viewer    ${note}    containing=${NOTE_PREFIX}
    The List Should Not Have    admin    ${note}    containing=${NOTE_PREFIX}

Knowing A Note's Id Does Not Open It
    ${note}=    A Private Note Of    editor
    The Note Should Open For    editor    ${note}
    Opening Should Be Refused    viewer    ${note}
    Opening Should Be Refused    admin    ${note}

Knowing A Note's Id Does Not Delete It
    ${note}=    A Private Note Of    editor
    Deleting Should Be Refused    viewer    ${note}
    Deleting Should Be Refused    admin    ${note}
    The Note Should Open For    editor    ${note}
