"""The config files of the hosts that have a form of their own."""

import json
import os
import sys
from pathlib import Path

import pytest
from harness import ROOT, run_suite
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.client.host_config import ServerConfig, read_server
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.runtime import transcript

URL = "http://localhost:3002/mcp"
CODEX = ".codex/config.toml"
OPENCODE = "opencode.jsonc"
CONTINUE = ".continue/mcpServers/shop.yaml"
WORKSPACE = "shop.code-workspace"
LOCAL = {
    CODEX: """model = "any"

[mcp_servers.shop]  # The shop.
command = "npx"
args = [
  "-y",
  "café",
]
startup_timeout_sec = 20

[mcp_servers.shop.env]
REGION = "eu"
""",
    OPENCODE: """{
  "mcp": {
    // The shop.
    "shop": {"type": "local", "command": ["npx", "-y", "café"], "environment": {"REGION": "eu"}, "enabled": true},
  },
}
""",
    CONTINUE: """name: Shop
version: 0.0.1
schema: v1
mcpServers:
  - uses: someone/else
  - name: shop  # The shop.
    command: npx
    args:
      - -y
      - café
    env:
      REGION: eu
""",
    WORKSPACE: """{
  "folders": [{"path": "."}],
  "settings": {"mcp": {"servers": {"shop": {"command": "npx", "args": ["-y", "café"], "env": {"REGION": "eu"}}}}},
}
""",
}
SAVED = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


@pytest.fixture
def read(tmp_path, home):
    return lambda name, content, **options: read_server(write(tmp_path / name, content), "shop", **options)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def codex(*lines):
    return "\n".join(["[mcp_servers.shop]", *lines])


def opencode(**entry):
    return {"mcp": {"shop": entry}}


def continue_(*lines):
    return "\n    ".join(["mcpServers:\n  - name: shop", *lines])


def workspace(folders, **entry):
    return {"folders": folders, "settings": {"mcp.servers": {"shop": entry}}}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", LOCAL)
def test_a_local_server_is_read_however_its_file_was_saved(read, tmp_path, name, save):
    expected = ServerConfig("npx", ["-y", "café"], {"REGION": "eu"}, str(tmp_path), {}, "stdio")
    assert read(name, save(LOCAL[name])) == expected


@pytest.mark.parametrize(
    ("path", "name"),
    [(CODEX, CODEX), (".config/opencode/opencode.json", OPENCODE), (".continue/config.yaml", CONTINUE)],
)
def test_a_file_for_all_projects_belongs_to_the_current_folder(home, path, name):
    write(home / path, LOCAL[name])
    assert read_server(f"~/{path}", "shop").cwd == str(Path.cwd())


def test_codex_passes_on_named_variables_and_fills_none_in_text(read, monkeypatch):
    for name in "ABC":
        monkeypatch.setenv(name, "ours")
    names = 'env_vars = ["A", {name = "B", source = "local"}, "C", "UNSET"]'
    server = read(CODEX, codex("command = 'x'", "args = ['${A}', '${UNSET}']", names, "env = {C = 'own'}"))
    assert server.args == ["${A}", "${UNSET}"]
    assert server.env == {"A": "ours", "B": "ours", "C": "own"}


def test_codex_builds_headers_from_the_environment(read, monkeypatch):
    monkeypatch.setenv("SHOP", "codex-bearer-value")
    monkeypatch.setenv("TEAM", "qa")
    monkeypatch.setenv("BLANK", " ")
    text = codex(
        f"url = '{URL}'",
        "bearer_token_env_var = 'SHOP'",
        "http_headers = {X-Region = 'eu', x-team = 'none'}",
        "env_http_headers = {X-Team = 'TEAM', X-Blank = 'BLANK', X-Unset = 'UNSET'}",
    )
    headers = {"X-Region": "eu", "X-Team": "qa", "Authorization": "Bearer codex-bearer-value"}
    assert read(CODEX, text) == ServerConfig(URL, headers=headers, transport="http")
    assert secrets.mask("codex-bearer-value") == "<secret>"


