"""The messages of every library are searched for credentials."""

import re

from harness import run_suite

SUITE = """
    *** Settings ***
    Library    RobotMCPLibrary
    Library    OperatingSystem

    *** Test Cases ***
    Files
        Log File    ${CURDIR}/app.env
        ${text}=    Get File    ${CURDIR}/key.pem
        Log    Authorization: Bearer ${{'Zq' + '04aB3dE5fG7'}}
    Rejects invalid-token-123
        [Tags]    invalid-token-123
        Log    Bearer invalid-token-123
"""


def test_forms_are_masked_and_rename_nothing(tmp_path):
    (tmp_path / "app.env").write_text("URL=postgres://app:Zq01aB3dE5fG7@db\nH=Bearer Zq02aB3dE5fG7")
    (tmp_path / "key.pem").write_text(f"-----BEGIN PRIVATE KEY-----\n{'Zq03aB3d' * 40}\n-----END PRIVATE KEY-----")
    run = run_suite(tmp_path, SUITE)
    written = (run.output / "output.xml").read_text("utf-8")
    assert run.errors == []
    assert re.findall(r"Zq\d\d", written) == []
    assert "postgres://app:&lt;secret&gt;@db" in written
    assert "Authorization: Bearer &lt;secret&gt;" in written
    assert 'name="Rejects invalid-token-123"' in written
    assert "<tag>invalid-token-123</tag>" in written
