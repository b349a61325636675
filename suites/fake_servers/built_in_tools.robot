*** Settings ***
Documentation       The two tools that a fake has from the start.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Lists Its Tools
    A Connected Fake
    Get Tool Names    ==    ["calculator_add", "print_envs"]

Adds Numbers
    A Connected Fake
    Call Tool    calculator_add    a=1    b=2
    Get Result Text    ==    3
    Call Tool    calculator_add    a=0.1    b=-0.35
    Get Result Text    ==    -0.25

Adds Nothing But Numbers
    A Connected Fake
    Call Tool And Expect Error    *$.a should be number*    calculator_add    a:="1"    b=2
    Call Tool And Expect Error    *'b' is a required property*    calculator_add    a=1

Shows The Environment That It Was Given
    A Connected Fake    env={"REGION": "eu"}
    Call Tool    print_envs
    Get Result Value    $.REGION    ==    eu

Refuses An Unknown Tool
    A Connected Fake
    Call Tool And Expect Error    Unknown tool: subtract*    subtract

Remembers Its Calls
    ${fake}=    A Connected Fake
    Call Tool    calculator_add    a=1    b=2
    Fake Tool Should Have Been Called    ${fake}    calculator_add    a=1
    Fake Tool Should Not Have Been Called    ${fake}    print_envs
