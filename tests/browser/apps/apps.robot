*** Settings ***
Documentation       A test that has documentation must fail, with a message that this pattern matches.
...                 Browser is not imported here, since the first app does that.

Library             RobotMCPLibrary
Library             Outsider.py

Suite Setup         Connect


*** Test Cases ***
An Error After The Last Keyword
    [Documentation]    *app 'plain' has an uncaught error:*Error: Late*Breach: app-error*
    Open Tool App    plain    script=go.onclick = () => { throw new Error("Late") }
    Click    id=go

An Error On An Answer That Comes After The Last Keyword
    [Documentation]    *uncaught error:*late*
    Open Tool App    plain    script=go.onclick = async () => { throw (await callTool("slow")).content[0].text }
    Click    id=go

An Error At Teardown
    [Documentation]    *uncaught error:*Goodbye*
    Open Tool App    plain    script=on["ui/resource-teardown"] = () => { throw new Error("Goodbye") }

An Error Before The Suite Closes The Page
    [Documentation]    *uncaught error:*Closed*
    Open Tool App    plain    script=go.onclick = () => callTool("slow").then(() => { throw new Error("Closed") })
    Click    id=go
    [Teardown]    Close Browser

An App That Saves After The Test Has Disconnected
    Connect
    Open Tool App    plain    script=on["ui/resource-teardown"] = () => callTool("slow")
    [Teardown]    Disconnect From MCP Server

A Closed App Is Not A Quiet One
    [Documentation]    The page of the app 'plain' has been closed*
    Open Tool App    plain
    Close Page
    Get App Requests    tools/call    ==    []

An Error That A Retry Swallows
    [Documentation]    *uncaught error:*Once*
    Open Tool App    plain    script=go.onclick = () => { throw new Error("Once") }
    Click    id=go
    Wait Until Keyword Succeeds    2x    0s    Get App Requests

An Error That Is Taken For A Silent App
    [Documentation]    *uncaught error:*Unseen*Breach: app-error*
    Open Tool App    plain    script=go.onclick = () => { throw new Error("Unseen") }
    Click    id=go
    Run Keyword And Expect Error    *    Wait For App Request    tools/call    1s

A Crash That Is Taken For A Silent App
    [Documentation]    *sent tools/call 'crash', which failed.*
    Connect
    Open Tool App    plain    script=go.onclick = () => callTool("crash").catch(() => {})
    Click    id=go
    Run Keyword And Return Status    Wait For App Request    ui/message

An Error That Is Expected By Its Id
    Open Tool App    plain    script=go.onclick = () => { throw new Error("Known") }
    Click    id=go
    Run Keyword And Expect Error    *app-error*    Get App Requests

An Error As It Loads
    [Documentation]    The app 'throws' has an uncaught error:*missing is not defined*
    Open Tool App    throws

A Failure Of Browser
    [Documentation]    *should be 'Stop'*
    Open Tool App    plain
    Set Retry Assertions For    0s    scope=Test
    Get Text    id=go    ==    Stop

A Declared Origin Is Reached
    Open Tool App    connected    script=fetch("${ALLOWED}/declared").then((r) => r.text()).then(show)
    Wait For Elements State    text=Reached

Another Origin Is Blocked
    [Documentation]    *was blocked*/undeclared*connect-src*Breach: app-blocked*
    Open Tool App    connected    script=go.onclick = () => fetch("${OTHER}/undeclared").catch(() => {})
    Click    id=go

The Sandbox Has The Same Policy
    [Documentation]    *was blocked*/through-parent*
    Open Tool App    plain    script=parent.fetch("${OTHER}/through-parent").catch(() => {})

An Image Needs More Than Connect Domains
    [Documentation]    *was blocked*img-src*
    Open Tool App    connected    script=new Image().src = "${ALLOWED}/image"

A Link Does Not Take The App Away
    [Documentation]    *was blocked*frame-src*
    Open Tool App    plain    script=go.onclick = () => location = "${OTHER}/away"
    Click    id=go
    Wait For App Request    ui/message

A Link Does Not Take The Host Away
    [Documentation]    *was blocked*allow-top-navigation*Breach: app-blocked*
    Open Tool App    plain    script=out.innerHTML = '<a href="${OTHER}/top" target="_top">Out</a>'
    Click    "Out"

Malformed Blocks
    [Documentation]    *content?0?.text should be a string*content?0?.data is missing*contents?0?.type should be*
    Open Tool App    plain
    ...    script=for (const [method, params] of [["ui/update-model-context", {content: [{type: "text", text: {}}]}], ["ui/message", {role: "user", content: [{type: "image"}]}], ["ui/download-file", {contents: [{type: "text", text: ""}]}]]) ask(method, params).catch(() => {})

A Reload Is Reported
    [Documentation]    *reloaded or left its page*Breach: app-blocked*
    Open Tool App    plain    script=go.onclick = () => location.reload()
    Click    id=go
    Wait For App Request    ui/message

