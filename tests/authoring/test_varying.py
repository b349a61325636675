import pytest

from RobotMCPLibrary.authoring.varying import paths_that_vary
from RobotMCPLibrary.contracts.verdict import changes_between

TOOL = '$.tools[?@.name=="t"]'
ARGUMENTS = f"{TOOL}.inputSchema.properties"


def contract(properties=None, description="Does it.", **lists):
    tool = {"name": "t", "description": description, "inputSchema": {"type": "object", "properties": properties or {}}}
    return {"tools": [tool], "resources": [], "resourceTemplates": [], "prompts": []} | lists


@pytest.mark.parametrize(
    ("at_start", "paths"),
    [
        (lambda n: contract({"a": {"default": 1}}), []),
        (lambda n: contract({"a": {"default": n}, "b": {"default": 1}}), [f"{ARGUMENTS}.a.default"]),
        (lambda n: contract({"a": {"default": {f"key{n}": 1}}}), [f"{ARGUMENTS}.a.default"]),
        (lambda n: contract({"default": {"maximum": n}}), [f"{ARGUMENTS}.default.maximum"]),
        (lambda n: contract({"a'\"\\ é": {"default": n}}), [f'{ARGUMENTS}["a\'\\"\\\\ é"].default']),
        (lambda n: contract({"a": {"enum": [0, n + 1]}}), [f"{ARGUMENTS}.a.enum"]),
        (lambda n: contract({"a": {"enum": [n % 2, 1 - n % 2], "default": n}}), [f"{ARGUMENTS}.a.default"]),
        (lambda n: contract({"a": {"anyOf": [{"type": "null"}, {"const": n}]}}), [f"{ARGUMENTS}.a.anyOf[1].const"]),
        (lambda n: contract(description=f"Since {n}."), [f"{TOOL}.description"]),
    ],
)
def test_the_paths_of_two_starts_hold_for_a_third(at_start, paths):
    assert paths_that_vary(at_start(0), at_start(1), 10) == paths
    assert changes_between(at_start(0), at_start(2), paths, 10) == []


def test_an_item_that_is_gone_at_the_next_start_is_ignored_whole():
    first, second = (contract(resources=[{"uri": f"log://{n}", "name": "log"}]) for n in range(2))
    paths = paths_that_vary(first, second, 10)
    assert paths == ['$.resources[?@.uri=="log://0"]']
    assert {change.kind for change in changes_between(first, second, paths, 10)} == {"compatible"}
