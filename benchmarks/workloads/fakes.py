"""Fake servers."""

from ..rows import Robot, Row, growth

ROUNDS = 5


def rounds(label: str, connect: str) -> Robot:
    """The first test pays for the imports, which a run does once however many servers it starts."""
    suite = f"""
        *** Settings ***
        Library    RobotMCPLibrary
        *** Test Cases ***
        First
            One Round
        Timed
            Repeat Keyword    {ROUNDS}    One Round
        *** Keywords ***
        One Round
            {connect}
    """
    return Robot(label, suite, timed="Timed")


def fake(transport: str) -> Robot:
    steps = [
        f"${{fake}}=    Start Fake {transport} Server",
        "Connect To MCP Server    ${fake}",
        "Disconnect From MCP Server",
        "Stop MCP Server    ${fake}",
    ]
    return rounds("fake", "\n            ".join(steps))


SDK_SERVER = rounds(
    "SDK server",
    """Connect To MCP Server    ${PYTHON}    ${ROOT}/docs/examples/server.py
            Disconnect From MCP Server""",
)


def programmed(tools: int) -> str:
    return f"""
        First
            ${{fake}}=    Start Fake HTTP Server
            Add Fake Tool    ${{fake}}    tool    text=x
        Timed
            ${{fake}}=    Start Fake HTTP Server
            FOR    ${{n}}    IN RANGE    {tools}
                Add Fake Tool    ${{fake}}    tool_${{n}}    text=x
                Add Fake Answer    ${{fake}}    tool_${{n}}    text=y
            END
    """


ROWS = [
    *(
        Row(
            f"fake-{transport.lower()}",
            f"Start, connect to and stop the {transport} fake, against a fresh Python SDK server",
            fake(transport),
            SDK_SERVER,
            at_most=0.1,
        )
        for transport in ("stdio", "HTTP")
    ),
    growth("fake-tools", "Programming a fake's tools", programmed, 300, timed="Timed"),
]
