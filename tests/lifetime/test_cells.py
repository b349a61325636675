import pytest

from RobotMCPLibrary.lifetime.cells import count_positional


@pytest.mark.parametrize(
    ("positional", "named"),
    [
        ([], []),
        (["delete"], ["id=${id}"]),
        (["==", "x"], ["message=a b"]),
        (["a\\=b"], []),
        (["delete"], ["${key}=1", "id=2"]),
        (["delete"], ["&{arguments}"]),
        (["${id}", 7], []),
        ([], ["id=1", "stray"]),
    ],
)
def test_where_the_named_cells_start(positional, named):
    assert count_positional([*positional, *named]) == len(positional)