def test_opencode_fills_its_own_variables_only(read, tmp_path, home, monkeypatch):
    monkeypatch.setenv("TEAM", "qa")
    write(tmp_path / "qa.txt", "near\r\n")
    write(home / "shop", "opencode-file-value\n")
    headers = {"A": "{env:TEAM} ${TEAM}", "B": "{file:{env:TEAM}.txt}", "Authorization": "Bearer {file:~/shop}"}
    filled = {"A": "qa ${TEAM}", "B": "near", "Authorization": "Bearer opencode-file-value"}
    assert read(OPENCODE, opencode(type="remote", url=URL, headers=headers)) == ServerConfig(URL, headers=filled)
    assert secrets.mask("opencode-file-value") == "<secret>"


def test_continue_takes_a_secret_from_the_first_place_that_has_it(read, tmp_path, home, monkeypatch):
    write(tmp_path / ".env", "A=in-the-project")
    write(tmp_path / ".continue/.env", "A=no\nB=in-its-folder")
    write(home / ".continue/.env", "A=no\nB=no\nC=in-the-home")
    for name in "ABCD":
        monkeypatch.setenv(name, "in-the-shell")
    args = [f"- ${{{{ secrets.{name} }}}}" for name in "ABCD"]
    server = read(CONTINUE, continue_("command: x", "args:", *args, "- ${D}"))
    assert server.args == ["in-the-project", "in-its-folder", "in-the-home", "in-the-shell", "${D}"]
    assert secrets.mask("in-the-shell") == "<secret>"


def test_continue_has_a_remote_server(read):
    options = "requestOptions: {headers: {X-Team: qa}}"
    server = read(CONTINUE, continue_("type: streamable-http", f"url: {URL}", "apiKey: continue-key", options))
    headers = {"X-Team": "qa", "Authorization": "Bearer continue-key"}
    assert server == ServerConfig(URL, headers=headers, transport="http")


def test_yaml_values_keep_their_spelling_and_anchors_work(read):
    spellings = ["no", "on", "010", "1.10", "80:22", "2026-07-28", "1e3", "true", "="]
    entry = continue_("<<: *common", f"args: [{', '.join(spellings)}]", "env: {A: ~, B: ''}")
    server = read("config.yml", f"%YAML 1.1\n---\ncommon: &common\n  command: x\n{entry}")
    assert server.target == "x"
    assert server.args == spellings
    assert server.env == {"B": ""}


def test_a_workspace_file_has_its_folders_by_name(read, tmp_path):
    one = read(f"ws/{WORKSPACE}", workspace([{"path": "../app"}], command="x", args=["${workspaceFolder}"]))
    assert one.args == [one.cwd] == [str(tmp_path / "app")]
    folders = [{"path": "app"}, {"path": "src/api", "name": "Back End"}]
    args = ["${workspaceFolder:app}", "${workspaceFolder:Back End}", "${workspaceFolderBasename:Back End}"]
    two = read(WORKSPACE, workspace(folders, command="x", args=args))
    assert two.args == [str(tmp_path / "app"), str(tmp_path / "src" / "api"), "api"]


@pytest.mark.parametrize("name", [".mcp.json", ".claude-plugin/plugin.json", "config/servers.json"])
def test_a_plugin_knows_its_root(read, tmp_path, name):
    write(tmp_path / ".claude-plugin/plugin.json", {"name": "shop"})
    server = read(name, {"mcpServers": {"shop": {"command": "${CLAUDE_PLUGIN_ROOT}/bin/shop"}}})
    assert server.target == str(tmp_path / "bin" / "shop")
    assert server.env == {"CLAUDE_PLUGIN_ROOT": str(tmp_path)}


