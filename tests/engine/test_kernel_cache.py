import errno
import os

import pytest

from engine.runtime import compiler


def double(x):
    return 2 * x


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start(number=21):
    """Uses the kernel as a new process would, and says where it came from."""
    kernel = compiler.entry_kernel(double)
    assert kernel(number) == 2 * number
    return "loaded" if kernel.stats.cache_hits else "compiled"


def with_a_hole(data):
    """What a power cut can leave: a file that still unpickles."""
    middle = len(data) // 4
    return data[:middle] + bytes(512) + data[middle + 512 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], with_a_hole])
def test_a_damaged_cache_is_rebuilt(cache, suffix, damage):
    start()
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == ["compiled", "loaded"]


def test_damaged_shipped_kernels_are_passed_over(cache, monkeypatch):
    start()
    monkeypatch.setattr(compiler, "SHIPPED_KERNELS", cache.rename(cache.with_name("shipped")))
    assert start() == "loaded"
    next(compiler.SHIPPED_KERNELS.rglob("*.nbc")).write_bytes(b"")
    assert [start(), start()] == ["compiled", "loaded"]


def test_a_file_left_by_another_signature_is_not_run(cache):
    start(21)
    (file,) = cache.rglob("*.nbc")
    for_whole_numbers = file.read_bytes()
    next(cache.rglob("*.nbi")).unlink()
    start(0.25)
    file.write_bytes(for_whole_numbers)
    assert start(0.25) == "compiled"


@pytest.mark.parametrize(
    ("call", "code"), [("mkdir", errno.EROFS), ("replace", errno.EACCES), ("replace", errno.ENOSPC)]
)
def test_kernels_run_without_a_cache_that_is_read_only_or_full(cache, monkeypatch, call, code):
    def fail(*arguments, **keywords):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, call, fail)
    assert [start(), start()] == ["compiled", "compiled"]
    assert not any(path.is_file() for path in cache.rglob("*"))


def test_kernels_run_where_a_file_has_taken_the_folders_place(cache):
    cache.touch()
    assert start() == "compiled"
