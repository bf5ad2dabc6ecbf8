"""The equation, the nomogram, the calculator and `lariat predict` are each worked out as a reader would."""

import csv
import math
import re
import shutil
import subprocess
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.data.read import read_pasted
from engine.export.sheets.calculator import Calculator
from engine.export.workbook import write_sections
from engine.methods.points import points_score
from engine.prediction.equation import equation_of
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.preprocess.decisions import decision_for
from engine.preprocess.limits import Limits
from engine.preprocess.logarithm import Logarithm
from engine.preprocess.plan import Plan
from engine.project.file import save_project
from engine.recipe import Validation
from engine.report.model.pages import model_section
from main import main
from tests.engine.check.studies import Study
from tests.engine.prediction import studies
from tests.engine.prediction.studies import CATEGORY, LIMITED, LOGGED, NAMES, PLAIN, SPLIT

TYPED = [
    dict.fromkeys(NAMES, ""),
    {LOGGED: "", LIMITED: "<0.2", CATEGORY: "unheard of"},
    {LOGGED: "<LOD", LIMITED: ">5000", CATEGORY: " NEVER ", SPLIT: ""},
    {LOGGED: "-99", LIMITED: "low", CATEGORY: "=2+2", SPLIT: "< 0.1"},
    {LOGGED: "0", LIMITED: "OOR >", CATEGORY: "abc", PLAIN: "NA"},
    {LOGGED: "9000", LIMITED: "bdl", CATEGORY: "a*", PLAIN: "***"},
    {LOGGED: "-2", CATEGORY: "", PLAIN: "≥90"},
    {},
]
RECIPES = {
    "binary": studies.recipe(),
    "continuous": studies.recipe("Score"),
    "corrected, at a target prevalence": studies.recipe(methods=["corrected-lasso"], prevalence=0.05),
    "time to event": studies.recipe("Vital"),
    "corrected time to event": studies.recipe("Vital", ["corrected-lasso"], horizon=18),
    "split at a measured value": replace(studies.recipe(plate="ignored"), seed=1),
}


@pytest.fixture(scope="module", params=RECIPES)
def case(request, tmp_path_factory):
    """Results, raw rows, and what `lariat predict` makes of them."""
    folder = tmp_path_factory.mktemp("agreement")
    recipe, training = RECIPES[request.param], studies.subjects(241)
    results = studies.analysed(
        folder, recipe, studies.followed(training) if recipe.design.outcome.time else training
    )
    equation = equation_of(predictor_for(results))
    assert set(NAMES) <= {each.name for each in equation.inputs}
    cut = next(each.cut for each in equation.inputs if each.name == SPLIT)
    changes = [*TYPED, {SPLIT: repr(cut)}]
    rows = [row | typed for row, typed in zip(studies.subjects(len(changes), 1), changes, strict=True)]
    save_project(folder / "p.lariat", results.cohort.dataset, results.recipe, results)
    studies.saved(rows, folder / "new.csv", without=("Plate", "Gold"))
    words = ["predict", folder / "p.lariat", folder / "new.csv", "--out", folder / "out.csv"]
    assert main(list(map(str, words))) == 0
    with (folder / "out.csv").open(encoding="utf-8-sig") as stream:
        predicted = [float(row[1]) for row in list(csv.reader(stream))[1:]]
    assert len(set(predicted)) == len(rows)
    return results, rows, predicted


def blocks_of(results):
    return model_section(results, results.finished[0][0].method.id).blocks


def kind_of(cell):
    if cell in ("", "NA", "***", "-99"):
        return "missing"
    if cell[0] == "<" or cell in ("low", "bdl"):
        return "below limit"
    return "above limit" if cell[0] in ">≥" or cell == "OOR >" else None


def on_its_scale(results, linear):
    if results.cohort.target.name == "cox":
        return 1 - math.exp(-math.exp(linear))
    return 1 / (1 + math.exp(-linear)) if results.cohort.target.name == "binomial" else linear


def term_value(term, row, table):
    by_header = {field.header: field.cells for field in table.fields}
    name = next(name for name in (*NAMES, "Noise") if name in term)
    first, cell = table.markers.index(name), row[name]
    if name == CATEGORY:
        level = cell.strip().lower()
        return term == f"[{name} is {level if level in studies.LEVELS else by_header['If missing'][first]}]"
    value = by_header[f"If {kind_of(cell)}"][first] if kind_of(cell) else float(cell)
    if isinstance(value, str):
        return int(value.removeprefix("Term is "))
    if term.startswith("log2(") and value <= 0:
        value = by_header["If zero or less"][first]
    if by_header["At least"][first] is not None:
        value = min(max(value, by_header["At least"][first]), by_header["At most"][first])
    if term.startswith("log2("):
        return math.log2(value)
    if split := re.fullmatch(r"\[.* (.) (\S+)\]", term):
        return value > float(split[2]) if split[1] == ">" else value >= float(split[2])
    return value


