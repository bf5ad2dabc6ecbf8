"""The exports of a real analysis: users' names stay as typed, and no subject has a row."""

import csv
import re
from html import unescape

import docx
import msgspec
import openpyxl
import pytest

from engine.cohort.design import Design, Outcome
from engine.export.image import save_figure
from engine.export.text import save_csv, table_as_html
from engine.export.word import write_report
from engine.export.workbook import write_workbook
from engine.recipe import Recipe, Validation
from engine.report.blocks.figure import Figure
from engine.report.model.pages import model_section
from engine.report.paper.checklists import CHECKLISTS
from engine.report.paper.methods_text import methods_text
from engine.report.paper.settings import settings_section
from engine.report.paper.summary import summary_section
from engine.report.sections import workbook_sections
from engine.report.selection.coefficients import coefficient_table
from tests.engine.prediction import studies
from tests.engine.prediction.studies import NAMES

ROWS = 400


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    recipe = studies.recipe(methods=["lasso", "corrected-lasso"], enabled=True)
    return studies.analysed(tmp_path_factory.mktemp("study"), recipe, studies.subjects(ROWS))


def assert_no_subjects(text):
    assert "S0-0" not in text
    assert sum(row["Score"][:-1] in text for row in studies.subjects(ROWS)) == 0


def test_the_workbook(results, tmp_path):
    write_workbook(results, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    cells = {sheet.title: [cell for row in sheet for cell in row if cell.value is not None] for sheet in book}
    for title in ("Lasso", "Marker values", "Model", "Calculator", "Nomogram points"):
        texts = [cell.value for cell in cells[title] if cell.data_type == "s"]
        assert all(any(name in text for text in texts) for name in NAMES), title
    formulas = [(title, cell.value) for title in cells for cell in cells[title] if cell.data_type == "f"]
    assert {title for title, _ in formulas} == {"Calculator"}
    assert not any(name in formula for _, formula in formulas for name in (*NAMES, "=2+2"))
    assert "Methods text" in cells and max(sheet.max_row for sheet in book) < ROWS
    assert_no_subjects(" ".join(str(cell.value) for each in cells.values() for cell in each))


def test_the_word_report(results, tmp_path):
    write_report(results, tmp_path / "a.docx")
    report = docx.Document(tmp_path / "a.docx")
    firsts = [" ".join(row.cells[0].text for row in table.rows) for table in report.tables]
    # The people and the markers are described apart, and between them name each predictor once.
    described = [text for text in firsts if "Characteristic" in text]
    assert [sum(name in text for text in described) for name in NAMES] == [1] * len(NAMES)
    assert sum(all(name in text for name in NAMES) for text in (*firsts, " ".join(described))) >= 4
    *others, checklist = report.tables
    items = [line.partition(" |")[0] for line in CHECKLISTS["TRIPOD+AI"].items.strip().splitlines()]
    assert [row.cells[0].text for row in checklist.rows] == ["Item", *items]
    assert max(len(table.rows) for table in others) < 30
    headings = [each.text for each in report.paragraphs if each.style.name == "Heading 1"]
    assert headings[:3] == ["Abstract", "Introduction", "Methods"] and "References" in headings
    assert_no_subjects(report.element.xml)


def test_every_figure_that_names_markers(results, tmp_path):
    sections = (*workbook_sections(results), model_section(results, "lasso"))
    figures = {block.key: block for s in sections for block in s.blocks if isinstance(block, Figure)}
    checked = set()
    for key, figure in figures.items():
        named = " ".join(
            [figure.title, figure.x.label, *figure.y.names, *(layer.label for layer in figure.layers)]
        )
        if names := [name for name in NAMES if name in named]:
            save_figure(figure, tmp_path / "a.svg")
            drawn = unescape(
                " ".join(re.findall(r">([^<]*)</text>", (tmp_path / "a.svg").read_text("utf-8")))
            )
            assert all(name in drawn for name in names), key
            checked |= {key} if len(names) == len(NAMES) else set()
    assert checked >= {"nomogram", "coefficients", "comparison"}


def test_a_table_as_csv_and_on_the_clipboard(results, tmp_path):
    table = coefficient_table(results, results.methods["lasso"])
    save_csv(table, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as stream:
        saved = {row[0].removeprefix("'").partition(": ")[0] for row in csv.reader(stream)}
    copied = {
        unescape(text).partition(": ")[0] for text in re.findall(r">([^<]*)</td>", table_as_html(table))
    }
    assert set(NAMES) <= saved & copied


def prose(results):
    return " ".join(paragraph.text for paragraph in methods_text(results).paragraphs)


def test_the_methods_text_cites_each_reference_in_order(results):
    cited = list(dict.fromkeys(re.findall(r"\[(\d+)\]", prose(results))))
    references = [each.text for each in methods_text(results).references]
    assert cited == [text.partition(".")[0] for text in references]
    number = re.search(r"ComBat \[(\d+)\]", prose(results))[1]
    assert "Johnson" in references[int(number) - 1]


def test_the_methods_text_says_only_what_was_run(results, tmp_path):
    assert all(text in prose(results) for text in ("nested 3-fold", "4 batches", "lowest error", "seed 0"))
    changed = prose(results.with_choice("lasso", 0.05).with_threshold(0.2))
    assert all(text in changed for text in ("picked by hand", "Not validated: Lasso", "20%, was set by hand"))
    recipe = studies.recipe("Score", plate="ignored")
    published = msgspec.structs.replace(recipe.methods[0], options={"as_published": "vasquez2016"})
    plain = prose(studies.analysed(tmp_path, msgspec.structs.replace(recipe, methods=(published,))))
    assert all(
        text in plain for text in ("linear regression", "was not validated", "as published by Vasquez")
    )
    assert not any(text in plain for text in ("ComBat", "nested", "AUC"))


def test_the_printed_recipe_is_short_and_complete(results):
    text = settings_section(results).blocks[-1].text
    assert msgspec.json.decode(text, type=Recipe) == results.recipe
    assert "null" not in text and "tuning" not in text


def test_the_methods_text_names_the_logged_markers_and_what_tuning_chose(tmp_path):
    results = studies.analysed(tmp_path, studies.recipe(methods=["elastic-net"]))
    grid = results.methods["elastic-net"].fit.evidence[0]
    assert f"(α) = {grid.settings[grid.best, 0]:g}." in prose(results)
    logged = re.search(r"log2 transformation was applied to (.*?), to reduce", prose(results))[1]
    assert studies.LOGGED in logged and studies.PLAIN not in logged


def test_the_summary_names_a_category_once_and_has_no_empty_column(tmp_path):
    rows = [
        {"Smoking": row[studies.CATEGORY], "Asthma": "yes" if row["Status"] == "ill" else "no"}
        | {"Sample ID": row["Sample ID"], "Site": row["Plate"]}
        for row in studies.subjects()
    ]
    recipe = Recipe(design=Design(outcome=Outcome(column="Asthma")), validation=Validation(enabled=False))
    _, _, _, finding, table, *_ = summary_section(studies.analysed(tmp_path, recipe, rows)).blocks
    assert re.search(r"is Smoking, where \S+ vs .+ goes with \w+ odds of", finding.text)
    assert [field.header for field in table.fields] == ["Marker", "Odds ratio", "Per", "Confidence"]
