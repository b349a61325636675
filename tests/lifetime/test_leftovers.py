import json
import time

from hypothesis import given
from hypothesis import strategies as st
from runtime.family import wait_until

from RobotMCPLibrary.lifetime.leftovers import Leftover, LeftoversFile
from RobotMCPLibrary.masking import secrets


def listed(file):
    return [item["cleanup"] for item in json.loads(file.path.read_bytes())["leftovers"]]


@given(st.lists(st.integers(0, 20) | st.text('é\U0001f600",]}\\x', max_size=5), max_size=40))
def test_the_file_is_true_after_every_change_in_any_order(tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("leftovers")
    file, expected = LeftoversFile(folder), []
    for change in changes:
        if isinstance(change, str):
            expected.append(Leftover("Delete", [change], {}, None, "Suite.Test"))
            file.add(expected[-1])
        elif expected:
            file.remove(expected.pop(change % len(expected)))
        assert list(folder.iterdir()) == ([file.path] if expected else [])
        assert not expected or listed(file) == [["Delete", *item.args] for item in expected]
    file.close()


def test_a_value_that_turns_out_to_be_a_secret_is_masked_while_the_run_goes_on(tmp_path):
    value = f"harmless-at-first-{time.time_ns()}"
    file = LeftoversFile(tmp_path)
    file.add(Leftover("Delete", [], {"id": value}, None, "Suite.Test"))
    assert listed(file) == [["Delete", f"id={value}"]]
    secrets.add(value)
    wait_until(lambda: listed(file) == [["Delete", "id=<secret>"]])
    file.close()
