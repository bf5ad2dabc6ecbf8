"""From a file to a workbook, by clicks and keys."""

import csv

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from engine.analysis import run_analysis
from engine.cohort.design import Design, Outcome
from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.recipe import Recipe, Validation
from engine.report.sections import headline, method_parts
from engine.runtime.job import Job
from engine.text.numbers import format_cell
from gui.frame.steps import DATASET, METHOD, PREPROCESSING, RESULTS
from gui.look.theme import is_dark
from gui.plots.canvas import Canvas
from gui.self_test import run_self_test
from gui.widgets.table_view import TableView
from tests.gui.test_dataset import pick
from tests.gui.user import CONTROL, LEFT

ALZHEIMER = EXAMPLES[0]


@pytest.fixture(scope="module")
def expected():
    recipe = Recipe(design=Design(outcome=Outcome(column="Class")), validation=Validation(enabled=False))
    return run_analysis(read_dataset(ALZHEIMER.path, Reading(), Job()), recipe, Job())


def coefficients(results):
    return method_parts(results, "lasso")[0].blocks[-1]


def as_text(table):
    return [
        [format_cell(field.cells[row], field.format) for field in table.fields] for row in range(table.rows)
    ]


def table_view(user):
    (view,) = (each for each in user.pane.method_tab.findChildren(TableView) if each.isVisible())
    return view


def on_screen(user):
    model = table_view(user).model
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def plots(user):
    return [canvas for canvas in user.pane.findChildren(Canvas) if canvas.isVisible()]


def test_three_actions_give_the_engines_numbers_and_the_workbook_holds_them(user, expected, tmp_path):
    user.click(user.window.start.open_button)
    user.answer_dialog(ALZHEIMER.path)
    user.settle()
    assert user.status(DATASET).mark == "attention"
    user.pick(user.pane.outcome.column, "Class")
    user.run()

    table = coefficients(expected)
    assert user.status(DATASET).summary == "333 rows, 91 events"
    assert "tau" in table.markers
    assert on_screen(user) == as_text(table)
    assert len(plots(user)) == 2

    user.click(user.pane.export_button)
    user.answer_dialog(tmp_path / "paper")
    user.settle()
    assert user.window.activity.message.text() == "Saved paper.xlsx"
    rows = [row for sheet in openpyxl.load_workbook(tmp_path / "paper.xlsx") for row in sheet.values]
    for index, marker in enumerate(table.fields[0].cells):
        cells = [field.cells[index] for field in table.fields if field.format == "number"]
        numbers = [pytest.approx(cell, rel=1e-12) for cell in cells if format_cell(cell)]
        assert numbers
        assert any(marker in row and all(number in row for number in numbers) for row in rows)


def test_the_main_job_needs_no_mouse(user, expected):
    user.press(Qt.Key.Key_O, CONTROL)
    user.answer_dialog(ALZHEIMER.path)
    user.settle()
    user.qtbot.keyClicks(QApplication.focusWidget(), "Class")
    user.press(Qt.Key.Key_R, CONTROL)
    user.settle()
    assert on_screen(user) == as_text(coefficients(expected))


def test_the_table_follows_the_one_se_switch_a_drag_and_the_arrow_keys(user, expected):
    user.open_example()
    user.run()
    tab, at_minimum = user.pane.method_tab, on_screen(user)
    user.click(tab.rule.buttons["1se"])
    user.settle()
    assert on_screen(user) == as_text(coefficients(expected.with_choice("lasso", "1se"))) != at_minimum

    canvas = next(canvas for canvas in plots(user) if canvas.guide)
    before, grip = canvas.guide.value, canvas.grip().toPoint() + QPoint(0, 40)
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=grip)
    user.qtbot.mouseMove(canvas.viewport(), grip - QPoint(30, 0))
    user.settle()
    dragged = canvas.guide.value
    assert dragged != before
    assert on_screen(user) == as_text(coefficients(expected.with_choice("lasso", dragged)))
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=grip - QPoint(30, 0))
    assert tab.choice_note.isVisible() and tab.choice_note.text() == "Hand-picked"
    assert not any(segment.isChecked() for segment in tab.rule.buttons.values())

    left = canvas.grip().x()
    user.qtbot.keyClick(canvas, Qt.Key.Key_Right)
    user.settle()
    assert canvas.grip().x() > left
    user.qtbot.keyClick(canvas, Qt.Key.Key_Left)
    user.settle()
    assert canvas.guide.value == dragged

    user.click(tab.rule.buttons["min"])
    user.settle()
    assert on_screen(user) == at_minimum


