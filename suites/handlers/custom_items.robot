*** Settings ***
Documentation       Walks the custom item handlers through a site, calling them directly.
...                 This creates and deletes data: point TWAPI_SERVER only at a scratch project.

Resource            ../../resources/project_site.resource

Suite Setup         Open The Project Site


*** Test Cases ***
A New Type Is Listed With Its Fields
    ${name}=    A Name That No Other Run Uses    Contract
    Type Should Not Be Listed    ${name}
    ${contracts}=    Create Type    ${name}
    Type Should Be Listed    ${name}
    Add Text Field    ${contracts}    Notes
    Add Dropdown    ${contracts}    Status    Draft    Signed
    Fields Should Be    ${contracts}    Notes=[]    Status=["Draft", "Signed"]

Records Are Written And Read By Field Name And Option Label
    ${contracts}=    A Type With Notes And Status
    ${lease}=    Create Record    ${contracts}    Lease    Notes=Two years    Status=Draft
    Record Should Show    ${contracts}    ${lease}    Notes=Two years    Status=Draft
    Update Record    ${contracts}    ${lease}    Notes=${None}    Status=Signed
    Record Should Show    ${contracts}    ${lease}    Notes=${None}    Status=Signed
    Records Should Be    ${contracts}    Lease
    Create Records    ${contracts}    Insurance    Catering
    Record Should Be Refused    ${contracts}    Unknown field 'Colour'. Known: Notes, Status.    Colour=Red
    Records Should Be    ${contracts}    Lease    Insurance    Catering


*** Keywords ***
A Type With Notes And Status
    ${type}=    Create Type    Contract
    Add Text Field    ${type}    Notes
    Add Dropdown    ${type}    Status    Draft    Signed
    RETURN    ${type}
