"""Keeps a copy of unsaved work, and finds the copies that windows which did not close properly left behind.

Each window has a folder of its own, and holds a lock in it for as long as it lives.
"""

import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from engine.errors import Refusal
from engine.runtime.files import load_json, save_json
from engine.runtime.job import Job
from gui.files.document import Document, write_project
from gui.state.study import Study, Work
from gui.worker import Task, Worker

SECONDS_BEFORE_COPY = 5.0
# A large study is copied less often, so that copying never takes more than this share of a processor.
GREATEST_SHARE = 0.05


class Origin(msgspec.Struct, frozen=True):
    name: str
    source: str | None


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.copy, self.origin = path, path / "unsaved.lariat", path / "origin.json"
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        # Never stale by its age, only by the end of the process that holds it.
        self.lock.setStaleLockTime(0)

    def write(self, work: Work, origin: Origin, job: Job) -> None:
        try:
            # The copy holds every subject's row, so other users of the computer may not read it.
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.lock.tryLock(0)
            self.path.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise Refusal(f"“{self.path.parent}” cannot be written: {error.strerror}.") from None
        save_json(origin, self.origin)
        write_project(work, self.copy, job)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.lock.unlock()


@dataclass(frozen=True)
class Leftover:
    folder: _Folder
    origin: Origin
    saved: datetime


def _find_leftovers(root: Path) -> list[Leftover]:
    """The newest first, each locked so that no other window offers it."""
    found = []
    for folder in (_Folder(path) for path in root.glob("unsaved-*") if path.is_dir()):
        if folder.lock.tryLock(0):
            with suppress(OSError, Refusal):
                if folder.copy.exists():
                    origin = load_json(folder.origin, Origin, "recovery note")
                    found.append(
                        Leftover(folder, origin, datetime.fromtimestamp(folder.copy.stat().st_mtime))
                    )
                else:
                    folder.remove()
    return sorted(found, key=lambda leftover: leftover.saved, reverse=True)


class Recovery(QObject):
    leftovers_changed = Signal()

    def __init__(self, study: Study, document: Document, root: Path) -> None:
        super().__init__(document)
        self._study, self._document, self._root = study, document, root
        self._folder = _Folder(root / f"unsaved-{secrets.token_hex(6)}")
        self._copied: Work | None = None
        self._seconds_to_copy = 0.0
        self._has_warned = False
        self.leftovers: list[Leftover] = []
        self.worker = Worker(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._copy)
        document.changed.connect(self._follow)
        study.opened.connect(self._forget_copy)

    def look(self) -> None:
        def offer(found: list[Leftover]) -> None:
            self.leftovers += found
            self.leftovers_changed.emit()

        self.worker.enqueue(Task("Looking", lambda job: _find_leftovers(self._root), offer, self._warn))

    def recover(self, leftover: Leftover) -> None:
        def take_over() -> None:
            """Its folder becomes this window's, so the work has a copy at every moment."""
            self._folder, self._copied = leftover.folder, self._study.work
            self._withdraw(leftover)

        source = leftover.origin.source
        self._document.recover(leftover.folder.copy, Path(source) if source else None, take_over)

    def discard(self, leftover: Leftover) -> None:
        self._remove(leftover.folder)
        self._withdraw(leftover)

    def end(self, *, keep_copy: bool) -> None:
        """Once the workers have stopped. A leftover that got no answer is offered again next time."""
        self._timer.stop()
        if not keep_copy:
            self._folder.remove()
        for folder in (self._folder, *(leftover.folder for leftover in self.leftovers)):
            folder.lock.unlock()

    def _follow(self) -> None:
        if not self._document.is_modified:
            self._forget_copy()
        elif not self._timer.isActive() and self._study.work != self._copied:
            self._timer.start(round(1000 * max(SECONDS_BEFORE_COPY, self._seconds_to_copy / GREATEST_SHARE)))

    def _copy(self) -> None:
        work, document, folder = self._study.work, self._document, self._folder
        if self.worker.is_busy:
            self._follow()
        elif work is not None and document.is_modified and work != self._copied:
            path, self._copied = self._study.path, work
            origin = Origin(document.name, str(path.absolute()) if path else None)

            def write(job: Job) -> float:
                began = time.thread_time()
                folder.write(work, origin, job)
                return time.thread_time() - began

            def done(seconds: float) -> None:
                self._seconds_to_copy = seconds

            self.worker.enqueue(Task("Copying", write, done, self._warn))

    def _forget_copy(self) -> None:
        if self._copied is not None:
            self._copied = None
            self._remove(self._folder)

    def _remove(self, folder: _Folder) -> None:
        self.worker.enqueue(Task("Tidying", lambda job: folder.remove(), lambda _: None, self._warn))

    def _withdraw(self, leftover: Leftover) -> None:
        self.leftovers = [each for each in self.leftovers if each is not leftover]
        self.leftovers_changed.emit()

    def _warn(self, problem: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._study.failed.emit(f"No recovery copy can be kept, so save your project often. {problem}")