def test_a_plugin_needs_no_manifest(read, tmp_path):
    assert read(".mcp.json", {"shop": {"command": "x", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}).args == [str(tmp_path)]


def test_a_gemini_extension_knows_its_folder_and_the_workspace(read, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM", "qa")
    entry = {"command": "node", "args": ["${extensionPath}${/}shop.js", "${workspacePath}", "$TEAM"]}
    server = read("shop/gemini-extension.json", {"name": "shop", "mcpServers": {"shop": entry}})
    assert server.args == [f"{tmp_path / 'shop'}{os.sep}shop.js", str(Path.cwd()), "qa"]


def test_a_variable_of_the_entrys_own_env_is_left_for_its_program(read, monkeypatch):
    monkeypatch.delenv("AUTH", raising=False)
    entry = {
        "command": "mcp-remote",
        "args": ["--header", "Authorization:${AUTH}"],
        "env": {"AUTH": "Bearer own-value"},
    }
    config = {"mcpServers": {"shop": entry}}
    server = read("mcp.json", config)
    assert server.args == entry["args"]
    assert server.env == entry["env"]
    assert "own-value" not in secrets.mask("It sent own-value.")
    # Claude Desktop fills no variable, while other hosts fill those that they have.
    monkeypatch.setenv("AUTH", "of-the-host")
    assert read("claude_desktop_config.json", config).args == entry["args"]
    assert read(".mcp.json", config).args == ["--header", "Authorization:of-the-host"]


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        (".mcp.json", {"shop": {"url": URL, "oauth": {"clientId": "app", "clientSecret": "hunter2"}}}, "oauth"),
        (".cursor/mcp.json", {"shop": {"url": URL, "auth": {"CLIENT_ID": "app"}}}, "auth"),
        (OPENCODE, opencode(type="remote", url=URL, oauth={"clientId": "{env:UNSET}"}), "oauth"),
        (CODEX, codex(f"url = '{URL}'", "scopes = ['read']"), "scopes"),
    ],
)
@pytest.mark.parametrize(("has_credentials", "kind"), [(False, "warning"), (True, "note")])
def test_oauth_settings_are_said_to_be_unused(read, name, content, key, has_credentials, kind):
    transcript.take()
    assert read(name, content, has_credentials=has_credentials).target == URL
    (event,) = transcript.take()
    assert event.kind == kind
    assert f"server 'shop' are not used: '{key}'" in event.title
    assert "hunter2" not in event.title


