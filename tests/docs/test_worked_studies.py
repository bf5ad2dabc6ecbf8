"""The guide's examples, run as it says, against what it quotes from them."""

import re
import shlex
import shutil

import pytest
from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.cohort.examples import EXAMPLES
from engine.commands.description import described
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.methods.catalogue import COMPARE, FIND, TEST
from engine.methods.choice import MethodChoice
from engine.project.file import open_project
from engine.recipe import Recipe, Validation
from engine.report.blocks.table import Table
from engine.report.sections import TABS
from engine.runtime.job import Job
from main import main
from tests.docs.pages import PAGES, ROOT, indented

# Another processor may round the other way.
LAST_DIGITS_OFF = 0.6


def worked(page, example_id, methods, validation=None, **design):
    """The trees change no other number, and no page quotes them."""
    example = next(each for each in EXAMPLES if each.id == example_id)
    settings = Validation(trees=False, **validation or {})
    recipe = Recipe(design=replace(example.design, **design), methods=methods, validation=settings)
    return Worked(page, run_analysis(read_dataset(example.path, Reading(), Job()), recipe, Job()))


class Worked:
    """One page with its run."""

    def __init__(self, page, results):
        text = " ".join(PAGES[ROOT / f"docs/guide/{page}.md"].split())
        example = next(each for each in EXAMPLES if each.path.name == results.cohort.dataset.name)
        assert f"**{example.title}**" in text
        self.text = self.unchecked = re.sub(r"\]\([^)]+\)|[*\[]", "", text)
        self.results = results
        self.summary = described(self.results, [])
        self.methods = self.summary["methods"]
        self.primary = self.methods[self.results.primary_id]
        self._parts = {}

    def table(self, tab, part, method_id=None, place=0):
        """As the window has it: each row by its first cell, and each cell by its header."""
        key = tab, method_id or self.results.primary_id
        if key not in self._parts:
            self._parts[key] = next(each for each in TABS if each.title == tab).shown(self.results, key[1])
        section = next(each for each in self._parts[key] if each.title == part)
        fields = [each for each in section.blocks if isinstance(each, Table)][place].fields
        return {
            name: {field.header: field.cells[row] for field in fields}
            for row, name in enumerate(fields[0].cells)
        }

    def says(self, words, *values):
        """Each # in `words` is a number in the page."""
        found = re.search(r"(\d+(?:\.\d+)?)".join(map(re.escape, words.split("#"))), self.text)
        assert found, words
        for written, value in zip(found.groups(), values, strict=True):
            last_digit = 10.0 ** -len(written.partition(".")[2])
            assert float(written) == pytest.approx(value, abs=LAST_DIGITS_OFF * last_digit), found[0]
        self.unchecked = self.unchecked.replace(found[0], "")

    def quotes_nothing_else(self):
        assert re.findall(r"(?<![<\d])(?:\d+\.\d+|\d+%(?! CI))", self.unchecked) == []


def interval(numbers, key):
    return numbers[key], numbers[f"{key}_low"], numbers[f"{key}_high"]


def with_interval(row, header):
    return row[header], row["95% CI from"], row["95% CI to"]


def confirmed(study):
    return {
        name for name, row in study.table("Selection", "Confidence").items() if row["Note"] == "Confirmed"
    }


def kept(study, method_id):
    return {
        name for name, row in study.table("Selection", "Markers", method_id).items() if row["Confidence"] > 0
    }


def test_the_readmes_command_gives_the_tutorials_numbers(tmp_path, monkeypatch, blank_figures):
    (command,) = (line for line in indented(PAGES[ROOT / "README.md"]) if line.startswith("lariat "))
    shutil.copytree(ROOT / "resources/examples", tmp_path / "resources/examples")
    monkeypatch.chdir(tmp_path)
    assert main([*shlex.split(command)[1:], "--out", "study.lariat"]) == 0
    assert (tmp_path / "results.xlsx").is_file()
    study = Worked("tutorial", open_project("study.lariat").results)
    numbers, markers = study.primary["validation"], len(study.results.cohort.predictors)
    study.says("# people, # of them", study.summary["rows"], study.summary["events"])
    study.says("with # candidate markers", markers)
    chosen = {study.results.terms[index].column for index in study.results.methods["lasso"].model.selected}
    study.says("kept # of the # markers", len(chosen), markers)
    study.says("# markers are sure enough to be marked Confirmed: tau, VEGF and Cystatin_C", 3)
    assert confirmed(study) == {"tau", "VEGF", "Cystatin_C"}
    study.says("an AUC of # (95% CI # to #)", *interval(numbers, "auc"))
    study.says("higher risk #% of the time", 100 * numbers["auc"])
    study.says("Apparent one, #,", numbers["apparent_auc"])
    study.quotes_nothing_else()


