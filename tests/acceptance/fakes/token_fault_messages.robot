*** Settings ***
Documentation       The one message that our client gives for each fault of the token endpoint.

Library             RobotMCPLibrary

Test Template       Sign-In Should Fail


*** Test Cases ***    KIND                 MESSAGE
Token Error           token_error          *HTTP 400*invalid_grant*
HTTP Status           http_status          *HTTP 503*Injected status
Junk                  junk                 *not a JSON object*Injected junk
Malformed             malformed            *access?token*
Dropped Connection    drop_connection      *disconnected*


*** Keywords ***
Sign-In Should Fail
    [Arguments]    ${kind}    ${message}
    ${fake}=    Start Fake OAuth Server
    Add Fake Tool    ${fake}    greet    text=Hello
    Inject Fault    ${fake}    ${kind}    on=/token
    ${alice}=    New OAuth User    Alice
    Run Keyword And Expect Error    *token exchange*'Alice'${message}    Connect To MCP Server    ${fake}    user=${alice}
    Connect To MCP Server    ${fake}    user=${alice}
    Call Tool    greet
    Fake Tool Should Have Been Called    ${fake}    greet
