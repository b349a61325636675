import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from RobotMCPLibrary.client.host_config import ServerConfig, read_server
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.values import json_files

URL = "http://localhost:3002/mcp"
LOCAL = {"command": "npx", "args": ["-y", "shop"], "env": {"REGION": "eu"}}


@pytest.fixture
def read(tmp_path):
    """Write a file (text, bytes or data) under the project, and read its server `shop`."""

    def read(content, name="mcp.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_server(path, "shop")

    return read


def shop(**entry):
    return {"mcpServers": {"shop": entry}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("claude_desktop_config.json", {"globalShortcut": "", "mcpServers": {"shop": LOCAL}}),
        (".mcp.json", shop(type="stdio", **LOCAL)),
        (".mcp.json", {"shop": LOCAL}),
        (".vscode/mcp.json", {"inputs": [], "servers": {"shop": LOCAL, "other": {"url": "${input:unused}"}}}),
        (".vscode/settings.json", {"editor.tabSize": 2, "mcp": {"servers": {"shop": LOCAL}}}),
        (".vscode/settings.json", {"mcp.servers": {"shop": LOCAL}}),
        (".cursor/mcp.json", shop(url="", cwd=None, **LOCAL)),
        (".gemini/settings.json", {"mcp": {"allowed": []}, **shop(trust=True, timeout=5000, **LOCAL)}),
        (".zed/settings.json", {"context_servers": {"shop": {"source": "custom", **LOCAL}}}),
        ("cline.json", shop(transportType="stdio", disabled=False, autoApprove=[], **LOCAL)),
        ("copilot.json", shop(type="local", tools=["*"], **LOCAL)),
    ],
)
def test_a_local_server_starts_in_its_project(read, tmp_path, name, content):
    assert read(content, name) == ServerConfig("npx", ["-y", "shop"], {"REGION": "eu"}, str(tmp_path), {}, "stdio")


@pytest.mark.parametrize(
    ("entry", "transport"),
    [
        ({"url": URL}, None),
        ({"serverUrl": URL}, None),
        ({"httpUrl": URL}, "http"),
        ({"type": "sse", "url": URL}, "sse"),
        ({"type": "http", "url": URL, "command": "left-over"}, "http"),
        ({"type": "streamable-http", "url": URL}, "http"),
        ({"type": "streamableHttp", "url": URL}, "http"),
        ({"transport": "streamable_http", "url": URL}, "http"),
    ],
)
def test_a_remote_server(read, entry, transport):
    headers = {"X-Team": "qa"}
    assert read(shop(headers=headers, **entry)) == ServerConfig(URL, headers=headers, transport=transport)


