*** Settings ***
Documentation       The two tools that a fake has from the start.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Lists Its Tools
    On Every Connection    Its Tools Should Be Listed

Adds Numbers
    On Every Connection    Numbers Should Be Added

Adds Nothing But Numbers
    On Every Connection    Other Values Should Be Refused

Shows The Environment That It Was Given
    On Every Connection    Its Environment Should Be Shown

Refuses An Unknown Tool
    On Every Connection    An Unknown Tool Should Be Refused

Remembers Its Calls
    On Every Connection    Calls Should Be Remembered


*** Keywords ***
Its Tools Should Be Listed
    A Connected Fake
    Get Tool Names    ==    ["calculator_add", "print_envs"]

Numbers Should Be Added
    A Connected Fake
    Call Tool    calculator_add    a=1    b=2
    Get Result Text    ==    3
    Call Tool    calculator_add    a=0.1    b=-0.35
    Get Result Text    ==    -0.25

Other Values Should Be Refused
    A Connected Fake
    Call Tool And Expect Error    *$.a should be number*    calculator_add    a:="1"    b=2
    Call Tool And Expect Error    *'b' is a required property*    calculator_add    a=1

Its Environment Should Be Shown
    A Connected Fake    env={"REGION": "eu"}
    Call Tool    print_envs
    Get Result Value    $.REGION    ==    eu

An Unknown Tool Should Be Refused
    A Connected Fake
    Call Tool And Expect Error    Unknown tool: subtract*    subtract

Calls Should Be Remembered
    ${fake}=    A Connected Fake
    Call Tool    calculator_add    a=1    b=2
    Fake Tool Should Have Been Called    ${fake}    calculator_add    a=1
    Fake Tool Should Not Have Been Called    ${fake}    print_envs
