*** Settings ***
Documentation       A tool's UI, driven in a browser as a user of an AI app would drive it.

Resource            ../../resources/budget.resource

Suite Setup         Connect To The Budget Server


*** Test Cases ***
A Saved Amount Reaches The Server And The Model
    Open Tool App    show_budget    year=2027
    Save The Amount    15000
    The Status Should Say    Saved
    The Stored Amount Should Be    15000    year=2027
    Wait For App Request    ui/update-model-context    params={"structuredContent": {"amount": 15000}}

A Refused Amount Is Explained And Kept From The Model
    Open Tool App    show_budget    year=2028
    Save The Amount    -1
    The Status Should Say    can't be negative
    Get App Requests    ui/update-model-context    ==    []

The App Follows The Host's Locale And Theme
    Set App Context    locale=de-DE
    Open Tool App    show_budget    year=2029
    The Total Should Read    12.000
    Set App Context    locale=en-GB    theme=dark
    The Total Should Read    12,000
    Get Classes    body    contains    dark

Links, Downloads And More Room Are Asked Of The Host
    Open Tool App    show_budget    year=2030
    Press    Help
    Wait For App Request    ui/open-link    params={"url": "https://budget.invalid/help"}
    Press    Export
    Wait For App Request    ui/download-file    params={"contents": [{"resource": {"text": "2030,12000"}}]}
    Press    Expand
    Get Element States    id=expand    contains    hidden
