"""The Dataset pane: questions, marks, the import dialog and joins."""

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from engine.cohort.design import Design
from engine.data.dataset import Status
from engine.data.declarations import declared
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.preprocess.plan import Plan
from gui.files.importer import open_importer
from tests.gui.test_dataset import (
    ROWS,
    click_row,
    enter,
    open_tab,
    pick,
    press,
    select,
    start,
    study_columns,
    write_table,
)
from tests.gui.user import LEFT


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as workbook:
        for name, columns in sheets.items():
            sheet = workbook.add_worksheet(name)
            for position, (header, cells) in enumerate(columns.items()):
                sheet.write_column(0, position, [header, *cells])
    return path


def some_columns(*names):
    return {name: study_columns()[name] for name in names}


def names(user):
    return [column.name for column in user.study.dataset.columns]


def importer(user, source=None):
    if source is None:
        user.click(user.pane.import_button)
    else:
        open_importer(user.window, user.study, source, Reading())
    user.settle()
    return QApplication.activeModalWidget()


def choose(user, picker, text):
    """By typing, which needs no popup."""
    assert picker.isVisible()
    user.qtbot.keyClicks(picker, text)
    user.settle()
    assert picker.currentText().startswith(text)


def read(user, dialog):
    user.click(dialog.read_button)
    user.settle()
    user.come_back()


def test_a_question_is_answered_inline_and_the_answer_can_be_taken_back(user, tmp_path):
    start(user, tmp_path, TNF=["ND", *np.random.default_rng(1).lognormal(size=ROWS - 1).round(2)])
    assert user.study.preview.cohort is None and not user.pane.problem.isVisible()
    press(user, "Below the limit")
    assert user.study.preview.cohort.dataset.column("TNF").status[0] == Status.BELOW_LIMIT
    page = open_tab(user, "Marks and codes")
    click_row(user, page.table, 0)
    assert (page.text.text(), page.meaning.currentText()) == ("ND", "Below the limit")
    press(user, "Remove the selected")
    assert len(user.study.dataset.questions) == 1


def test_an_offer_is_in_sight_and_can_be_accepted(user, tmp_path):
    start(user, tmp_path, TNF=["*0.5"] * 10 + [*np.random.default_rng(1).lognormal(size=ROWS - 10).round(2)])
    press(user, "Read them as extrapolated numbers")
    assert user.study.dataset.column("TNF").status[0] == Status.EXTRAPOLATED


def test_a_code_is_declared_missing_in_one_column(user, tmp_path):
    start(user, tmp_path, visits=[3, 4, 5] * 20)
    page = open_tab(user, "Marks and codes")
    pick(user, page.column, "site")
    enter(user, page.text, "3")
    missing = [(user.study.dataset.column(n).status == Status.MISSING).sum() for n in ("site", "visits")]
    assert missing == [12, 0]
    pick(user, page.meaning, "Below")
    press(user, "Apply")
    assert "only be declared missing" in page.problem.text


def test_a_declaration_replaces_the_last_of_the_same_text():
    reading = declared(declared(Reading(), "nd", "below"), " N D", "missing")
    assert reading == Reading(marks={"N D": "missing"})
    with pytest.raises(Refusal, match="all columns"):
        declared(reading, "ND", "below", "IL6")


def test_a_click_on_a_row_number_sets_the_header_row(user, tmp_path):
    columns = some_columns("id", "case", "BMI")
    user.drop(write_table(tmp_path / "study.csv", columns, ";", above="Name;Group;Size\n"))
    dialog = importer(user)
    assert dialog.pickers["delimiter"].currentText() == "Semicolon (found)"
    numbers = dialog.grid.verticalHeader()
    user.qtbot.mouseClick(numbers.viewport(), LEFT, pos=QPoint(5, numbers.sectionPosition(1) + 8))
    user.settle()
    read(user, dialog)
    assert user.study.recipe.reading == Reading(header_row=2)
    assert names(user) == list(columns) and user.study.dataset.rows == ROWS


def test_the_encoding_shows_in_the_preview_and_escape_changes_nothing(user, tmp_path):
    (tmp_path / "study.csv").write_bytes("id,Белок\nA1,1\nA2,2\nA3,4\n".encode("cp1251"))
    dialog = importer(user, tmp_path / "study.csv")
    choose(user, dialog.pickers["encoding"], "Cyrillic")
    assert dialog.grid.model().index(0, 1).data() == "Белок"
    user.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    user.settle()
    assert user.study.dataset is None and QApplication.activeModalWidget() is None


