*** Settings ***
Documentation       A fake that stands in for the server that a client expects.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Answers By Arguments
    On Every Connection    Arguments Should Choose The Answer

Answers In Turn
    On Every Connection    Answers Should Come In Turn

Announces A Change Of Its Tools
    On Every Connection    A Removed Tool Should Be Announced

Lists One Tool On A Page
    On Every Connection    Tools Should Come In Pages

Reports Progress And Logs
    On Every Connection    Progress And Logs Should Arrive

Asks The User And The Model
    On Every Connection    Replies Should Reach The Answer

Tells A Subscriber That A Resource Has Changed
    On Every Connection    A Subscriber Should Be Told

Completes And Fills A Prompt
    On Every Connection    A Prompt Should Be Completed And Filled


*** Keywords ***
Arguments Should Choose The Answer
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    get_weather    data={"city": "{{city}}", "celsius": 21}
    Add Fake Answer    ${fake}    get_weather    error=No such city    when={"city": "Atlantis"}
    Call Tool    get_weather    city=Oslo
    Result Should Match    {"city": "Oslo", "celsius": 21}
    Call Tool And Expect Error    No such city    get_weather    city=Atlantis

Answers Should Come In Turn
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    get_status    text=queued
    Add Fake Answer    ${fake}    get_status    text=done
    Call Tool    get_status
    Get Result Text    ==    queued
    Call Tool    get_status
    Get Result Text    ==    done

A Removed Tool Should Be Announced
    ${fake}=    A Connected Fake
    Remove Fake Tool    ${fake}    print_envs
    Wait For Notification    tools/list_changed
    Tool Should Not Exist    print_envs

Tools Should Come In Pages
    ${fake}=    A Connected Fake    page_size=1
    Get Tool Names    ==    ["calculator_add", "print_envs"]
    ${pages}=    Get Fake Requests    ${fake}    on=tools/list
    Length Should Be    ${pages}    2

Progress And Logs Should Arrive
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    build    text=built    steps=[{"progress": 1, "total": 2}, {"log": "Linking"}]
    Call Tool    build
    Wait For Notification    progress    params={"progress": 1, "total": 2}
    Wait For Notification    message    params={"data": "Linking"}

Replies Should Reach The Answer
    ${fake}=    A Fake
    Add Fake Tool    ${fake}    greet    text={{sample.content.text}}, {{elicit.content.name}}!
    ...    steps=[{"elicit": "Your name?", "schema": {"properties": {"name": {"type": "string"}}}}, {"sample": "Hi"}]
    Queue Elicitation Answer    accept    name=Alice
    Queue Sampling Answer    Good morning
    Connect To    ${fake}
    Call Tool    greet
    Get Result Text    ==    Good morning, Alice!

A Subscriber Should Be Told
    ${fake}=    A Connected Fake
    Add Fake Resource    ${fake}    notes://today    text=Buy milk
    Subscribe To Resource    notes://today
    Add Fake Resource    ${fake}    notes://today    text=Buy bread
    Wait For Notification    resources/updated
    Read Resource    notes://today
    Get Result Text    ==    Buy bread

A Prompt Should Be Completed And Filled
    ${fake}=    A Connected Fake
    Add Fake Prompt    ${fake}    plan    text=Plan a day in {{city}}.    arguments=["city"]
    ...    completions={"city": ["Oslo", "Osaka", "Paris"]}
    Get Completions    plan    city    Os
    Get Result Value    $.values    ==    ["Oslo", "Osaka"]
    Get Prompt    plan    city=Oslo
    Get Result Text    ==    Plan a day in Oslo.
