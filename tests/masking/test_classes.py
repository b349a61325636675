"""Known secrets are masked anywhere. Suspected values are masked by how they look, and never change a name."""

import json

import pytest

from RobotMCPLibrary.contracts import capture, compare
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.reporting import variables

VALUE = "Zq8vLm3xTk9w"


@pytest.mark.parametrize("value", ["Summer2024!", "password123", "sk-4f9c2b7e1a", "correct-horse-battery-staple"])
def test_a_suspected_value_that_is_not_ordinary_is_masked_anywhere_but_in_names(value):
    secrets.learn({"password": value})
    assert secrets.mask(f"got {value}") == "got <secret>"
    assert secrets.mask_known(f"Refuses {value}") == f"Refuses {value}"


@pytest.mark.parametrize(
    "value",
    [
        "postgres",
        "SHOP-1234",
        "identifier",
        "Ethereum",
        "NOT_FOUND",
        "us-east-1",
        "readOnly",
        "not signed in",
        "12345678",
    ],
)
def test_an_ordinary_suspected_value_is_masked_only_beside_its_name(value):
    secrets.learn({"token": value})
    assert secrets.mask(f"token={value} or {value}") == f"token=<secret> or {value}"
    assert secrets.mask(f"the token {value}") == f"the token {value}"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('{"token": "Ethereum"}', "Ethereum"),
        ('{"authorization": "approved"}', "approved"),
        ("https://shop.example/error?code=NOT_FOUND", "NOT_FOUND"),
        ("DB_PASSWORD=postgres", "postgres"),
        ("postgres://postgres:postgres@db/shop", "postgres"),
    ],
)
def test_a_word_in_a_result_stays_elsewhere(text, word):
    secrets.learn({"text": text})
    assert secrets.mask(f"{word} is here") == f"{word} is here"


def test_the_credentials_that_we_connect_with_are_known():
    headers = {"X-Api-Key": "SHOP-1234", "Cookie": f"theme=midnight; sid={VALUE}"}
    secrets.learn_request("https://bob:open-sesame@host/mcp?token=let-me-in&code=NOT_FOUND", headers)
    assert secrets.mask_known(f"SHOP-1234 {VALUE} open-sesame let-me-in") == " ".join(["<secret>"] * 4)
    assert secrets.mask("midnight NOT_FOUND") == "midnight NOT_FOUND"


def test_a_suspected_value_can_become_known():
    secrets.learn({"password": VALUE})
    secrets.add(VALUE)
    assert secrets.mask_known(VALUE) == "<secret>"


@pytest.mark.parametrize("name", ["OPENAI_KEY_PROD", "openai_key", "ADMIN_PASS_1", "ORACLE_PW", "DB_PW", "AccountKey"])
def test_names(name, forget):
    for learn in (
        lambda: secrets.learn({name: VALUE}),
        lambda: secrets.learn(f"Protocol=https;{name}={VALUE};Suffix=net"),
        lambda: secrets.learn_command(["-e", f"{name}={VALUE}"]),
        lambda: secrets.learn_variable(name, VALUE),
    ):
        forget()
        learn()
        assert secrets.mask(VALUE) == "<secret>"


def test_a_user_and_a_password_in_an_option():
    secrets.learn_command(["curl", "-u", "bob:pw"])
    assert secrets.mask("curl -u bob:pw") == "curl -u bob:<secret>"


ENCRYPTED_KEY = f"""-----BEGIN RSA PRIVATE KEY-----
Proc-Type: 4,ENCRYPTED
DEK-Info: AES-128-CBC,0123456789ABCDEF

{VALUE}
{VALUE[::-1]}
-----END RSA PRIVATE KEY-----"""


@pytest.mark.parametrize(
    "result",
    [
        {"secrets": {"stripe": VALUE}},
        {"Name": "DB_PASSWORD", "Value": VALUE},
        json.dumps({"secrets": {"stripe": VALUE}}),
        json.dumps([{"Name": "DB_PASSWORD", "Value": VALUE}]),
        f"<password>{VALUE}</password>",
        ENCRYPTED_KEY,
        f"2027-01-04 12:00:01 Cookie: theme=dark; sid={VALUE}",
    ],
    ids=str,
)
def test_results(result):
    secrets.learn({"content": [result]})
    assert secrets.mask(VALUE) == "<secret>"


def test_a_short_password_in_an_element():
    secrets.learn("<password>abc</password>")
    assert secrets.mask("<password>abc</password> abc") == "<password><secret></password> abc"


def test_no_code_of_an_assigned_object_is_run():
    def refuse(*args):
        raise SystemExit("It was run.")

    methods = dict.fromkeys(["items", "strip", "__iter__", "__len__", "__str__", "__getattribute__"], refuse)
    for base in dict, list, str, object:
        variables.learn_value("password", type("Touchy", (base,), methods)())
    variables.learn_value("config", type("Touchy", (dict,), methods)(password=VALUE))
    assert secrets.mask(VALUE) == "<secret>"


def contract(default):
    schema = {"properties": {"auth": {"default": default}}}
    tools = [{"name": "postgres_list_tables", "inputSchema": schema}]
    return {"tools": tools, "resources": [], "resourceTemplates": [], "prompts": []}


@pytest.mark.parametrize("value", ["basic", "postgres", VALUE])
def test_a_contract_keeps_a_suspected_value(value):
    secrets.learn({"DB_PASSWORD": "postgres", "auth": value})
    assert capture.masked(contract(value)) == contract(value)
    assert bool(capture.caution(contract(value))) == (value == VALUE)


def test_a_contract_notices_a_changed_default_of_auth():
    secrets.learn([contract("basic"), contract("oauth")])
    (change,) = compare.compare(capture.masked(contract("basic")), capture.masked(contract("oauth")))
    assert change.kind == "breaking"


def test_a_contract_holds_no_known_secret():
    secrets.add(VALUE)
    secrets.add("postgres")
    assert capture.masked(contract(VALUE)) == contract("<secret>")