def test_the_written_equation_gives_the_predictions(case):
    results, rows, predicted = case
    _, table, written, *_ = blocks_of(results)
    first, *lines = written.text.replace("−", "-").split("\n")
    terms = [(float(number.replace(" ", "")), term) for number, term in (line.split(" × ") for line in lines)]
    for row, expected in zip(rows, predicted, strict=True):
        linear = float(first.removeprefix("LP = ")) + sum(
            b * term_value(term, row, table) for b, term in terms
        )
        assert on_its_scale(results, linear) == pytest.approx(expected, abs=1e-8)


def points_for(name, cell, scale, table):
    if name == CATEGORY:
        return scale.get(cell.strip().lower(), scale["Missing"])
    if kind_of(cell):
        return scale[kind_of(cell).capitalize()]
    term = table.fields[0].cells[table.markers.index(name)]
    if name == SPLIT:
        side = ">≥" if term_value(term, {name: cell}, table) else "<≤"
        return next(points for text, points in scale.items() if text[0] in side)
    ticks = [(text, points) for text, points in scale.items() if text[-1].isdigit()]
    (a, low), (b, high) = ((term_value(term, {name: text}, table), at) for text, at in (ticks[0], ticks[-1]))
    return low + (high - low) * (term_value(term, {name: cell}, table) - a) / (b - a)


def test_the_nomograms_points_give_the_predictions(case):
    results, rows, predicted = case
    _, table, *_, nomogram = blocks_of(results)
    scales = {}
    for name, text, points in zip(*(field.cells for field in nomogram.numbers.fields), strict=True):
        scales.setdefault(name, {})[text] = points
    base, per_point = map(
        float, re.search(r"LP = (\S+) \+ (\S+) × total", nomogram.numbers.footnote).groups()
    )
    for row, expected in zip(rows, predicted, strict=True):
        total = sum(points_for(name, row[name], scale, table) for name, scale in scales.items())
        assert on_its_scale(results, base + per_point * total) == pytest.approx(expected, abs=1e-8)

    # The drawing puts each text where the table does, and each prediction under its total.
    drawn = {name: [] for name in nomogram.y.names}
    for label in nomogram.labels:
        drawn[nomogram.y.names[round(label.y)]].append(label)
    for name, scale in scales.items():
        assert len(drawn[name]) >= 2
        assert all(label.x == pytest.approx(scale[label.text], abs=1e-8) for label in drawn[name])
    *_, totals, answers = drawn.values()
    line = np.polyfit([label.x for label in totals], [float(label.text) for label in totals], 1)
    assert len(answers) >= 3
    for label in answers:
        shown = float(label.text[:-1]) / 100 if label.text.endswith("%") else float(label.text)
        assert on_its_scale(results, base + per_point * np.polyval(line, label.x)) == pytest.approx(
            shown, abs=1e-8
        )


def typed_into(blank, path, sheets):
    """Edits the XML, so that the formulas reach LibreOffice as Lariat wrote them, but with no saved values."""
    with zipfile.ZipFile(blank) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name).decode()
            if sheet := re.fullmatch(r"xl/worksheets/sheet(\d+).xml", name):
                content = re.sub(r"</f><v>[^<]*</v>", "</f>", content)
                for address, cell in sheets[int(sheet[1]) - 1].items():
                    text = f' t="inlineStr"><is><t xml:space="preserve">{escape(str(cell))}</t></is>'
                    filled = f'<c r="{address}"{text if isinstance(cell, str) else f"><v>{cell!r}</v>"}</c>'
                    content, count = re.subn(f'<c r="{address}" s="\\d+"/>', filled, content)
                    assert count == 1
            target.writestr(name, content)


def as_excel_takes(cell):
    return float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell


def recalculated(results, rows, tmp_path):
    """The blank sheet, a recalculated one for each row, and the answer's address."""
    calculator = Calculator("Calculator", (), equation_of(predictor_for(results)))
    write_sections([calculator] * len(rows), tmp_path / "blank.xlsx")
    blank = openpyxl.load_workbook(tmp_path / "blank.xlsx", data_only=True).worksheets[0]
    entries = {
        row[0].value: row[1].coordinate for row in blank.iter_rows(max_col=2) if row[0].value in rows[0]
    }
    answer = next(
        row[1].coordinate
        for row in blank.iter_rows(max_col=2)
        if str(row[0].value).startswith(("Predicted", "Risk by"))
    )
    sheets = [{at: row[name] for name, at in entries.items() if row.get(name, "") != ""} for row in rows]
    typed_into(tmp_path / "blank.xlsx", tmp_path / "typed.xlsx", sheets)
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "typed.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    return blank, openpyxl.load_workbook(tmp_path / "out/typed.xlsx", data_only=True).worksheets, answer


needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


@needs_office
def test_the_calculator_agrees_on_inner_limits_a_common_limit_genotypes_and_a_logged_outcome(tmp_path):
    random = np.random.default_rng(4)
    z, level = random.normal(size=(2, 400)), random.integers(3, size=400)
    logs = z[0] + z[1] + (level == 2) + 0.5 * random.normal(size=400)
    amount, limit = np.exp(1 + z[0]).round(2), np.where(logs + random.normal(size=400) > 0, 2.5, 1.0)
    cells = pd.DataFrame(
        {
            "IL6": np.where(amount < limit, np.char.add("<", limit.astype(str)), amount.astype(str)),
            "eGFR": (75 + 15 * z[1]).round(),
            "Type": np.array(["bb", "Bb", "BB"])[level],
            "Y": np.exp(logs).round(4),
        }
    )
    results = Study(cells, "Y").results(Validation(enabled=False))
    assert results.recipe.design.outcome.log and results.preprocessor.step(Limits).common[0, 0] == 2.5
    typed = [("1.5", ">60", "BB"), ("<2.5", "<60", "Bb"), ("<9", "≥90", "bb"), ("4", "9000", "Bb")]
    new = read_pasted("\n".join("\t".join(row) for row in [("IL6", "eGFR", "Type"), *typed]))
    predicted = score(predictor_for(results), new).predictions
    rows = [dict(zip(cells, map(as_excel_takes, row), strict=False)) for row in typed]
    _, sheets, answer = recalculated(results, rows, tmp_path)
    assert [sheet[answer].value for sheet in sheets] == pytest.approx(predicted.tolist(), rel=1e-8)


@needs_office
def test_the_calculator_and_the_nomogram_follow_a_curved_effect(tmp_path):
    random = np.random.default_rng(5)
    z = random.normal(size=(2, 300))
    cells = pd.DataFrame({"IL6": np.exp(z[0] - 2).round(4), "Na": (140 + 4 * z[1]).round(1)})
    cells["Cl"], cells["K"] = (100 + z[1] + random.normal(size=(2, 300))).round(1)
    cells["Y"] = np.maximum(z[0], 0) + np.abs(z[1]) + cells["Cl"] + cells["K"] + random.normal(size=300)
    plain = Study(cells, "Y").results(Validation(enabled=False))
    results = run_analysis(plain.cohort.dataset, replace(plain.recipe, preprocessing=Plan(curves=True)))
    typed = [
        ("0.02", "132", "99", "98"),
        ("0.9", "148", "", "101"),
        ("", "140", "100", ""),
        ("1", "", "", "102"),
    ]
    typed += [("1", "", "101", "102"), ("1", "", "", "")]
    predicted = score(
        predictor_for(results), read_pasted("IL6\tNa\tCl\tK\n" + "\n".join(map("\t".join, typed)))
    ).predictions
    _, sheets, answer = recalculated(
        results, [dict(zip(cells, map(as_excel_takes, row), strict=False)) for row in typed], tmp_path
    )
    assert [sheet[answer].value for sheet in sheets] == pytest.approx(predicted.tolist(), rel=1e-8)
    nomogram = next(block for block in blocks_of(results) if getattr(block, "key", "") == "nomogram")
    points = {
        (name, text): at
        for name, text, at in zip(*(field.cells for field in nomogram.numbers.fields), strict=True)
    }
    assert points["Na", "132"] > points["Na", "138"] and points["Na", "148"] > points["Na", "142"]
    assert [name.split()[1] for name in nomogram.y.names if name.startswith("Na")] == ["up", "from"]
    assert "max(Na − 1" in blocks_of(results)[2].text
    dots = nomogram.layers[-1]
    assert sorted(dots.markers) == sorted(set(nomogram.numbers.markers))
    assert "use only the one" in nomogram.caption