def test_a_users_own_file_belongs_to_the_current_folder(read, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    for name in (".cursor/mcp.json", ".config/Code/User/mcp.json"):
        assert read(shop(command="x", args=["${workspaceFolder}"]), name).args == [str(project)]
    projects = {project.as_posix(): shop(command="mine"), "/elsewhere": shop(command="other")}
    assert read({**shop(command="everyones"), "projects": projects}, ".claude.json").target == "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_trailing_commas_and_encodings(read, encoding):
    text = '// "top\r\n{"servers": {/* a, */ "shop": {"command": "é", "args": ["a//b", "/*c*/,]",],}, // x\r\n},}'
    server = read(text.encode(encoding))
    assert (server.target, server.args) == ("é", ["a//b", "/*c*/,]"])


def test_values_that_are_not_text_keep_their_spelling(read):
    server = read('{"shop": {"command": "x", "args": [8080, 1.10], "env": {"A": true, "B": null, "C": ""}}}')
    assert (server.args, server.env) == (["8080", "1.10"], {"A": "true", "C": ""})


def test_variables(read, tmp_path, monkeypatch):
    monkeypatch.setenv("SET", "${not:again}")
    monkeypatch.setenv("EMPTY", "")
    expected = {
        "${SET}|${env:SET}": "${not:again}|${not:again}",
        "${SET:-no}": "${not:again}",
        "${EMPTY:-http://a:1}": "http://a:1",
        "${UNSET:-}": "",
        "${env:UNSET:-b}": "b",
        "${UNSET:-${ALSO_UNSET:-c}}": "c",
        "${workspaceFolder}${/}${workspaceFolderBasename}": str(tmp_path / tmp_path.name),
        "${userHome}${pathSeparator}": f"{Path.home()}{os.sep}",
        "$SET ${1} ${SET%x} $$": "$SET ${1} ${SET%x} $$",
    }
    assert read(shop(command="x", args=list(expected)), ".vscode/mcp.json").args == list(expected.values())
    assert read(shop(command="x", args=["$SET"]), ".gemini/settings.json").args == ["${not:again}"]


def test_relative_paths_and_the_env_file(read, tmp_path):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfA=1\r\n# note\r\nexport B='x ${y}'\r\nC=file\r\n")
    server = read(shop(command="./run", cwd="sub", envFile=".env", env={"C": "entry"}), ".vscode/mcp.json")
    assert (server.target, server.cwd) == (str(tmp_path / "sub" / "run"), str(tmp_path / "sub"))
    assert server.env == {"A": "1", "B": "x ${y}", "C": "entry"}
    assert read(shop(command="~/run")).target == str(Path.home() / "run")


def test_secrets_are_learnt_wherever_they_go(read, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hidden-by-its-variable")
    (tmp_path / ".env").write_text("DB_PASSWORD=hidden-in-the-env-file")
    read(shop(command="x", args=["${SHOP_TOKEN}"], envFile=".env", env={"API_KEY": "hidden-in-the-entry"}))
    assert "hidden" not in secrets.mask("hidden-by-its-variable hidden-in-the-env-file hidden-in-the-entry")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("// nothing", "it is empty"),
        ('/* a\nb */\n{"k": "hunter2" "x"}', "not JSON at line 3, column 17"),
        (r'{"shop": {"command": "C:\Users\hunter2"}}', "backslash of a path twice"),
        (r'{"shop": {"command": "C:\temp\new"}}', "'command' holds a control character"),
        ('{"shop": {"command": "é"}}'.encode("cp1252"), "not UTF-8"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
        pytest.param("/* " * 200_000, "it is empty", id="open comments"),
        pytest.param('"\\' * 200_000, "not JSON", id="open strings"),
        ([], "no 'mcpServers' or 'servers'"),
        ({"servers": {"Shop": LOCAL, "b": LOCAL}}, "it has only 'Shop', 'b'"),
        ({"servers": {"shop": LOCAL}, **shop(url=URL)}, "two sections"),
        ({"servers": {"shop": "hunter2"}}, "must be an object"),
        (shop(), "no 'command' or 'url'"),
        (shop(type="http", command="x"), "no 'url'"),
        (shop(command="x", url=URL), "both 'command' and 'url'"),
        (shop(command=URL), "A URL goes in 'url'"),
        (shop(url="localhost/hunter2"), "must start with http"),
        (shop(type="ws", url=URL), "'type' must be stdio, http or sse"),
        (shop(command=["hunter2"]), "'command' must be text"),
        (shop(command="x", args="--key hunter2"), "'args' must be a list"),
        (shop(command="x", args=[None]), "'args[0]' must be text"),
        (shop(command="x", env=["A=hunter2"]), "'env' must be an object"),
        (shop(command="x", Args=[]), "Hosts spell it 'args'"),
        (shop(command="x", env_file=".env"), "Hosts spell it 'envFile'"),
        (shop(url=URL, header={}), "Hosts spell it 'headers'"),
        (shop(url=URL, headersHelper="x"), "not supported"),
        (shop(url="${NO_A}", headers={"K": "hunter2${env:NO_B}"}), "NO_A in 'url' is not set; the environment variab"),
        (shop(command="x", env={"K": "${input:api-key}"}), "${input:api-key} in 'env.K'"),
        (shop(command="x", envFile="none.env"), "none.env' does not exist"),
        (shop(command="x", envFile="bad.env"), "line 3 of its envFile"),
    ],
)
def test_a_refusal_names_the_cause_and_no_value(read, tmp_path, content, cause):
    (tmp_path / "bad.env").write_text('A=1\n\nB="hunter2\n')
    with pytest.raises(UsageError, match=r"^Can't read server 'shop' from ") as refusal:
        read(content)
    assert cause in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_path_that_is_no_config_file(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(json_files.MAX_MIB * 2**20 + 1)
    for name, cause in {"none": "does not exist", ".": "is not a file", "huge": "larger than 64 MiB"}.items():
        with pytest.raises(UsageError, match=cause):
            read_server(tmp_path / name, "shop")


TEXT = st.lists(st.sampled_from(['"', "\\", "//", "/*", "*/", ",", "]", "}", "\n", " ", "é", "a", "$"])).map("".join)
NOISE = st.sampled_from(["", " ", "\r\n", '// "x, }\n', '/* " // \n ] */'])


@given(args=st.lists(TEXT, min_size=1), env=st.dictionaries(TEXT, TEXT), noise=NOISE, comma=st.sampled_from(["", ","]))
def test_comments_and_commas_change_no_value(tmp_path_factory, args, env, noise, comma):
    items = f"{noise},{noise}".join(map(json.dumps, args))
    entry = f'"command": "x", "args": [{items}{comma}{noise}], "env"{noise}: {json.dumps(env)}{comma}{noise}'
    path = tmp_path_factory.getbasetemp() / "noisy.json"
    path.write_text(f'{noise}{{"servers": {{"shop": {{{entry}}}}}}}{noise}')
    server = read_server(path, "shop")
    assert (server.args, server.env) == (args, env)


KEYS = st.sampled_from(["command", "url", "httpUrl", "type", "args", "env", "envFile", "cwd", "headers"])
LEAVES = st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from([URL, "stdio", "${X:-${Y}}", "~x"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4)


@given(entry=st.dictionaries(KEYS, VALUES, max_size=3), target=st.sampled_from([{"command": "x"}, {"url": URL}]))
def test_any_entry_is_read_as_text_or_refused(tmp_path_factory, entry, target):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(shop(**target | entry)))
    try:
        server = read_server(path, "shop")
    except UsageError:
        return
    assert server.target
    texts = [server.target, *server.args, *server.env.values(), *server.headers.values()]
    assert all(isinstance(text, str) for text in texts)


@pytest.mark.parametrize("name", ["containerWorkspaceFolder", "CLAUDE_PLUGIN_DATA"])
def test_a_variable_of_the_host_is_not_called_an_environment_variable(read, monkeypatch, name):
    config = shop(command="run", args=[f"${{{name}}}"])
    monkeypatch.delenv(name, raising=False)
    with pytest.raises(UsageError, match="only a host can fill"):
        read(config)
    monkeypatch.setenv(name, "here")
    assert read(config).args == ["here"]


def test_local_env_is_the_environment(read, monkeypatch):
    monkeypatch.setenv("SHOP_MODE", "quick")
    assert read(shop(command="run", args=["${localEnv:SHOP_MODE}"])).args == ["quick"]


def test_a_setting_beside_the_servers_is_refused(read):
    with pytest.raises(UsageError, match="'env' stands beside the servers"):
        read({"mcpServers": {"shop": {"command": "run"}, "env": {"A": "1"}}})
    assert read({"mcpServers": {"shop": {"command": "run"}, "env": {"command": "other"}}}).target == "run"
