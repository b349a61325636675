*** Settings ***
Documentation       The same calls, direct and over stdio: coercion and the schema cache agree, and only gating differs.
...                 This creates and deletes data: point TWAPI_SERVER only at a scratch project.

Resource            ../../resources/project_site.resource

Suite Setup         Reach The Handlers Both Ways


*** Test Cases ***
Loose Values Are Coerced
    [Template]    Value Should Be Read Back Both Ways
    Notes     007             007
    Notes     ${42}           42
    Notes     ${0}            0
    Notes     ${True}         true
    Notes     ${SPACE}        ${None}
    Status    in review       In Review
    Status    Open${SPACE}    Open
    Status    ${2}            2

Values That Fit No Field Are Refused
    [Template]    Value Should Be Refused Both Ways
    Status    Closed             Unknown Status option 'Closed'. Known: Open, In Review, 2.
    Notes     ${{["a", "b"]}}    Field 'Notes' takes one value*

Field Names Are Found In Any Case
    [Template]    Name Should Be Resolved
    direct
    served

The Schema Is Read Once
    [Template]    Schema Should Be Cached
    direct
    served

The Cache Follows A Change Made Elsewhere
    [Template]    Cache Should Follow Changes
    direct    changed_by=served
    served    changed_by=direct

Deletes Are Served Only When Allowed
    Switch MCP Connection    served
    Deleting A Record Should Work    ${SHARED}
    ${record}=    Create Record    ${SHARED}    Kept
    Serve The Handlers
    Deleting Should Not Be Offered    ${SHARED}    ${record}
    Update Record    ${SHARED}    ${record}    Notes=Still here
    Record Should Show    ${SHARED}    ${record}    Notes=Still here    Status=${None}

A Read-Only Server Changes Nothing, Even If Deletes Are Allowed
    Serve The Handlers    --read-only    --allow-delete
    Only Reading Should Be Offered    ${SHARED}

Direct Calls Bypass The Gating
    Switch MCP Connection    direct
    Deleting A Record Should Work    ${SHARED}


*** Keywords ***
Reach The Handlers Both Ways
    Open The Project Site
    Create A Type For The Whole Suite
    Serve The Handlers    --allow-delete    alias=served

Value Should Be Read Back Both Ways
    [Arguments]    ${field}    ${sent}    ${shown}
    VAR    &{expected}=    Notes=${None}    Status=${None}    ${field}=${shown}
    FOR    ${way}    IN    direct    served
        Switch MCP Connection    ${way}
        ${record}=    Create Record    ${SHARED}    Loose    ${field}=${sent}
        Record Should Show    ${SHARED}    ${record}    &{expected}
    END

Value Should Be Refused Both Ways
    [Arguments]    ${field}    ${sent}    ${reason}
    FOR    ${way}    IN    direct    served
        Switch MCP Connection    ${way}
        Record Should Be Refused    ${SHARED}    ${reason}    ${field}=${sent}
    END

Name Should Be Resolved
    [Arguments]    ${way}
    Switch MCP Connection    ${way}
    ${record}=    Create Record    ${SHARED}    Shouted    NOTES=Loud    status=Open
    Record Should Show    ${SHARED}    ${record}    Notes=Loud    Status=Open
    Record Should Be Refused    ${SHARED}    Field 'Notes' is given twice.    Notes=One    notes=Two

Schema Should Be Cached
    [Arguments]    ${way}
    Switch MCP Connection    ${way}
    ${type}=    Create Type    Cached
    Add Text Field    ${type}    Notes
    ${record}=    Create Record    ${type}    First    Notes=One
    Update Record    ${type}    ${record}    Notes=Two
    Record Should Show    ${type}    ${record}    Notes=Two
    Schema Reads Should Be    ${type}    1

Cache Should Follow Changes
    [Documentation]    A write by a new name, a write by a name that has a new id, and a read each meet a stale cache.
    [Arguments]    ${way}    ${changed_by}
    Switch MCP Connection    ${way}
    ${type}=    Create Type    Changing
    ${record}=    Create Record    ${type}    First
    ${field}=    Elsewhere    ${changed_by}    ${way}    Add A Field For Now    ${type}    Owner
    Update Record    ${type}    ${record}    Owner=Alice
    Elsewhere    ${changed_by}    ${way}    Remove Field    ${type}    ${field}
    Elsewhere    ${changed_by}    ${way}    Add Text Field    ${type}    Owner
    Update Record    ${type}    ${record}    Owner=Bob
    Elsewhere    ${changed_by}    ${way}    Add Text Field    ${type}    Due
    Record Should Show    ${type}    ${record}    Owner=Bob    Due=${None}

Elsewhere
    [Arguments]    ${there}    ${back}    @{step}
    Switch MCP Connection    ${there}
    ${outcome}=    Run Keyword    @{step}
    Switch MCP Connection    ${back}
    RETURN    ${outcome}
