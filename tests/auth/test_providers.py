"""Logins at mocks of Entra, Cognito, Auth0 and Okta, over real sockets."""

import json
from pathlib import Path

from harness import run_robot, run_suite


def test_each_provider_can_be_used_and_only_a_token_that_lives_on_warns(tmp_path):
    run = run_robot(tmp_path, Path(__file__).with_name("providers.robot")).assert_passed()
    [warning] = run.errors
    assert warning.startswith("The access token of user 'Connie' was not revoked, and may live on until it expires.")
    assert "HTTP 400: 'unsupported_token_type'" in warning


def test_no_secret_that_is_given_to_a_step_is_written(tmp_path):
    given = {
        "FOR_TOKENS": json.dumps({"api_key": "LEAKa8f7d6s5", "assertion": "LEAKb8f7d6s5", "tenant": "SHOWNa8f7d6s5"}),
        "FOR_THE_URL": json.dumps({"password": "LEAKc8f7d6s5", "id_token_hint": "LEAKd8f7d6s5"}),
        "NESTED": json.dumps({"details": [{"password": "LEAKe8f7d6s5"}]}),
        "QUERY_1": "api_key=LEAKf8f7d6s5",
        "QUERY_2": "password=LEAKg8f7d6s5&assertion=LEAKh8f7d6s5",
        "QUERY_3": "api_key=LEAKi8f7d6s5",
    }
    suite = f"""
        *** Settings ***
        Library    RobotMCPLibrary
        Library    {Path(__file__).with_name("mock_providers.py").as_posix()}
        Suite Teardown    Stop Providers

        *** Test Cases ***
        Given
            ${{site}}=    Start Provider    Plain
            ${{a}}=    New OAuth User    A    client_id=app    token_parameters=%{{FOR_TOKENS}}
            ...    parameters=%{{FOR_THE_URL}}    resource=api://notes?%{{QUERY_1}}
            Sign In Again    ${{a}}    ${{site.url}}
            ${{b}}=    New OAuth User    B    client_id=app    parameters=%{{NESTED}}
            Sign In Again    ${{b}}    ${{site.url}}
            Run Keyword And Expect Error    *    Authorize    ${{b}}    ${{site.origin}}/none?%{{QUERY_2}}
            Run Keyword And Ignore Error    Sign In Again    ${{b}}    ${{site.url}}?%{{QUERY_3}}
        """
    run = run_suite(tmp_path, suite, "--loglevel", "TRACE", env=given).assert_passed()
    written = (tmp_path / "output" / "output.xml").read_text(encoding="utf-8")
    assert "SHOWNa8f7d6s5" in written
    assert [line for line in written.splitlines() if "LEAK" in line] == []
    assert not run.errors
