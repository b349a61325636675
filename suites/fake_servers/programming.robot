*** Settings ***
Documentation       A fake that stands in for the server that a client expects.

Resource            ../../resources/fake_servers.resource


*** Test Cases ***
Answers By Arguments
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    get_weather    data={"city": "{{city}}", "celsius": 21}
    Add Fake Answer    ${fake}    get_weather    error=No such city    when={"city": "Atlantis"}
    Call Tool    get_weather    city=Oslo
    Result Should Match    {"city": "Oslo", "celsius": 21}
    Call Tool And Expect Error    No such city    get_weather    city=Atlantis

Answers In Turn
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    get_status    text=queued
    Add Fake Answer    ${fake}    get_status    text=done
    Call Tool    get_status
    Get Result Text    ==    queued
    Call Tool    get_status
    Get Result Text    ==    done

Announces A Change Of Its Tools
    ${fake}=    A Connected Fake
    Remove Fake Tool    ${fake}    print_envs
    Wait For Notification    tools/list_changed
    Tool Should Not Exist    print_envs

Lists One Tool On A Page
    ${fake}=    A Connected Fake    page_size=1
    Get Tool Names    ==    ["calculator_add", "print_envs"]
    ${pages}=    Get Fake Requests    ${fake}    on=tools/list
    Length Should Be    ${pages}    2

Reports Progress And Logs
    ${fake}=    A Connected Fake
    Add Fake Tool    ${fake}    build    text=built    steps=[{"progress": 1, "total": 2}, {"log": "Linking"}]
    Call Tool    build
    Wait For Notification    progress    params={"progress": 1, "total": 2}
    Wait For Notification    message    params={"data": "Linking"}

Asks The User And The Model
    ${fake}=    A Fake
    Add Fake Tool    ${fake}    greet    text={{sample.content.text}}, {{elicit.content.name}}!
    ...    steps=[{"elicit": "Your name?", "schema": {"properties": {"name": {"type": "string"}}}}, {"sample": "Hi"}]
    Queue Elicitation Answer    accept    name=Alice
    Queue Sampling Answer    Good morning
    Connect To    ${fake}
    Call Tool    greet
    Get Result Text    ==    Good morning, Alice!

Tells A Subscriber That A Resource Has Changed
    ${fake}=    A Connected Fake
    Add Fake Resource    ${fake}    notes://today    text=Buy milk
    Subscribe To Resource    notes://today
    Add Fake Resource    ${fake}    notes://today    text=Buy bread
    Wait For Notification    resources/updated
    Read Resource    notes://today
    Get Result Text    ==    Buy bread

Completes And Fills A Prompt
    ${fake}=    A Connected Fake
    Add Fake Prompt    ${fake}    plan    text=Plan a day in {{city}}.    arguments=["city"]
    ...    completions={"city": ["Oslo", "Osaka", "Paris"]}
    Get Completions    plan    city    Os
    Get Result Value    $.values    ==    ["Oslo", "Osaka"]
    Get Prompt    plan    city=Oslo
    Get Result Text    ==    Plan a day in Oslo.
