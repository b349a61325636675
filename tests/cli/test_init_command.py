import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from checks import flawed_server
from cli.commands import assert_passes_robocop, rfmcp
from harness import environment, run_robot
from hypothesis import given
from hypothesis import strategies as st
from robot import running
from robot.libdocpkg import LibraryDocumentation
from robot.utils import html_format
from robot.variables import Variables

from RobotMCPLibrary.authoring.cells import cell
from RobotMCPLibrary.authoring.starter import Connecting, resource
from RobotMCPLibrary.cli import main
from RobotMCPLibrary.masking import nameless_keys

SERVERS = Path(__file__).parents[1] / "checks"
TRAP = "${{open('sprung', 'w')}}"
TEXTS = [
    f"{TRAP} @{{a}} &{{b}} %{{HOME}} \\ #",
    "one\n\n*** Test Cases ***\nSprung\n    Fail",
    "Tags: robot:private",
    "*DEPRECATED* <b>bold</b>",
    "[javascript:alert(1)|click] http://127.0.0.1/x.png",
    "#  ...\t\u2028\u00a0\x1b[31m",
    "...",
]
NAMES = [*TEXTS, "", "call_tool", "log", "getUser", "get_user", "IF", "a=b", "天気", "connect to flawed"]


def tool(name, description="Does it.", required=(), **properties):
    schema = {"type": "object", "properties": {key: {} for key in required} | properties, "required": list(required)}
    hints = {"title": "A Tool", "annotations": {"readOnlyHint": True}}
    return {"name": name, "description": description, "inputSchema": schema, **hints}


def project(folder, tools):
    for name in ("tool_server.py", "flawed_server.py"):
        shutil.copy(SERVERS / name, folder)
    (folder / "tools.json").write_text(json.dumps(tools))
    return ["--", "python", "tool_server.py", "tools.json"]


def test_whatever_a_server_says_stays_text(tmp_path):
    tools = [tool(name, text, a={"description": text}) for name, text in zip(NAMES, TEXTS * 3, strict=False)]
    tools += [
        tool("order", required=["name", "itemCount"], itemCount={"type": "integer"}, note={"default": TRAP}),
        tool("odd", "Long. " * 900, required=[TRAP, "result"]),
    ]
    done = rfmcp(tmp_path, "init", *project(tmp_path, tools))
    assert done.returncode == 0, done.stderr
    assert_passes_robocop(tmp_path)
    documented = LibraryDocumentation(str(tmp_path / "flawed.resource")).keywords
    keywords = [k for k in documented if k.name not in ("Connect To Flawed", "Refuse Misplaced Names")]
    assert len(keywords) == len(tools)
    for keyword in keywords:
        assert not keyword.tags
        assert not keyword.deprecated
        assert not any(tag in html_format(keyword.doc) for tag in ("<a ", "<img", "<b>bold"))
    assert any(keyword.doc.startswith(TEXTS[0]) for keyword in keywords)

    steps = [
        "${result}=    Order    007    2    note=hi",
        """Should Be Equal    ${result.data}[arguments]    ${{{"name": "007", "itemCount": 2, "note": "hi"}}}""",
        "VAR    @{called}",
    ]
    for keyword in keywords:
        if keyword.name != "Order":
            steps += [f"${{result}}=    {keyword.name}", "VAR    @{called}    @{called}    ${result.data}[tool]"]
    steps.append("Evaluate    pathlib.Path('called').write_text(json.dumps($called))")
    with (tmp_path / "flawed.robot").open("a") as suite:
        suite.write("\n    ".join(["\nEach Keyword Calls Its Tool", *steps]))
    run = run_robot(tmp_path, "flawed.robot").assert_passed()
    assert len(run.tests) == 3
    assert sorted(json.loads((tmp_path / "called").read_text())) == sorted([*NAMES, "odd"])
    assert not (tmp_path / "sprung").exists()


