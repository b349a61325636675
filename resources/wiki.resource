*** Settings ***
Documentation       The words of the stand-in wiki, for suites/access. For your own site, change its address and the
...                 logins in the first two keywords, then the tools' names and the texts of the refusals.

Library             RobotMCPLibrary


*** Variables ***
# A random title keeps runs that share a site apart.
${PAGE}             Access test ${{uuid.uuid4().hex}}
${PAGE_TEXT}        As the admin wrote it
${NO_SUCH_NOTE}     There is no such note.


*** Keywords ***
Connect Each Role
    ${site}=    Start MCP Server    ${{sys.executable}}    -m    fakes.wiki_site    --port    {port}
    ...    url=http://localhost:{port}/mcp    cwd=${CURDIR}/..
    Connect As    viewer    Vera    ${site.url}
    Connect As    editor    Eddie    ${site.url}
    Connect As    admin    Ada    ${site.url}

Connect As
    [Documentation]    The stand-in signs in whoever login_hint names. A real site needs login= or state= instead.
    ...    An account that has lost its role would be refused for the wrong reason, so the role is checked.
    [Arguments]    ${role}    ${name}    ${url}
    ${user}=    New OAuth User    ${name}    parameters={"login_hint": "${name}"}
    Connect To MCP Server    ${url}    user=${user}    alias=${role}
    Call Tool    whoami
    Result Should Match    {"name": "${name}", "role": "${role}"}

Access Should Be
    [Tags]    robot:continue-on-failure
    [Arguments]    ${tool}    ${arguments}    ${answer}    ${viewer}    ${editor}    ${admin}    # robocop: off=LEN07
    Access Of One Role Should Be    viewer    ${viewer}    ${tool}    ${arguments}    ${answer}
    Access Of One Role Should Be    editor    ${editor}    ${tool}    ${arguments}    ${answer}
    Access Of One Role Should Be    admin    ${admin}    ${tool}    ${arguments}    ${answer}

Access Of One Role Should Be
    [Documentation]    For a site that refuses with a status, the pattern is HTTP 403*.
    [Tags]    robot:stop-on-failure
    [Arguments]    ${role}    ${allowed: Literal["yes", "no"]}    ${tool}    ${arguments}    ${answer}
    A Fresh Page
    Switch MCP Connection    ${role}
    IF    $allowed == "yes"
        Call Tool With JSON    ${tool}    ${arguments}
        Get Result Text    contains    ${answer}
    ELSE
        Call Tool With JSON    ${tool}    ${arguments}    error=Your role may not call ${tool}.
        Result Should Not Contain    ${answer}
        The Page Should Be Unchanged    after=${role} was refused ${tool}
    END

A Fresh Page
    Switch MCP Connection    admin
    Call Tool    write_page    title=${PAGE}    text=${PAGE_TEXT}
    Register Cleanup    Remove The Page

Remove The Page
    [Documentation]    A row may have deleted it, and a site may refuse to delete it twice, so it is written first.
    Call Tool    write_page    title=${PAGE}    text=${PAGE_TEXT}
    Call Tool    delete_page    title=${PAGE}

The Page Should Be Unchanged
    [Arguments]    ${after}
    Switch MCP Connection    admin
    Call Tool And Ignore Error    read_page    title=${PAGE}
    Get Result Text    ==    ${PAGE_TEXT}    message=The page changed, though the ${after}

The Tools Should Be
    [Documentation]    A site may list a tool to some roles only, so each is asked.
    [Arguments]    @{names}
    Switch MCP Connection    admin
    Get Tool Names    ==    ${names}
    FOR    ${role}    IN    viewer    editor
        Switch MCP Connection    ${role}
        Get Tool Names    validate    set(value) <= set(${names})
    END

A Private Note Of
    [Documentation]    The note has two random words. The clue is for searches, whose results may repeat it. The other
    ...    can come only from the note. It is short and stands first, so that even a preview shows it.
    [Arguments]    ${role}
    VAR    ${word}=    ${{"w" + uuid.uuid4().hex[:9]}}
    VAR    ${clue}=    ${{uuid.uuid4().hex}}
    Switch MCP Connection    ${role}
    Call Tool    add_note    text=${word} ${clue}
    ${id}=    Get Result Value    $.id
    Register Cleanup    Call Tool    delete_note    id=${id}
    VAR    &{note}=    id=${id}    word=${word}    clue=${clue}
    RETURN    ${note}

The List Should Have
    [Arguments]    ${role}    ${note}    &{filters}
    Switch MCP Connection    ${role}
    Call Tool    find_notes    &{filters}
    Get Result Value    $.notes[*].id    contains    ${note.id}
    Get Result Text    contains    ${note.word}

The List Should Not Have
    [Arguments]    ${role}    ${note}    &{filters}
    Switch MCP Connection    ${role}
    Call Tool    find_notes    &{filters}
    Result Should Not Contain    ${note.word}
    Get Result Value    $.notes[*].id    !=    ${note.id}

The Note Should Open For
    [Arguments]    ${role}    ${note}
    Switch MCP Connection    ${role}
    Call Tool    get_note    id=${note.id}
    Get Result Value    $.text    contains    ${note.word}

Opening Should Be Refused
    [Arguments]    ${role}    ${note}
    Switch MCP Connection    ${role}
    Call Tool And Expect Error    ${NO_SUCH_NOTE}    get_note    id=${note.id}
    Result Should Not Contain    ${note.word}

Deleting Should Be Refused
    [Arguments]    ${role}    ${note}
    Switch MCP Connection    ${role}
    Call Tool And Expect Error    ${NO_SUCH_NOTE}    delete_note    id=${note.id}
    Result Should Not Contain    ${note.word}
