"""Live results, cancelling, closing, bad input and stale results: nothing is lost, and nothing misleads."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QThread
from PySide6.QtWidgets import QFileDialog

import engine.analysis
from engine.analysis import run_analysis
from engine.recipe import Validation
from gui.frame.steps import DATASET, METHOD, RESULTS
from gui.plots.canvas import Canvas
from tests.gui.user import CONTROL, SHIFT


@pytest.fixture
def hold_run(monkeypatch):
    """Makes the real analysis pause at its first partial result that passes a test, until it is released."""
    real, released = engine.analysis.run_analysis, []
    monkeypatch.setattr("engine.runtime.job.SECONDS_BETWEEN_UPDATES", 0)

    def hold(is_far_enough):
        def held(dataset, recipe, job):
            def pass_on(results):
                job.publish(lambda: results, always=True)
                while is_far_enough(results) and not released:
                    job.progress("Held", 0.5)
                    time.sleep(0.01)
                return results

            return real(dataset, recipe, job.wrapping(pass_on))

        monkeypatch.setattr(engine.analysis, "run_analysis", held)
        return lambda: released.append(True)

    return hold


def is_drawable(results):
    lasso = results.methods["lasso"]
    return lasso.state == "running" and lasso.fit.curve is not None and lasso.fit.curve.has_errors


def drawn(user):
    return [each.figure for each in user.pane.findChildren(Canvas) if each.isVisible() and each.figure.layers]


def start_held_run(user):
    user.start_run()
    user.wait(lambda: user.window.activity.message.text() == "Held" or not user.study.runner.is_busy)
    assert user.study.runner.is_busy, user.study.run_problem


def assert_one_sentence(text):
    assert text.endswith(".") and not re.search(r"[.!?] [A-Z]|\n|Error|--", text), text


def test_plots_are_drawn_while_the_run_goes_on(user, hold_run):
    release = hold_run(is_drawable)
    user.open_example()
    start_held_run(user)
    user.wait(lambda: drawn(user))
    canvases = user.pane.findChildren(Canvas)
    assert user.study.results.methods["lasso"].state == "running"
    assert user.window.activity.bar.isVisible()
    assert not user.pane.export_button.isEnabled()
    release()
    user.settle()
    assert user.pane.findChildren(Canvas) == canvases
    assert user.pane.export_button.isEnabled()


def test_cancel_brings_back_the_results_from_before(user, hold_run):
    user.open_example()
    user.run()
    before = user.study.results
    hold_run(is_drawable)
    start_held_run(user)
    user.click(user.window.activity.cancel_button)
    user.settle()
    assert user.study.results is before
    assert drawn(user) and not user.window.activity.bar.isVisible()


def test_cancelling_the_first_run_leaves_no_half_result(user, hold_run):
    hold_run(is_drawable)
    user.open_example()
    start_held_run(user)
    user.press(Qt.Key.Key_Period, CONTROL)
    user.settle()
    assert not drawn(user) and not user.pane.export_button.isEnabled()
    assert user.pane.placeholder.title.text() == "No results yet"


def test_cancel_keeps_the_methods_that_finished(user, hold_run, tmp_path):
    hold_run(lambda results: results.methods["elastic-net"].state == "running")
    user.open_example()
    user.tick("elastic-net")
    start_held_run(user)
    user.click(user.window.activity.cancel_button)
    user.settle()
    assert drawn(user) and user.status(RESULTS).summary == "Stopped early"
    user.click(user.pane.export_button)
    user.answer_dialog(tmp_path / "part.xlsx")
    user.settle()
    assert (tmp_path / "part.xlsx").exists()


def test_a_stopped_validation_is_finished_after_reopening_with_the_same_numbers(user, hold_run, tmp_path):
    hold_run(lambda results: results.validation is not None)
    user.study.change(validation=Validation(folds=3, repeats=1, trees=False))
    user.open_example("efron")
    user.tick("adaptive-lasso")
    start_held_run(user)
    user.wait(lambda: user.study.results.validation)
    user.click(user.window.activity.cancel_button)
    user.save_as(tmp_path / "half.lariat")
    user.drop(tmp_path / "half.lariat")
    stopped = user.study.results
    assert list(stopped.validation.methods) == ["lasso"] and user.status(RESULTS).summary == "Stopped early"
    user.menu("Analysis", "Validate now")
    user.settle()
    results, whole = user.study.results, run_analysis(user.study.dataset, user.study.recipe)
    assert results.held_out("lasso") is stopped.held_out("lasso")
    assert (results.held_out("adaptive-lasso").eta == whole.held_out("adaptive-lasso").eta).all()
    assert user.status(RESULTS).mark == "ready" and not user.window.menus.validate.isEnabled()


def test_results_without_validation_can_be_validated_without_fitting_again(user):
    user.study.change(validation=Validation(enabled=False, folds=2, repeats=1))
    user.open_example("efron")
    user.run()
    fit = user.study.results.methods["lasso"].fit
    user.press(Qt.Key.Key_R, CONTROL | SHIFT)
    user.settle()
    results = user.study.results
    assert results.methods["lasso"].fit is fit and results.held_out("lasso") is not None
    assert results.recipe == user.study.recipe and not user.study.can_validate


def test_a_lambda_chosen_during_a_run_outlives_it(user, hold_run):
    release = hold_run(lambda results: results.methods["elastic-net"].state == "running")
    user.open_example()
    user.tick("elastic-net")
    start_held_run(user)
    user.click(user.pane.method_tab.rule.buttons["1se"])
    release()
    user.settle()
    assert [each.choice for each in user.study.results.methods.values()] == ["1se", "min"]


def test_closing_in_the_middle_of_a_run_ends_its_thread(user, hold_run):
    hold_run(is_drawable)
    user.open_example()
    start_held_run(user)
    threads = user.window.findChildren(QThread)
    assert any(thread.isRunning() for thread in threads)
    user.press(Qt.Key.Key_Q, CONTROL)
    assert not user.window.isVisible()
    assert not any(thread.isRunning() for thread in user.window.findChildren(QThread))


def test_a_change_during_a_run_does_not_cancel_it_or_pass_for_its_settings(user, hold_run):
    release = hold_run(is_drawable)
    user.open_example()
    start_held_run(user)
    user.go_to(DATASET)
    user.pick(user.pane.outcome.event_level, "Control")
    user.wait(lambda: not user.study.previewer.is_busy)
    assert user.study.runner.is_busy
    release()
    user.settle()
    user.go_to(RESULTS)
    assert not drawn(user)
    user.click_button("Put the settings back")
    user.settle()
    assert drawn(user) and user.status(DATASET).summary == "333 rows, 91 events"


def test_out_of_date_results_are_neither_shown_nor_exported(user):
    user.open_example()
    user.run()
    user.go_to(METHOD)
    user.type_number(user.pane.tuning.fields["seed"], "7")
    user.go_to(RESULTS)
    assert (user.status(RESULTS).summary, user.status(RESULTS).mark) == ("Out of date", "attention")
    assert not drawn(user) and not user.pane.export_button.isEnabled()
    user.press(Qt.Key.Key_E, CONTROL)
    assert not user.window.findChildren(QFileDialog)
    user.click_button("Run again")
    user.settle()
    assert drawn(user) and user.study.results.recipe.seed == 7


def test_another_file_never_shows_the_last_files_results(user):
    user.open_example()
    user.run()
    user.drop(user.study.path.with_name("efron.csv"))
    user.go_to(RESULTS)
    assert user.study.results is None and not drawn(user)
    user.run()
    assert user.window.step == DATASET
    assert_one_sentence(user.window.problem.text)


@pytest.mark.parametrize(
    ("name", "content"),
    [("empty.csv", b""), ("broken.xlsx", b"PK\x03\x04" + bytes(range(256))), ("gone.csv", None)],
)
def test_an_unreadable_file_gives_one_sentence_and_loses_nothing(user, tmp_path, name, content):
    user.open_example("efron")
    user.run()
    before = user.study.dataset, user.study.results
    if content is not None:
        (tmp_path / name).write_bytes(content)
    user.drop(tmp_path / name)
    assert user.window.problem.isVisible() and name in user.window.problem.text
    assert_one_sentence(user.window.problem.text)
    assert user.study.dataset is before[0] and user.study.results is before[1] and drawn(user)


def test_a_one_class_outcome_gives_one_sentence_and_another_can_be_picked(user, tmp_path):
    lines = [f"case,{row % 7 + row / 9:.3f},{row * 1.7 + row % 3:.3f}" for row in range(40)]
    (tmp_path / "cases.csv").write_text("\n".join(["group,IL6,score", *lines]))
    user.drop(tmp_path / "cases.csv")
    user.pick(user.pane.outcome.column, "group")
    user.settle()
    problem = user.pane.problem.text
    assert user.pane.problem.isVisible() and "“group”" in problem
    assert_one_sentence(problem)
    user.run()
    assert user.pane.placeholder.detail.text() == problem
    user.go_to(DATASET)
    user.pick(user.pane.outcome.column, "score")
    user.run()
    assert drawn(user)


def test_an_export_that_cannot_be_written_gives_one_sentence_and_can_be_tried_again(user, tmp_path):
    user.open_example("efron")
    user.run()
    user.click(user.pane.export_button)
    user.answer_dialog(tmp_path / "unplugged" / "results.xlsx")
    user.settle()
    assert "results.xlsx" in user.window.problem.text
    assert_one_sentence(user.window.problem.text)
    user.press(Qt.Key.Key_E, CONTROL)
    user.answer_dialog(tmp_path / "results.xlsx")
    user.settle()
    assert (tmp_path / "results.xlsx").exists() and not user.window.problem.isVisible()


def test_an_export_never_replaces_the_data_file(user, tmp_path):
    user.open_example("efron")
    data, path = user.study.path.read_bytes(), tmp_path / "data.csv"
    path.write_bytes(data)
    user.drop(path)
    user.pick(user.pane.outcome.column, "progression")
    user.run()
    user.window.exporter.save_results(path)
    user.settle()
    assert path.read_bytes() == data
    assert_one_sentence(user.window.problem.text)


def test_a_fault_in_a_run_is_reported_and_loses_nothing(user, monkeypatch):
    user.open_example("efron")
    user.run()
    before = user.study.results
    monkeypatch.setattr(engine.analysis, "run_analysis", lambda *arguments: 1 / 0)
    user.run()
    assert "ZeroDivisionError" in user.window.problem.text
    assert user.study.results is before and drawn(user)


def test_the_window_starts_without_the_slow_libraries():
    slow = {"numba", "pandas", "scipy", "matplotlib", "pyqtgraph"}
    check = f"import sys, gui.app; sys.exit(', '.join({slow} & set(sys.modules)) or None)"
    subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[2], check=True)
