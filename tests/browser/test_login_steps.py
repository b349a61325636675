"""Which failed login keywords may be excused once the page has reached the redirect."""

import pytest
from robot.result import Keyword

from RobotMCPLibrary.browser.login_steps import only_waited_for_a_field

TAGS = {
    "Click": ["Setter", "PageContent"],
    "Get Text": ["Getter", "Assertion", "PageContent"],
    "Evaluate JavaScript": ["Getter", "Setter", "PageContent"],
    "Go To": ["Setter", "BrowserControl"],
    "Wait For Elements State": ["Wait", "PageContent"],
}
OWNERS = {"Log": "BuiltIn", "Sleep": "BuiltIn", "Should Be Equal": "BuiltIn", "Submit Form": "TheirLibrary"}


def step(name, status="FAIL", selector="id=name"):
    return Keyword(name, OWNERS.get(name, "Browser"), args=[selector], tags=TAGS.get(name, ()), status=status)


def keyword(*steps, teardown=None):
    outer = Keyword("Log In", status="FAIL")
    outer.body = steps
    outer.teardown = teardown
    return outer


EXCUSED = {
    "first step": keyword(step("Click"), step("Get Text", "NOT RUN")),
    "after looking": keyword(step("Log", "PASS"), step("Get Text", "PASS"), keyword(step("Click"))),
    "tried twice": keyword(step("Click"), step("Click")),
    "wait before input": keyword(step("Wait For Elements State"), step("Click", "NOT RUN")),
}
NOT_EXCUSED = {
    **{name: keyword(step(name, "PASS"), step("Click")) for name in ("Click", "Go To", "Evaluate JavaScript")},
    "unknown step": keyword(step("Submit Form", "PASS"), step("Click")),
    "assertion": keyword(step("Get Text"), step("Click", "NOT RUN")),
    "earlier assertion": keyword(step("Should Be Equal"), step("Click")),
    "failure of an outer step": keyword(keyword(step("Log", "PASS")), step("Click")),
    "teardown": keyword(step("Click"), teardown=step("Get Text")),
    "last wait": keyword(step("Wait For Elements State")),
    "wait for another element": keyword(step("Wait For Elements State"), step("Click", "NOT RUN", "id=allow")),
    "sleep": keyword(step("Sleep")),
}


@pytest.mark.parametrize("case", EXCUSED)
def test_a_wait_for_the_first_field_is_excused(case):
    assert only_waited_for_a_field(EXCUSED[case])


@pytest.mark.parametrize("case", NOT_EXCUSED)
def test_nothing_else_is(case):
    assert not only_waited_for_a_field(NOT_EXCUSED[case])
