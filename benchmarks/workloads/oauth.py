"""OAuth logins."""

from ..rows import Python, Row, growth

HEAD = """
*** Settings ***
Resource    ${ROOT}/resources/fake_oauth.resource

*** Test Cases ***
"""
# The server must outlast the run that saves the state, so each side starts it and times the second of two runs.
SECOND_RUN = """
import os, pathlib, subprocess, time

pathlib.Path("login.robot").write_text('''
*** Settings ***
Resource    ${ROOT}/resources/fake_oauth.resource

*** Test Cases ***
Calls As Alice
    ${alice}=    A User Connected To    ${URL}    login=Sign Up And Allow The App    state=${STATE}
    The Caller Should Have    user=Alice
    Should Be Equal As Integers    ${alice.logins}    ${LOGINS}
''')

def timed_run(url, state, logins):
    variables = [f"-v{name}:{value}" for name, value in dict(ROOT=ROOT, URL=url, STATE=state, LOGINS=logins).items()]
    start = time.perf_counter()
    subprocess.run([PYTHON, "-m", "robot", "-d", "results", *variables, "login.robot"], check=True)
    return time.perf_counter() - start

command = [PYTHON, "-m", "RobotMCPLibrary", "fake", "oauth", "--port", "0"]
env = os.environ | {"FAKE_LOGIN": "passkey"}
with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as fake:
    try:
        url = next(word for line in fake.stdout for word in line.split() if word.endswith("/mcp"))
        timed_run(url, "saved.json", 1)
        seconds = timed_run(url, ARGUMENTS)
    finally:
        fake.terminate()
print(seconds)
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
        "saved-state",
        "A whole run that makes one call as a user",
        Python("a passkey login", SECOND_RUN.replace("ARGUMENTS", '"new.json", 1'), timed=True),
        Python("saved state", SECOND_RUN.replace("ARGUMENTS", '"saved.json", 0'), timed=True),
        at_least=3,
    ),
    growth(
        "oauth-users",
        "Users who log in without a browser, which is never loaded",
        lambda users: HEAD + PLAIN_LOGINS.replace("USERS", str(users)),
        10,
        timed="Logins",
    ),
]
