*** Settings ***
Documentation       A stdio proxy in front of the site, started as an MCP host would start it. Here the proxy is the
...                 OAuth client, and the listener's browser signs in at the address that it gives.

Resource            ../../resources/music/proxy.resource

Suite Setup         Use The Music Site

Test Tags           browser


*** Test Cases ***
The Proxy Starts Over Stdio With Dev's Tools
    ${alice}=    A Listener Who Has Started The Proxy    Alice
    The Tools Should Be    ${alice}    @{DEV_TOOLS}

Switching To Prod Signs In And Changes The Tool List
    ${alice}=    A Listener Who Has Started The Proxy    Alice
    Switch To Prod And Sign In    ${alice}
    The Tool List Should Change
    The Tools Should Be    ${alice}    @{PROD_TOOLS}

Status And Content Come Through The Proxy
    ${alice}=    A Listener On Prod With An Open Tab    Alice
    The App Should Act For    ${alice}
    Only Their Own Tab Should Be Listed    ${alice}
    ${song}=    Publish A Song    ${alice}    Second Hand
    Their Content Should Have The Approved Song    ${alice}    ${song}

After A Disconnect The Error Leads To A New Sign-In
    ${alice}=    A Listener On Prod With An Open Tab    Alice
    Disconnect The App    ${alice}
    ${url}=    The Next Call Should Ask For A Sign-In
    Authorize    ${alice.user}    ${url}
    The App Should Act For    ${alice}
    The Account Should List This Many Apps    ${alice}    1

The Proxy Switches Back To Dev
    ${alice}=    A Listener On Prod    Alice
    Switch To Dev
    The Tool List Should Change
    The Tools Should Be    ${alice}    @{DEV_TOOLS}
    The App Should Act For Nobody    ${alice}

The Grant Is Revoked When The Proxy Exits
    ${alice}=    A Listener On Prod With An Open Tab    Alice
    The Account Should List This Many Apps    ${alice}    1
    Stop The Proxy
    The Account Should List This Many Apps    ${alice}    0
