"""What counts as a secret, and what masking does to a text."""

import base64
import html
import json
import random
import string
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from robot.utils import cut_long_message, format_assign_message

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.masking.search import Needles
from RobotMCPLibrary.masking.secret_names import is_secret_name
from RobotMCPLibrary.reporting import markup, variables

VALUE = "Zq8vLm3xTk9w"
AWKWARD = "p@ss \"w0rd\" 'é'/<&>\\+=%41"
reuses_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


SECRET_NAMES = """
token access_token refreshToken GITHUB_TOKEN TOKEN_ALICE password Password2 db.password passphrase client_secret
SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY api_key apiKey APIKEY X-API-Key OPENAI_KEY privateKey DB_PASS MYSQL_PWD
GITHUB_PAT Authorization Proxy-Authorization X-Auth-Token Cookie set-cookie credentials code_verifier
authorization_code --auth-token PGPASSWORD Ocp-Apim-Subscription-Key PAGE_ACCESS_TOKEN CACHE_PASSWORD
PRIMARY_DB_PASSWORD NEXT_AUTH_SECRET TOKEN_FOR_SERVER API_KEY_IN_PROD access_tokens
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_secret_names(name):
    secrets.learn({"text": json.dumps({name: VALUE})})
    assert secrets.mask(VALUE) == "<secret>"


HARMLESS_NAMES = """
max_tokens tokens token_count token_type token_ttl nextPageToken page_token progressToken nextCursor key PWD OLDPWD
PATH token_endpoint authorization_endpoint authorization_servers token_endpoint_auth_method author
client_secret_expires_at PASSWORD_FILE SSH_AUTH_SOCK public_key PUBLIC_KEY sort_key WWW-Authenticate --no-auth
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


def test_short_secret_is_masked_as_a_word():
    for value in "a", "PASS", "s3cr3t":
        secrets.add(value)
    masked = secrets.mask(r"a banana PASS PASSWORD xs3cr3tx \nPASS %20a")
    assert masked == r"<secret> banana <secret> PASSWORD x<secret>x \n<secret> %20<secret>"


ENCODINGS = {
    "plain": str,
    "json": json.dumps,
    "json in utf-8": lambda value: json.dumps(value, ensure_ascii=False),
    "json twice": lambda value: json.dumps(json.dumps(value)),
    "json four times": lambda value: json.dumps(json.dumps(json.dumps(json.dumps(value)))),
    "repr": repr,
    "ascii": ascii,
    "repr of json": lambda value: repr(json.dumps(value)),
    "repr of bytes": lambda value: repr(value.encode()),
    "url": quote,
    "url component": lambda value: quote(value, safe=""),
    "form": quote_plus,
    "html": html.escape,
    "html by number": lambda value: "".join(c if c.isascii() and c.isalnum() else f"&#{ord(c)};" for c in value),
    "xml": lambda value: html.escape(value, quote=False),
}


@reuses_fixture
@given(st.text(st.characters(codec="utf-8"), max_size=12), st.sampled_from(sorted(ENCODINGS)), st.text(max_size=9))
def test_any_secret_in_any_encoding(forget, middle, encoding, around):
    forget()
    secrets.add(value := f"Zq8v{middle}Tk9w")
    masked = secrets.mask(around + ENCODINGS[encoding](value) + around)
    assert "Zq8v" not in masked
    assert "Tk9w" not in masked
    assert secrets.mask(masked) == masked


@pytest.mark.parametrize("middle", ["\\", '\\"', "\\ü", "\\\\\n'", "\\u0041"])
@pytest.mark.parametrize("quoting", [json.dumps, repr, ascii])
def test_a_secret_is_masked_however_often_it_was_quoted(middle, quoting):
    text = f"Zq8v{middle}Tk9w"
    secrets.add(text)
    for _ in range(6):
        text = quoting(text)
        assert secrets.mask(text).strip("\\\"'") == "<secret>"


@pytest.mark.parametrize("written", ["Gr%FCn%2224", "Gr&uuml;n&quot;24", "Gr&#xFC;n&#34;24", 'Gr\\xFCn\\"24'])
def test_each_encoder_may_escape_other_characters(written):
    secrets.add('Zq8vGrün"24')
    assert secrets.mask(f"[Zq8v{written}]") == "[<secret>]"


@reuses_fixture
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12))
def test_any_printable_secret_in_yaml(forget, middle):
    forget()
    value = f"Zq8v{middle}Tk9w"
    secrets.add(value)
    assert secrets.mask(yaml.dump([value], width=1000)).strip("- '\"\n") == "<secret>"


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


def test_a_pin_is_masked_as_the_number_that_it_becomes():
    secrets.add("0048151623")
    assert secrets.mask('{"n": 48151623}') == '{"n": <secret>}'


def test_a_schema_in_yaml_holds_no_secret():
    text = yaml.dump({"password": {"type": "string", "description": "The password.", "minLength": 8}})
    secrets.learn(text)
    assert secrets.mask(text) == text


