*** Settings ***
Documentation       A server on the Python SDK 1.x, in an environment of its own.
...                 That SDK logs without declaring it. The specification's page on logging says: "Servers that emit
...                 log message notifications MUST declare the logging capability".

Library             RobotMCPLibrary    tolerate=undeclared-log


*** Variables ***
@{SERVER}       ${SDK1_PYTHON}    ${CURDIR}/../servers/sdk1_server.py


*** Test Cases ***
Stdio
    Connect To MCP Server    @{SERVER}
    The Tools Should Work

Streamable HTTP
    ${server}=    Start MCP Server    @{SERVER}    streamable-http    {port}    url=http://127.0.0.1:{port}/mcp
    Connect To MCP Server    ${server}
    The Tools Should Work

HTTP With SSE
    ${server}=    Start MCP Server    @{SERVER}    sse    {port}    url=http://127.0.0.1:{port}/sse
    Connect To MCP Server    ${server}
    The Tools Should Work

The Stateless Revision Is Refused
    Run Keyword And Expect Error    *2026-07-28*    Connect To MCP Server    @{SERVER}    protocol=2026-07-28


*** Keywords ***
The Tools Should Work
    Get Tool Names    ==    ["order", "divide"]
    Call Tool    order    address={"zip": "007", "floor": null}    quantities=[1, 2]    express=true
    Get Result Value    $.total    ==    13
    Get Result Value    $.address.zip    ==    007
    Call Tool And Expect Error    *division by zero*    divide    a=1    b=0
    Call Tool    divide    a=1    b=4
    Get Result Value    $.result    ==    0.25
