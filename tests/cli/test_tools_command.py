import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from checks import flawed_server
from cli.commands import assert_passes_robocop, rfmcp
from harness import ROOT, environment
from robot.libdoc import LibraryDocumentation

from RobotMCPLibrary.cli import main

ITEM = {
    "type": "object",
    "properties": {"count": {"type": "integer", "minimum": 1, "default": 1}, "size": {"enum": ["S", "M"]}},
    "required": ["size"],
}
ORDER = {
    "name": "order",
    "title": "Order Things",
    "description": "Places an order.\n- It ships today.",
    "annotations": {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False},
    "inputSchema": {
        "type": "object",
        "properties": {"note": {"type": "string"}, "items": {"type": "array", "items": {"$ref": "#/$defs/item"}}},
        "required": ["items"],
        "$defs": {"item": ITEM},
    },
    "outputSchema": {"type": "object", "properties": {"id": {"type": "string", "description": "For tracking."}}},
}
SHOWN = """\
order: Order Things
  Places an order.
  - It ships today.

Hints: may change data, only adds data, closed-world.

Input:
  items (list, required)
    each item (object)
      size ("S" or "M", required)
      count (integer, at least 1, default 1)
  note (string)

Output:
  id (string): For tracking.
"""


def server_with(folder, *tools):
    (folder / "tools.json").write_text(json.dumps(tools))
    return ["--", "python", ROOT / "tests/checks/tool_server.py", "tools.json"]


def test_the_list_one_tool_and_a_misspelt_one(tmp_path):
    server = server_with(tmp_path, ORDER, flawed_server.TOOLS[0])
    listed = rfmcp(tmp_path, "tools", *server)
    assert listed.stdout == "order(items, note?): Places an order. - It ships today.\nfirst(a?) [read-only]: Does it.\n"
    assert rfmcp(tmp_path, "tools", "order", *server).stdout == SHOWN
    assert json.loads(rfmcp(tmp_path, "tools", "--json", *server).stdout) == [ORDER, flawed_server.TOOLS[0]]
    assert json.loads(rfmcp(tmp_path, "tools", "order", "--json", *server).stdout) == ORDER
    misspelt = rfmcp(tmp_path, "tools", "ordre", "--json", *server)
    assert (misspelt.returncode, misspelt.stdout) == (2, "")
    assert "lists no tool 'ordre'. Did you mean 'order'?" in misspelt.stderr


def test_init_documents_a_tool_in_the_same_words(tmp_path):
    escapes = {"type": "object", "properties": {"zip": {"type": "string", "pattern": r"\d " * 60}}}
    server = server_with(tmp_path, ORDER, {"name": "ship", "inputSchema": escapes})
    assert rfmcp(tmp_path, "init", *server).returncode == 0
    assert_passes_robocop(tmp_path)
    docs = {keyword.name: keyword.doc for keyword in LibraryDocumentation(str(tmp_path / "flawed.resource")).keywords}
    assert '- ``items[].size`` ("S" or "M", required)' in docs["Order"]
    for words in re.findall(r"\(.*|^[A-Z].*", SHOWN, re.MULTILINE):
        assert words in docs["Order"]
    assert docs["Ship"].count(r"\d") == 60


def test_a_url_and_a_config_s_name_are_never_taken_for_the_tool(tmp_path):
    env = {"T": flawed_server.TOKEN}
    with flawed_server.serving("2026-07-28", protected=True) as (url, _):
        (tmp_path / "mcp.json").write_text(json.dumps({"servers": {"first": {"url": url}}}))
        by_url = rfmcp(tmp_path, "tools", "second", "--token-env", "T", url, env=env)
        by_config = rfmcp(tmp_path, "tools", "--config", "mcp.json", "first", "second", "--token-env", "T", env=env)
        refused = rfmcp(tmp_path, "tools", url)
    assert by_url.stdout.startswith("second: It\n"), by_url.stderr
    assert by_config.stdout == by_url.stdout
    assert (refused.returncode, "--token-env" in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("tools", "Name one server"),
        ("tools python server.py", "Name one server"),
        ("tools add --", "Name one server"),
        ("tools http://127.0.0.1:1/mcp -- python", "Name one server"),
        ("tools a b -- python", "Name one tool"),
        ("tools --jsno -- python", "no option --jsno"),
        ("call add link=http://127.0.0.1:1/mcp", "Name one server"),
        ("call -- python", "Name the tool"),
        ("call add a=1 2 -- python", "Argument 2 is not NAME=VALUE"),
        ("call add a=1 a=2 -- python", "'a' is given twice"),
        ("call add a=<secret> -- python", "only a secret's mask"),
        ("call add --answer [] -- python", "--answer takes"),
    ],
)
def test_misuse_exits_with_2(words, said, capsys):
    assert main(words.split()) == 2
    assert said in capsys.readouterr().err


def test_a_server_s_text_is_masked_and_can_t_control_the_terminal(tmp_path):
    key = "Xq7!  zK\u00e9#1234567"
    text = f"\x1b]0;title\x07\x9b31m\rover\u202e 天気 {key}"
    schema = {"type": "object", "properties": {text: {"description": text, "enum": [text], "pattern": text}}}
    server = server_with(tmp_path, {"name": "odd", "title": text, "description": text, "inputSchema": schema})
    env = {"SHOP_PASSWORD": key, "PYTHONIOENCODING": "ascii", "COLUMNS": "50"}
    for words in ([], ["odd"], ["odd", "--json"]):
        done = rfmcp(tmp_path, "tools", *words, *server, env=env)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.replace("\n", "").isprintable()
        assert r"\u5929\u6c17" in done.stdout
        assert "<secret>" in done.stdout
        assert "1234567" not in done.stdout


def test_a_reader_that_leaves_early_gives_no_traceback(tmp_path):
    server = server_with(tmp_path, *(ORDER | {"name": f"tool_{number}"} for number in range(3000)))
    command = [sys.executable, "-m", "RobotMCPLibrary", "tools", *server]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), **pipes) as process:
        assert process.stdout.readline().startswith(b"tool_0(")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_a_breach_fails_unless_it_is_tolerated(tmp_path):
    server = ["--", "python", flawed_server.__file__, "2025-11-25", "banner"]
    strict = rfmcp(tmp_path, "tools", "--json", *server)
    assert (strict.returncode, strict.stdout, "Breach: junk" in strict.stderr) == (1, "", True)
    tolerant = rfmcp(tmp_path, "tools", "--json", "--tolerate", "junk", *server)
    assert (tolerant.returncode, json.loads(tolerant.stdout)) == (0, flawed_server.TOOLS)
    assert tolerant.stderr.startswith("rfmcp: Warning: ")


@pytest.mark.slow
def test_the_manual_shows_what_its_commands_print(tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    blocks = re.findall(r"```console\n\$ rfmcp (.*)\n((?s:.*?))```", (ROOT / "docs/exploring.md").read_text("utf-8"))
    assert len(blocks) > 3
    for command, shown in blocks:
        done = rfmcp(folder, *shlex.split(command))
        assert done.returncode == 0, done.stderr
        assert done.stdout.startswith(shown.removesuffix("...\n"))
