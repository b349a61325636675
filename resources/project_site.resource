# robocop: off=no-suite-variable

*** Settings ***
Documentation       The project site's own words. Each keyword that creates something registers its removal.

Library             String
Library             RobotMCPLibrary


*** Variables ***
# `robot --variable NAME:value` wins over these, and so over the environment.
${TWAPI_SERVER}             %{TWAPI_SERVER=}
${TWAPI_TOKEN: Secret}      %{TWAPI_TOKEN=}
${PROJECT_ID}               %{PROJECT_ID=}
${HANDLERS}                 ${CURDIR}/../fakes/project_site/handlers.py:create_server
${PYTHON}                   ${{sys.executable}}


*** Keywords ***
Open The Project Site
    [Documentation]    Connects to the handlers, as `direct`. They use the site at TWAPI_SERVER, or else the stand-in.
    IF    $TWAPI_SERVER    Use The Given Site    ELSE    Start The Stand-In Site
    VAR    &{context}=    site=${SITE}    token=${TOKEN}
    Connect To MCP Handlers    ${HANDLERS}    context=${context}    alias=direct

Use The Given Site
    IF    not getattr($TWAPI_TOKEN, "value", $TWAPI_TOKEN)
        Fail    TWAPI_SERVER is set, so TWAPI_TOKEN is required.
    END
    IF    not $PROJECT_ID    Fail    TWAPI_SERVER is set, so PROJECT_ID is required.
    Use The Site    ${TWAPI_SERVER.rstrip("/")}    ${TWAPI_TOKEN}    ${PROJECT_ID}

Start The Stand-In Site
    VAR    ${token}=    ${{robot.api.types.Secret(secrets.token_hex())}}
    VAR    &{env}=    TWAPI_TOKEN=${token}
    ${site}=    Start MCP Server    ${PYTHON}    -m    fakes.project_site.rest    --port    {port}
    ...    url=http://127.0.0.1:{port}    env=${env}    cwd=${CURDIR}/..
    Use The Site    ${site.url}    ${token}    1

Use The Site
    [Arguments]    ${address}    ${credential}    ${id}
    VAR    ${SITE}=    ${address}    scope=SUITE
    VAR    ${TOKEN}=    ${credential}    scope=SUITE
    VAR    ${PROJECT}=    ${id}    scope=SUITE

Serve The Handlers
    [Documentation]    Connects to the same handlers in a server of their own, over stdio.
    [Arguments]    @{options}    ${alias}=${None}
    VAR    &{env}=    TWAPI_SERVER=${SITE}    TWAPI_TOKEN=${TOKEN}
    Connect To MCP Server    ${PYTHON}    -m    fakes.project_site.server    @{options}
    ...    env=${env}    cwd=${CURDIR}/..    alias=${alias}

Create With
    [Documentation]    Returns the id from an answer such as "Record created with ID 1234".
    [Arguments]    ${tool}    &{arguments}
    Call Tool    ${tool}    &{arguments}
    ${id: int}=    Get Result Match    with ID (\\d+)$
    RETURN    ${id}

A Name That No Other Run Uses
    [Arguments]    ${start}
    ${end}=    Generate Random String    8
    RETURN    ${start} ${end}

Create Type
    [Arguments]    ${name}
    ${type}=    Create With    create_item_type    project_id=${PROJECT}    name=${name}
    Register Cleanup    Call Tool    delete_item_type    type_id=${type}
    RETURN    ${type}

Create A Type For The Whole Suite
    [Documentation]    It has a Notes field and a Status dropdown. Its fields and records go with it.
    ${type}=    Create With    create_item_type    project_id=${PROJECT}    name=Shared by a test suite
    Register Suite Cleanup    Call Tool    delete_item_type    type_id=${type}
    Create With    create_field    type_id=${type}    name=Notes    kind=short_text
    Create With    create_field    type_id=${type}    name=Status    kind=dropdown    options=["Open", "In Review", "2"]
    VAR    ${SHARED}=    ${type}    scope=SUITE

Add Text Field
    [Arguments]    ${type}    ${name}
    ${field}=    Create With    create_field    type_id=${type}    name=${name}    kind=short_text
    Register Cleanup    Call Tool    delete_field    type_id=${type}    field_id=${field}

