import gc
import threading
import time

import pytest
from PySide6.QtCore import QObject

from engine.errors import Flag, Refusal
from gui.interpreter import shared_interpreter
from gui.worker import Task, Worker, stop_workers


@pytest.fixture
def worker(qapp):
    owner = QObject()
    yield Worker(owner)
    stop_workers(owner)


def task(work, heard):
    return Task("Working", work, heard.append, heard.append, heard.append)


def test_nothing_is_heard_of_a_superseded_task(worker, qtbot):
    heard, superseded = [], threading.Event()

    def stubborn(job):
        superseded.wait(10)
        job.publish(lambda: "old partial", always=True)
        return "old"

    worker.start(task(stubborn, heard))
    worker.start(task(lambda job: "new", heard))
    superseded.set()
    qtbot.waitUntil(lambda: not worker.has_threads)
    assert heard == ["new"]


def test_queued_tasks_all_finish_in_order_and_answer_on_the_windows_thread(worker, qtbot):
    heard = []
    for number in range(3):
        answer = lambda found: heard.append((found, threading.get_ident()))  # noqa: E731
        worker.enqueue(Task("Working", lambda job, number=number: number, answer, heard.append))
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert heard == [(number, threading.get_ident()) for number in range(3)]


def test_a_busy_window_gets_only_the_newest_partial_result(worker, qtbot):
    heard = []
    worker.start(
        task(lambda job: [job.publish(lambda n=n: n, always=True) for n in range(50)] and "end", heard)
    )
    worker.join()
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert heard == [49, "end"]


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (
            Refusal("There are three", "choose the event", Flag("--event")),
            "There are three; choose the event.",
        ),
        (
            KeyError("x"),
            "Lariat met an unexpected error (KeyError: 'x'), but your data and settings are unchanged.",
        ),
    ],
)
def test_an_exception_becomes_one_sentence(worker, qtbot, error, said):
    def fail(job):
        raise error

    heard = []
    worker.start(task(fail, heard))
    qtbot.waitUntil(lambda: not worker.is_busy)
    assert heard == [said]


def test_garbage_is_never_collected_on_a_worker(worker, qtbot):
    threads = set()

    def note(phase, info):
        threads.add(threading.get_ident())

    def litter(job):
        while not threads:
            cycles = [[] for _ in range(2000)]
            for cycle in cycles:
                cycle.append(cycle)
            job.check()
            time.sleep(0.01)

    with shared_interpreter():
        gc.callbacks.append(note)
        try:
            worker.start(task(litter, []))
            qtbot.waitUntil(lambda: not worker.is_busy)
        finally:
            gc.callbacks.remove(note)
    assert threads == {threading.get_ident()}


def checking_twice(job):
    for each in (job, job.quiet()):
        time.sleep(0.03)
        each.check()
    return "end"


def test_work_waits_for_a_window_that_is_late(worker, qtbot, monkeypatch):
    monkeypatch.setattr("gui.worker.SECONDS_UNTIL_AWAY", 60)
    ended = threading.Event()
    worker.start(task(lambda job: checking_twice(job) and ended.set(), []))
    assert not ended.wait(0.3)
    qtbot.waitUntil(ended.is_set)


def test_work_goes_on_without_a_window_that_stays_away(worker):
    ended = threading.Event()
    worker.start(task(lambda job: checking_twice(job) and ended.set(), []))
    assert ended.wait(10)


def test_progress_is_not_a_change_of_state(worker, qtbot):
    heard = []
    worker.changed.connect(lambda: heard.append("changed"))
    worker.progressed.connect(lambda: heard.append(worker.progress.text))
    worker.start(task(lambda job: job.progress("Half", 0.5), []))
    qtbot.waitUntil(lambda: not worker.has_threads)
    assert heard == ["changed", "Half", "changed"]
