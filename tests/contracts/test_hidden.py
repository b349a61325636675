"""No verdict depends on what the run has learnt, and a masked place never passes in silence."""

import pytest

from RobotMCPLibrary.contracts import contract_file, verdict
from RobotMCPLibrary.errors import Failure
from RobotMCPLibrary.masking import secrets

ONE, OTHER = "Zq8vLm3xTk9w", "Hd2cYw7RmLb1"


@pytest.fixture(autouse=True)
def forget():
    secrets.forget()
    yield
    secrets.forget()


def contract(argument=None, description="Finds.", uri="db://shop", mime_type="text/plain"):
    tool = {"name": "find", "description": description, "inputSchema": {"properties": {"key": argument or {}}}}
    resource = {"uri": uri, "name": "shop", "mimeType": mime_type}
    return {"tools": [tool], "resources": [resource], "resourceTemplates": [], "prompts": []}


def judged(tmp_path, stored, live, ignore=(), exact=False):
    contract_file.write(tmp_path / "c.json", stored)
    try:
        return "PASS", verdict.judge(tmp_path / "c.json", live, "Server", ignore, 10, exact=exact)
    except Failure as failure:
        return "FAIL", str(failure)


@pytest.mark.parametrize("known", [[], [ONE], [OTHER], [ONE, OTHER]])
@pytest.mark.parametrize(
    ("stored", "live", "status", "said"),
    [
        (ONE, ONE, "PASS", None),
        (ONE, OTHER, "FAIL", "Server breaks"),
        ("<secret>", ONE, "FAIL", "Server can't be compared"),
        ("<secret>", "<secret>", "PASS", None),
        ("a <secret> b <secret>", f"a {ONE} b {OTHER}", "FAIL", "Server can't be compared"),
        ("a <secret> b", f"a {ONE} c", "FAIL", "Server breaks"),
    ],
)
def test_the_verdict_is_the_same_whatever_is_known(tmp_path, known, stored, live, status, said):
    for value in known:
        secrets.add(value)
    found, message = judged(tmp_path, contract({"default": stored}), contract({"default": live}))
    assert found == status
    assert message.startswith(said) if said else message is None


@pytest.mark.parametrize(
    ("stored", "live"),
    [
        (contract({"default": "<secret>"}), contract({"default": ONE})),
        (contract({"enum": ["a", "<secret>"]}), contract({"enum": [ONE, "a"]})),
        (contract({"default": {"<secret>": 1}}), contract({"default": {ONE: 1}})),
        (contract({"anyOf": [{"const": "<secret>"}]}), contract({"anyOf": [{"const": ONE}]})),
        (contract(uri="db://bob:<secret>@shop"), contract(uri=f"db://bob:{ONE}@shop")),
    ],
)
def test_the_path_that_a_failure_names_can_be_ignored(tmp_path, stored, live):
    status, message = judged(tmp_path, stored, live)
    assert (status, ONE in message) == ("FAIL", False)
    assert judged(tmp_path, stored, live, [message.splitlines()[-1].strip()], exact=True) == ("PASS", None)


def test_a_masked_description_counts_as_a_changed_one(tmp_path):
    contracts = contract(description="Uses <secret>."), contract(description=f"Uses {ONE}.")
    status, warning = judged(tmp_path, *contracts)
    assert status == "PASS"
    assert judged(tmp_path, *contracts, exact=True) == ("FAIL", warning)


@pytest.mark.parametrize(
    ("value", "live", "place"),
    [
        (ONE, contract({"default": ONE}), ".inputSchema.properties.key.default"),
        (ONE, contract({"enum": ["a", ONE]}), ".inputSchema.properties.key.enum"),
        (ONE, contract({"default": {ONE: 1}}), ".inputSchema.properties.key.default"),
        (f'{ONE}"é', contract(description=f'Uses {ONE}"é.'), '$.tools[?@.name=="find"].description'),
        (ONE, contract(uri=f"db://shop/{ONE}"), '$.resources[?@.uri=="db://shop/<secret>"]'),
    ],
)
def test_the_warning_about_a_suspected_value_names_its_place_and_not_the_value(tmp_path, value, live, place):
    secrets.learn({"password": value})
    *_, heading, path = verdict.update(tmp_path / "c.json", live, "shop", [], 10).splitlines()
    assert "looks like a secret" in heading
    assert path.endswith(place)
    assert ONE not in path