@pytest.mark.parametrize("oauth", [False, {}])
def test_an_oauth_block_with_no_setting_is_not_mentioned(read, oauth):
    transcript.take()
    read(OPENCODE, opencode(type="remote", url=URL, oauth=oauth))
    assert transcript.take() == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (CODEX, "\n", "it is empty"),
        (CODEX, codex("command\xa0= 'x'"), "Line 2 has a no-break space"),
        (CONTINUE, continue_("command:\xa0x", "cwd: y"), "Line 3 has a no-break space"),
        (CODEX, codex("command = hunter2"), "not TOML: Invalid value (at line 2, column 11)"),
        (CODEX, codex(r'command = "C:\Users\hunter2"'), "in single quotes"),
        (CODEX, codex(r'command = "C:\temp\new"'), "control character"),
        (CODEX, codex("command = 'é'").encode("cp1252"), "not UTF-8"),
        (CODEX, codex("command = 'x'", "args = [8080]"), "'args[0]' must be text"),
        (CODEX, codex("command = 'x'", f"url = '{URL}'"), "both 'command' and 'url'"),
        (CODEX, codex("command = 'x'", "env_vars = 'A'"), "list of names"),
        (CODEX, codex("command = 'x'", "env_vars = [{name = 'A', source = 'remote'}]"), "only Codex can fill"),
        (CODEX, codex(f"url = '{URL}'", "headers = {A = 'hunter2'}"), "Codex calls it 'http_headers'"),
        (CODEX, codex(f"url = '{URL}'", "bearer_token = 'hunter2'"), "as 'bearer_token_env_var'"),
        (CODEX, codex(f"url = '{URL}'", "bearer_token_env_var = 'hunter2'"), "is not set"),
        pytest.param(CODEX, "a = " + "[" * 5000, "nested too deeply", id="deep TOML"),
        (OPENCODE, opencode(command=["x"]), "'type' must be local or remote"),
        (OPENCODE, opencode(type="local", command="x hunter2"), "'command' must be a list"),
        (OPENCODE, opencode(type="local", command=[]), "must name a program"),
        (OPENCODE, opencode(type="local", command=["x"], env={"A": "hunter2"}), "calls it 'environment'"),
        (OPENCODE, opencode(type="remote", command=["x"]), "no 'url'"),
        (OPENCODE, opencode(type="local", command=["x", "{env:UNSET}"]), "UNSET in 'command[1]' is not set"),
        (OPENCODE, opencode(type="local", command=["x", "{file:hunter2}"]), "'command[1]' names does not exist"),
        (CONTINUE, continue_("command: *hunter2"), "not YAML at line 3, column 14"),
        (CONTINUE, continue_("args:", "- @hunter2/server"), "starts with a sign such as @"),
        (CONTINUE, continue_("command: x") + "\n\tcwd: hunter2", "Indent with spaces"),
        (CONTINUE, continue_("command: !!int hunter2"), "not YAML"),
        (CONTINUE, continue_("command: !!python/name:os.getcwd"), "not YAML"),
        (CONTINUE, continue_("command: ${{ secrets.UNSET }}"), "UNSET in 'command' is in no .env file"),
        (CONTINUE, continue_("command: ${{ inputs.KEY }}"), "only a host can fill"),
        (CONTINUE, continue_(f"url: {URL}", "headers: {A: hunter2}"), "inside 'requestOptions'"),
        (CONTINUE, continue_("command: x") + "\n  - {name: shop, command: y}", "define it differently"),
        (CONTINUE, "mcpServers:\n  - uses: someone/shop", "'uses' names is not fetched"),
        pytest.param(CONTINUE, "[" * 600, "nested too deeply", id="deep YAML"),
        (WORKSPACE, workspace([{"path": "a"}, {"path": "b"}], command="${workspaceFolder}"), "${workspaceFolder:b}"),
        (".claude-plugin/plugin.json", {"mcpServers": "./.mcp.json"}, "only names another file"),
        ("mcp.json", {"shop": {"command": "x", "env": {"UNSET": "${UNSET}"}}}, "UNSET in 'env.UNSET' is not set"),
    ],
)
def test_a_refusal_names_the_cause_and_no_value(read, name, content, cause):
    with pytest.raises(UsageError, match=r"^Can't read server 'shop' from ") as refusal:
        read(name, content)
    assert cause in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_dotenv_without_its_parser_is_one_clear_error(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "dotenv.parser", None)
    with pytest.raises(UsageError, match="this release of python-dotenv lacks"):
        read("mcp.json", {"shop": {"command": "x", "envFile": ".env"}})


KEYS = "type command args env env_vars environment http_headers env_http_headers bearer_token_env_var requestOptions"
LEAVES = st.none() | st.booleans() | st.text("a\0{}$ ") | st.sampled_from([URL, "local", "remote", "{file:.}"])
INNER_KEYS = st.sampled_from(["name", "source", "headers", ""])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(INNER_KEYS, inner), max_leaves=4)
TARGETS = st.sampled_from([{"command": "x"}, {"url": URL}, {"type": "local", "command": ["x"]}])


@given(entry=st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=2), target=TARGETS)
def test_any_entry_of_any_host_is_read_as_text_or_refused(tmp_path_factory, entry, target):
    entry = target | entry
    for config in ({"mcp_servers": {"shop": entry}}, opencode(**entry), {"mcpServers": [{"name": "shop", **entry}]}):
        try:
            server = read_server(write(tmp_path_factory.getbasetemp() / "any-host.json", config), "shop")
        except UsageError:
            continue
        assert server.target
        texts = [server.target, *server.args, *server.env.values(), *server.headers.values()]
        assert all(isinstance(text, str) for text in texts)