def test_a_long_table_is_pivoted_as_it_is_opened(user, tmp_path):
    columns = {"who": ["A1", "A1", "A2", "A2"], "what": ["IL6", "CRP"] * 2, "amount": [1.5, 2.5, 3.5, 4.5]}
    dialog = importer(user, write_table(tmp_path / "long.csv", columns))
    user.click(dialog.is_long)
    user.settle()
    for picker, name in zip(dialog.pivot, columns, strict=True):
        assert not dialog.read_button.isEnabled()
        choose(user, picker, name)
    read(user, dialog)
    assert user.study.dataset.column("CRP").values.tolist() == [2.5, 4.5]


def test_settings_for_columns_that_are_gone_can_be_forgotten(user, tmp_path):
    sheets = {"First": some_columns("case", "BMI", "CRP", "site"), "Second": some_columns("case", "site")}
    user.drop(write_workbook(tmp_path / "study.xlsx", **sheets))
    pick(user, user.pane.outcome.column, "case")
    select(user, user.pane.variables, "BMI", "site")
    pick(user, user.pane.variables.role, "Always included")
    user.study.change(preprocessing=Plan().overriding(["CRP"], log=False))
    outcome = user.study.recipe.design.outcome
    dialog = importer(user)
    choose(user, dialog.pickers["sheet"], "Second")
    read(user, dialog)
    assert user.study.preview.absent == ("BMI", "CRP")
    press(user, "Forget those settings")
    assert user.study.recipe.design == Design(outcome=outcome, roles={"site": "always-included"})
    assert user.study.preview.preprocessor.plan == Plan()


def test_a_join_lists_unmatched_and_repeated_ids_first_and_can_be_undone(user, tmp_path):
    assay = some_columns("id", "CRP")
    assay["id"][1] = "S000"
    clinic = {"Patient ID": [*study_columns()["id"][:-1], "X9"], "case": study_columns()["case"]}
    user.drop(write_table(tmp_path / "assay.csv", assay))
    page = open_tab(user, "Join")
    user.click_button("Choose a file…")
    user.answer_dialog(write_table(tmp_path / "clinic.csv", clinic))
    user.settle()
    assert dict(zip(*(field.cells for field in page.remarks.model.table.fields), strict=True)) == {
        "S059": "Only in assay.csv, so left out",
        "S000": "2 times in assay.csv",
        "S001": "Only in clinic.csv, so left out",
        "X9": "Only in clinic.csv, so left out",
    }
    assert "59 rows" in page.summary.text()
    pick(user, page.key, "CRP")
    assert not page.confirm.isEnabled() and page.problem.isVisible()
    pick(user, page.key, "id")
    press(user, "Join")
    assert names(user) == ["id", "CRP", "case"] and user.study.dataset.rows == 59
    assert "S059" in page.notes.text() and user.study.recipe.reading.join.path == "clinic.csv"
    press(user, "Undo the join")
    assert names(user) == ["id", "CRP"]


def test_another_sheet_is_joined(user, tmp_path):
    sheets = {"Assay": some_columns("id", "CRP"), "Clinic": some_columns("id", "case")}
    user.drop(write_workbook(tmp_path / "study.xlsx", **sheets))
    page = open_tab(user, "Join")
    press(user, "Another sheet of this workbook")
    pick(user, page.sheet, "Clinic")
    press(user, "Join")
    assert names(user) == ["id", "CRP", "case"]


def test_a_sheet_and_a_file_are_stacked_and_one_is_removed(user, tmp_path):
    table = some_columns("id", "CRP")
    user.drop(write_workbook(tmp_path / "study.xlsx", First=table, Second=table))
    page = open_tab(user, "Stack")
    pick(user, page.sheet, "Second")
    user.click_button("Add a file…")
    user.answer_dialog(write_table(tmp_path / "third.csv", table))
    user.settle()
    assert user.study.dataset.column("Source").levels == ("study First", "study Second", "third")
    assert user.study.dataset.rows == 3 * ROWS and not page.sheet.isVisible()
    press(user, "Remove Second")
    assert user.study.dataset.column("Source").levels == ("study", "third")


def test_an_assay_export_leads_to_the_join(user, tmp_path):
    wells = "".join(f"{row},S{row:03},{'NaN' if row == 0 else row}\n" for row in range(ROWS))
    (tmp_path / "assay.csv").write_text(f"DataType:,Result\nLocation,Sample,IL6\n{wells}")
    user.drop(tmp_path / "assay.csv")
    press(user, "It is in another table")
    user.click_button("Choose a file…")
    user.answer_dialog(write_table(tmp_path / "clinic.csv", some_columns("id", "case")))
    user.settle()
    page = user.pane.tabs.page("Join")
    assert page.remarks.model.table.fields[0].cells == ["S000"] and "59 rows" in page.summary.text()
    press(user, "Join")
    assert user.study.dataset.rows == 59
