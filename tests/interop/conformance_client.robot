*** Settings ***
Documentation       What our client does in each scenario of the official conformance suite. A tag names a scenario.

Library             RobotMCPLibrary


*** Variables ***
${URL}                  ${EMPTY}
${CONTEXT: dict}        ${{json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))}}
${METADATA_URL}         https://conformance-test.local/client-metadata.json


*** Test Cases ***
Connect
    [Tags]    initialize
    Connect To MCP Server    ${URL}

List Tools With Every Capability
    [Tags]    request-metadata    json-schema-ref-no-deref
    Connect To MCP Server    ${URL}    capabilities=sampling,elicitation,roots
    List Tools

Call A Tool
    [Tags]    tools_call
    Connect To MCP Server    ${URL}
    Call Tool    add_numbers    a=2    b=3
    Get Result Text    contains    5

Accept A Form With Its Defaults
    [Tags]    elicitation-sep1034-client-defaults
    Queue Elicitation Answer    accept
    Connect To MCP Server    ${URL}
    Call Tool    test_client_elicitation_defaults

Resume A Stream
    [Tags]    sse-retry
    Connect To MCP Server    ${URL}
    Call Tool    test_reconnection

Answer Requests For Input
    [Tags]    sep-2322-client-request-state
    Connect To MCP Server    ${URL}    capabilities=elicitation    tolerate=result-type
    Queue Elicitation Answer    accept    confirmed=true
    Call Tool    test_mrtr_echo_state
    Call Tool    test_mrtr_unrelated
    Queue Elicitation Answer    accept    confirmed=true
    Call Tool    test_mrtr_no_state
    Call Tool    test_mrtr_no_result_type

Name Each Request In Its Headers
    [Tags]    http-standard-headers
    Connect To MCP Server    ${URL}
    Call Tool    test_headers
    ${resources}=    List Resources
    Read Resource    ${resources}[0][uri]
    List Prompts
    Get Prompt    test_prompt

Mirror Arguments In Headers
    [Tags]    http-custom-headers
    Connect To MCP Server    ${URL}
    FOR    ${call}    IN    @{CONTEXT}[toolCalls]
        Call Tool With JSON    ${call}[name]    ${call}[arguments]
    END

Leave Out Tools With Bad Headers
    [Tags]    http-invalid-tool-headers
    Connect To MCP Server    ${URL}    tolerate=header-annotation
    List Tools
    Get Result Value    $.tools[*].name    ==    ["valid_tool"]
    Call Tool    valid_tool    region=eu

Log In
    [Tags]    auth/metadata-default    auth/metadata-var1    auth/metadata-var2    auth/metadata-var3
    ...    auth/scope-from-www-authenticate    auth/scope-from-scopes-supported    auth/scope-omitted-when-undefined
    ...    auth/token-endpoint-auth-basic    auth/token-endpoint-auth-post    auth/token-endpoint-auth-none
    ...    auth/offline-access-scope    auth/offline-access-not-supported
    ...    auth/iss-supported    auth/iss-not-advertised
    Log In And Call A Tool

Log In With A Metadata Document
    [Tags]    auth/basic-cimd
    Log In And Call A Tool    client_metadata_url=${METADATA_URL}

Log In With A Static Client
    [Tags]    auth/pre-registration
    Log In And Call A Tool    client_id=${CONTEXT}[client_id]    client_secret=${CONTEXT}[client_secret]

Use Client Credentials
    [Tags]    auth/client-credentials-basic
    Log In And Call A Tool
    ...    grant=client_credentials    client_id=${CONTEXT}[client_id]    client_secret=${CONTEXT}[client_secret]

Use Client Credentials With A Key
    [Tags]    auth/client-credentials-jwt
    Log In And Call A Tool
    ...    grant=client_credentials    client_id=${CONTEXT}[client_id]    private_key=${CONTEXT}[private_key_pem]

Step Up
    [Tags]    auth/scope-step-up
    Log In And Call A Tool    step_up=True

Stop Stepping Up
    [Tags]    auth/scope-retry-limit
    Run Keyword And Expect Error    *HTTP 403*insufficient_scope*    Log In And Call A Tool    step_up=True

Follow The Server To Another Issuer
    [Tags]    auth/authorization-server-migration
    ${user}=    New OAuth User    Alice
    Connect To MCP Server    ${URL}    user=${user}
    Run Keyword And Expect Error    *HTTP 401*authorization server has changed*    List Tools
    Sign In Again    ${user}
    Call Tool    test-tool

Refuse Metadata For Another Resource
    [Tags]    auth/resource-mismatch
    Run Keyword And Expect Error    *'discovery' failed*different resource*    Log In And Call A Tool

Refuse Metadata Of Another Issuer
    [Tags]    auth/metadata-issuer-mismatch
    Run Keyword And Expect Error    *'discovery' failed*different issuer*    Log In And Call A Tool

Refuse A Code Without The Right Issuer
    [Tags]    auth/iss-supported-missing    auth/iss-wrong-issuer    auth/iss-unexpected    auth/iss-normalized
    Run Keyword And Expect Error    *'token exchange' failed*callback* iss *    Log In And Call A Tool


*** Keywords ***
Log In And Call A Tool
    [Arguments]    &{options}
    ${user}=    New OAuth User    Alice    &{options}
    Connect To MCP Server    ${URL}    user=${user}
    List Tools
    Call Tool    test-tool
