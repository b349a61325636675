"""What is said of an entry that its host may not run, and what is never said of a password."""

import json

import pytest

from RobotMCPLibrary.client.host_config import read_server
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.runtime import transcript

DESKTOP, CODE, GEMINI = "claude_desktop_config.json", ".mcp.json", ".gemini/settings.json"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("REGION", "eu")
    (tmp_path / "server.py").touch()
    (tmp_path / ".env").touch()

    def read(name, entry, section="mcpServers"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({section: {"shop": {"command": "python"} | entry}}))
        transcript.take()
        return read_server(file, "shop")

    return read


@pytest.mark.parametrize(
    ("name", "entry", "said"),
    [
        (CODE, {"cwd": "."}, "Claude Code, which ignores 'cwd'"),
        (CODE, {"envFile": ".env"}, "ignores 'envFile'"),
        (CODE, {"env": {"A": "${env:REGION}"}}, "fills only ${NAME} from the environment in 'env.A'"),
        (".claude.json", {"args": ["${workspaceFolder}"]}, "from the environment in 'args[0]'"),
        (DESKTOP, {"env": {"A": "${REGION}"}}, "Claude Desktop, which fills no variable in 'env.A'"),
        (DESKTOP, {"args": ["-u", "server.py"]}, "needs an absolute path in 'args[1]'"),
        (DESKTOP, {"command": "./server.py"}, "needs an absolute path in 'command'"),
    ],
)
def test_what_a_host_of_claude_lacks_is_warned_of(read, name, entry, said):
    read(name, entry)
    (event,) = transcript.take()
    assert event.kind == "warning"
    assert said in event.title


@pytest.mark.parametrize(
    ("name", "entry", "section"),
    [
        (CODE, {"args": ["server.py", "${REGION}", "${UNSET:-a}", "${CLAUDE_PLUGIN_ROOT}"]}, "mcpServers"),
        (CODE, {"cwd": "${workspaceFolder}"}, "servers"),
        (".cursor/mcp.json", {"cwd": "${workspaceFolder}"}, "mcpServers"),
        (DESKTOP, {"args": [__file__, "", "x" * 5000, "A:${AUTH}"], "env": {"AUTH": "a"}}, "mcpServers"),
    ],
)
def test_an_entry_that_its_host_runs_gets_no_warning(read, name, entry, section):
    read(name, entry, section)
    assert transcript.take() == []


@pytest.mark.parametrize(
    ("name", "password", "part"),
    [
        (GEMINI, "K$x9Tq2LmVb7Rw4z", "x9Tq"),
        (GEMINI, "$x9Tq2LmVb7Rw4z", "x9Tq"),
        (GEMINI, "$X9T42LM7B", "X9T4"),
        (GEMINI, "pa$$w0rd", "w0rd"),
        (GEMINI, "my$SECRET", "SECRET"),
        (GEMINI, "$XKQPZLMW!9a", "XKQP"),
        (CODE, "${kkQ9zLm}77x", "kkQ9"),
        (CODE, "Ab3${kkQ9zLm}77x", "kkQ9"),
        (CODE, "Ab3${kk:Q9zLm}77x", "Q9zL"),
    ],
)
def test_no_part_of_a_password_is_shown_as_the_name_of_a_variable(read, name, password, part):
    for entry in ({"env": {"DB": password}}, {"args": [f"postgres://bob:{password}@db"]}):
        with pytest.raises(UsageError, match=r"a \$ in '(env.DB|args\[0\])' starts a variable") as refusal:
            read(name, entry)
        assert part not in str(refusal.value).rpartition("':")[2]


@pytest.mark.parametrize(
    "value", ["$S3_UNSET", "Bearer $S3_UNSET", "v${S3_UNSET}", "--key=${s3_unset}", "v${env:s3_unset}"]
)
@pytest.mark.parametrize("name", [GEMINI, ".qwen/settings.json"])
def test_what_is_plainly_a_variable_is_named(read, name, value):
    with pytest.raises(UsageError, match=r"(?i)variable S3_UNSET in 'env.TOKEN' is not set"):
        read(name, {"env": {"TOKEN": value}})


def test_junie_runs_in_the_project(read, tmp_path):
    assert read(".junie/mcp/mcp.json", {}).cwd == str(tmp_path)


def test_claude_desktop_reads_no_other_section(tmp_path):
    (tmp_path / DESKTOP).write_text(json.dumps({"servers": {"shop": {"command": "shop"}}}))
    read_server(str(tmp_path / DESKTOP), "shop")
    (event,) = transcript.take()
    assert "reads only 'mcpServers'" in event.title
