import errno
import os
import stat
import time
from pathlib import Path

import pytest

from engine.errors import Cancelled, Refusal
from engine.runtime.files import check_writable, written_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def previous(tmp_path):
    path = tmp_path / "results.xlsx"
    path.write_bytes(b"old")
    return path


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def save(path):
    with written_whole(path) as stream:
        stream.write(b"new")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def failing(code):
    def fail(*arguments, **keywords):
        raise OSError(code, os.strerror(code))

    return fail


def test_the_file_changes_only_at_the_end(previous):
    with written_whole(previous) as stream:
        stream.write(b"new")
        stream.flush()
        assert previous.read_bytes() == b"old"
    assert contents(previous.parent) == {"results.xlsx": b"new"}


def test_cancelling_keeps_the_previous_file(previous):
    with pytest.raises(Cancelled), written_whole(previous) as stream:
        stream.write(b"half")
        raise Cancelled
    assert contents(previous.parent) == {"results.xlsx": b"old"}


@pytest.mark.parametrize(
    ("owner", "call", "code", "words"),
    [
        (os, "fsync", errno.ENOSPC, "disk is full"),
        (Path, "replace", errno.EACCES, "open in another program"),
        (Path, "touch", errno.EACCES, "may not write in its folder"),
        (os, "fsync", errno.EIO, "the system reported"),
    ],
)
def test_a_failure_is_one_sentence_and_loses_nothing(previous, monkeypatch, owner, call, code, words):
    monkeypatch.setattr(owner, call, failing(code))
    with pytest.raises(Refusal, match=f"results.xlsx.*{words}"):
        save(previous)
    assert contents(previous.parent) == {"results.xlsx": b"old"}


def test_a_file_that_a_scanner_holds_for_a_moment_is_saved(previous, monkeypatch):
    attempts = [Path.replace, *[failing(errno.EACCES)] * 3]
    monkeypatch.setattr(Path, "replace", lambda *paths: attempts.pop()(*paths))
    save(previous)
    assert contents(previous.parent) == {"results.xlsx": b"new"}


def test_a_draft_that_stays_held_is_not_blamed_on_the_folder(previous, monkeypatch):
    for call in ("replace", "unlink"):
        monkeypatch.setattr(Path, call, failing(errno.EACCES))
    check_writable(previous)
    with pytest.raises(Refusal, match="open in another program"):
        save(previous)
    assert previous.read_bytes() == b"old"


@pytest.mark.parametrize("attempt", [save, check_writable])
def test_bad_targets_are_refused(previous, attempt):
    previous.chmod(stat.S_IREAD)
    folder = previous.parent
    for path, words in (
        (folder / "absent" / "a.csv", "folder does not exist"),
        (previous / "a.csv", "folder does not exist"),
        (folder, "is a folder"),
        (previous, "read-only"),
    ):
        with pytest.raises(Refusal, match=words):
            attempt(path)
    assert contents(folder) == {"results.xlsx": b"old"}


def test_checking_changes_nothing(previous):
    check_writable(previous)
    check_writable(previous.with_name("other.xlsx"))
    assert contents(previous.parent) == {"results.xlsx": b"old"}


@posix
def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(previous):
    new = previous.with_name("new.xlsx")
    save(new)
    assert new.stat().st_mode == previous.stat().st_mode
    previous.chmod(0o600)
    save(previous)
    assert stat.S_IMODE(previous.stat().st_mode) == 0o600


@posix
def test_a_link_is_written_through(previous):
    link = previous.with_name("link.xlsx")
    link.symlink_to(previous)
    save(link)
    assert link.is_symlink()
    assert previous.read_bytes() == b"new"
