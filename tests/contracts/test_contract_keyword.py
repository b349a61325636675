import json
from pathlib import Path

from harness import run_suite

SERVER = (Path(__file__).parents[1] / "checks" / "tool_server.py").as_posix()
KEY = "k3y-from-the-environment"


def tools(description="Finds.", required=(), **more):
    properties = {"password": {"type": "string"}, "api_key": {"default": "s3cr3t"}, **more}
    schema = {"type": "object", "properties": properties, "required": ["password", *required]}
    return json.dumps([{"name": "find", "description": description, "inputSchema": schema}])


def case(name, listing, *steps):
    connect = f"Connect To MCP Server    python    {SERVER}    {listing}    alias=shop"
    return "\n    ".join([name, connect, *steps]) + "\n"


def test_a_contract_through_its_life(tmp_path):
    listings = {
        "same": tools(f"Finds with {KEY}."),
        "grown": tools("Finds more.", limit={}),
        "broken": tools(f"Finds with {KEY}.", ["limit"], limit={}),
    }
    for name, text in listings.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "package.json").write_text('{"name": "mine"}')
    match, update = (
        "Server Should Match Contract    new/shop.json",
        "VAR    ${RFMCP_UPDATE_CONTRACTS}    True    scope=TEST",
    )
    suite = [
        case("Missing", "same", match),
        case("Written", "same", "Call Tool    find    password=password", update, match),
        case("Same", "same", f"{match}    exact=True    ignore=$..description"),
        case("Hidden", "same", f"{match}    exact=True"),
        case("Grown", "grown", match),
        case("Exact", "grown", f"{match}    exact=True"),
        case("Broken", "broken", match),
        case("Ignored", "grown", f"{match}    exact=True    ignore={json.dumps(['$..description', '$..limit'])}"),
        case("Ignored In Part", "broken", f"{match}    ignore=$.tools[*].descripton"),
        case("Not A Contract", "same", update, "Server Should Match Contract    package.json"),
        "Fake\n    ${fake}=    Start Fake HTTP Server    contract=new/shop.json\n"
        f"    Connect To MCP Server    ${{fake}}\n    {match}    exact=True\n",
    ]
    run = run_suite(tmp_path, "".join(suite), "-v", f"KEY: Secret:{KEY}")
    tests, path = run.tests, Path("new/shop.json")
    assert [name for name, test in tests.items() if test.passed] == ["Written", "Same", "Grown", "Ignored", "Fake"], (
        run.console
    )
    assert tests["Missing"].message.endswith("does not exist. To write it, run with -v RFMCP_UPDATE_CONTRACTS:True.")
    assert tests["Broken"].message.splitlines()[:3] == [
        f"Server 'shop' breaks the contract '{path}'.",
        "Breaking changes:",
        "  Tool 'find', input limit: new, and required",
    ]
    assert "ignore=$.tools[*].descripton matches nothing." in tests["Ignored In Part"].message
    heading, *unknown = tests["Hidden"].message.splitlines()
    assert heading == f"Server 'shop' can't be compared with all of the contract '{path}'."
    assert unknown[1:] == ['  $.tools[?@.name=="find"].description']
    written = "\n".join([f"Contract '{path}' is written from server 'shop'.", *unknown])
    assert run.errors == [written, tests["Exact"].message]
    assert 'description was "Finds with <secret>.", now "Finds more."' in tests["Exact"].message
    assert "is not a contract" in tests["Not A Contract"].message
    assert (tmp_path / "package.json").read_text() == '{"name": "mine"}'

    text = (tmp_path / path).read_text()
    assert KEY not in text
    assert '"default": "s3cr3t"' in text  # It is only suspected, so a change of it must be noticed.
    stored = json.loads(text)
    assert stored["tools"][0]["inputSchema"]["required"] == ["password"]
    assert [len(stored[kind]) for kind in ("tools", "resources", "prompts")] == [1, 1, 1]
