"""Credentials that their form gives away, other encodings of a secret, and text that only looks like one."""

import base64

import pytest
from robot.api.types import Secret

from RobotMCPLibrary.keywords.base import json_object, json_value
from RobotMCPLibrary.masking import secrets

VALUE = "Zq8vLm3xTk9wHd2c"
PEM = f"-----BEGIN PRIVATE KEY-----\n{VALUE * 4}\n-----END PRIVATE KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        PEM,
        repr(PEM),
        PEM[:70] + "...",
        f"URL=postgres://app:{VALUE}@db/app",
        f"scott/{VALUE}@localhost:1521/XEPDB1",
        f"sqlplus -s scott/{VALUE}@orcl",
        f"sent Bearer {VALUE}",
        f"{{'Authorization': 'Token {VALUE}'}}",
        f"curl -s -u bob:{VALUE} localhost",
        "Basic " + base64.b64encode(f"bö:{VALUE}".encode("latin-1")).decode(),
    ],
)
def test_forms(text):
    secrets.learn_forms(text)
    assert secrets.mask(text) != text
    assert VALUE not in secrets.mask(f"{text} {VALUE}")


@pytest.mark.parametrize(
    "text",
    [
        "{'Authorization': 'Bearer ' + token}",
        "Authorization: Bearer",
        "actions/checkout@v4, library/redis@sha256:12ab, https://host/a/b@2:80/c",
        "Basic Settings, and Bearer authentication",
        "Unexpected token: 'ENDIF2'",
        "Unexpected token: '<div>'",
    ],
)
def test_look_alikes(text):
    secrets.learn(text)
    assert secrets.count() == 0


@pytest.mark.parametrize(
    "table",
    [
        f"user,api_key\nann,x\nbob,{VALUE}\n",
        f"| user | password |\n|---|---|\n| bob | {VALUE} |",
        {"columns": ["user", "token"], "rows": [["bob", VALUE]]},
    ],
)
def test_a_column_with_a_secret_name(table):
    secrets.learn({"result": table})
    assert secrets.mask(f"bob has {VALUE}") == "bob has <secret>"


@pytest.mark.parametrize("table", ["name,password\nann,panda8\n", "| id | pin |\n|--|--|\n| 7 | panda8 |"])
def test_a_short_value_is_masked_in_its_column_alone(table):
    secrets.learn({"result": table})
    assert secrets.mask(table) == table.replace("panda8", "<secret>")
    assert secrets.mask("the host panda8") == "the host panda8"


def test_a_relative_path_is_ordinary():
    secrets.learn_variable("S3_KEY", "reports/2026/q1.csv")
    assert secrets.mask("got reports/2026/q1.csv") == "got reports/2026/q1.csv"


@pytest.mark.parametrize("user", ["a", "al", "bob"])
def test_base64_of_latin_1(user):
    secrets.add("pässwörd-Zq8v")
    assert "<secret>" in secrets.mask(base64.b64encode(f"{user}:pässwörd-Zq8v".encode("latin-1")).decode())


@pytest.mark.parametrize("written", [r"a\"b\$c\ d\!-9", r"a\"b\$c d!-9", 'a""b$c d!-9'])
def test_bash_and_csv(written):
    secrets.add('a"b$c d!-9')
    assert secrets.mask(written) == "<secret>"


@pytest.mark.parametrize("read", [json_object, json_value])
def test_texts_in_a_secret_that_holds_json(read):
    read(Secret(f'{{"a": [{{"b": "{VALUE}"}}]}}'), "json")
    assert secrets.mask(VALUE) == "<secret>"


def test_a_form_changes_names_only_once_it_is_declared():
    secrets.learn_forms(f"Bearer {VALUE}")
    assert secrets.find_declared(VALUE) == []
    secrets.add(VALUE)
    assert secrets.find_declared(VALUE) == [(0, len(VALUE))]