def test_methods_their_options_and_the_tuning_reach_the_run(user):
    user.open_example("efron")
    user.tick("elastic-net")
    card = user.pane.cards["elastic-net"]
    user.click(card.make_primary)
    user.click(card.fold.toggle)
    user.click(card.form.fields["alpha"].automatic)
    user.type_number(card.form.fields["alpha"], "0.25")
    user.type_number(user.pane.tuning.fields["folds"], "5")
    user.type_number(user.pane.tuning.fields["seed"], "42")
    user.settle()
    assert user.pane.estimate.text().startswith(("Under a second", "About"))
    user.run()
    recipe = user.study.results.recipe
    assert [(each.id, each.options) for each in recipe.methods] == [
        ("elastic-net", {"alpha": 0.25}),
        ("lasso", {}),
    ]
    assert (recipe.tuning.folds, recipe.seed) == (5, 42)
    assert user.status(METHOD).summary == "2 methods"
    first = on_screen(user)
    user.pick(user.pane.picker, "Lasso")
    user.settle()
    assert on_screen(user) == as_text(coefficients(user.study.results)) != first


def test_a_role_and_the_event_level_reach_the_model(user):
    user.open_example()
    variables = user.pane.variables
    user.qtbot.keyClicks(variables.filter, "tau")
    user.qtbot.keyClick(variables.grid, Qt.Key.Key_A, CONTROL)
    pick(user, variables.role, "Ignored")
    user.pick(user.pane.outcome.event_level, "Control")
    user.settle()
    assert user.status(DATASET).summary == "333 rows, 242 events"
    user.go_to(PREPROCESSING)
    logged = user.pane.markers.table.model.table.markers
    assert "Ab_42" in logged and "tau" not in logged
    user.run()
    assert on_screen(user) and not {"tau", "p_tau"} & {row[0] for row in on_screen(user)}


def test_a_table_and_a_plot_are_copied_and_saved(user, tmp_path):
    user.open_example()
    user.run()
    markers = [row[0] for row in on_screen(user)]
    user.qtbot.mouseClick(table_view(user).grid.viewport(), LEFT, pos=QPoint(20, 5))
    user.press(Qt.Key.Key_A, CONTROL)
    user.press(Qt.Key.Key_C, CONTROL)
    user.settle()
    copied = QApplication.clipboard().mimeData()
    assert [line.split("\t")[0] for line in copied.text().splitlines()[1:]] == markers
    assert "<table" in copied.html()
    QApplication.clipboard().clear()

    user.choose(table_view(user).menu, "Save as CSV…")
    user.answer_dialog(tmp_path / "table")
    user.choose(plots(user)[0].parent().menu, "Save image…")
    user.answer_dialog(tmp_path / "plot")
    user.settle()
    lines = (tmp_path / "table.csv").read_text("utf-8-sig").splitlines()
    assert [row[0] for row in csv.reader(lines[1:])] == markers
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_dropped_file_is_opened_and_remembered(user, tmp_path):
    path = tmp_path / "R&D.csv"
    path.write_bytes(ALZHEIMER.path.read_bytes())
    user.drop(path)
    assert user.study.dataset.rows == 333
    assert user.window.preferences.recent_files() == [path]
    assert [tile.accessibleName() for tile in user.window.start.recent_tiles] == ["R&D.csv"]


def test_the_plots_follow_the_dark_appearance(user):
    user.open_example()
    user.run()
    action = user.window.menus.appearances["dark"]
    user.choose(action.parent(), action.text())
    assert is_dark()
    assert plots(user)[0].grab().toImage().pixelColor(1, 1).lightness() < 60


def test_the_self_test_passes_and_fails_as_it_should(qapp, tmp_path, capsys):
    assert run_self_test(tmp_path / "window.png") == 0
    assert (tmp_path / "window.png").stat().st_size > 10_000
    assert run_self_test(tmp_path / "no such folder" / "window.png") == 1
    assert "could not be saved" in capsys.readouterr().err


def test_the_results_step_says_what_was_found(user, expected):
    user.open_example()
    assert user.status(RESULTS).summary == "Not run yet"
    user.run()
    assert "markers" in user.status(RESULTS).summary
    assert headline(expected).startswith(user.status(RESULTS).summary)
