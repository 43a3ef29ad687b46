import os
import stat
from pathlib import Path

import pytest

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited, write_atomic


def test_a_replaced_file_keeps_its_permissions_and_its_link(project):
    Path("real").write_text("old")
    Path("real").chmod(0o640)
    Path("link").symlink_to("real")
    write_atomic(Path("link"), b"new")
    assert (Path("link").is_symlink(), Path("real").read_text()) == (True, "new")
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o640
    assert sorted(path.name for path in project.iterdir()) == ["link", "real"]


def test_private_files_and_their_folders_are_for_the_user_alone():
    write_atomic(Path("a/b/c"), b"", private=True)
    assert [stat.S_IMODE(Path(name).stat().st_mode) for name in ("a", "a/b", "a/b/c")] == [
        0o700,
        0o700,
        0o600,
    ]


def test_an_endless_file_is_refused_at_the_limit():
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_limited(Path("/dev/zero"), MB)


def test_a_write_removes_what_a_killed_one_left_and_nothing_else():
    dead, live = ".a[1].csv.0badc0de.tmp", ".a[1].csv.12345678.tmp"
    others = [".a[1].csv.notes.tmp", ".b.csv.0badc0de.tmp"]
    for name in (dead, live, *others):
        Path(name).write_text("half")
        if name != live:
            os.utime(name, (0, 0))
    write_atomic(Path("a[1].csv"), b"new")
    assert set(os.listdir()) == {"a[1].csv", live, *others}
