from pathlib import Path

import pytest
from harness import run_suite

SUITE = r"""
*** Settings ***
Library    Nesting

*** Test Cases ***
Text
    Any Text Should Arrive Unchanged
Objects
    VAR    @{list}    a
    ${args}    ${named} =    Nest    Echo    ${list}    key=${list}
    Should Be True    $args[0] is $list and $named['key'] is $list
Embedded
    ${got} =    Nest    Give \${{6*7}} Back
    Should Be Equal    ${got}    \${{6*7}}
Equals Sign In A Positional Value
    ${got} =    Nest    Identity    http://localhost/?id=7
    Should Be Equal    ${got}    http://localhost/?id=7
Logged Without Escapes
    Nest    Identity    a\\b\=
Unknown
    Nest    Ecko
Too Many
    Nest    Identity    1    2
Own Deadline
    Nest    Sleep    60    seconds=0.1
Own Deadline Under A Test Timeout
    [Timeout]    30s
    Nest    Sleep    60    seconds=0.1
Test Timeout Inside
    [Timeout]    0.2s
    Nest    Sleep    60
Test Timeout Afterwards
    [Timeout]    0.2s
    Nest    No Operation    then_wait=60
Signal Afterwards
    Evaluate    threading.Timer(0.5, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    Nest    No Operation    then_wait=60

*** Keywords ***
Give ${value} Back
    RETURN    ${value}
Identity
    [Arguments]    ${value}
    RETURN    ${value}
"""


@pytest.fixture(scope="module")
def tests(tmp_path_factory):
    return run_suite(tmp_path_factory.mktemp("nested"), SUITE, "--pythonpath", Path(__file__).parent).tests


@pytest.mark.parametrize("name", ["Text", "Objects", "Embedded", "Equals Sign In A Positional Value"])
def test_values_arrive_as_they_are(tests, name):
    assert (tests[name].status, tests[name].message) == ("PASS", "")


def test_log_shows_the_values(tests):
    assert tests["Logged Without Escapes"].body[0].body[0].args == ("a\\b=",)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Unknown", "No keyword with name 'Ecko' found."),
        ("Too Many", "Keyword 'Identity' expected 1 argument, got 2."),
        ("Own Deadline", "Keyword 'Sleep' did not finish in 100 milliseconds."),
        ("Own Deadline Under A Test Timeout", "Keyword 'Sleep' did not finish in 100 milliseconds."),
        ("Test Timeout Inside", "Test timeout 200 milliseconds exceeded."),
        ("Test Timeout Afterwards", "Test timeout 200 milliseconds exceeded."),
        ("Signal Afterwards", "Execution terminated by signal"),
    ],
)
def test_failure(tests, name, message):
    assert tests[name].message.startswith(message)
    assert tests[name].elapsed_time.total_seconds() < 20


def test_a_cleanup_may_have_a_setup_and_a_teardown_of_its_own(tmp_path):
    run = run_suite(
        tmp_path,
        """
        Cleans Up
            Register Cleanup    Remove It

        *** Keywords ***
        Remove It
            [Setup]    Log    before
            Log    during
            [Teardown]    Log    after
        """,
    )
    assert {"before", "during", "after"} <= set(run.assert_passed().messages("Cleans Up"))
