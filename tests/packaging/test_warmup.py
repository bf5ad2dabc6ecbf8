import contextlib

import pytest

from engine.errors import Cancelled
from engine.runtime import warmup
from engine.runtime.job import Job


def texts_shown_while_waiting():
    """Up to the first that speaks of a first start, since compiling it all would take long."""
    texts, child = set(), warmup.Warmup()

    def note(progress):
        texts.add(progress.text)
        if "first start" in progress.text:
            job.cancel()

    job = Job(on_progress=note)
    child.start()
    with contextlib.suppress(Cancelled):
        child.wait(job)
    child.stop()
    return texts


@pytest.mark.parametrize("is_cached", [True, False])
def test_only_compiling_is_called_a_first_start(is_cached, tmp_path, monkeypatch):
    if is_cached:
        warmup.compile_kernels()
    else:
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    texts = texts_shown_while_waiting()
    assert "Loading the solver" in texts
    assert any("first start" in text for text in texts) != is_cached
