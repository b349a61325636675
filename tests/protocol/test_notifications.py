import pytest

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.protocol.notifications import full_name


@pytest.mark.parametrize("typed", ["progress", "notifications/progress"])
def test_the_prefix_is_optional(typed):
    assert full_name(typed) == "notifications/progress"


def test_an_extension_is_named_in_full():
    assert full_name("notifications/shop/opened") == "notifications/shop/opened"


@pytest.mark.parametrize(
    "typed",
    [
        "progres",
        "shop/opened",
        *(f"notifications/{name}" for name in ("tools/listChanged", "*", "", "error", "log", "message, progress")),
    ],
)
def test_a_misspelt_name_is_refused(typed):
    with pytest.raises(UsageError, match="There is no notification"):
        full_name(typed)
