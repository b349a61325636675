import json
import sys

from harness import ROOT, run_suite

SUITE = """
*** Settings ***
Library          OperatingSystem
Library          RobotMCPLibrary

*** Test Cases ***
Warm Up
    Cycle    6
Before
    Count    before
Five Hundred Cycles
    Cycle    500
    Count    inside
After
    Count    after

*** Keywords ***
Cycle
    [Arguments]    ${times}
    FOR    ${n}    IN RANGE    ${times}
        IF    ${n} % 3 == 0
            Connect To MCP Server    ${PYTHON}    -S    ${INSTANT}
            Call Tool    echo    text=cycle ${n}
            Disconnect From MCP Server
        ELSE
            ${fake} =    Run Keyword    Start Fake ${{"HTTP" if ${n} % 3 == 1 else "Stdio"}} Server
            Connect To MCP Server    ${fake}
            Call Tool    calculator_add    a=${n}    b=1
            Disconnect From MCP Server
            Stop MCP Server    ${fake}
        END
    END

Count
    [Arguments]    ${when}
    ${robot} =    Evaluate    psutil.Process()
    Evaluate    [thread.join(5) for thread in threading.enumerate() if "waitpid" in thread.name]
    VAR    &{counts}
    ...    threads=${{[thread.name for thread in threading.enumerate()]}}
    ...    descriptors=${robot.num_fds()}
    ...    sockets=${{len($robot.net_connections("all"))}}
    ...    processes=${{len($robot.children(recursive=True))}}
    ...    tasks=${{len(asyncio.all_tasks(RobotMCPLibrary.runtime.loop.get()))}}
    Create File    ${when}.json    ${{json.dumps($counts)}}
"""


def test_500_cycles_of_start_connect_and_stop_leak_nothing(tmp_path):
    instant = ROOT / "benchmarks" / "servers" / "instant.py"
    run_suite(tmp_path, SUITE, "-v", f"PYTHON:{sys.executable}", "-v", f"INSTANT:{instant}").assert_passed()
    before, inside, after = (
        json.loads((tmp_path / f"{when}.json").read_text()) for when in ("before", "inside", "after")
    )
    assert before == inside == after
