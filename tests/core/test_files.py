import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from llmtui.core import overwrite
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


@pytest.mark.parametrize("new", [b"longer than before", b"ab", b""])
def test_hard_links_stay_one_file(new):
    Path("a").write_text("old text")
    os.link("a", "b")
    write_atomic(Path("a"), new)
    assert (Path("b").read_bytes(), Path("a").samefile("b"), sorted(os.listdir())) == (new, True, ["a", "b"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a file for someone else")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_stays(monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError

    Path("a").write_text("old")
    os.chown("a", 1234, 4321)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    write_atomic(Path("a"), b"new")
    assert (Path("a").read_text(), os.stat("a").st_uid, os.stat("a").st_gid) == ("new", 1234, 4321)


def test_a_disk_that_fills_up_leaves_a_linked_file_as_it_was(monkeypatch):
    def until_full(descriptor, data, offset, write=os.pwrite):
        if offset > 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[:1], offset)

    Path("a").write_text("old")
    Path("staged").write_text("much longer")
    os.link("a", "b")
    monkeypatch.setattr(os, "pwrite", until_full)
    with pytest.raises(OSError, match="No space"):
        overwrite.overwrite("a", "staged")
    assert (Path("b").read_text(), Path("a").samefile("b"), sorted(os.listdir())) == ("old", True, ["a", "b"])


def test_a_linked_file_is_finished_though_llmtui_is_killed():
    Path("a").write_text("old")
    os.link("a", "b")
    script = (
        "import os, pathlib, subprocess\nfrom llmtui.core.files import write_atomic\n"
        "subprocess.Popen.wait = lambda _: os.killpg(0, 9)\nwrite_atomic(pathlib.Path('a'), b'new text')"
    )
    # The pipes close only when the writer has ended too.
    done = subprocess.run([sys.executable, "-c", script], start_new_session=True, capture_output=True)
    assert (done.returncode, Path("b").read_text(), Path("a").samefile("b")) == (-9, "new text", True)


def test_a_read_only_file_is_not_replaced():
    Path("a").write_text("old")
    Path("a").chmod(0o444)
    with pytest.raises(OSError, match="read-only"):
        write_atomic(Path("a"), b"new")
    assert Path("a").read_text() == "old"


def test_a_descriptor_that_leads_to_a_file_is_added_to():
    Path("log").write_text("first\n")
    with open("log", "a") as log:
        write_atomic(Path(f"/dev/fd/{log.fileno()}"), b"second\n")
    assert Path("log").read_text() == "first\nsecond\n"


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
