import os

import pytest

from RobotMCPLibrary.runtime.atomic_file import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("The disk is full.")
    assert {found.name: found.read_bytes() for found in tmp_path.iterdir()} == {"kept": b"old"}


@pytest.mark.skipif(os.name == "nt", reason="Links and modes are POSIX's.")
def test_a_link_and_the_permissions_stay(tmp_path):
    target = tmp_path / "target"
    target.touch(0o600)
    link = tmp_path / "link"
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o600
