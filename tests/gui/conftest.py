import pytest
from PySide6.QtCore import QEvent

from engine.recipe import Recipe, Validation
from engine.runtime.warmup import compile_kernels
from gui.app import Application, open_window
from gui.loading import load_slow_modules
from gui.preferences import Preferences
from gui.state.study import ANEW
from tests.gui.user import User


@pytest.fixture(scope="session")
def qapp_cls():
    return Application


@pytest.fixture(scope="session")
def kernels():
    """And the slow imports, which the first test would otherwise have to wait for."""
    import sklearn.tree  # noqa: F401

    load_slow_modules()
    compile_kernels()


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch, kernels):
    """Someone at a freshly opened window, whose preferences are kept in a temporary folder."""
    # A child process for every window would double the suite's time; the self-test starts the real one.
    monkeypatch.setattr("engine.runtime.warmup.Warmup.start", lambda warmup: None)
    with open_window(Preferences(tmp_path / "preferences.ini")) as window:
        window.resize(1280, 720)
        # Validation repeats each run thirty times; the tests that need it tick it again.
        window.study.change(validation=Validation(enabled=False), methods=Recipe().methods)
        monkeypatch.delitem(ANEW, "enabled")
        yield User(qtbot, window)


@pytest.fixture(autouse=True)
def no_windows_left_over(qapp):
    """A closed window is deleted by the event loop, which no longer runs."""
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
