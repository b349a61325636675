"""Logins at mocks of Entra, Cognito, Auth0 and Okta, over real sockets."""

from pathlib import Path

from harness import run_robot


def test_each_provider_can_be_used_and_only_a_token_that_lives_on_warns(tmp_path):
    run = run_robot(tmp_path, Path(__file__).with_name("providers.robot")).assert_passed()
    [warning] = run.errors
    assert warning.startswith("The access token of user 'Connie' was not revoked, and may live on until it expires.")
    assert "HTTP 400: 'unsupported_token_type'" in warning
