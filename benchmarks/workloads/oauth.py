"""OAuth logins."""

from ..rows import Robot, Row, growth

HEAD = """
*** Settings ***
Resource    ${ROOT}/resources/fake_oauth.resource
Library    Browser

*** Test Cases ***
Logins
    ${fake}=    Start Fake OAuth Server    login=%s
    FOR    ${n}    IN RANGE    %d
        A User Connected To    ${fake}    User ${n}    %s
        The Caller Should Have    %s
        %s
    END
"""


def passkey_logins(after_each: str) -> str:
    return HEAD % ("passkey", 10, "login=Sign Up And Allow The App", "user=User ${n}", after_each)


ROWS = [
    Row(
        "passkey-logins",
        "Ten users sign up with a passkey",
        Robot("a browser each", passkey_logins("Close Browser    ALL"), timed="Logins"),
        Robot("one browser", passkey_logins("No Operation"), timed="Logins"),
        at_least=2,
    ),
    growth(
        "oauth-users",
        "Users who log in without a browser",
        lambda users: (
            HEAD.replace("Library    Browser\n", "")
            % ("auto", users, "", "user=tester", "Should Not Contain    ${{list(sys.modules)}}    Browser")
        ),
        20,
        timed="Logins",
    ),
]
