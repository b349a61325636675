"""suites/handlers passes, however it is run, and fails when the handlers are wrong."""

import re
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, Run, environment, run_robot

SUITES = ROOT / "suites" / "handlers"
RECORDS = "Records Are Written And Read By Field Name And Option Label"
LISTED = "A New Type Is Listed With Its Fields"
COERCED = "Loose Values Are Coerced"
FOLLOWS = "The Cache Follows A Change Made Elsewhere"

# A fault: the file, its right text, the wrong text, and the test that must notice.
FAULTS = {
    "names sent unresolved": ("schema", "encoded[field.key] = field", "encoded[name] = field", RECORDS),
    "ids read back for names": ("schema", "{field.name: field.decode", "{field.key: field.decode", RECORDS),
    "ids read back for labels": ("schema", "return self.options[value] if", "return value if", RECORDS),
    "unknown name not refused": ("schema", 'raise ToolError(f"Unknown', "return [*known.values()][0] #", RECORDS),
    "names match only in case": (
        "schema",
        "name.strip().casefold() == wanted.strip().casefold()",
        "name == wanted",
        COERCED,
    ),
    "values not coerced": ("schema", "else json.dumps(value)\n", "else str(value)\n", COERCED),
    "zero clears a field": ("schema", "if value is None or", "if not value or", COERCED),
    "null doesn't clear": ("schema", "if value is None or", "if", RECORDS),
    "nothing cached": ("api", "self._schemas[type_id] = schema", "pass", "The Schema Is Read Once"),
    "stale on a new name": ("api", "                pass\n", "                raise\n", FOLLOWS),
    "stale on a write": ("api", "suppress(StaleSchema)", "suppress()", FOLLOWS),
    "stale on a read": ("api", ' or schema.version != record["schema_version"]', "", FOLLOWS),
    "no web link": ("api", '.rstrip("/") + path', "", RECORDS),
    "options not listed": ("handlers", "[*f.options.values()]", "[*f.options]", LISTED),
    "deletes always served": ("server", "if options.allow_delete", "if True", "Deletes Are Served Only When Allowed"),
    "read-only ignored": ("server", "if not options.read_only", "if True", "A Read-Only Server*"),
}
NO_FAULT = ("schema", "class Schema:", "class Schema:", FOLLOWS)


@pytest.fixture(autouse=True)
def no_site_of_the_users(monkeypatch):
    for name in ("TWAPI_SERVER", "TWAPI_TOKEN", "PROJECT_ID"):
        monkeypatch.delenv(name, raising=False)


def settings_of(site):
    return {"TWAPI_SERVER": str(site.base_url), "TWAPI_TOKEN": site.token, "PROJECT_ID": "2"}


def types_in(site):
    return [each["name"] for each in site.get("/projects/2/types").json()["types"]]


def test_it_passes_in_parallel_from_another_folder(tmp_path):
    pabot = [sys.executable, "-m", "pabot.pabot", "--no-pabotlib", "--processes", "2", "--outputdir", "output", SUITES]
    done = subprocess.run(pabot, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=300)
    assert len(Run(tmp_path / "output", done.returncode, done.stdout).assert_passed().tests) == 10


def test_on_a_given_site_it_deletes_what_it_made_and_nothing_else(site, tmp_path):
    theirs = site.post("/projects/2/types", json={"name": "Contract"}).json()["id"]
    run = run_robot(tmp_path, "--loglevel", "TRACE", SUITES, env=settings_of(site)).assert_passed()
    assert [each["id"] for each in site.get("/projects/2/types").json()["types"]] == [theirs]
    assert site.post("/projects/1/types", json={"name": "Next"}).json()["id"] > theirs + 1, "the run used this site"
    assert site.token not in (run.output / "output.xml").read_text("utf-8")


def test_a_robot_variable_wins_and_one_suite_can_be_picked(site, tmp_path):
    variables = ["-v", f"TWAPI_TOKEN:alice:{site.token}", "-v", "PROJECT_ID:2"]
    env = settings_of(site) | {"TWAPI_TOKEN": "wrong", "PROJECT_ID": "9"}
    run = run_robot(tmp_path, *variables, "--suite", "custom_items", SUITES, env=env).assert_passed()
    assert list(run.tests) == [LISTED, RECORDS]


@pytest.mark.parametrize("missing", ["TWAPI_TOKEN", "PROJECT_ID"])
def test_a_given_site_needs_its_token_and_project(site, tmp_path, missing):
    env = {name: value for name, value in settings_of(site).items() if name != missing}
    run = run_robot(tmp_path, "--test", LISTED, SUITES, env=env)
    assert run.tests[LISTED].message.endswith(f"TWAPI_SERVER is set, so {missing} is required.")


@pytest.fixture(scope="module")
def faulty(site, tmp_path_factory):
    """One run over a copy of the project for each fault, picking the test that must notice it."""
    folder = tmp_path_factory.mktemp("faults")
    selection = []
    for number, (file, right, wrong, test) in enumerate([*FAULTS.values(), NO_FAULT]):
        copy = folder / f"copy{number}"
        for part in ("fakes/project_site", "resources", "suites/handlers"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        source = copy / "fakes" / "project_site" / f"{file}.py"
        assert source.read_text().count(right) == 1, right
        source.write_text(source.read_text().replace(right, wrong))
        selection += ["--test", f"*.copy{number}.*.{test}"]
    before = types_in(site)
    run = run_robot(folder, *selection, *sorted(folder.glob("copy*")), env=settings_of(site))
    assert types_in(site) == before, "failed tests clean up too"
    return {suite.name: next(suite.all_tests) for suite in run.result.suite.suites}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_handlers_turns_it_red(faulty, fault):
    test = faulty[f"Copy{list(FAULTS).index(fault)}"]
    assert test.failed
    assert "setup failed" not in test.message
    assert "crashed" not in test.message


def test_a_copy_with_no_fault_stays_green(faulty):
    assert faulty[f"Copy{len(FAULTS)}"].passed


def test_the_commands_in_the_docs_pass(tmp_path):
    commands = re.findall(r"^robot --outputdir results (.+)$", (ROOT / "docs" / "handlers.md").read_text(), re.M)
    assert len(commands) == 3
    for command in commands:
        run_robot(tmp_path, *command.split(), cwd=ROOT).assert_passed()
