*** Settings ***
Documentation       Where the music site is. SITE and WORKER, as Robot variables or in the environment, name one that is
...                 already up. Without them, the stand-in starts on a free port.

Library             RobotMCPLibrary


*** Variables ***
${SITE}             %{SITE=}
${WORKER}           %{WORKER=}
${MUSIC_ROOT}       ${CURDIR}/../..
${MUSIC_PYTHON}     ${{sys.executable}}


*** Keywords ***
Use The Music Site
    [Documentation]    Sets SITE_URL, HOSTED_MCP and HUB_MCP for the suite.
    IF    $SITE
        ${address}=    Base Address    SITE    ${SITE}
    ELSE IF    $WORKER
        Fail    WORKER is set but SITE is not. Set both, or neither to use the stand-in.
    ELSE
        ${address}=    Start The Stand-In Music Site
    END
    ${hub_address}=    Base Address    WORKER    ${{$WORKER or $address}}
    VAR    ${SITE_URL}=    ${address}    scope=SUITE    # robocop: off=no-suite-variable
    VAR    ${HOSTED_MCP}=    ${address}/ai/mcp    scope=SUITE    # robocop: off=no-suite-variable
    VAR    ${HUB_MCP}=    ${hub_address}/mcp    scope=SUITE    # robocop: off=no-suite-variable

Start The Stand-In Music Site
    ${server}=    Start MCP Server    ${MUSIC_PYTHON}    -m    fakes.music_site    --port    {port}
    ...    url=http://localhost:{port}    cwd=${MUSIC_ROOT}
    RETURN    ${server.url}

Base Address
    [Arguments]    ${variable}    ${url}
    Should Match Regexp    ${url}    ^https?://    values=False
    ...    msg=${variable} is '${url}'. Give a whole address, such as http://localhost:4391.
    RETURN    ${url.rstrip("/")}
