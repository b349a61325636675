"""`rfmcp login`, and `--state` on the other commands. A plain HTTP client stands for the person's browser."""

import json
import subprocess
import sys

import httpx2
import pytest
from cli.commands import assert_passes_robocop, rfmcp
from harness import environment, run_robot

from RobotMCPLibrary.cli import main

SECRET = {"APP_KEY": "s3cret-Of-the-app-77"}


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, "-m", "RobotMCPLibrary", "fake", "oauth", "--port", "0"]
    env = environment(FAKE_CLIENT_ID="app", FAKE_CLIENT_SECRET=SECRET["APP_KEY"])
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as fake:
        yield next(word for line in fake.stdout for word in line.split() if word.endswith("/mcp"))
        fake.terminate()


def log_in(folder, url, *args, browse=lambda address: httpx2.get(address, follow_redirects=True)):
    command = [sys.executable, "-m", "RobotMCPLibrary", "login", url, "--state", "me.json", "--no-browser", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=environment(**SECRET), text=True, **pipes) as login:
        browse(next(line for line in login.stdout if line.startswith("http")).strip())
        said = login.stdout.read()
    return login.returncode, said


def test_one_login_serves_check_init_and_its_suite(tmp_path, url):
    secret = ["--client-secret-env", "APP_KEY"]
    code, said = log_in(tmp_path, url, "--client-id", "app", "--scope", "read write", *secret)
    assert code == 0, said
    assert "New OAuth User    Tester    state=me.json    client_id=app    scope=read write" in said
    assert "Give --client-secret-env" in rfmcp(tmp_path, "check", url, "--state", "me.json").stderr

    file = tmp_path / "me.json"
    saved = json.loads(file.read_text())
    [[login]] = saved["servers"][url].values()
    file.write_text(json.dumps(saved).replace(login["tokens"]["access_token"], "no-longer-good"))
    checked = rfmcp(tmp_path, "check", url, "--state", "me.json", *secret, env=SECRET)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    made = rfmcp(tmp_path, "init", url, "--state", "me.json", "--name", "shop", *secret, env=SECRET)
    assert made.returncode == 0, made.stderr
    run = run_robot(tmp_path, "shop.robot", env=SECRET).assert_passed()
    assert "uses the login in the state file" in (run.output / "output.xml").read_text("utf-8")
    assert_passes_robocop(tmp_path)

    [[latest]] = json.loads(file.read_text())["servers"][url].values()
    assert latest["id"] == login["id"]
    written = said + "".join(path.read_text("utf-8") for path in tmp_path.rglob("*.*") if path != file)
    tokens = [one["tokens"][name] for one in (login, latest) for name in ("access_token", "refresh_token")]
    assert [value for value in [*tokens, *SECRET.values()] if value in written] == []

    file.write_text(json.dumps(saved).replace(tokens[0], "dead").replace(tokens[1], "dead"))
    for command in ("check", "init"):
        dead = rfmcp(tmp_path, command, url, "--state", "me.json", *secret, env=SECRET)
        assert (dead.returncode, "no longer works. Sign in with: rfmcp login" in dead.stderr) == (2, True), dead.stderr


@pytest.mark.slow
def test_a_login_leaves_no_earlier_one_that_may_be_another_accounts(tmp_path, url):
    log_in(tmp_path, url)
    code, said = log_in(tmp_path, url, "--parameter", "prompt=login")
    assert (code, "replaces the file's earlier ones" in said) == (0, True), said
    [[login]] = json.loads((tmp_path / "me.json").read_text())["servers"][url].values()
    assert login["options"] == {"parameters": {"prompt": "login"}}


@pytest.mark.slow
def test_a_stray_request_is_passed_over_and_a_refusal_saves_nothing(tmp_path, url):
    def refuse(address):
        asked = httpx2.URL(address).params
        httpx2.get(asked["redirect_uri"], params={"code": "stale", "state": "another"})
        httpx2.get(asked["redirect_uri"], params={"error": "access_denied", "state": asked["state"]})

    code, said = log_in(tmp_path, url, browse=refuse)
    assert (code, "the redirect brought the error access_denied" in said) == (1, True), said
    assert not (tmp_path / "me.json").exists()


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("login URL", "--state FILE"),
        ("login --state me.json -- python", "for a server with a URL"),
        ("login URL --state me.json --parameter x", "NAME=VALUE"),
        ("init URL --state me.json", "There is no state file 'me.json'"),
        ("init URL --state me.json --header Authorization:x", "not both"),
        ("init URL --client-secret-env PATH", "is for the login in --state"),
        ("check URL --state results/me.json", "inside the output folder"),
    ],
)
def test_misuse(command, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(command.replace("URL", "http://localhost:1/mcp").split()) == 2
    assert problem in capsys.readouterr().err
