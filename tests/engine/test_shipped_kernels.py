import gc
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from llvmlite import binding
from numba.core.dispatcher import Dispatcher

import engine
from engine.methods.catalogue import METHODS
from engine.runtime import processor, warmup
from engine.runtime.compiler import ENGINE_FOLDER, _KernelCache
from engine.runtime.job import Job

KERNEL = """
from engine.runtime.compiler import entry_kernel

@entry_kernel
def double(x):
    return 2 * x
"""
USE = "from engine.example import double; assert double(21) == 42"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """As an installer's copy on a PC. It returns the processor's features, to be changed."""
    features = dict.fromkeys(processor._X86_64_V3, True)
    monkeypatch.setattr(binding, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.delenv("NUMBA_CPU_NAME", raising=False)
    for module in (processor, warmup):
        monkeypatch.setattr(module, "SHIPPED_KERNELS", tmp_path)
    return features


@pytest.mark.parametrize("has_avx2", [True, False])
def test_only_a_processor_that_cannot_run_the_shipped_kernels_compiles(installed, monkeypatch, has_avx2):
    installed["avx2"], commands = has_avx2, []
    finished = SimpleNamespace(poll=lambda: 0, stdout=io.BytesIO())
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: commands.append(command) or finished)
    child = warmup.Warmup()
    child.start()
    child.wait(Job())
    child.wait(Job())
    assert processor.shipped_processor() == ("x86-64-v3" if has_avx2 else None)
    assert commands == ([] if has_avx2 else [[sys.executable, "--compile-kernels"]])


def test_shipped_kernels_serve_a_moved_app_and_are_never_written_to(tmp_path):
    if processor.common_model() is None:
        pytest.skip("this processor cannot run the shipped kernels")
    built, moved, cache = tmp_path / "built", tmp_path / "moved é", tmp_path / "cache"
    (built / "engine/kernels").mkdir(parents=True)
    shutil.copy(ENGINE_FOLDER / "__init__.py", built / "engine")
    shutil.copytree(ENGINE_FOLDER / "runtime", built / "engine/runtime")
    (built / "engine/example.py").write_text(KERNEL)

    def use(app, cache, code=USE):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache)}
        subprocess.run([sys.executable, "-c", code], cwd=app, env=environment, check=True)
        return {path.name: path.read_bytes() for path in (app / "engine/kernels").rglob("*.nb?")}

    shipped = use(built, built / "engine/kernels")
    built.rename(moved)
    assert shipped and use(moved, cache) == shipped and not cache.exists()
    assert use(moved, cache, f"{USE}; double(0.5)") == shipped and any(cache.rglob("*.nbc"))


def test_another_version_of_macos_finds_the_same_kernels():
    cache = _KernelCache(warmup.compile_kernels)

    def key(triple):
        return cache._index_key((), SimpleNamespace(magic_tuple=lambda: (triple, "apple-m1", "")))

    assert (
        key("arm64-apple-darwin24.6.0") == key("arm64-apple-darwin21.1.0") != key("x86_64-apple-darwin21.1.0")
    )


def test_the_warm_up_leaves_nothing_for_any_method_or_family_to_compile():
    script = f"import runpy; runpy.run_path({str(Path(__file__))!r})['compare_before_and_after']()"
    subprocess.run([sys.executable, "-c", script], cwd=ENGINE_FOLDER.parent, check=True)


def compare_before_and_after():
    """In a process of its own, where no other test has used a kernel."""

    def signatures():
        return {each: len(each.signatures) for each in gc.get_objects() if isinstance(each, Dispatcher)}

    warmup.compile_kernels()
    before, random = signatures(), np.random.default_rng(0)
    X = random.normal(size=(60, 4))
    score = X[:, 0] + random.normal(size=60)
    outcomes = {"binomial": score > 0, "gaussian": score, "cox": np.c_[np.exp(-score), np.arange(60) % 4 > 0]}
    for family, y in outcomes.items():
        for method in METHODS.keys() - {"corrected-lasso"}:
            engine.select(X, y.astype(float), method, family=family, threads=1)
    gold = np.full_like(X, np.nan)
    gold[:30, 0] = X[:30, 0] + random.normal(size=30) / 3
    engine.select(X, score, "corrected-lasso", family="gaussian", gold=gold)
    assert [each for each, count in signatures().items() if count != before.get(each, 0)] == []