def test_the_keyword_connects_from_each_format_and_warns_of_oauth_settings(tmp_path):
    server = str(ROOT / "docs" / "examples" / "server.py")
    write(tmp_path / CODEX, codex("command = 'python'", f"args = ['{server}']"))
    write(tmp_path / OPENCODE, opencode(type="local", command=["python", server]))
    write(tmp_path / CONTINUE, continue_("command: python", f"args: ['{server}']"))
    write(tmp_path / "oauth.json", {"shop": {"url": "${FAKE_URL}", "oauth": {"clientId": "app"}}})
    suite = f"""
        Formats
            FOR    ${{file}}    IN    {CODEX}    {OPENCODE}    {CONTINUE}
                Connect To MCP Server From Config    ${{file}}    shop
                Tool Should Exist    add
                Disconnect From MCP Server
            END

        OAuth
            ${{fake}}=    Start Fake OAuth Server
            Evaluate    os.environ.update(FAKE_URL=$fake.url)
            Run Keyword And Expect Error    *HTTP 401*    Connect To MCP Server From Config    oauth.json    shop
            ${{alice}}=    New OAuth User    Alice
            Connect To MCP Server From Config    oauth.json    shop    user=${{alice}}
    """
    (warning,) = run_suite(tmp_path, suite).assert_passed().errors
    assert "are not used: 'oauth'. To sign in, give them to New OAuth User" in warning


def server_in(folder, name, entry, section="mcpServers"):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({section: {"shop": entry}}))
    return read_server(file, "shop")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"environment": {"A": "1"}}, "'environment' would be ignored. Hosts spell it 'env'"),
        ({"workingDirectory": "a"}, "Hosts spell it 'cwd'"),
        ({"arguments": ["a"]}, "Hosts spell it 'args'"),
        ({"command": f"{sys.executable} server.py"}, "holds a whole command line"),
    ],
)
def test_a_slip_from_another_tool_is_refused(tmp_path, entry, message):
    with pytest.raises(UsageError, match=message):
        server_in(tmp_path, "mcp.json", {"command": "npx"} | entry)


@pytest.mark.parametrize(
    ("config", "env_key"),
    [
        (lambda entry: {"mcpServers": {"shop": {"command": "npx", **entry}}}, "env"),
        (lambda entry: opencode(type="local", command=["npx"], **entry), "environment"),
        (lambda entry: {"mcpServers": [{"name": "shop", "command": "npx", **entry}]}, "env"),
    ],
    ids=["most hosts", "opencode", "Continue"],
)
def test_the_advice_for_a_key_of_codex_works_in_the_file_that_it_is_given_for(read, monkeypatch, config, env_key):
    monkeypatch.setenv("NAME", "eu")
    for key in ("env_http_headers", "bearer_token_env_var", "env_vars"):
        with pytest.raises(UsageError, match=f"'{key}' is not supported. Only Codex reads it") as refusal:
            read("mcp.json", config({key: ["NAME"]}))
    *_, advised_key, _, advised_value, _ = str(refusal.value).split("'")
    assert advised_key == env_key
    assert read("mcp.json", config({advised_key: {"NAME": advised_value}})).env == {"NAME": "eu"}


def test_kiro_runs_in_the_project_which_two_more_variables_name(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    entry = {"command": "npx", "args": ["${CLAUDE_PROJECT_DIR}", "${cwd}"]}
    server = server_in(tmp_path, ".kiro/settings/mcp.json", entry)
    assert [server.cwd, *server.args] == [str(tmp_path)] * 3


def test_the_older_form_of_zed(tmp_path):
    entry = {"command": {"path": "npx", "args": ["a"], "env": {"B": "c"}}, "settings": {}}
    server = server_in(tmp_path, ".zed/settings.json", entry, "context_servers")
    assert server == ServerConfig("npx", ["a"], {"B": "c"}, str(tmp_path), transport="stdio")
