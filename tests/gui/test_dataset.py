"""The Dataset pane: the outcome, roles, rows and cells."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QToolButton, QWidget

from engine.cohort.design import Group
from gui.panes.dataset.pane import PAGES
from tests.gui.user import CONTROL, LEFT

ROWS = 60
PLAIN = Qt.KeyboardModifier.NoModifier


def study_columns():
    random = np.random.default_rng(0)
    crp = np.exp(random.normal(size=ROWS))
    return {
        "id": [f"S{row:03}" for row in range(ROWS)],
        "case": ["yes", "no", "no"] * 20,
        "stage": ["I", "II", "III", "QC"] * 15,
        "site": [1, 2, 3, 1, 2] * 12,
        "BMI": [16.25 + row / 4 for row in range(ROWS)],
        "CRP": crp.round(3),
        "CRP gold": [f"{value * 1.1:.3f}" if row % 2 else "" for row, value in enumerate(crp)],
        "IL6": ["<0.2", ">90", "", *np.exp(random.normal(size=ROWS - 3)).round(3)],
        "<b>x</b>": random.normal(size=ROWS).round(3),
    }


def write_table(path, columns, delimiter=",", above=""):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text(above + "\n".join(delimiter.join(map(str, row)) for row in rows), "utf-8")
    return path


def open_tab(user, title):
    bar = user.pane.tabs.bar
    index = next(each for each in range(bar.count()) if bar.tabText(each).startswith(title))
    user.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
    user.settle()
    return user.pane.tabs.page(title)


def pick(user, picker, text):
    """As `User.pick`, for a picker that may show something else afterwards."""
    position = picker.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert position >= 0
    user.click(picker)
    for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * position, Qt.Key.Key_Return):
        user.qtbot.keyClick(picker.view(), key)
    user.come_back()
    user.settle()


def click_row(user, table, position, modifier=PLAIN):
    index = table.model.index(position, 0)
    table.grid.scrollTo(index)
    user.qtbot.mouseClick(table.grid.viewport(), LEFT, modifier, table.grid.visualRect(index).center())


def select(user, table, *names):
    for count, name in enumerate(names):
        click_row(user, table, table.model.position_of(name), CONTROL if count else PLAIN)
    user.settle()


def enter(user, field, text, key=Qt.Key.Key_Return):
    user.click(field)
    user.qtbot.keyClick(field, Qt.Key.Key_A, CONTROL)
    user.qtbot.keyClick(field, Qt.Key.Key_Delete)
    user.qtbot.keyClicks(field, text)
    user.qtbot.keyClick(field, key)
    user.settle()


def press(user, text):
    user.click_button(text)
    user.settle()


def tick(user, editor, *positions):
    for position in positions:
        box = editor.levels.visualItemRect(editor.levels.item(position))
        user.qtbot.mouseClick(editor.levels.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))


def start(user, tmp_path, outcome="case", **more):
    user.drop(write_table(tmp_path / "study.csv", study_columns() | more))
    pick(user, user.pane.outcome.column, outcome)
    return user.pane


def assert_keyboard_reaches_everything(user):
    """Tab visits every control in view from the top down, and each has a name to be read out."""
    pane = user.pane
    controls = [
        each
        for each in pane.findChildren(QWidget)
        if each.isVisible()
        and each.isEnabled()
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and each.focusProxy() is None
    ]
    pane.tabs.bar.setFocus()
    visited = []
    for _ in range(len(controls) + 20):
        user.press(Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget())
    assert [each.accessibleName() or each.text() for each in controls if each not in visited] == []
    assert pane.tabs.isAncestorOf(visited[0]) or not any(
        map(pane.tabs.isAncestorOf, set(controls) - {pane.tabs.bar})
    )
    for each in controls:
        is_labelled = not isinstance(each, QComboBox | QLineEdit) and hasattr(each, "text") and each.text()
        assert each.accessibleName() or is_labelled, each


def test_cut_points_make_the_outcome_and_leave_the_rest_out(user, tmp_path):
    start(user, tmp_path, "BMI")
    assert user.study.preview.cohort.target.name == "gaussian"
    press(user, "Cut into groups")
    page = user.pane.tabs.page("Outcome groups")
    event, reference = page.editors
    enter(user, event.low, "25")
    assert "Compared with" in page.problem.text
    enter(user, reference.low, "1,000")
    assert "comma" in page.problem.text and user.study.recipe.design.outcome.event is None
    enter(user, reference.low, "18,5", Qt.Key.Key_Tab)
    enter(user, page.names[0], "Overweight", Qt.Key.Key_Tab)
    enter(user, reference.high, "25")
    cohort, bmi = user.study.preview.cohort, np.array(study_columns()["BMI"])
    assert cohort.rows.tolist() == np.flatnonzero(bmi >= 18.5).tolist()
    assert (
        cohort.target.y.tolist() == (bmi[bmi >= 18.5] >= 25).tolist() and cohort.target.event == "Overweight"
    )
    assert "9 left out" in user.pane.outcome.summary.text()
    press(user, "Treat as continuous")
    assert len(user.study.preview.cohort.rows) == ROWS


def test_levels_are_combined_and_none_is_in_both_groups(user, tmp_path):
    assert "choose which is the event" in start(user, tmp_path, "stage").problem.text
    press(user, "Combine levels")
    event, reference = user.pane.tabs.page("Outcome groups").editors
    tick(user, event, 0, 1, 2)
    tick(user, reference, 0)
    press(user, "Use these groups")
    outcome, cohort = user.study.recipe.design.outcome, user.study.preview.cohort
    assert (outcome.event, outcome.reference) == (Group(levels=("II", "III")), "I")
    assert (len(cohort.rows), cohort.target.events) == (45, 30) and not user.pane.problem.isVisible()


def test_a_follow_up_time_makes_a_time_to_event(user, tmp_path):
    form = start(user, tmp_path, months=[3.5 + row * 7 % 31 for row in range(ROWS)]).outcome
    press(user, "Add follow-up time")
    pick(user, form.time, "months")
    cohort = user.study.preview.cohort
    assert cohort.target.name == "cox" and cohort.target.y[:2].tolist() == [[3.5, 1], [10.5, 0]]
    pick(user, open_tab(user, "Outcome groups").comparing.ties, "Breslow")
    assert user.study.recipe.design.outcome.ties == "breslow"
    pick(user, form.time, "None")
    assert user.study.preview.cohort.target.name == "binomial"


def test_filters_are_added_counted_and_removed(user, tmp_path):
    start(user, tmp_path)
    page = open_tab(user, "Row filter")
    pick(user, page.column, "BMI")
    enter(user, page.editor.low, "20")
    pick(user, page.action, "Leave out")
    pick(user, page.column, "stage")
    tick(user, page.editor, 3)
    press(user, "Add the filter")
    assert user.study.preview.cohort.rows.tolist() == [row for row in range(15, ROWS) if row % 4 != 3]
    assert list(page.flow.model.table.fields[1].cells[:4]) == [60, 15, 12, 33]
    user.click(
        next(b for b in page.findChildren(QToolButton) if b.isVisible() and "BMI" in b.accessibleName())
    )
    user.settle()
    assert len(user.study.preview.cohort.rows) == 45


def test_roles_are_set_in_bulk_and_undone_with_the_selection_kept(user, tmp_path):
    table = start(user, tmp_path).variables
    select(user, table, "BMI", "IL6", "case")
    pick(user, table.role, "Always included")
    assert user.study.recipe.design.roles == dict.fromkeys(("BMI", "IL6"), "always-included")
    header = table.grid.horizontalHeader()
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(20, 10))
    assert table.selected_markers() == ["BMI", "case", "IL6"]
    pick(user, table.role, "As suggested")
    assert user.study.recipe.design.roles == {}


@pytest.mark.parametrize(("answer", "batch"), [("Correct for it (suggested)", "Plate"), ("Ignore it", None)])
def test_a_plate_is_asked_about(user, tmp_path, answer, batch):
    pane = start(user, tmp_path, Plate=["A"] * 30 + ["B"] * 30)
    assert user.study.preview.cohort is None and not pane.problem.isVisible()
    press(user, answer)
    assert getattr(user.study.preview.cohort.batch, "name", None) == batch
    assert not pane.questions.isVisible()


def test_the_selected_variable_is_drawn_by_outcome(user, tmp_path):
    select(user, start(user, tmp_path).variables, "<b>x</b>")
    inspector = user.pane.tabs.page("Variables").inspector
    figure = inspector.figure.canvas.figure
    assert figure.title == "<b>x</b> by case" and [layer.label for layer in figure.layers] == ["no", "yes"]
    press(user, "Box plot")
    medians = inspector.figure.canvas.figure.numbers.fields[3].cells
    assert medians[1] == pytest.approx(np.median(study_columns()["<b>x</b>"][::3]))


def test_codes_become_a_category_with_a_reference_and_numbers_again(user, tmp_path):
    select(user, start(user, tmp_path).variables, "site")
    inspector = user.pane.tabs.page("Variables").inspector

    def terms():
        return [term.name for term in user.study.preview.preprocessor.terms if term.column == "site"]

    pick(user, inspector.kind, "Category")
    pick(user, inspector.reference, "3")
    assert terms() == ["site: 1", "site: 2"]
    pick(user, inspector.kind, "Number")
    assert terms() == ["site"]


def test_a_marker_is_paired_with_its_gold_standard_or_given_a_variance(user, tmp_path):
    table = start(user, tmp_path).variables
    inspector = user.pane.tabs.page("Variables").inspector
    select(user, table, "CRP")
    press(user, "Measurement error…")
    pick(user, inspector.gold, "CRP")
    assert user.study.recipe.design.gold == {} and inspector.problem.isVisible()
    pick(user, inspector.gold, "CRP gold")
    assert user.study.preview.preprocessor.gold.columns == ("CRP gold",)
    select(user, table, "BMI")
    press(user, "Measurement error…")
    enter(user, inspector.variance, "-1")
    assert user.study.recipe.design.error_variances == {} and "above 0" in inspector.problem.text
    enter(user, inspector.variance, "0.25")
    assert user.study.recipe.design.error_variances == {"BMI": 0.25}
    enter(user, inspector.variance, "")
    select(user, table, "CRP")
    pick(user, inspector.gold, "No other")
    assert user.study.recipe.design.error_variances == user.study.recipe.design.gold == {}


def test_cells_that_are_not_measured_have_a_sign_and_a_colour(user, tmp_path):
    start(user, tmp_path)
    page = open_tab(user, "Cells")
    pick(user, page.finder, "IL6")
    cells = [page.model.index(row, 7) for row in range(4)]
    assert [cell.data() for cell in cells[:3]] == ["<0.2", ">90", "–"]
    assert cells[0].data(Qt.ItemDataRole.AccessibleTextRole) == "Below the limit: <0.2"
    image = page.grid.viewport().grab().toImage()
    assert len({image.pixel(page.grid.visualRect(cell).topLeft() + QPoint(4, 4)) for cell in cells}) == 4
    for _ in range(2):
        user.qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    assert cells[0].data() == ">90" and page.model.index(0, 0).data() == "S001"
    assert page.model.headerData(0, Qt.Orientation.Vertical) == "2"


def test_every_tab_can_be_worked_by_keyboard(user):
    user.open_example("multiplex")
    for title, _, _ in PAGES:
        assert user.pane.tabs.page(title).isVisible()
        assert_keyboard_reaches_everything(user)
        user.qtbot.keyClick(user.pane.tabs.bar, Qt.Key.Key_Right)
        user.settle()


def test_the_one_control_level_is_offered_as_the_reference(user, tmp_path):
    pane = start(user, tmp_path, "tumour", tumour=["Lung", "Normal", "Ovary"] * (ROWS // 3))
    assert user.study.preview.cohort is None
    pick(user, pane.outcome.event_level, "Ovary")
    assert (user.study.preview.cohort.target.event, user.study.preview.cohort.target.reference) == (
        "Ovary",
        "Normal",
    )


def test_another_file_opens_on_its_variables(user, tmp_path):
    start(user, tmp_path)
    open_tab(user, "Join")
    user.drop(write_table(tmp_path / "other.csv", study_columns()))
    assert user.pane.tabs.current == "Variables"


def test_no_role_is_cut_short_beside_a_long_name(user, tmp_path):
    user.window.resize(1216, 684)
    copy = [f"group {each}" for each in study_columns()["case"]]
    table = start(user, tmp_path, **{"A very long name " * 5: copy}).variables
    role = table.model.text(table.model.rowCount() - 1, 3)
    assert role == "Ignored: tells the outcome"
    assert table.fontMetrics().horizontalAdvance(role) + 20 < table.grid.columnWidth(3)
