"""Secrets that were wrapped, cut or escaped on their way, guesses from URLs, and text that only looks like a secret."""

import asyncio
import random
import re
import shlex
import string

import pytest

from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.masking import nameless_keys, secrets

VALUE = "Zq8vLm3xTk9wHd2c"
LONG = "sk-proj-" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=68))
ODD = "p&s+s/w'd<Zq8v é😀Tk9w"


@pytest.mark.parametrize("first", range(4, 44))
@pytest.mark.parametrize("colour", ["", "\x1b[1;36m"])
def test_a_key_that_a_logger_wraps(first, colour):
    secrets.learn({"API_KEY": LONG})
    pieces = [LONG[:first], *re.findall(".{1,34}", LONG[first:])]
    lines = [f"    {colour}{piece[:9]}{colour}{piece[9:]}    server.py:12" for piece in pieces]
    for text in "\n".join(lines), secrets.quote("\n".join(lines)):
        shown = secrets.mask(text).replace("\x1b[1;36m", "").replace(r"\x1b[1;36m", "")
        assert shown.split() == ["<secret>", "server.py:12"] * len(pieces)


@pytest.mark.parametrize("key", [VALUE, LONG[8:32]])
def test_a_key_that_is_wrapped_into_short_pieces(key):
    secrets.add(key)
    for cut in range(4, len(key)):
        assert secrets.mask(f"GET ?q={key[:cut]}  app.py:7\n    {key[cut:]} OK") == (
            "GET ?q=<secret>  app.py:7\n    <secret> OK"
        )


@pytest.mark.parametrize(
    "failure",
    [
        "$.password of tools/call 'user' should be 'x', but is 'hunter2'.",
        "$.user.password: expected 'x', got 'hunter2'",
        "$.password of tools/call 'user' should not be 'hunter2', but is 'hunter2'.",
        "$.user.password: expected 'hunter2', got 'x'",
        "$.pin should be string, but is integer 4815",
    ],
)
def test_a_failure_about_a_path_has_its_value_beside_the_name(failure):
    secrets.learn({"password": "hunter2", "pin": 4815})
    assert re.search("hunter2|4815", secrets.mask(failure)) is None
    assert "hunter2" in secrets.mask("$.name should be 'x', but is 'hunter2'.")


def test_an_ordinary_part_of_a_key_stays():
    secrets.add("customer-portal-staging-Zq8vLm3x")
    assert secrets.mask("customer-portal-staging is up") == "customer-portal-staging is up"


@pytest.mark.parametrize(
    "written",
    [
        r"p\u0026s\u002Bs/w\u0027d\u003CZq8v \u00E9\uD83D\uDE00Tk9w",
        r"p\\u0026s\\u002Bs/w\\u0027d\\u003CZq8v é😀Tk9w",
        "p%26s%2bs/w%27d%3CZq8v%20%c3%A9%F0%9f%98%80Tk9w",
        "p%26s%2bs/w%27d%3CZq8v+é😀Tk9w",
        ODD.casefold(),
        ODD.encode().decode("latin-1"),
        re.escape(ODD),
        ODD.replace("'", "''"),
        shlex.quote(ODD)[1:-1],
    ],
)
def test_spellings(written):
    secrets.add(ODD)
    assert secrets.mask(rf"%20\u00e9 [{written}] %20") == r"%20\u00e9 [<secret>] %20"


@pytest.mark.parametrize("mark", ["…", "****", r"\u2026"])
def test_cuts(mark):
    secrets.add(VALUE)
    assert secrets.mask(f"{VALUE[:9]}{mark}{VALUE[-4:]}") == f"<secret>{mark}<secret>"


@pytest.mark.parametrize("whole", [f"bob:{VALUE}", f"https://mcp.example/s/{VALUE}/mcp"])
def test_a_part_of_a_secret_is_suspected(whole):
    secrets.add(whole)
    assert (secrets.mask(VALUE), secrets.mask_known(VALUE)) == ("<secret>", VALUE)


@pytest.mark.parametrize("words", [["{}"], ["npx", "mcp-remote", "{}"], ["server", "--url={}"]])
def test_a_guess_from_a_path_is_suspected(words):
    first, *rest = (word.format(f"http://127.0.0.1/s/{VALUE}/mcp") for word in words)
    asyncio.run(Target(first, rest).connection())
    assert (secrets.mask(VALUE), secrets.mask_known(VALUE)) == ("<secret>", VALUE)


@pytest.mark.parametrize("alphabet", [string.ascii_letters, string.ascii_lowercase, "abcdef"])
def test_few_random_keys_pass_for_names(alphabet):
    draw = random.Random(2)
    keys = ["".join(draw.choices(alphabet + string.digits, k=24)) for _ in range(2000)]
    assert sum(not list(nameless_keys.in_urls(f"https://host/{key}/mcp")) for key in keys) <= 20


@pytest.mark.parametrize(
    "words",
    [
        *([f"postgres://bob:ab{character}{VALUE}@db/shop"] for character in "/#?"),
        [f"--key={VALUE}"],
        ["--pat", VALUE],
        [f"map[Accept:[*/*] X-Api-Key:[{VALUE}]]"],
        [f"1 validation error\napi_key\n  Too long [type=string_too_long, input_value='{VALUE}', input_type=str]"],
        [f"https://hooks.slack.com/services/T01/B01/{VALUE}"],
        ["docker", "run", "image", "curl", "-u", f"bob:{VALUE}"],
    ],
    ids=str,
)
def test_more_forms(words):
    secrets.learn_command(words)
    assert VALUE not in secrets.mask(" ".join(words))


@pytest.mark.parametrize(
    "text",
    [
        '{"errors":{"password":["Too short (min 8)."],"api_key":"This field is required."}}',
        '{"password": "Must be at least 8 characters.", "token": "invalid_grant"}',
        "Unexpected token: '<'",
        "date -u +%H:%M:%S",
        "git push -u origin:main",
        "postgres://db:5432/shop?user=ann@example",
        "server --key server.pem",
    ],
)
def test_ordinary_text_stays(text):
    secrets.learn_command([text])
    assert secrets.mask(text) == text
