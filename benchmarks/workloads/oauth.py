"""OAuth logins."""

from ..rows import Robot, Row, growth

HEAD = """
*** Settings ***
Resource    ${ROOT}/resources/fake_oauth.resource

*** Test Cases ***
"""
# Both sides load the SDK and start Browser's Node process once, which is no part of a login.
PASSKEY_LOGINS = """
Start Up
    ${fake}=    Start Fake OAuth Server    login=passkey
    A User Connected To    ${fake}    login=Sign Up And Allow The App
    Close Browser    ALL

Logins
    ${fake}=    Start Fake OAuth Server    login=passkey
    FOR    ${n}    IN RANGE    10
        A User Connected To    ${fake}    User ${n}    login=Sign Up And Allow The App
        The Caller Should Have    user=User ${n}
        AFTER_EACH
    END
    Close Browser    ALL
"""
PLAIN_LOGINS = """
Logins
    ${fake}=    Start Fake OAuth Server
    FOR    ${n}    IN RANGE    USERS
        A User Connected To    ${fake}    User ${n}
        Calls Should Work
    END
    Should Not Contain    ${{list(sys.modules)}}    Browser
"""

ROWS = [
    Row(
        "passkey-logins",
        "Ten users sign up with a passkey",
        Robot("a browser each", HEAD + PASSKEY_LOGINS.replace("AFTER_EACH", "Close Browser    ALL"), timed="Logins"),
        Robot("one browser", HEAD + PASSKEY_LOGINS.replace("AFTER_EACH", "No Operation"), timed="Logins"),
        at_least=2,
    ),
    growth(
        "oauth-users",
        "Users who log in without a browser, which is never loaded",
        lambda users: HEAD + PLAIN_LOGINS.replace("USERS", str(users)),
        10,
        timed="Logins",
    ),
]
