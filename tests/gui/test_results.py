"""The tabs of the results, by clicks and keys."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel, QWidget

from engine.cohort.design import Design, Outcome
from engine.export.workbook import sections_of
from engine.methods.choice import MethodChoice
from engine.recipe import Validation
from engine.report.blocks.figure import Diagram, Figure
from engine.report.blocks.table import Table
from engine.report.labelled import labelled
from engine.report.sections import TABS
from engine.text.numbers import format_cell
from gui.plots.canvas import Canvas
from gui.widgets.table_view import TableView
from tests.gui.test_interruptions import hold_run, start_held_run  # noqa: F401
from tests.gui.user import LEFT

QUICK = Validation(folds=3, repeats=1, trees=False)
NAMES = ("=1+1", "<b>x</b>", "$a_b$", "TNF-α", "年龄")


def run(user, example, *methods, validation=QUICK):
    user.open_example(example)
    user.study.change(methods=tuple(map(MethodChoice, methods)), validation=validation)
    user.run()


def open_tab(user, title, part=None):
    tabs = user.pane.tabs
    index = [tabs.tabText(each) for each in range(tabs.count())].index(title)
    user.qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())
    user.settle()
    if part:
        user.click(user.pane.page.parts.buttons[part])
        user.settle()
    return user.pane.page


def every_part(user):
    for tab in TABS:
        for title in list(open_tab(user, tab.title).parts.buttons):
            if len(user.pane.page.parts.buttons) > 1:
                open_tab(user, tab.title, title)
            yield tab, title


def shown(user, kind):
    return [each for each in user.pane.findChildren(kind) if each.isVisible()]


def tables(user):
    return {view.model.table.title: cells(view.model.table) for view in shown(user, TableView)}


def cells(table):
    return [[format_cell(cell, field.format) for cell in field.cells] for field in table.fields]


def words(user):
    return " ".join(each.text() for each in shown(user, QLabel))


@pytest.mark.parametrize("example", ["wisconsin", "efron", "survival"])
def test_every_part_of_every_tab_shows_what_the_engine_describes(user, example):
    run(user, example, "lasso", "stepwise")
    seen = []
    for tab, title in every_part(user):
        (section,) = (
            each for each in tab.parts(labelled(user.study.results), "lasso") if each.title == title
        )
        assert tables(user) == {each.title: cells(each) for each in section.blocks if isinstance(each, Table)}
        drawn = [canvas.figure.key for canvas in shown(user, Canvas)]
        assert drawn == [each.key for each in section.blocks if isinstance(each, Figure)]
        seen.append(title)
    assert {"Summary", "Consensus", "Table 1", "Performance", "Nomogram", "Equation", "Flow"} <= set(seen)


def test_the_method_picked_holds_across_tabs_and_the_summary_follows_lambda(user):
    run(user, "efron", "lasso", "stepwise")
    user.pick(user.pane.picker, "Stepwise")
    for title, part in (("Validation", "Performance"), ("Model", "Equation")):
        open_tab(user, title, part)
        assert next(iter(tables(user))).startswith("Stepwise")
    user.pick(user.pane.picker, "Lasso")
    assert not tables(user)
    user.settle()
    assert next(iter(tables(user))).startswith("Lasso")

    open_tab(user, "Summary")
    before = tables(user)
    assert not user.pane.picker.isVisible()
    user.click(open_tab(user, "Selection").rule.buttons["1se"])
    user.qtbot.keyClick(user.pane.tabs, Qt.Key.Key_Right)
    assert not tables(user)
    user.settle()
    assert tables(user)["All methods"] != before["All methods"]


def test_a_new_run_opens_on_its_primary_method_with_no_marker_picked_out(user):
    run(user, "efron", "lasso", "stepwise")
    user.pick(user.pane.picker, "Stepwise")
    user.window.links.select_marker("age")
    user.run()
    assert user.pane.picker.currentText() == "Lasso" and not user.window.links.marker


def test_the_threshold_is_dragged_typed_and_reset_beside_its_confusion_matrix(user):
    run(user, "wisconsin", "lasso")
    page = open_tab(user, "Validation", "Threshold")
    (canvas,), at_first = shown(user, Canvas), tables(user)
    matrix = next(view for view in shown(user, TableView) if view.title.text() == "Confusion matrix")
    assert matrix.grid.visibleRegion().boundingRect() == matrix.grid.rect()

    grip = canvas.grip().toPoint() + QPoint(0, 40)
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=grip)
    user.qtbot.mouseMove(canvas.viewport(), grip + QPoint(120, 0))
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=grip + QPoint(120, 0))
    user.settle()
    assert canvas.grip().x() == pytest.approx(grip.x() + 120, abs=1)
    assert page.threshold.value() == pytest.approx(canvas.guide.value, abs=0.05)

    page.threshold.selectAll()
    user.qtbot.keyClicks(page.threshold, "90\r")
    user.settle()
    results = user.study.results
    positive = results.held_out("lasso").aligned[0] >= np.log(0.9 / 0.1)
    assert tables(user)["Confusion matrix"][1][0] == str(positive[results.cohort.target.y == 1].sum())

    user.click(page.reset)
    user.settle()
    assert tables(user) == at_first and not page.reset.isVisible()


def test_a_failed_method_says_why_and_loses_no_other(user):
    run(user, "efron", "corrected-lasso", "lasso")
    assert shown(user, Canvas) and user.pane.picker.currentText() == "Lasso"
    user.pick(user.pane.picker, "Corrected lasso (failed)")
    for title in ("Selection", "Validation", "Model"):
        open_tab(user, title)
        assert "gold standard" in words(user) and "--" not in words(user) and not shown(user, Canvas)


def test_a_running_method_can_be_watched_while_the_finished_ones_are_read(user, hold_run):  # noqa: F811
    release = hold_run(lambda results: results.methods["bolasso"].fit.evidence)
    user.open_example("efron")
    user.study.change(
        methods=(MethodChoice("lasso"), MethodChoice("bolasso", {"samples": 20})), validation=QUICK
    )
    start_held_run(user)
    user.wait(user.pane.watch.isVisible)
    user.click(user.pane.watch)
    user.wait(lambda: [canvas.figure.key for canvas in shown(user, Canvas)] == ["bolasso-frequencies"])
    user.pick(user.pane.picker, "Lasso")
    tabs = user.pane.tabs
    user.open_tab(tabs, "Validation")
    user.wait(lambda: "has not finished" in words(user))
    release()
    user.settle()
    assert "has not finished" not in words(user) and shown(user, Canvas)


def test_users_text_is_shown_as_typed_in_every_part(user, tmp_path):
    values = np.random.default_rng(0).normal(size=(120, len(NAMES)))
    rows = np.column_stack([values, values.sum(axis=1) + np.sin(np.arange(120))])
    np.savetxt(
        tmp_path / "a.csv", rows, "%.4f", ",", header=",".join((*NAMES, "y")), comments="", encoding="utf-8"
    )
    user.study.open(tmp_path / "a.csv", Design(outcome=Outcome(column="y")))
    user.settle()
    user.run()
    for _, title in every_part(user):
        for widget in shown(user, QWidget):
            tip = QTextDocument()
            tip.setHtml(widget.toolTip())
            assert "<b>" not in widget.toolTip() and ("&lt;" in widget.toolTip()) == (
                "<" in tip.toPlainText()
            )
        assert all(each.textFormat() == Qt.TextFormat.PlainText for each in shown(user, QLabel))
        if title == "Nomogram":
            (canvas,) = shown(user, Canvas)
            assert isinstance(canvas.figure, Diagram) and set(NAMES) <= set(canvas.figure.y.names)
        if title == "Equation":
            assert all(name in words(user) for name in NAMES)


def test_validation_can_be_added_to_finished_fits(user):
    run(user, "efron", "lasso", validation=Validation(enabled=False, folds=3, repeats=1, trees=False))
    fit = user.study.results.methods["lasso"].fit
    open_tab(user, "Validation")
    assert "switched off" in words(user)
    user.click(user.pane.validate_button)
    user.settle()
    assert shown(user, Canvas) and not user.pane.validate_button.isVisible()
    assert user.study.results.methods["lasso"].fit is fit


def test_the_window_rounds_the_equation_and_only_the_workbook_is_dated(user):
    run(user, "wisconsin", "lasso")
    open_tab(user, "Model", "Equation")
    assert "LP = " in words(user) and not re.search(r"[1-9]\d{5}", words(user))
    open_tab(user, "Data", "Settings")
    settings = dict(zip(*tables(user)["Settings"], strict=True))
    assert "Exported" not in settings and settings["Fixed specificity"] == "90%"
    sheets = {each.title: each.blocks for each in sections_of(user.study.results)}
    assert (
        re.search(r"\d{10}", sheets["Model"][2].text) and "Exported" in sheets["Settings"][0].fields[0].cells
    )