def test_a_positional_argument_may_hold_an_equals_sign(tmp_path):
    optional = {name: {} for name in ("scope", "dry-run", "log_level", "value", "limit")}
    tools = [tool("find", required=["filter", "sql"], filter={"type": "object"}, **optional)]
    assert rfmcp(tmp_path, "init", *project(tmp_path, tools)).returncode == 0
    assert_passes_robocop(tmp_path)
    given = {"filter": {"q": "a=1"}, "sql": "WHERE b=2"}
    named = {"scope": "all", "dry-run": None, "value": [1]}
    steps = [
        """${result}=    Find    {"q": "a=1"}    WHERE b=2""",
        f"Should Be Equal    ${{result.data}}[arguments]    {given}    type=dict",
        """${result}=    Find    {"q": "a=1"}    sql=WHERE b=2    scope=all    dry-run=${None}    value=${{[1]}}""",
        f"Should Be Equal    ${{result.data}}[arguments]    {given | named}    type=dict",
        "Run Keyword And Expect Error    *unexpected named argument*    Find    {}    sql=x    limit=1    limt=1",
        *(
            f"Run Keyword And Expect Error    '{name}=' names no argument*\\${{None}}*    Find    {{}}    {name}=null"
            for name in ("sql:", "limit:", "SQL", "filtre", "logLevel")
        ),
        "Find    ${{{}}}    sql=Limit = 1",
        "${result}=    Find    ${{{}}}    limit\\=1",
        "Should Be Equal    ${result.data}[arguments][sql]    limit=1",
    ]
    with (tmp_path / "flawed.robot").open("a") as suite:
        suite.write("\n    ".join(["\nFinds", *steps]))
    assert len(run_robot(tmp_path, "flawed.robot").assert_passed().tests) == 3


def test_a_generated_keyword_shows_no_more_of_a_password_than_call_tool(tmp_path):
    tools = [tool("login", required=["names", "password"], remember={})]
    assert rfmcp(tmp_path, "init", *project(tmp_path, tools)).returncode == 0
    with (tmp_path / "flawed.robot").open("a") as suite:
        suite.write("\nLogs In\n    Login    names=bob    password=sunflower\n    Login    bob    %{DB_PASSWORD}\n")
    run = run_robot(tmp_path, "-L", "TRACE", "-t", "Logs In", "flawed.robot", env={"DB_PASSWORD": "marigold"})
    written = (run.assert_passed().output / "output.xml").read_text()
    assert "bob" in written
    assert "sunflower" not in written
    assert "marigold" not in written


@pytest.mark.parametrize("optional", ["bcd", "bcde"])
def test_robocop_is_turned_off_just_when_there_are_too_many_arguments(optional, tmp_path):
    tools = [tool("t", required=["a"], **{name: {} for name in optional})]
    (tmp_path / "shop.resource").write_text(resource("Shop", Connecting(["No Operation"]), tools, []))
    assert_passes_robocop(tmp_path)


def test_what_differs_at_each_start_is_ignored_and_nothing_else(tmp_path):
    def tools(limit):
        return [tool('log "a=${b}"', since={"default": "<now>"}, limit={"default": limit})]

    done = rfmcp(tmp_path, "init", *project(tmp_path, tools(10)))
    assert "].inputSchema.properties.since.default\n" in done.stdout, done.stderr
    assert_passes_robocop(tmp_path)
    run_robot(tmp_path, "flawed.robot").assert_passed()
    project(tmp_path, tools(20))
    message = run_robot(tmp_path, "flawed.robot").tests["Server Keeps Its Contract"].message
    assert "limit" in message
    assert "since" not in message


@given(st.text() | st.lists(st.sampled_from([*"\\ #=.{}$@&%\n|", "...", "${", "ELSE"]), max_size=6).map("".join))
def test_a_cell_reads_back_as_its_text(text):
    (step,) = running.TestSuite.from_string(f"*** Test Cases ***\nT\n    Log    {cell(text)}    end\n").tests[0].body
    variables = Variables()
    assert variables.replace_list(step.args) == [text, "end"]


