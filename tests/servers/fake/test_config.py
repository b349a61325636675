"""A config file with a mistake in it is refused with the cause."""

import json

import pytest

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.schema import examples
from RobotMCPLibrary.servers.fake import config
from RobotMCPLibrary.servers.fake.catalog import TOOL


def tool(**fields):
    return json.dumps({"tools": [{"name": "t", **fields}]})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{", "line 1"),
        ("[]", "Expected an object"),
        ('{"tool": []}', "at tool: Unknown name"),
        ('{"tools": [], "tools": []}', 'the key "tools" twice'),
        ('{"tools": [{"name": "t"}, {"name": "t"}]}', "the tool 't' twice"),
        ('{"tools": [{"text": "x"}]}', 'has no "name"'),
        ('{"pageSize": 0}', "at pageSize: Input should be greater than 0"),
        ('{"protocol": "2025"}', "Expected auto or one of 2024-11-05"),
        ('{"resourceTemplates": [{"uriTemplate": "x://{id"}]}', "resource 'x://{id' is not valid"),
        ('{"tools": [{"name": "t", "data": NaN}]}', "not JSON compliant"),
        pytest.param('{"tools": [{"name": "t", "data": %s}]}' % ("[" * 900 + "]" * 900), "too deeply", id="deep"),
        pytest.param(tool(data=json.loads("[" * 300 + "]" * 300)), "too deeply", id="too deep to send"),
        (tool(input_schema={}), "the key 'input_schema'. The keys are .*inputSchema"),
        (tool(inputSchema={"type": "array"}), 'must have "type": "object"'),
        (tool(inputSchema={"type": "object", "required": "a"}), r"input schema is wrong at \$.required"),
        (tool(text=3), "at text: Input should be a valid string"),
        (tool(text="\ud800"), "surrogate"),
        (tool(description="\ud800"), "surrogate"),
        (tool(text="a", error="b"), "text or an error, not both"),
        (tool(delay="1s"), "at delay: Input should be a valid number"),
        (tool(file="none.png"), "none.png' can't be read: No such file"),
        (tool(content=[{"type": "image", "data": "AA=="}]), "content.0.*mimeType: Field required"),
        (tool(answers=[{"txt": "a"}]), "at txt: Unknown name"),
        (tool(steps=[{"sleep": 1}]), "at steps.0: Expected an object with one of the keys wait, progress"),
        (tool(steps=[{"log": "a", "level": "loud"}]), "level: Input should be 'debug'"),
        (tool(steps=[{"sample": "a"}, {"sample": "b"}]), "Two questions have the same name"),
        (tool(steps=[{"elicit": "a", "schema": {"name": {"type": "string"}}}]), '"properties"'),
    ],
)
def test_mistake_is_named(tmp_path, text, problem):
    path = tmp_path / "fake.json"
    path.write_text(text)
    with pytest.raises(UsageError, match=f"fake.json.*{problem}") as raised:
        config.build({}, path)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_is_read_as_editors_save_it(tmp_path, encoding):
    text = '{\r\n  // a comment\r\n  "tools": [{"name": "é // ü"},],\r\n  "pageSize": 5\r\n}\r\n'
    path = tmp_path / "fake.json"
    path.write_text(text, encoding)
    fake = config.build({}, path, page_size=2)
    assert (list(fake.catalog[TOOL]), fake.page_size) == (["é // ü"], 2)


NODE = {"type": "object", "properties": {"next": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]}}}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"type": "integer", "maximum": -5}, -5),
        ({"type": "string", "maxLength": 2}, "ex"),
        ({"type": ["string", "null"], "format": "date"}, "2000-01-01"),
        ({"type": "array", "minItems": 2, "items": {"enum": ["a", "b"]}}, ["a", "a"]),
        ({"allOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": None, "b": None}),
        ({"$defs": {"node": NODE | {"required": ["next"]}}, "$ref": "#/$defs/node"}, {"next": None}),
    ],
)
def test_data_is_made_from_a_schema(schema, value):
    assert examples.example(schema) == value


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "pattern": "^[0-9]+$"},
        {"$ref": "#"},
        {"$ref": "urn:elsewhere"},
        {"type": "array", "minItems": 10**9},
    ],
)
def test_data_that_would_not_fit_is_not_made(schema):
    with pytest.raises(ValueError):
        examples.example(schema)
