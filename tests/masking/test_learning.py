"""What counts as a secret in names, data, commands and the environment."""

import base64
import json

import pytest
import yaml

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.masking.secret_names import is_secret_name
from RobotMCPLibrary.reporting import variables

VALUE = "Zq8vLm3xTk9w"
SECRET_NAMES = """
token access_token refreshToken GITHUB_TOKEN TOKEN_ALICE password Password2 db.password passphrase client_secret
SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY api_key apiKey APIKEY X-API-Key OPENAI_KEY privateKey DB_PASS MYSQL_PWD
GITHUB_PAT Authorization Proxy-Authorization X-Auth-Token Cookie set-cookie credentials code_verifier
authorization_code --auth-token PGPASSWORD Ocp-Apim-Subscription-Key PAGE_ACCESS_TOKEN CACHE_PASSWORD
PRIMARY_DB_PASSWORD NEXT_AUTH_SECRET TOKEN_FOR_SERVER API_KEY_IN_PROD access_tokens Authentication X-Authentication
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_secret_names(name):
    secrets.learn({"text": json.dumps({name: VALUE})})
    assert secrets.mask(VALUE) == "<secret>"


def test_a_proxy_with_no_scheme_has_its_password_masked():
    secrets.learn_variable("HTTPS_PROXY", f"bob:{VALUE}@proxy:3128")
    assert secrets.mask(VALUE) == "<secret>"


HARMLESS_NAMES = """
max_tokens tokens token_count token_type token_ttl nextPageToken page_token progressToken nextCursor key PWD OLDPWD
PATH token_endpoint authorization_endpoint authorization_servers token_endpoint_auth_method author
client_secret_expires_at PASSWORD_FILE SSH_AUTH_SOCK public_key PUBLIC_KEY sort_key WWW-Authenticate --no-auth
two_factor_authentication authentication_method
secretary tokenizer passenger keyword credential_id code syncToken prevToken resume_token tokenUsed token_index
token_symbol token_validity_seconds password_changed PROJECT_KEY ISSUE_KEY JWT_ALGORITHM PASSWORD_INPUT cookie_consent
"""


@pytest.mark.parametrize("name", HARMLESS_NAMES.split())
def test_harmless_names(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    "data",
    [
        {"API_KEY": VALUE},
        {"result": {"users": [{"password": VALUE}]}},
        {"api_keys": ["first", VALUE]},
        {"tokens": [VALUE]},
        {"token": {"value": VALUE}},
        [{"name": "API_KEY", "value": VALUE}],
        {"Authorization": f"Bearer {VALUE}"},
        {"authorization": "Basic " + base64.b64encode(f"alice:{VALUE}".encode()).decode()},
        {"Cookie": f"theme=dark; sid={VALUE}"},
        {"Set-Cookie": f"sid={VALUE}; Path=/"},
        {"DATABASE_URL": f"postgres://alice:{VALUE}@db/shop"},
        {"url": f"https://:{VALUE}@host/"},
        {"url": f"http://localhost/callback?state=1&code={VALUE}"},
        {"url": f"http://localhost/mcp?key={VALUE}#top"},
        {"text": json.dumps({"HOME": "/root", "API_KEY": VALUE}, indent=2)},
        {"text": json.dumps({"body": json.dumps({"password": VALUE})})},
        {"text": f"İzmir sent {{'token': '{VALUE}'}}"},
        {"text": f"HOME=/root\nAPI_KEY={VALUE}\nTERM=dumb"},
        {"text": f"Started with token={VALUE}, listening"},
        {"text": f"grant_type=refresh_token&refresh_token={VALUE}&scope=read"},
        {"text": f"GET / HTTP/1.1\r\nX-Api-Key: {VALUE}\r\nHost: x"},
        {"text": f"Cookie: a=1; sid={VALUE}\n"},
        {"text": f"You sent Bearer {VALUE}."},
        {"key": "API_KEY", "value": VALUE},
        {"secrets": {"database": VALUE}},
        json.dumps({"api_keys": [VALUE]}),
        json.dumps({"tokens": [VALUE]}),
        f"next=https%3A%2F%2Fa.example%2Fcb%3Faccess_token%3D{VALUE}%26x%3D1",
        f"{{&quot;password&quot;: &quot;{VALUE}&quot;}}",
        f" id | password\n----+----------\n  1 | {VALUE}\n(1 row)",
        f"+----+----------+\n| id | password |\n+----+----------+\n|  1 | {VALUE} |\n+----+----------+",
        f"NAME   API_KEY   AGE\nshop   {VALUE}   3d",
        f"Your API key is {VALUE}.",
        f"12:00:01 INFO Using token: {VALUE} for alice",
        f"[debug] Authorization: Basic {VALUE}",
        f"**Token:** {VALUE}",
        f"Token: `{VALUE}`",
        f"token = {VALUE}",
        f"<user id=1><password>{VALUE}</password></user>",
        f"[(b'x-api-key', b'{VALUE}')]",
        f"Started with --token {VALUE}",
        f"argv: ['--token', '{VALUE}']",
        f"Server=db;Password={VALUE};Database=shop",
        f"{{token={VALUE}}}",
        f"\x1b[32mtoken={VALUE}\x1b[0m",
        f"{{ token: \x1b[32m'{VALUE}'\x1b[39m }}",
        f"-----BEGIN PRIVATE KEY-----\n{VALUE}\n{VALUE[::-1]}\n-----END PRIVATE KEY-----",
    ],
    ids=str,
)
def test_learnt_from_data(data):
    secrets.learn(data)
    assert secrets.mask(f"got {VALUE}!") == "got <secret>!"


@pytest.mark.parametrize(
    "words",
    [
        ["server", "--token", VALUE],
        ["server", f"--api-key={VALUE}"],
        ["docker", "run", "-e", f"API_KEY={VALUE}"],
        [f"env=API_KEY={VALUE}"],
        ["--header", f"Authorization: Bearer {VALUE}"],
        [f"--header=X-Api-Key:{VALUE}"],
        [f'headers={{"X-Api-Key": "{VALUE}"}}'],
        [f'password:="{VALUE}"'],
        [f"https://alice:{VALUE}@host/mcp"],
        [f"https://host/mcp?a=1&api_key={VALUE}&b=2"],
        [f"server --token {VALUE} --verbose"],
    ],
    ids=str,
)
def test_learnt_from_commands(words):
    secrets.learn_command(words)
    assert secrets.mask(f"got {VALUE}!") == "got <secret>!"


@pytest.mark.parametrize(
    "data",
    [
        {"max_tokens": 100, "expires_in": 3600, "token_type": "Bearer", "nextPageToken": VALUE, "nextCursor": VALUE},
        {"properties": {"password": {"type": "string", "description": "The user's password"}}},
        {"token": None, "auth": True, "USE_TOKEN": "always", "secret": "false", "password": ""},
        {"text": "Invalid token: signature mismatch. The password: required"},
        {"text": "login(password=password, token=self.token, api_key=load_key())"},
        {"WWW-Authenticate": 'Bearer resource_metadata="http://localhost:1/x", error="invalid_token"'},
        {"url": "ssh://git@host:22/repo?page_token=abcdefghij"},
        f"Next page token: {VALUE}. The key is {VALUE}, by author {VALUE}",
        "Your token is 2027-01-02T10:00:00 old. Got a token: 123456789012345. Its token = oauth2_client.fetch()",
        "Write Call Tool    sign_in    password=${password}    count=7 (or token=${TOKEN}).",
        {"credentials": {"user": "alice", "client_id": VALUE, "region": "eu-central"}},
    ],
    ids=str,
)
def test_no_secret(data):
    secrets.learn(data)
    assert not secrets.count()


def test_variables_in_the_source_are_no_secrets():
    secrets.learn_source(["token=${my token}", "Authorization=Bearer ${token}", "password=%{PW}", "secret=$password"])
    secrets.learn_source(["--token", "${token}", "http://a:${password}@host"])
    assert not secrets.count()


@pytest.mark.parametrize("value", ["abc", 1234, 'a"b'])
def test_short_value_is_masked_only_beside_its_name(value):
    data = {"password": value}
    secrets.learn(data)
    for text in json.dumps(data), json.dumps(json.dumps(data)), repr(data), f"password={value}", f"--password {value}":
        assert "<secret>" in secrets.mask(text)
    for text in f"count={value}", f"password={value}5":
        assert secrets.mask(text) == text


@pytest.mark.parametrize("value", ["password", "Incorrect", "[REDACTED]", "********", "/home/alice/key.json"])
def test_ordinary_value_is_masked_only_beside_its_name(value):
    secrets.learn({"password": value})
    assert secrets.mask(f"password={value} Wrong {value}!") == f"password=<secret> Wrong {value}!"


def test_environment_is_learnt_by_its_names(monkeypatch):
    monkeypatch.setattr("os.environ", {"API_KEY": f"a&{VALUE}", "HOME": "/home/alice"})
    secrets.learn_environment()
    assert secrets.mask(f"/home/alice a&amp;{VALUE}") == "/home/alice <secret>"


def test_unfinished_key_takes_no_time():
    secrets.learn("PRIVATE KEY-----" + " " * 2**20)
    assert not secrets.count()


def test_variable_that_holds_itself():
    config = {"password": VALUE}
    config["self"] = config
    variables.learn_value("config", config)
    assert secrets.mask(VALUE) == "<secret>"


def test_short_credentials_in_headers_and_urls():
    secrets.learn({"Authorization": "Bearer abc"})
    secrets.learn_command(["http://bob:pw@host/?key=k1"])
    text = "Bearer abc http://bob:pw@host/?key=k1 Basic Ym9iOnB3 abc"
    assert secrets.mask(text) == "Bearer <secret> http://bob:<secret>@host/?key=<secret> Basic <secret> abc"


@pytest.mark.parametrize("value", ["Lk04dd!Qx7", "postgres"])
@pytest.mark.parametrize("quoting", [str, json.dumps, secrets.visible])
@pytest.mark.parametrize(
    "line",
    [
        "up \x1b[36mpassword\x1b[0m=\x1b[35m{}\x1b[0m \x1b[36mport\x1b[0m=1",
        "up \x1b[3mapi_key\x1b[0m\x1b[2m=\x1b[0m{} port=1",
        "up **password**={} port=1",
    ],
)
def test_styling_between_a_name_and_its_value_hides_neither(line, quoting, value):
    text = quoting(line.format(value))
    secrets.learn(text)
    masked = secrets.mask(text)
    assert value not in masked
    assert "port" in masked


@pytest.mark.parametrize(
    "text",
    [
        yaml.dump({"api_keys": [VALUE], "region": "eu-west-1"}),
        yaml.dump({"app": {"secrets": {"pay": {"stripe": VALUE}}, "region": "eu-west-1"}}),
        f"Config:\r\nclient_secret:\r\n  '{VALUE}'\r\nregion: eu-west-1",
        f"db_password: &pw {VALUE}\nregion: eu-west-1",
        f"smtp_password: !!str {VALUE}\nregion: eu-west-1",
    ],
)
def test_yaml_is_read_as_the_same_json_would_be(text):
    secrets.learn({"text": text})
    assert secrets.mask(text) == text.replace(VALUE, "<secret>")


def test_a_schema_in_yaml_holds_no_secret():
    text = yaml.dump({"password": {"type": "string", "description": "The password.", "minLength": 8}})
    secrets.learn(text)
    assert secrets.mask(text) == text


def test_the_hosts_in_a_secret_text_are_no_secrets():
    secrets.add('{"issuer":"http://localhost:46513","url":"http://localhost:46513/mcp"}')
    assert secrets.mask("at http://localhost:46513/authorize") == "at http://localhost:46513/authorize"


@pytest.mark.parametrize("password", ["Summer2026!y", "sauce"])
@pytest.mark.parametrize(
    "template",
    [
        '{"query": "ALTER ROLE app WITH PASSWORD \'%s\'"}',
        '{"query": "create user bob with encrypted password \'%s\';"}',
        '{"element": "Password textbox", "text": "%s", "ref": "e3"}',
        '{"selector": "input[type=password]", "value": "%s"}',
        "{\"text\": \"await page.getByRole('textbox', { name: 'Password' }).fill('%s');\"}",
    ],
)
def test_a_password_in_sql_or_typed_into_a_page(template, password):
    secrets.learn(json.loads(template % password))
    assert secrets.mask(template % password) == template % "<secret>"


@pytest.mark.parametrize("data", [{"token": "WETH"}, {"element": "Search box", "text": "Summer2026!y"}])
def test_a_symbol_and_other_typed_text_stay(data):
    secrets.learn(data)
    assert secrets.mask(json.dumps(data)) == json.dumps(data)