def test_no_secret_is_stored_and_nothing_is_overwritten(tmp_path):
    secrets = {"API_KEY": "key-typed-here", "PASSED_TOKEN": "t0ken-passed-on", "MCP_ARGUMENT_5": "hunter2"}
    command = project(tmp_path, [flawed_server.TOOL | tool("t", "Uses t0ken-passed-on.")])
    words = ["init", "--env", "API_KEY=key-typed-here", "--env", "PASSED_TOKEN", "--env", "MODE=a  b", *command]
    words += ["timeout=5", "--password", "hunter2"]
    done = rfmcp(tmp_path, *words, env={"PASSED_TOKEN": secrets["PASSED_TOKEN"]})
    assert "Set the environment variable API_KEY" in done.stdout, done.stderr
    written = {file: file.read_text("utf-8") for file in tmp_path.glob("flawed.*")}
    assert len(written) == 3
    assert [secret for secret in secrets.values() if secret in "".join([done.stdout, *written.values()])] == []
    assert_passes_robocop(tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert run_robot(elsewhere, tmp_path / "flawed.robot", env=secrets).assert_passed().errors == []

    (tmp_path / "flawed.robot").unlink()
    again = rfmcp(tmp_path, *words, env=secrets)
    assert (again.returncode, "Nothing was written" in again.stderr) == (2, True)
    del written[tmp_path / "flawed.robot"]
    assert {file: file.read_text("utf-8") for file in tmp_path.glob("flawed.*")} == written


def test_a_key_in_the_url_s_path_is_neither_stored_nor_reported(tmp_path):
    key = "Zk3vQ9xT1bLm7RwYc2Hd"
    with flawed_server.serving("2026-07-28") as (url, _):
        url = url.replace("/mcp", f"/s/{key}/mcp")
        said = rfmcp(tmp_path, "init", url).stdout + rfmcp(tmp_path, "check", url).stdout
        run_robot(tmp_path, "flawed.robot", env={"MCP_URL": url}).assert_passed()
    assert "Set the environment variable MCP_URL" in said
    assert "/s/<secret>/mcp" in said
    assert key not in said + "".join(file.read_text("utf-8") for file in tmp_path.rglob("*.*"))


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("https://mcp.example/{}/sse", "3f2a9c1e-77b0-4d52-9e0a-5c1d2b3a4f60"),
        ("--url=https://mcp.example/mcp?profile={}&v=2", "NmQ4ZTk-x_YWJjZGVm"),
        ("{}", "sk-live-4f9c2b7e1a77d0e3"),
        ("https://a1b2c3d4e5f6g7.example:8443/api/v2/customer-support-tools/2025-11-25/streamableHttp", None),
        ("https://mcp.example/@acme/MyShopServer/mcp?toolsets=issues,pull_requests", None),
        ("mcp-server-kubernetes-v2", None),
        ("https://mcp.example/Office365Mail/neo4j-cypher/S3BucketTools/Auth0Management/GA4Analytics/mcp", None),
        ("https://mcp.example/dynamics365crm/Route53Resolver/Jira2Confluence/k8s-mcp-server/EC2-Instances", None),
        ("/srv/3f2a9c1e77b04d529e0a/server.py", None),
    ],
)
def test_what_is_taken_for_a_key(text, key):
    assert list(nameless_keys.found_in(text.format(key))) == ([key] if key else [])


def test_a_name_is_never_silently_dropped(capsys):
    assert main(["init", "--name", "商店", "--", "python"]) == 2
    assert "--name takes ASCII" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C can't be sent to one process")
