"""Ten times the work."""

from ..rows import growth
from ..suites import our_check, repeated, test

TIMED = "Work"


def suite(*steps: str, server: str = "") -> str:
    settings = f"Library    RobotMCPLibrary\nSuite Setup    Connect To MCP Server    @{{INSTANT}}    {server}\n"
    return f"*** Settings ***\n{settings}*** Test Cases ***\n{test(TIMED, *steps)}"


def tools(count: int) -> str:
    steps = "${tools}=    List Tools", f"Length Should Be    ${{tools}}    {count + 4}"
    return suite(*steps, *our_check(f"tool_{count - 1}    text=last", "last"), server=f"--tools    {count}")


def calls(count: int) -> str:
    return suite(*repeated(count, *our_check("echo    text=call ${n}", "call ${n}")))


def notifications(count: int) -> str:
    wait = 'Wait For Notification    message    params={"data": "note ${n + 1}"}'
    return suite(f"Call Tool    notify    count={count}", *repeated(count, wait))


def megabytes(count: int) -> str:
    return suite(*our_check(f"big    megabytes={count}", "end"))


ROWS = [
    growth("many-tools", "Tools listed, and one called", tools, 1000, timed=TIMED),
    growth("many-calls", "Asserted calls", calls, 1000, timed=TIMED),
    growth("many-notifications", "Notifications, each waited for", notifications, 1000, timed=TIMED),
    growth("many-megabytes", "Megabytes in one result", megabytes, 2, timed=TIMED),
]