A File Beside The UI Is Named
    [Documentation]    *asked for /assets/chart.js, but a host serves no file*Breach: app-blocked*
    Open Tool App    plain    script=import("./assets/chart.js").catch(() => {})
    Wait For App Request    ui/message

A Window Does Not Open
    [Documentation]    *was blocked*/window*
    Open Tool App    plain    script=go.onclick = () => open("${OTHER}/window")
    Click    id=go

A CSP On The Tool Is Named
    [Documentation]    *was blocked*its CSP is on the tool*
    Open Tool App    misplaced    script=fetch("${ALLOWED}/misplaced").catch(() => {})

A CSP Can't Add Directives
    [Documentation]    *can't be shown*is not one origin.
    Open Tool App    loose

Links And Downloads Are Only Recorded
    Open Tool App    plain
    ...    script=ask("ui/open-link", {url: "${OTHER}/link"}); ask("ui/download-file", {contents: [{type: "resource_link", name: "a", uri: "${OTHER}/file"}]})
    Wait For App Request    ui/download-file
    Get App Requests    ui/open-link    validate    [one["params"]["url"] for one in value] == ["${OTHER}/link"]

A Download By A Link Is Blocked However It Is Clicked
    [Documentation]    *download 'loose.csv'*download 'sent.csv'*download 'shown.csv'*Breach: app-blocked*
    Open Tool App    plain
    ...    script=const link = (download) => Object.assign(document.createElement("a"), {download, href: "data:,a", text: download}); go.onclick = () => { link("loose.csv").click(); link("sent.csv").dispatchEvent(new MouseEvent("click")); out.append(link("shown.csv")) }
    Click    id=go
    Click    "shown.csv"

A Link That The App Handles Is No Download
    Open Tool App    plain
    ...    script=out.innerHTML = '<a href="data:,a" download>Save</a>'; out.onclick = (event) => { debugger; event.preventDefault() }
    Click    "Save"

An Error That The SDK Would Swallow
    [Documentation]    *uncaught error:*in notification handler: TypeError*Breach: app-error*
    Open Tool App    plain    script=try { null.rows } catch (error) { Error("Uncaught error in notification handler: " + error) }

An Error As The Answer To Teardown
    [Documentation]    *answered ui/resource-teardown with an error*Unsaved*Breach: app-error*
    Open Tool App    plain
    ...    script=on["ui/resource-teardown"] = () => new Promise(() => post({id: "teardown", error: {code: -32603, message: "Unsaved"}}))

What An Answer Leads To Is Not Absent
    [Documentation]    The requests of the app 'plain'*ui/message*
    Open Tool App    plain    script=go.onclick = () => callTool("slow").then(() => ask("ui/message", {role: "user", content: []}))
    Click    id=go
    Get App Requests    ui/message    ==    []

A Call That Hangs
    [Documentation]    *still waiting for the server's answer to tools/call 'endless' after 3 s.*tolerate=app-pending
    Set MCP Timeout    3s
    Open Tool App    plain    script=go.onclick = () => callTool("endless").catch(() => {})
    Click    id=go

A Tolerated Long Poll Is Not Awaited
    [Timeout]    1 min
    Connect    tolerate=app-pending    timeout=5 min
    Open Tool App    plain    script=callTool("endless")
    Get App Requests    ui/message    ==    []
    Get App Requests    tools/call    validate    len(value) == 1

A Cancelled Call Is Not Awaited
    Connect
    Open Tool App    plain    script=callTool("endless"); go.onclick = () => tell("notifications/cancelled", {requestId: 2})
    Click    id=go
    Get App Requests    tools/call    validate    value[0]["cancelled"]
    Wait Until Keyword Succeeds    10s    0.1s    Get Server Stderr    contains    The endless call has ended

Malformed Messages
    [Documentation]    *no object*without "jsonrpc"*has no id*$.mode should be*answer to no request*Breach: app-message*
    Open Tool App    plain
    ...    script=parent.postMessage("hi", "*"); parent.postMessage({type: "ready"}, "*"); tell("ping"); ask("ui/request-display-mode", {mode: "huge"}).catch(() => {}); post({id: 9, result: {}})

A Tool That Is Not For Apps
    [Documentation]    *'for_model', whose _meta.ui.visibility lacks 'app'*'slwo'*Did you mean 'slow'?*Breach: app-tool*
    Open Tool App    plain
    ...    script=go.onclick = () => callTool("for_model").catch(() => callTool("slwo")).catch(() => {})
    Click    id=go

A Call Before The Handshake
    [Documentation]    *sent tools/call before ui/initialize.*Breach: app-handshake*
    Open Tool App    hasty

Half A Handshake
    [Documentation]    *did not send ui/notifications/initialized within 3 s.*Breach: app-handshake*
    Set MCP Timeout    3s
    Open Tool App    half

Tolerated Faults Only Warn And Are Still Refused
    Connect    tolerate=app-blocked,app-error,app-tool
    Open Tool App    plain    script=fetch("${OTHER}/tolerated"); callTool("for_model")
    ${call}=    Wait For App Request    tools/call
    Should Be Equal    ${call.error.code}    ${-32602}