def test_ctrl_c_leaves_no_traceback_file_or_server(tmp_path):
    silent = "import os, signal, time; input(); os.kill(os.getppid(), signal.SIGINT); time.sleep(60)"
    done = subprocess.run(
        [sys.executable, "-m", "RobotMCPLibrary", "init", "--", "python", "-c", silent, tmp_path],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        timeout=60,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (130, b"", [])
    servers = [each for each in psutil.process_iter(["cmdline"]) if str(tmp_path) in (each.info["cmdline"] or ())]
    assert psutil.wait_procs(servers, timeout=20)[1] == []


def test_a_protected_server_that_fails_a_check_and_a_config_file(tmp_path):
    env = {"SHOP_TOKEN": flawed_server.TOKEN, "MCP_X_TENANT": "tenant-seven"}
    with flawed_server.serving("2025-11-25", "any origin", protected=True) as (url, _):
        server = {"url": url, "headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}}
        (tmp_path / "mcp.json").write_text(json.dumps({"servers": {"shop": server}}))
        assert "Give a token that it accepts with --token-env" in rfmcp(tmp_path, "init", url).stderr
        done = rfmcp(tmp_path, "init", url, "--token-env", "SHOP_TOKEN", "--header", "X-Tenant: tenant-seven", env=env)
        assert "skips the checks that the server fails: http.origin" in done.stdout, done.stderr
        assert rfmcp(tmp_path, "init", "--config", "mcp.json", "shop", "--name", "shop", env=env).returncode == 0
        run_robot(tmp_path, "flawed.robot", "shop.robot", env=env).assert_passed()
    assert_passes_robocop(tmp_path)
    texts = "".join(file.read_text("utf-8") for file in tmp_path.glob("*.*"))
    assert not any(value in texts for value in env.values())


def test_a_suspected_value_changes_no_name(tmp_path):
    command = project(tmp_path, [tool("postgres_list_tables", "Lists what postgres has.")])
    done = rfmcp(tmp_path, "init", "--env", "POSTGRES_PASSWORD=postgres", *command)
    assert done.returncode == 0, done.stderr
    written = "".join(file.read_text("utf-8") for file in tmp_path.glob("flawed.*"))
    assert "Call Tool    postgres_list_tables" in written
    assert "POSTGRES_PASSWORD=%{POSTGRES_PASSWORD}" in written
    assert "<secret>" not in written
    run_robot(tmp_path, "flawed.robot", env={"POSTGRES_PASSWORD": "postgres"}).assert_passed()


def test_a_place_that_shows_what_may_be_a_key_is_left_out_and_ignored(tmp_path):
    workspace, key = "3f2a9c1e-77b4-4d2a-9a51-0c6e8f1b2d34", "Zk3vQ9xT1bLm7RwYc2Hd"
    properties = {"workspace": {"type": "string", "default": workspace}, "key": {"enum": [key, "none"]}}
    listed = tool("Mail2024X_send") | {"inputSchema": {"type": "object", "properties": properties}}
    url = f"https://mcp.example/{workspace}/mcp"
    env = {"API_KEY": key, "APP_KEY": "Mail2024X"}
    done = rfmcp(tmp_path, "init", "--env", "API_KEY", "--env", "APP_KEY", *project(tmp_path, [listed]), url, env=env)
    assert ".properties.workspace.default\n" in done.stdout, done.stderr
    assert ".properties.key.enum\n" in done.stdout

    def assert_stores_neither():
        written = "".join(file.read_text("utf-8") for file in tmp_path.glob("flawed.*"))
        assert [text for text in (workspace, key) if text in written] == []
        return written

    assert "<secret>" not in assert_stores_neither()
    assert "Call Tool    Mail2024X_send" in assert_stores_neither()
    (variable,) = re.findall(r"MCP_ARGUMENT_\d+", done.stdout)
    env = {"API_KEY": key, "APP_KEY": "unset", variable: url}
    assert run_robot(tmp_path, "flawed.robot", env=env).assert_passed().errors == []
    run_robot(tmp_path, "-v", "RFMCP_UPDATE_CONTRACTS:True", "flawed.robot", env=env).assert_passed()
    assert_stores_neither()


def test_nothing_under_a_secret_name_is_stored(tmp_path):
    names = ["OPENAI_KEY_PROD", "openai_key", "ADMIN_PASS_1", "ORACLE_PW", "DB_PW"]
    env = [f"--env={name}=hush{number}" for number, name in enumerate(names)]
    words = [*project(tmp_path, [tool("t")]), "Name=shop;AccountKey=hush7", "-u", "bob:hush8"]
    done = rfmcp(tmp_path, "init", *env, *words)
    assert done.returncode == 0, done.stderr
    assert "hush" not in done.stdout + "".join(file.read_text("utf-8") for file in tmp_path.glob("flawed.*"))


def test_a_login_in_front_of_a_host_is_not_stored(tmp_path):
    env = ["--env", "DB=scott/Larch77x@orcl", "--env", "OWNER=ann@example.com"]
    done = rfmcp(tmp_path, "init", *env, *project(tmp_path, [tool("t")]), "sa/Birch88y@db:1521/x")
    assert done.returncode == 0, done.stderr
    written = (tmp_path / "flawed.resource").read_text() + done.stdout
    assert "ann@example.com" in written
    assert "Larch77x" not in written
    assert "Birch88y" not in written


def test_no_keyword_hides_one_of_the_standard_libraries(tmp_path):
    tools = [tool(name) for name in ("create_directory", "run_process", "get_current_date", "read_note")]
    assert rfmcp(tmp_path, "init", *project(tmp_path, tools)).returncode == 0
    names = {keyword.name for keyword in LibraryDocumentation(str(tmp_path / "flawed.resource")).keywords}
    assert {"Create Directory Tool", "Run Process Tool", "Get Current Date Tool", "Read Note"} <= names
