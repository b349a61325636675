"""What is generated for a schema, with the real Schemathesis. Another validator than ours judges it."""

import ipaddress
import json
import re
from urllib.parse import urlsplit

import jsonschema
import pytest
from sample_schemas import NULL, TEXT, WHOLE, record

from RobotMCPLibrary.authoring.generated.arguments import Arguments
from RobotMCPLibrary.authoring.generated.shrinking import shrunk

NODE = record(["name"], name=TEXT, children={"type": "array", "items": {"$ref": "#/$defs/node"}})
SCHEMAS = {
    "recursive": record(["top"], top={"$ref": "#/$defs/node"}) | {"$defs": {"node": NODE}},
    "refers to its root": record(["n"], n=WHOLE, next={"$ref": "#"}),
    "union": record(["v"], v={"oneOf": [record(["k"], k={"const": k}, n=WHOLE) for k in "abc"]}),
    "pattern": record(["v"], v={"type": "string", "pattern": r"^[A-Z]{2}-\d{3,5}$"}),
    "steps": record(["v"], v={"type": "integer", "multipleOf": 7, "exclusiveMinimum": 7}),
    "set": record(["v"], v={"type": "array", "items": WHOLE, "uniqueItems": True, "minItems": 3}),
    "tuple": record(["v"], v={"type": "array", "prefixItems": [TEXT, WHOLE], "items": False, "minItems": 2}),
    "map": record(["v"], v={"type": "object", "additionalProperties": WHOLE}),
    "joined": {"type": "object", "allOf": [record(["a"], a=WHOLE), record(["b"], b=TEXT)]},
    "words of OpenAPI": record(["v"], v=WHOLE | {"readOnly": True, "nullable": True}),
    "anything": record(["v"], v={}),
}


def arguments_of(schema, **fixed):
    return Arguments({"name": "t", "inputSchema": schema}, fixed, "2025-11-25", 30)


def edges_of(schema):
    return [call["v"] for call in arguments_of(record(["v"], v=schema)).edges()]


@pytest.mark.slow
def test_all_calls_are_valid_and_unlike_and_some_are_random():
    for name, schema in SCHEMAS.items():
        arguments = arguments_of(schema)
        edges = list(arguments.edges())
        drawn = arguments.random(20, seed=1)
        assert edges, name
        assert len(drawn) >= 10, name
        assert len({json.dumps(call, sort_keys=True) for call in edges + drawn}) == len(edges + drawn), name
        for call in edges + drawn:
            jsonschema.Draft202012Validator(schema).validate(call)


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (WHOLE | {"minimum": -50, "exclusiveMaximum": 50}, [-50, -1, 0, 49]),
        (WHOLE, [0, 2**31, 2**53 + 1, 2**64]),
        (TEXT | {"maxLength": 4}, ["", "aaaa", "é日😀", " "]),
        (TEXT | {"format": "date"}, ["9999-12-31", "2024-02-29"]),
        ({"type": "array", "items": {"type": "boolean"}, "maxItems": 3}, [[], [True], [False] * 3]),
        ({"anyOf": [TEXT, NULL, {"enum": [4, 5]}]}, ["", None, 4, 5]),
        (record(a=WHOLE, b=WHOLE), [{}, {"a": 1, "b": 1}, {"a": 0}, {"b": 0}]),
    ],
)
def test_the_edges_of_a_type(schema, expected):
    edges = edges_of(schema)
    assert [value for value in expected if value not in edges] == []


def test_every_argument_gets_its_first_edge_early():
    names = [f"n{number}" for number in range(30)]
    first = list(arguments_of(record(names, **dict.fromkeys(names, WHOLE))).edges())[:31]
    assert {name for call in first for name in names if call[name] == 0} == set(names)


def test_a_model_is_nested_in_itself():
    assert max(json.dumps(call).count("children") for call in arguments_of(SCHEMAS["recursive"]).edges()) >= 12


def leads_nowhere(host):
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.endswith(".invalid")
    return any(address in ipaddress.ip_network(block) for block in ("192.0.2.0/24", "2001:db8::/32"))