def test_a_logged_count_with_zeros_can_be_read_at_zero():
    random = np.random.default_rng(6)
    nodes = np.floor(np.exp(random.normal(0, 1.4, 400)))
    cells = pd.DataFrame({"Nodes": nodes, "Na": random.normal(140, 4, 400).round(1)})
    cells["Y"] = np.log2(np.maximum(nodes, 0.5)) + random.normal(size=400)
    results = Study(cells, "Y").results(Validation(enabled=False))
    assert decision_for(results.preprocessor, "Nodes").steps[0][0] == "log2, with 0 as 0.5"
    said = results.preprocessor.step(Logarithm).sentences(results.preprocessor, str)
    assert "Zeros in Nodes were first set to half the smallest positive value." in said
    nomogram = next(block for block in blocks_of(results) if getattr(block, "key", "") == "nomogram")
    names, texts, points = (field.cells for field in nomogram.numbers.fields)
    own = {text: at for name, text, at in zip(names, texts, points, strict=True) if name == "Nodes"}
    assert own["0"] == 0 and own["2"] == pytest.approx(2 * own["1"]) and "0.5" not in own


@pytest.mark.parametrize("likeness", [0, 0.7])
def test_a_missing_value_in_a_u_gets_the_mean_prediction_of_the_values_that_it_could_have(likeness):
    random = np.random.default_rng(6)
    z, noise, error = random.normal(size=(3, 2000))
    cells = pd.DataFrame(
        {"Na": 140 + 4 * z, "Cl": 100 + likeness * z + (1 - likeness**2) ** 0.5 * noise}
    ).round(2)
    cells["Y"] = 3 * np.abs(z) + 0.5 * error
    cells.loc[:299, "Na"] = np.nan
    plain = Study(cells, "Y").results(Validation(enabled=False))
    results = run_analysis(plain.cohort.dataset, replace(plain.recipe, preprocessing=Plan(curves=True)))
    predicted = score(predictor_for(results), read_pasted("Na\tCl\n140\t100\n\t100\n\t102")).predictions
    means = [0, *(3 * np.abs(likeness * cl + (1 - likeness**2) ** 0.5 * noise).mean() for cl in (0, 2))]
    assert predicted.tolist() == pytest.approx(means, abs=0.25, rel=0.1)

    points = points_score(results.methods["lasso"].model, results.sample, results.preprocessor)
    X = results.sample.columns.T
    by_points = points.model.linear_predictor(points.totals(X))
    assert by_points[:300].mean() == pytest.approx(cells["Y"][:300].mean(), abs=0.8)


@needs_office
def test_the_recalculated_calculator_gives_the_predictions(case, tmp_path):
    results, rows, predicted = case
    typed = [{name: as_excel_takes(cell) for name, cell in row.items()} for row in rows]
    # A scored file takes an unknown level for missing, but one person's is a slip.
    known = [
        row | {CATEGORY: ""} if row[CATEGORY].strip().lower() not in studies.LEVELS else row for row in typed
    ]
    slips = [{PLAIN: "ND"}, *({CATEGORY: text} for text in ("unheard of", "?*"))]
    blank, sheets, answer = recalculated(results, [*known, rows[-2], *slips, {LOGGED: 1e9}, {}], tmp_path)
    filled, (*unread, wild, empty) = sheets[: len(known) + 1], sheets[len(known) + 1 :]
    assert [sheet[answer].value for sheet in filled] == pytest.approx([*predicted, predicted[-2]], abs=1e-8)
    assert [sheet[answer].value for sheet in unread] == ["Check the values"] * len(slips)
    assert "Check its units" in wild[answer].offset(column=1).value
    (used,) = (row[4].value for row in wild.iter_rows() if row[0].value == LOGGED)
    assert 0 < used < 1e6
    for row in blank.iter_rows():
        for cell in row:
            assert (cell.value or "") == pytest.approx(empty[cell.coordinate].value or "", abs=1e-10)


def test_the_calculator_keeps_the_decimals_of_a_marker_that_is_typically_zero(tmp_path):
    change = np.arange(-30, 31) / 50
    cells = pd.DataFrame({"Change": change, "Outcome": change + np.random.default_rng(0).normal(0, 0.1, 61)})
    cells.sample(frac=1, random_state=0).to_csv(tmp_path / "study.csv", index=False)
    out = tmp_path / "results.xlsx"
    assert (
        main(
            [
                "run",
                str(tmp_path / "study.csv"),
                "--outcome",
                "Outcome",
                "--accept-suggestions",
                "--out",
                str(out),
            ]
        )
        == 0
    )
    sheet = openpyxl.load_workbook(out, data_only=True)["Calculator"]
    ((used, term),) = (row[4:6] for row in sheet.iter_rows() if row[0].value == "Change")
    assert used.value == term.value == 0
    assert used.number_format.endswith("0.000") and term.number_format.endswith("0.000")
