"""Masking changes what is shown, and no name, tag, status or value that a test sees."""

import json
import random
import string
from pathlib import Path

from harness import run_robot, run_suite, write_suite

SERVER = Path(__file__).with_name("server.py").as_posix()


def test_a_failed_test_named_after_a_suspected_value_is_run_again(tmp_path):
    suite = """
        *** Settings ***
        Library    RobotMCPLibrary

        *** Variables ***
        ${JIRA_KEY}    SHOP-1234
        ${PASSWORD}    Summer2024!

        *** Test Cases ***
        SHOP-1234 Refuses Summer2024!
            [Tags]    SHOP-1234    Summer2024!
            Fail    ${JIRA_KEY} ${PASSWORD}
    """
    first = run_suite(tmp_path, suite)
    test = first.tests["SHOP-1234 Refuses Summer2024!"]
    assert (list(test.tags), test.message) == (["SHOP-1234", "Summer2024!"], "SHOP-1234 <secret>")
    assert run_robot(tmp_path, "--rerunfailed", first.output / "output.xml", "-o", "again.xml", "suite.robot").code == 1


def test_a_test_sees_the_key_that_a_server_echoes(tmp_path):
    suite = f"""
        Does Not Echo
            Connect To MCP Server    python    {SERVER}
            ${{error}}=    Run Keyword And Expect Error    *    Call Tool    fail    api_key=%{{KEY}}
            Should Not Contain    ${{error}}    %{{KEY}}
        Sees The Previous Message
            Should Contain    ${{PREV TEST MESSAGE}}    %{{KEY}}
    """
    run = run_suite(tmp_path, suite, env={"KEY": "sk-4f9c2b7e1a"})
    assert [test.status for test in run.tests.values()] == ["FAIL", "PASS"]
    assert run.tests["Does Not Echo"].message.endswith("contains '<secret>'")
    assert "4f9c2b" not in run.console + (run.output / "output.xml").read_text("utf-8")


def test_words_stay_and_no_assignment_fails(tmp_path):
    (tmp_path / "touchy.py").write_text(
        "class Touchy(dict):\n    def items(self):\n        raise RuntimeError('no')\ndef make():\n    return Touchy()"
    )
    ours = """
        *** Settings ***
        Library    RobotMCPLibrary
        Library    touchy.py

        *** Test Cases ***
        Ours
            FOR    ${token}    IN    function    identifier
                No Operation
            END
            ${mapping}=    Make
    """
    write_suite(tmp_path, ours, "a.robot")
    write_suite(tmp_path, "*** Test Cases ***\nTheirs\n    Fail    function identifier postgres", "b.robot")
    run = run_robot(tmp_path, "a.robot", "b.robot", env={"DB_PASSWORD": "postgres"})
    assert [test.message for test in run.tests.values()] == ["", "function identifier postgres"]
    assert run.errors == []


def random_value(draw):
    word = "".join(draw.choices(["po", "st", "gre", "su", "mer", "in"], k=draw.randint(1, 5)))
    noise = "".join(draw.choices(string.ascii_letters + string.digits + "!-_.+/", k=draw.randint(1, 30)))
    return draw.choice([word, f"{word.upper()}-{draw.randrange(9999)}", f"{word.title()}2024!", f"k{noise}", "PASS"])


def test_a_run_is_the_same_with_and_without_suspected_values(tmp_path):
    draw = random.Random(13)
    values = [random_value(draw) for _ in range(60)]
    tests = [
        f"""
        Test {number} {value}
            [Tags]    {value}
            Connect To MCP Server    python    {SERVER}
            ${{result}}=    Call Tool    echo    text={value}
            ${{error}}=    Run Keyword And Expect Error    *    Call Tool    fail    text={value}
            ${{seen}}=    Create List    ${{result.text}}    ${{error}}    ${{TEST NAME}}    ${{PREV TEST MESSAGE}}
            Evaluate    print(json.dumps($seen), file=open("seen.txt", "a"), flush=True)
            Should {draw.choice(["", "Not "])}Contain    ${{error}}    {value}
        """
        for number, value in enumerate(values)
    ]

    def outcome(prefix):
        folder = tmp_path / prefix
        folder.mkdir()
        run = run_suite(folder, "".join(tests), env={f"{prefix}_{n}": value for n, value in enumerate(values)})
        seen = [json.loads(line) for line in (folder / "seen.txt").read_text().splitlines()]
        shown = [test.message for test in run.tests.values()]
        return (run.code, [(t.name, list(t.tags), t.status) for t in run.tests.values()], seen), shown

    plain, shown_plain = outcome("COLOUR")
    suspected, shown_masked = outcome("PASSWORD")
    assert suspected == plain
    assert len(plain[2]) == len(values)
    assert shown_masked != shown_plain


def test_no_control_structure_makes_python_warn(tmp_path):
    suite = """
        Uses Each
            VAR    ${key: Secret}    %{KEY}
            FOR    ${each}    IN    a
                WHILE    True    limit=1    on_limit=pass
                    IF    False    BREAK    ELSE    CONTINUE
                END
            END
            TRY
                GROUP    Fails
                    Fail    x
                END
            EXCEPT    x    AS    ${error}
                No Operation
            FINALLY
                No Operation
            END
    """
    run = run_suite(tmp_path, suite, env={"KEY": "Zq8vLm3xTk9w", "PYTHONWARNINGS": "always"}).assert_passed()
    assert "is deprecated" not in run.console