def test_finding_markers():
    study = worked("find-markers", "survival", FIND.methods, comparators=("NT-proBNP (ng/L)",))
    numbers, scores = study.primary["validation"], study.table("Validation", "All methods")
    study.says("# patients, of whom # died", study.summary["rows"], study.summary["events"])
    study.says("C-index is # (95% CI # to #)", *interval(numbers, "c_index"))
    study.says("reach only #,", next(row for name, row in scores.items() if "alone" in name)["C-index"])
    study.says("markers add # (95% CI # to #)", *interval(numbers, "gain_over_covariates"))
    rival = study.table("Validation", "Comparators")["NT-proBNP"]
    study.says("alone reaches #.", rival["Its C-index"])
    study.says("better by # (95% CI # to #)", *with_interval(rival, "Difference"))
    lasso, panel = ({name.split(":")[0] for name in kept(study, each.id)} for each in FIND.methods)
    study.says("kept # markers, but only # are", len(lasso), len(panel))
    assert confirmed(study) == panel == {"NT-proBNP", "sST2", "hs-TnT", "Transthyretin", "NYHA class"}
    assert "Cystatin C" in lasso
    study.says("Its C-index is # too", scores["Bayesian panel"]["C-index"])
    effects = study.table("Selection", "Markers", "bayesian-panel")
    study.says("hazard ratio of # per doubling", effects["NT-proBNP"]["Hazard ratio"])
    assert effects["Transthyretin"]["Hazard ratio"] < 1
    low, _, high = (100 * row["Observed risk"] for row in study.table("Validation", "Risk groups").values())
    study.says(
        "By # years, #% of the low-risk group had died, against #%", study.summary["horizon"], low, high
    )
    study.quotes_nothing_else()


def test_a_small_panel():
    methods, fixed = (
        (MethodChoice("best-panel", {"size": 3}),),
        {"threshold": "specificity", "specificity": 0.95},
    )
    study = worked("small-panel", "wisconsin", methods, fixed, comparators=("worst radius",))
    study.says("# masses, of which # were", study.summary["rows"], study.summary["events"])
    study.says("keep the #% that appears", 100 * fixed["specificity"])
    for size, row in list(study.table("Selection", "Sizes").items())[:4]:
        study.says(f"| {size} | {row['Marker added']} | # |", row["Validated AUC"])
        assert bool(row["Chosen"]) == (size == 3)
    rival = study.table("Validation", "Comparators", place=1)["worst radius"]
    found = study.primary["validation"]["sensitivity"], rival["Sensitivity"]
    study.says("finds #% of the cancers, and worst radius alone finds #%", *(100 * each for each in found))
    assert not confirmed(study)
    assert study.table("Selection", "Markers")["worst texture"]["Note"] == "Or mean texture"
    again = study.table("Validation", "Stability")
    assert again["worst perimeter"]["Best panel"] == 1 and again["worst smoothness"]["Best panel"] < 0.5
    study.says("own validated AUC of #,", study.primary["points_score"]["auc"])
    study.quotes_nothing_else()


def test_a_specified_model():
    named = "CRP (mg/L)", "Leptin (ng/mL)", "Adiponectin (mg/L)", "IL-6 (pg/mL)"
    study = worked("specified-model", "multiplex", TEST.methods, only=named)
    rows, events, effects = (
        study.summary["rows"],
        study.summary["events"],
        study.table("Selection", "Markers"),
    )
    study.says("# people who are overweight or obese with # of", events, rows - events)
    for name in (each.split()[0] for each in named):
        assert effects[name]["Per"] == "doubling"
        study.says(f"| {name} | # | # to # |", *with_interval(effects[name], "Odds ratio"))
    study.says("has # times the odds", effects["Leptin"]["Odds ratio"])
    study.says("its p-value is #.", effects["IL-6"]["p"])
    study.says(
        "of only #, against #", *(row["AUC"] for row in study.table("Validation", "All methods").values())
    )
    study.quotes_nothing_else()


def test_comparing_methods():
    """The page quotes so few digits that the first repeat of the validation is enough."""
    study = worked("compare-methods", "efron", COMPARE.methods, {"repeats": 1})
    numbers, panels = study.primary["validation"], [set(each["selected"]) for each in study.methods.values()]
    study.says("# measures from # patients", len(study.results.cohort.predictors), study.summary["rows"])
    study.says("R² is about #,", numbers["r2"])
    study.says("is about # points", numbers["rmse"])
    study.says("within # of that", 0.01)
    for row in study.table("Validation", "All methods", place=1).values():
        gain, low, high = with_interval(row, "Gain in R²")
        assert abs(gain) < 0.01 and low <= 0 <= high
    study.says("keeps # markers, and the Bayesian panel only #.", *map(len, panels[:2]))
    assert set.intersection(*panels) == {"bmi", "ltg", "map", "sex"}
    assert set.union(*panels) > {"tc", "ldl", "hdl", "tch"}
    assert set(study.table("Compare", "Consensus")) == {"bmi", "ltg", "map"}
    study.quotes_nothing_else()