@pytest.mark.parametrize("user", ["a", "al", "bob"])
def test_secret_inside_basic_credentials(user):
    secrets.add(AWKWARD)
    encoded = base64.b64encode(f"{user}:{AWKWARD}".encode()).decode()
    assert len(secrets.mask(encoded).replace("<secret>", "").rstrip("=")) <= 7


def test_overlapping_secrets_leave_no_rest():
    for value in "abcdefgh12", "gh12345678", "secret":
        secrets.add(value)
    assert secrets.mask("[abcdefgh12345678] secret <secret>") == "[<secret>] <secret> <secret>"


def test_lines_of_a_key_are_masked_in_a_diff():
    secrets.add(f"-----BEGIN KEY-----\n{VALUE}\n{VALUE[::-1]}\n-----END KEY-----\n")
    assert secrets.mask(f"-{VALUE}\n+{VALUE[::-1]}") == "-<secret>\n+<secret>"


@pytest.mark.parametrize("shift", range(4, len(VALUE)))
def test_what_a_cut_leaves_of_a_secret(shift):
    cut_before_known = secrets.quote("x" * (500 - shift) + VALUE)
    secrets.add(VALUE)
    assigned = format_assign_message("${v}", "x" * (200 - shift) + VALUE)
    failure = cut_long_message("x" * (1557 - shift) + VALUE + "x" * 5000 + VALUE + "x" * (1557 - shift))
    assert VALUE[:4] in assigned and VALUE[:4] in failure and VALUE[-4:] in failure
    for text in cut_before_known, assigned, failure:
        assert VALUE[:4] not in secrets.mask(text)
        assert VALUE[-4:] not in secrets.mask(text)


@pytest.mark.parametrize("shift", range(1, len(VALUE) + 2))
def test_quote_is_true_and_never_cuts_a_secret_in_two(shift):
    secrets.add(VALUE)
    text = "x" * (500 - shift) + VALUE + "y" * 100
    for quoted in secrets.quote(text), secrets.quote([text[2:]]), secrets.quote(text.encode()):
        assert VALUE in quoted
        assert "Z" not in secrets.mask(quoted)


def test_quote_shows_what_a_terminal_would_obey():
    assert secrets.quote("\x1b[2Ja\rb\0\x9b\u202e\ud800\tü\n") == r"\x1b[2Ja\rb\x00\x9b\u202e\ud800" + "\tü\n"


def test_quote_cuts_large_deep_and_circular_values():
    deep = []
    for _ in range(5000):
        deep = [deep]
    circular = {}
    circular["self"] = circular
    assert secrets.quote("x" * 2**20).endswith("x... (1,048,576 characters)")
    assert secrets.quote({"a": [1, True, None], 2: b"x"}) == """{"a": [1, true, null], "2": "b'x'"}"""
    for value in deep, circular, list(range(100_000)), {"text": "x" * 2**20}:
        assert len(secrets.quote(value)) <= 503


@given(st.lists(st.text("abc", min_size=1, max_size=7), max_size=8), st.text("abc", max_size=60), st.booleans())
def test_needles_finds_what_a_plain_search_finds(words, text, many):
    needles = Needles()
    for word in [*words, *(f"other-{number}" for number in range(200 * many))]:
        needles.add(word)
    expected = {(at, at + len(word)) for word in words for at in range(len(text)) if text.startswith(word, at)}
    assert set(needles.find(text)) == expected


def test_needles_finds_the_same_in_a_text_that_is_full_of_them():
    draw = random.Random(3)
    words = ["".join(draw.choices(string.ascii_letters, k=draw.randint(7, 30))) for _ in range(500)]
    needles = Needles()
    for word in words:
        needles.add(word)
    text = "".join(words)
    assert sorted(needles.find(text)) == [(text.index(word), text.index(word) + len(word)) for word in words]


def test_thousands_of_secrets():
    draw = random.Random(1)
    values = ["eyJhbGci" + "".join(draw.choices(string.ascii_letters, k=draw.randint(8, 40))) for _ in range(2000)]
    for value in values:
        secrets.add(value)
    assert secrets.mask(" ".join(values)) == " ".join(["<secret>"] * 2000)


def test_html_keeps_its_markup():
    for value in "a", "href", "iVBO", AWKWARD, VALUE:
        secrets.add(value)
    before = f'<a href="/?x={VALUE}">a {html.escape(AWKWARD)}</a><img src="data:image/png;base64,iVBO" alt={VALUE}>'
    mask = "&lt;secret&gt;"
    after = f'<a href="/?x={mask}">{mask} {mask}</a><img src="data:image/png;base64,iVBO" alt={mask}>'
    assert markup.mask_html(before) == after
    assert markup.mask_html(after) == after


def test_secret_that_looks_like_a_tag_in_careless_html():
    secrets.add("Zq8v<b>Tk9w")
    assert markup.mask_html("<i>Zq8v<b>Tk9w</i>") == "<i>&lt;secret&gt;</i>"


def test_secret_chosen_to_match_markup_breaks_no_tag():
    page = "<details open><summary><b>x onmouseover=alert(1) </b></summary></details>"
    secrets.learn({"token": "ils open><summary><b>"})
    assert markup.mask_html(page) == page
