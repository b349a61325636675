*** Settings ***
Documentation       What would break an app in a real host fails a test here. These tests expect each failure.

Resource            ../../resources/budget.resource

Suite Setup         Connect To The Budget Server


*** Test Cases ***
A Request That The CSP Does Not Allow
    Open Tool App    show_budget_with_rates    year=2027
    Press    Save
    The App Should Be Reported For    *was blocked*rates.invalid*Breach: app-blocked*

An Uncaught Error
    Open Tool App    show_budget_with_typo    year=2027
    Press    Save
    The App Should Be Reported For    *uncaught error*TypeError*Breach: app-error*

A Malformed Message
    Open Tool App    show_budget_with_bad_link    year=2027
    Press    Help
    The App Should Be Reported For    *$.url is missing*Breach: app-message*

A Call To A Tool That Is Only For The Model
    Open Tool App    show_budget_with_reset    year=2027
    Press    Save
    The App Should Be Reported For    *'delete_budgets', whose _meta.ui.visibility lacks 'app'*Breach: app-tool*

An App That Never Initializes
    Set MCP Timeout    3s
    Run Keyword And Expect Error    *did not send ui/initialize*window.openai*Breach: app-handshake*
    ...    Open Tool App    show_budget_for_chatgpt    year=2027
