"""The examples of docs/staging.md, run against better-auth over HTTPS. The server counts what happens to it."""

import json
import re
import shutil
import ssl
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import environments
import httpx
import pytest
from harness import ROOT, Run, environment
from tls_sites import write_certificates

SITE = Path(__file__).parent / "better_auth"
PAGE = (ROOT / "docs" / "staging.md").read_text("utf-8")
SIGN_UP, SMOKE, TOTP = re.findall(r"```robotframework\n(.*?)```", PAGE, re.DOTALL)
RUN_SIGN_UP, RUN_IN_CI, TRUST_THE_CA = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
RUN_SMOKE = "robot --outputdir results suites/smoke.robot"
PASSKEY_LOGIN = {"logins": 1, "passkey_sign_ins": 1}


class Site:
    def __init__(self, origin, ca_file):
        self.origin = origin
        self.ca_file = ca_file

    def client(self):
        trusting = ssl.create_default_context(cafile=self.ca_file)
        return httpx.Client(base_url=self.origin, verify=trusting, trust_env=False, headers={"Origin": self.origin})

    def control(self, name):
        with self.client() as client:
            return client.post(f"/test/{name}").raise_for_status()


class Project:
    """This is a team's checkout, with the page's files in it."""

    def __init__(self, folder, site):
        self.folder = folder
        self.site = site
        self.state = folder / "auth" / "alice.json"
        (folder / "suites").mkdir()
        (folder / "suites" / "smoke.robot").write_text(SMOKE, "utf-8")
        shutil.copy(site.ca_file, folder / "company-ca.pem")

    def shell(self, command, **env):
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            env=environment(STAGING_MCP=f"{self.site.origin}/mcp", **env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        return Run(self.folder / "results", done.returncode, done.stdout)

    def run(self, command, secrets=(), **env):
        """Runs suites that must pass, warn of nothing and publish no secret. Returns what the server counted."""
        before = self.site.control("counts").json()
        run = self.shell(TRUST_THE_CA + command, **env).assert_passed()
        after = self.site.control("counts").json()
        assert run.errors == []
        files = [file.read_text("utf-8", "replace") for file in run.output.rglob("*") if file.is_file()]
        published = "".join([run.console, *files])
        known = [*secrets, *self.site.control("secrets").json(), *self._private_keys()]
        assert [secret for secret in known if secret in published] == []
        return {name: after[name] - before[name] for name in after if after[name] != before[name]}

    def _private_keys(self):
        passkeys = json.loads(self.state.read_bytes())["passkeys"] if self.state.exists() else []
        return [passkey["privateKey"] for passkey in passkeys]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = shutil.copytree(SITE, tmp_path_factory.mktemp("site"), dirs_exist_ok=True)
    (folder / "node_modules").symlink_to(environments.node_modules(SITE / "package.json"), target_is_directory=True)
    write_certificates(folder)
    command = [*environments.node(), "server.mjs", "good.pem", "good.key"]
    env = environment(BETTER_AUTH_TELEMETRY="0")
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = server.stdout.readline().strip()
            assert origin.startswith("https://localhost:")
            yield Site(origin, folder / "ca.pem")
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def first_state(site, tmp_path_factory):
    """Alice signs up. This is the text of her state file just then, as a CI secret would keep it."""
    project = Project(tmp_path_factory.mktemp("laptop"), site)
    (project.folder / "sign_up.robot").write_text(SIGN_UP, "utf-8")
    assert project.run(RUN_SIGN_UP) == {"accounts": 1, "passkeys": 1, "logins": 1}
    return project.state.read_text("utf-8")


@pytest.fixture
def project(site, tmp_path):
    return Project(tmp_path, site)


def test_three_later_runs_sign_in_with_the_saved_passkey(site, project, first_state):
    project.state.parent.mkdir()
    project.state.write_text(first_state, "utf-8")
    for _ in range(2):
        site.control("sign-everyone-out")
        assert project.run(RUN_SMOKE) == {**PASSKEY_LOGIN, "refused_refreshes": 1}

    # The server has now seen a higher signature counter than this copy has.
    project.state.write_text(first_state, "utf-8")
    site.control("sign-everyone-out")
    assert project.run(RUN_SMOKE) == {**PASSKEY_LOGIN, "refused_refreshes": 1}


def test_four_processes_log_in_once_and_refresh_once(site, project, first_state):
    for number in range(3):
        (project.folder / "suites" / f"smoke_{number}.robot").write_text(SMOKE, "utf-8")
    site.control("sign-everyone-out")
    counts = project.run(RUN_IN_CI, ALICE_STATE=first_state)
    # Until one of them has logged in, each process may try the dead refresh token, but only once.
    assert 1 <= counts.pop("refused_refreshes") <= 4
    assert counts == PASSKEY_LOGIN
    assert len(Run(project.folder / "results", 0, "").result.suite.suites) == 4

    # The server takes a refresh token only once. With no Chromium to be had, nobody can log in instead.
    second_state = project.state.read_text("utf-8")
    site.control("end-access-tokens")
    no_browser = str(project.folder / "no-chromium")
    assert project.run(RUN_IN_CI, ALICE_STATE=second_state, RFMCP_BROWSER=no_browser) == {"refreshes": 1}

    # This copy's refresh token is now spent, but its cookie still opens the site.
    project.state.write_text(second_state, "utf-8")
    site.control("end-access-tokens")
    assert project.run(RUN_SMOKE) == {"logins": 1, "refused_refreshes": 1}


def test_a_password_with_totp(site, project):
    account = {"name": "Bob", "email": "bob@example.com", "password": "bob's own pass phrase"}
    with site.client() as client:
        client.post("/api/auth/sign-up/email", json=account).raise_for_status()
        enabled = client.post("/api/auth/two-factor/enable", json={"password": account["password"]})
    (key,) = parse_qs(urlsplit(enabled.raise_for_status().json()["totpURI"]).query)["secret"]
    (project.folder / "totp.robot").write_text(TOTP, "utf-8")
    shutil.copy(ROOT / "docs" / "examples" / "totp.py", project.folder)

    secrets = {"BOB_PASSWORD": account["password"], "BOB_TOTP_KEY": key}
    counts = project.run("robot --outputdir results --loglevel TRACE totp.robot", secrets.values(), **secrets)
    assert counts == {"logins": 1, "totp_sign_ins": 1}


def test_the_site_is_refused_without_its_ca(project):
    run = project.shell(RUN_SMOKE)
    assert "ca_file" in run.tests["The Server Knows Alice"].message