Add Dropdown
    [Arguments]    ${type}    ${name}    @{labels}
    ${field}=    Create With    create_field    type_id=${type}    name=${name}    kind=dropdown    options=${labels}
    Register Cleanup    Call Tool    delete_field    type_id=${type}    field_id=${field}

Create Record
    [Arguments]    ${type}    ${name}    &{fields}
    ${record}=    Create With    create_record    type_id=${type}    name=${name}    fields=${fields}
    Register Cleanup    Call Tool    delete_records    type_id=${type}    record_ids=[${record}]
    RETURN    ${record}

Create Records
    [Documentation]    One call removes them all.
    [Arguments]    ${type}    @{names}
    VAR    @{records}=    @{EMPTY}
    FOR    ${name}    IN    @{names}
        ${record}=    Create With    create_record    type_id=${type}    name=${name}
        VAR    @{records}=    @{records}    ${record}
    END
    Register Cleanup    Call Tool    delete_records    type_id=${type}    record_ids=${records}

Update Record
    [Arguments]    ${type}    ${record}    &{fields}
    Call Tool    update_record    type_id=${type}    record_id=${record}    fields=${fields}

Type Should Be Listed
    [Arguments]    ${name}
    ${names}=    Names Of The Types
    Should Contain    ${names}    ${name}

Type Should Not Be Listed
    [Arguments]    ${name}
    ${names}=    Names Of The Types
    Should Not Contain    ${names}    ${name}

Names Of The Types
    ${result}=    Call Tool    list_item_types    project_id=${PROJECT}
    RETURN    ${{[each["name"] for each in $result.data["types"]]}}

Fields Should Be
    [Documentation]    Each name is given with the labels of its options, as in: Status=["Open", "Done"]
    [Arguments]    ${type}    &{expected: list}
    ${result}=    Call Tool    list_fields    type_id=${type}
    Should Be Equal    ${{{each["name"]: each["options"] for each in $result.data["fields"]}}}    ${expected}

Record Should Show
    [Documentation]    Exactly these fields, by name, with labels for options, and no opaque id anywhere.
    [Arguments]    ${type}    ${record}    &{fields}
    Call Tool    get_record    type_id=${type}    record_id=${record}
    Get Result Value    $.fields    ==    ${fields}
    Get Result Text    not contains    fld_
    Get Result Text    not contains    opt_
    Get Result Value    $.meta.webLink    ==    ${SITE}/types/${type}/records/${record}

Records Should Be
    [Arguments]    ${type}    @{names}
    ${result}=    Call Tool    list_records    type_id=${type}
    Should Be Equal    ${{[each["name"] for each in $result.data["records"]]}}    ${names}

Record Should Be Refused
    [Arguments]    ${type}    ${reason}    &{fields}
    Call Tool And Expect Error    *${reason}    create_record    type_id=${type}    name=Refused    fields=${fields}

Schema Reads Should Be
    [Documentation]    How often the site has been asked for this type's fields, by the site's own count.
    [Arguments]    ${type}    ${count}
    Call Tool    get_item_type    type_id=${type}
    Get Result Value    $.schema_reads    ==    ${count}

Add A Field For Now
    [Documentation]    For a field that the test removes itself. Failing that, it goes with its type.
    [Arguments]    ${type}    ${name}
    ${field}=    Create With    create_field    type_id=${type}    name=${name}    kind=short_text
    RETURN    ${field}

Remove Field
    [Arguments]    ${type}    ${field}
    Call Tool    delete_field    type_id=${type}    field_id=${field}

Deleting A Record Should Work
    [Arguments]    ${type}
    ${record}=    Create With    create_record    type_id=${type}    name=Short-lived
    Call Tool    delete_records    type_id=${type}    record_ids=[${record}]
    Call Tool And Expect Error    *There is no record*    get_record    type_id=${type}    record_id=${record}

Deleting Should Not Be Offered
    [Arguments]    ${type}    ${record}
    Tool Should Not Exist    delete_field
    Tool Should Not Exist    delete_item_type
    Call Tool And Expect Error    Unknown tool: delete_records
    ...    delete_records    type_id=${type}    record_ids=[${record}]

Only Reading Should Be Offered
    [Arguments]    ${type}
    Get Tool Names    ==    ["list_item_types", "get_item_type", "list_fields", "list_records", "get_record"]
    Call Tool And Expect Error    Unknown tool: create_record    create_record    type_id=${type}    name=Refused
