import jsonpath
import pytest
from assertions.verdicts import limit

from RobotMCPLibrary.assertions import path_syntax, paths
from RobotMCPLibrary.runtime.dependency import Mismatch


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.delattr(jsonpath.JSONPath, "singular_query"),
        lambda patch: patch.delattr(path_syntax.Environment, "compare"),
        lambda patch: patch.delattr(path_syntax.Environment, "parser_class"),
    ],
    ids=["a method is gone", "our comparison isn't called", "our parser isn't used"],
)
def test_a_change_in_the_library_is_one_clear_error(monkeypatch, change):
    paths.check_library.cache_clear()
    change(monkeypatch)
    with pytest.raises(Mismatch, match="does not work with the installed python-jsonpath"):
        paths.select({}, "$.a", limit())