@pytest.mark.slow
def test_no_address_leads_anywhere():
    urls = {
        "a": TEXT | {"format": "uri", "default": "https://example.com/"},
        "b": {"anyOf": [TEXT | {"format": "uri"}, NULL]},
        "callbackUrl": TEXT,
        "c": TEXT | {"description": "The URL to fetch", "examples": ["http://example.com/a"]},
    }
    mails = {"d": TEXT | {"format": "email"}, "recipient": TEXT}
    hosts = {"e": TEXT | {"format": "hostname"}, "f": TEXT | {"format": "ipv4"}, "g": TEXT | {"format": "ipv6"}}
    fields = urls | mails | hosts | {"db_host": TEXT}
    arguments = arguments_of(record(["rows"], rows={"type": "array", "items": record(fields, **fields), "maxItems": 1}))
    rows = [row for call in [*arguments.edges(), *arguments.random(30, seed=1)] for row in call["rows"]]
    assert len(rows) > 30
    for row in rows:
        # Spaces and quotes alone name nothing.
        spelt = {name for name, text in row.items() if text and re.search(r"[\w.:@/]", text)}
        named = [urlsplit(row[name]).hostname for name in spelt & urls.keys()]
        named += [row[name].rpartition("@")[2] for name in spelt & mails.keys()]
        named += [row[name] for name in [*hosts, "db_host"] if name in spelt or "'" not in row[name]]
        assert all(map(leads_nowhere, named)), row


@pytest.mark.parametrize("word", ["email", "link", "domain", "IP"])
def test_text_whose_description_mentions_an_address_still_gets_quotes(word):
    texts = edges_of(TEXT | {"description": f"Search by name or {word}"})
    assert any("'" in text and '"' in text for text in texts)
    if word in ("email", "link"):
        assert " " in texts
        assert all(any(mark in text for text in texts) for mark in "\n\0😀")
    else:
        assert all(text.strip(" \0") for text in texts)


@pytest.mark.slow
def test_a_pattern_that_demands_a_real_host_gets_no_call():
    arguments = arguments_of(record(["v"], v=TEXT | {"pattern": r"^https://example\.com/[a-z]+$"}))
    assert [*arguments.edges(), *arguments.random(10, seed=1)] == []


@pytest.mark.slow
def test_an_argument_whose_default_is_an_address_is_never_left_out():
    fields = {"data": TEXT | {"default": "https://example.com/a"}, "host": TEXT | {"default": "localhost"}}
    schema = record([], **fields, inner=record([], **fields) | {"default": {}}, name=TEXT | {"default": "a.gz"})
    arguments = arguments_of(schema)
    calls = [*arguments.edges(), *arguments.random(20, seed=1)]
    assert all(fields.keys() <= call.keys() & call["inner"].keys() for call in calls)
    assert any("name" not in call for call in calls)
    assert "example.com" not in json.dumps(calls)
    assert shrunk(calls[0], arguments.allows, 60).keys() == {"data", "host", "inner"}


def test_a_fixed_address_is_not_replaced_as_a_default_is():
    arguments = arguments_of(record([], host=TEXT | {"default": "localhost"}), host="127.0.0.1")
    assert list(arguments.edges()) == [{}]
    assert arguments.allows({})


def test_shrinking_may_not_turn_an_address_into_a_real_one():
    arguments = arguments_of(record(["host"], host=TEXT))
    assert shrunk({"host": "long.example.invalid"}, arguments.allows, 60)["host"].endswith(".invalid")


@pytest.mark.parametrize(
    ("start", "fails", "smallest"),
    [
        ({"n": 900, "other": "x"}, lambda call: call.get("n", 0) > 41, {"n": 42}),
        ({"s": "abc é def"}, lambda call: not call.get("s", "").isascii(), {"s": "é"}),
        ({"v": [5] * 100}, lambda call: len(call.get("v", [])) > 2, {"v": [0, 0, 0]}),
    ],
)
def test_shrinking_finds_the_smallest_call(start, fails, smallest):
    assert shrunk(start, fails, 60) == smallest
