"""What the authorization server refuses, request by request."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.servers.oauth.options import Options

from .oauth_site import ISSUER, REDIRECT, Site, query_of


@pytest.fixture
def site():
    return Site()


def refusal(response):
    return response.status_code, response.json()["error"]


def test_a_code_comes_with_state_and_issuer_and_buys_a_token(site):
    answer = query_of(site.authorize(login_hint="Alice"))
    assert (answer["state"], answer["iss"]) == ("a b&c", ISSUER)
    response = site.swap(answer["code"])
    assert response.headers["cache-control"] == "no-store"
    assert site.call(response.json()).json() == {"user": "Alice", "scopes": ["read"]}


def test_the_challenge_leads_to_both_discovery_documents(site):
    challenge = site.http.get("/mcp").headers["www-authenticate"]
    assert challenge == f'Bearer resource_metadata="{ISSUER}/.well-known/oauth-protected-resource/mcp"'
    resource = site.http.get(challenge.split('"')[1]).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{ISSUER}/mcp", [ISSUER])
    assert site.http.get("/.well-known/oauth-authorization-server").json()["issuer"] == ISSUER


def test_the_resource_is_named_as_the_client_reached_it(site):
    resource = site.http.get("http://127.0.0.1:4002/.well-known/oauth-protected-resource/mcp").json()["resource"]
    assert resource == "http://127.0.0.1:4002/mcp"
    assert site.call(site.tokens(resource=resource)).status_code == 200


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": "http://127.0.0.1:5001/callback"}, "invalid_grant"),
        ({"resource": f"{ISSUER}/other"}, "invalid_target"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
)
def test_a_wrong_token_request_is_refused(site, changes, error):
    assert refusal(site.swap(site.code(), **changes)) == (400, error)


def test_a_short_verifier_is_refused_even_if_it_matches(site):
    site.verifier = "short"
    assert refusal(site.swap(site.code())) == (400, "invalid_grant")


def test_a_reused_code_is_refused_and_ends_its_tokens(site):
    code = site.code()
    tokens = site.swap(code).json()
    assert refusal(site.swap(code)) == (400, "invalid_grant")
    assert refusal(site.call(tokens)) == (401, "invalid_token")


def test_a_code_expires():
    site = Site(code_ttl=0)
    assert "expired" in site.swap(site.code()).text


def test_another_client_can_use_no_code_or_token(site):
    other, tokens = site.register().json()["client_id"], site.tokens()
    assert refusal(site.swap(site.code(), client_id=other)) == (400, "invalid_grant")
    assert refusal(site.refresh(tokens, client_id=other)) == (400, "invalid_grant")
    assert site.http.post("/revoke", data={"client_id": other, "token": tokens["access_token"]}).status_code == 400
    assert site.call(tokens).status_code == 200


@pytest.mark.parametrize(
    "uri",
    [
        "https://app.example/callback",
        "http://127.0.0.1:5000/elsewhere",
        "http://localhost:5000/callback",
        "http://127.0.0.1.example:5000/callback",
        "http://app.example\\@127.0.0.1:5000/callback",
        "http://127.0.0.1:port/callback",
        f"{REDIRECT}?next=1",
        f"{REDIRECT}#part",
    ],
)
def test_a_foreign_redirect_is_refused_and_not_followed(site, uri):
    response = site.authorize(redirect_uri=uri)
    assert refusal(response) == (400, "invalid_request")
    assert "location" not in response.headers


def test_only_a_loopback_redirect_may_change_port(site):
    assert (
        site.authorize(redirect_uri="http://127.0.0.1:6/callback").headers["location"].startswith("http://127.0.0.1:6/")
    )
    site.client_id = site.register(redirect_uris=["https://app.example/cb?app=1"]).json()["client_id"]
    assert query_of(site.authorize(redirect_uri="https://app.example/cb?app=1")).keys() >= {"app", "code"}
    assert site.authorize(redirect_uri="https://app.example:8443/cb?app=1").status_code == 400


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": f"{ISSUER}/unknown"}, "invalid_target"),
        ({"scope": "read admin"}, "invalid_scope"),
    ],
)
def test_a_wrong_authorization_request_redirects_with_an_error(site, changes, error):
    answer = query_of(site.authorize(**changes))
    assert (answer["error"], answer["iss"], "code" in answer) == (error, ISSUER, False)


def test_a_token_for_another_resource_is_refused(site):
    tokens = site.tokens(resource=f"{ISSUER}/other", scope="write")
    assert site.call(tokens, "/other").status_code == 200
    response = site.call(tokens, "/mcp")
    assert refusal(response) == (401, "invalid_token")
    assert "another resource" in response.headers["www-authenticate"]


def test_a_token_without_the_scope_gets_403(site):
    response = site.call(site.tokens(resource=f"{ISSUER}/other"), "/other")
    assert refusal(response) == (403, "insufficient_scope")
    assert 'scope="write"' in response.headers["www-authenticate"]


def test_a_refresh_can_narrow_the_scope_but_not_widen_it(site):
    assert refusal(site.refresh(site.tokens(), scope="write")) == (400, "invalid_scope")
    narrow = site.refresh(site.tokens(scope="read write"), scope="write").json()
    assert site.call(narrow).json()["scopes"] == ["write"]
    assert site.refresh(narrow).json()["scope"] == "read write"


def test_a_rotated_refresh_token_ends_the_grant(site):
    old = site.tokens()
    new = site.refresh(old).json()
    assert new["refresh_token"] != old["refresh_token"]
    assert refusal(site.refresh(old)) == refusal(site.refresh(new)) == (400, "invalid_grant")
    assert site.call(new).status_code == 401


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_the_grant(site, kind):
    tokens = site.tokens()
    assert site.http.post("/revoke", data={"client_id": site.client_id, "token": tokens[kind]}).status_code == 200
    assert (site.call(tokens).status_code, site.refresh(tokens).status_code, [*site.server.grants]) == (401, 400, [])


def test_an_application_lists_and_revokes_one_users_grants(site):
    alices, bobs = site.tokens(login_hint="Alice"), site.tokens(login_hint="Bob")
    site.code(login_hint="Alice")  # never swapped, so no grant
    [grant] = site.server.grants.of(next(iter(site.server.grants)).account)
    assert (grant.account.name, grant.client.name) == ("Alice", "App")
    site.server.grants.revoke(grant)
    assert (site.call(alices).status_code, site.call(bobs).status_code) == (401, 200)


def test_a_client_secret_is_required_in_the_body_or_by_basic():
    site = Site(dcr=False, client_id="app", client_secret="s e:cret")
    assert refusal(site.register()) == (403, "access_denied")
    assert refusal(site.swap(site.code())) == (401, "invalid_client")
    assert refusal(site.swap(site.code(), client_secret="wröng")) == (401, "invalid_client")
    assert refusal(site.swap(site.code(), auth=("app", "wrong"))) == (401, "invalid_client")
    assert site.swap(site.code(), client_secret="s e:cret").status_code == 200
    assert site.swap(site.code(), auth=("app", "s+e%3Acret"), client_id=None).status_code == 200
    assert "refresh_token" not in site.token(grant_type="client_credentials", client_secret="s e:cret").json()


def test_a_public_client_gets_no_client_credentials(site):
    assert refusal(site.token(grant_type="client_credentials")) == (400, "unauthorized_client")


@pytest.mark.parametrize("uris", [None, REDIRECT, [7], ["http://app.example/"], ["javascript:alert(1)"], ["/path"]])
def test_an_unsafe_redirect_cannot_be_registered(site, uris):
    assert refusal(site.register(redirect_uris=uris)) == (400, "invalid_redirect_uri")


def test_malformed_and_oversized_requests_are_refused(site):
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert refusal(site.http.post("/token", content="code=1&code=2", headers=form)) == (400, "invalid_request")
    assert refusal(site.http.post("/token", json={"code": "1"})) == (400, "invalid_request")
    assert refusal(site.http.post("/register", content="[" * 60_000)) == (400, "invalid_client_metadata")
    assert site.http.post("/register", content=" " * 70_000).status_code == 413


SHARED = Site()
JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3))


@given(st.sampled_from(["client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"]), JSON)
def test_no_metadata_breaks_registration(field, value):
    assert SHARED.register(**{field: value}).status_code in (201, 400)


@given(st.sampled_from(["client_id", "redirect_uri", "scope", "state", "resource", "code_challenge"]), st.text())
def test_no_parameter_breaks_authorization_or_sends_the_user_elsewhere(name, value):
    response = SHARED.authorize(**{name: value})
    assert response.status_code == 400 or response.headers["location"].startswith(f"{REDIRECT}?")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("FAKE_DCR", "maybe"),
        ("FAKE_DCR", "0"),
        ("FAKE_TOKEN_TTL_SEC", "0"),
        ("FAKE_TOKEN_TTL_SEC", "1.5"),
        ("FAKE_TOKEN_TTL_SEC", "9" * 5000),
        ("FAKE_LOGIN", "password"),
        ("FAKE_REQUIRED_SCOPE", '"read"'),
        ("FAKE_TOOL_SCOPES", "write"),
        ("FAKE_TOOL_SCOPES", "a=read,a=write"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_variable_is_named(variable, value):
    with pytest.raises(UsageError, match=variable):
        Options.from_environment({variable: value})


def test_variables_may_be_empty_or_padded():
    options = Options.from_environment({"FAKE_DCR": "", "FAKE_LOGIN": "Passkey\r", "FAKE_TOKEN_TTL_SEC": " 5 "})
    assert (options.dcr, options.login, options.token_ttl) == (True, "passkey", 5)