A Server That Dies
    [Documentation]    *sent tools/call 'crash', which failed.*exited with code 3*Private words*
    Connect
    Open Tool App    plain    script=go.onclick = () => callTool("crash").catch((error) => show(error.message))
    Click    id=go
    Wait For Elements State    "The request failed."

What Is Caught Is No Fault
    Open Tool App    plain
    ...    script=try { eval("1") } catch {}; ask("resources/read", {uri: "ui://no"}).catch(() => show("Caught"))
    Wait For Elements State    "Caught"

The App Can't Reach The Host
    Open Tool App    plain    script=try { top.start } catch (error) { show(error.name) }
    Get Text    id=out    ==    SecurityError
    ${host}=    Get Url
    Outsiders Should Be Refused    ${host}
    Get App Requests    tools/call    ==    []

The Context Reaches The App
    Set App Context    width=320    height=200
    Open Tool App    plain    script=go.onclick = () => show([innerWidth, innerHeight, heard.at(-1).params])
    Set App Context    locale=fr-CH
    Click    id=go
    Get Text    id=out    ==    \[320,200,{"locale":"fr-CH"}]
    ${heard}=    Evaluate JavaScript    body    () => heard.slice(1, 3).map(({method}) => method).join()
    Should Be Equal    ${heard}    ui/notifications/tool-input,ui/notifications/tool-result
    Run Keyword And Expect Error    *can't be shown as pip*    Set App Context    display_mode=pip
    Run Keyword And Expect Error    *expected light or dark.    Set App Context    theme=blue

An Undeclared Display Mode
    [Documentation]    *can't be shown as pip. It declares only*
    Set App Context    display_mode=pip
    Open Tool App    plain

Waits Consume And Say What Came
    Open Tool App    plain    script=tell("ui/notifications/size-changed", {height: 123}); callTool("slow")
    ${call}=    Wait For App Request    tools/call    params={"name": "slow"}
    Should Be Equal    ${call.result.content[0].text}    late
    Get BoundingBox    !prefix id=sandbox    height    ==    123
    Run Keyword And Expect Error    *did not send tools/call within 0.2 s.*It did send:*size-changed*consumed 1 of*
    ...    Wait For App Request    tools/call    0.2s
    Run Keyword And Expect Error    The requests of the app 'plain'*    Get App Requests    tools/call    ==    []
    Run Keyword And Expect Error    *Did you mean 'tools/call'*    Get App Requests    tool/call    ==    []

Tools With No App To Open
    Run Keyword And Expect Error    *has no app.*capabilities=apps.    Open Tool App    slow
    Run Keyword And Expect Error    *names it as its UI.*    Open Tool App    lost
    Run Keyword And Expect Error    *not visible to the model*    Open Tool App    for_apps
    Run Keyword And Expect Error    No app is open.*    Get App Requests

A Secret Argument Reaches Only The Server
    VAR    ${password: Secret}    %{APP_WORD}
    Open Tool App    plain    password=${password}    script=go.onclick = () => show(heard[1].params.arguments.password)
    Get Result Text    ==    A password of 20
    Click    id=go
    Get Text    id=out    ==    <secret>

A Secret On The Screen
    [Documentation]    Now
    VAR    ${password: Secret}    %{APP_WORD}
    Open Tool App    plain
    Fill Secret    id=field    ${password}
    Fail    Now

An App Acts As The User And Never Sees The Token
    [Documentation]    *would have got a secret in the answer to tools/call 'token'*tolerate=app-secret
    ${fake}=    Start Fake OAuth Server    login=passkey
    ${issuer}=    Evaluate    $fake.url.removesuffix("/mcp")
    ${server}=    Start MCP Server    python    ${CURDIR}/puppet_apps.py    {port}    ${issuer}
    ...    url=http://127.0.0.1:{port}/mcp
    Open Tool App    plain
    # The login's selectors must not look inside that app.
    ${alice}=    New OAuth User    Alice    login=Sign Up    resource=${fake.url}
    Connect To MCP Server    ${server}    user=${alice}
    Get Text    id=go    ==    Go
    Open Tool App    plain
    ...    script=callTool("token"); go.onclick = async () => show((await callTool("token", {whole: true})).content[0].text)
    ${call}=    Wait For App Request    tools/call
    Should Start With    ${call.result.content[0].text}    A token of
    Click    id=go
    Wait For Elements State    "<secret>"

Selectors Are As Before
    ${prefix}=    Set Selector Prefix    ${None}
    Should Be Empty    ${prefix}


*** Keywords ***
Connect
    [Arguments]    &{options}
    Connect To MCP Server    python    ${CURDIR}/puppet_apps.py    env={"ALLOWED": "${ALLOWED}"}    &{options}

Sign Up
    Fill Text    id=name    Alice
    Click    id=create-account
    Click    id=allow
