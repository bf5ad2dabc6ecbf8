from dataclasses import replace

import numpy as np
import pytest

from engine.analysis import prepare, run_analysis
from engine.methods.choice import MethodChoice
from engine.methods.fit import Fit
from engine.report.data.marker_values import markers_described
from engine.report.paper.manuscript import manuscript_of
from engine.report.selection import comparison
from engine.report.selection.comparison import (
    consensus,
    consensus_blocks,
    heat_maps,
    methods_table,
    selected_names,
)
from engine.report.selection.univariable import univariable_table
from engine.runtime.job import Job
from tests.engine.comparison.studies import dataset, recipe
from tests.oracle.answers import answers

pytestmark = pytest.mark.filterwarnings("error")

R = answers("univariable")
LASSO, RIDGE = MethodChoice("lasso"), MethodChoice("elastic-net", {"alpha": 0.0})


def run(y, columns, methods=(LASSO,), roles=None):
    return run_analysis(dataset(y, columns), recipe(columns, roles=roles, methods=methods))


def compared(results):
    return *consensus_blocks(results), methods_table(results), *heat_maps(results)


def row_of(table, marker):
    return {field.header: field.cells[table.markers.index(marker)] for field in table.fields}


def names(results, terms):
    return [results.terms[index].name for index in terms]


@pytest.fixture(scope="module")
def results():
    return run(R["outcomes"]["binary"], R["x"], (LASSO, RIDGE))


@pytest.mark.parametrize(
    ("outcome", "header", "scale"), [("binary", "Odds ratio", np.exp), ("continuous", "Slope", float)]
)
def test_effects_are_per_sd_or_per_level(outcome, header, scale):
    table, expected = univariable_table(run(R["outcomes"][outcome], R["x"])), R["cases"][outcome]
    amount, level = row_of(table, "noise"), row_of(table, "stage: c")
    assert (amount["Per"], level["Per"]) == ("SD", "c vs a")
    assert amount[header] == pytest.approx(scale(expected[2][0] * np.std(R["x"]["noise"])), rel=1e-5)
    assert level[header] == pytest.approx(scale(expected[5][0]), rel=1e-5)
    limits = [float(limit) for limit in level["95% CI"].split(" to ")]
    assert limits == pytest.approx([scale(limit) for limit in expected[5][1:3]], rel=0.005)


def test_the_consensus_needs_every_method_and_a_small_p(results):
    p, results = np.array(R["cases"]["binary"])[:, 3], results.with_choice("lasso", 0.005)
    lasso = results.methods["lasso"].model.selected
    assert 0 < len(consensus(results)) < len(lasso)
    assert consensus(results).tolist() == sorted(lasso[p[lasso] < 0.05], key=p.__getitem__)
    finding, *_, table, figure = compared(results)
    assert "not validated" in finding.heading and "both methods" in finding.text
    assert row_of(table, "stable")["Methods"] == 2
    assert figure.y.names == tuple(table.markers) == tuple(selected_names(results))


def test_it_follows_a_changed_lambda(results):
    emptied = results.with_choice("lasso", 1e9)
    finding, caution, table, figure = compared(emptied)
    assert not len(consensus(emptied)) and "Lasso selected none" in finding.text and "by hand" in caution.text
    assert np.isnan(row_of(table, "stable")["Lasso"]) and np.isnan(figure.layers[0].values[:, 0]).all()


def test_one_extreme_fit_does_not_set_the_maps_scale(results):
    result = results.methods["lasso"]
    extreme = replace(result, choice=None, fit=Fit(model=replace(result.model, coef=100 * result.model.coef)))
    figure = compared(results.with_method(extreme))[-1]
    cells = figure.layers[0]
    assert (
        cells.high == pytest.approx(2 * np.nanmax(np.abs(cells.values[:, 1]))) and "beyond" in figure.caption
    )


def test_partial_results_say_who_is_missing(results):
    waiting = prepare(results.cohort.dataset, results.recipe, Job())
    assert not len(consensus(waiting))
    partial = waiting.with_method(results.methods["lasso"])
    partial = replace(partial, described=results.described)
    assert compared(partial)[1].text == "Not counted yet, being unfinished: Elastic net."
    failed = partial.with_method(replace(partial.methods["elastic-net"], state="failed"))
    assert "no result: Elastic net" in compared(failed)[1].text
    nothing = compared(partial.with_choice("lasso", 1e9))
    assert nothing[0].text.startswith("No marker was selected,")
    assert methods_table(partial.with_choice("lasso", 1e9)).rows == 0


def test_an_always_included_term_is_not_selected():
    found = run(R["outcomes"]["binary"], R["x"], (RIDGE,), {"stable": "always-included"})
    assert "stable" not in selected_names(found) and "mixed" in names(found, consensus(found))


def test_a_separating_marker_stays_in_the_consensus():
    case = R["separated"]
    found = run(case["y"], {"apart": case["x"]["apart"], "noise": np.sin(np.arange(30))})
    assert names(found, consensus(found)) == ["apart"]
    row = row_of(compared(found)[1], "apart")
    assert np.isnan(row["Odds ratio"]) and row["95% CI"].endswith(" or more") and row["Note"] == "Separation"


def test_long_tables_are_cut_short_and_say_so(results, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_LISTED", 4)
    monkeypatch.setattr(comparison, "MOST_MAPPED", 3)
    (figure,), table, everything = heat_maps(results), methods_table(results), univariable_table(results)
    assert (table.rows, len(figure.y.names), everything.rows) == (4, 3, 6)
    assert "first 4 of 6" in table.footnote and "first 3 of 6" in figure.caption


def test_table_one_reads_as_a_journal_prints_it():
    columns = {
        "Age": [41, 45, 52, 58, 64, 50, 61, 66, 70, None],
        "CRP": ["<1", "<1", 2, 4, 5, 6, 7, 8, 12, 30],
        "Sex": list("FFFMMFMMMM"),
    }
    table = markers_described(run([0] * 5 + [1] * 5, columns))
    cells = [[" ".join(text.split()) for text in (field.header, *field.cells)] for field in table.fields[:3]]
    assert list(zip(*cells, strict=True)) == [
        ("Characteristic", "0 (n = 5)", "1 (n = 5)"),
        ("Age, mean (SD)", "52.0 (9.4)", "61.8 (8.7)"),
        ("CRP, median [IQR]", "2.0 [<limit, 4.0]", "8.0 [7.0, 12.0]"),
        ("Sex, n (%)", "", ""),
        ("F", "3 (60.0%)", "1 (20.0%)"),
        ("M", "2 (40.0%)", "4 (80.0%)"),
    ]
    assert [field.header for field in table.fields[3:]] == ["Missing", "Below limit", "p", "Test"]


def test_without_a_consensus_the_most_agreed_markers_are_named():
    found = run(R["outcomes"]["binary"], R["x"], (LASSO, RIDGE, MethodChoice("stepwise")))
    shared = np.intersect1d(*(found.methods[id].model.selected for id in ("stepwise", "elastic-net")))
    finding = compared(found.with_choice("lasso", 1e9))[0].text
    named = finding.partition("Nearest, with 2 of the 3: ")[2].removesuffix(".").replace(" and ", ", ")
    assert sorted(named.split(", ")) == sorted(names(found, shared))


def test_the_printed_table_keeps_each_note_beside_its_interval():
    y = np.arange(40) % 2
    found = run(y, {"apart": y + np.linspace(0, 0.5, 40), "noise": np.cos(np.arange(40))}, (LASSO, RIDGE))
    blocks = next(each for each in manuscript_of(found).sections if each.title == "Supplement").blocks
    row = row_of(next(each for each in blocks if each.title.startswith("Unadjusted")), "apart")
    assert row["Odds ratio (95% CI)"].endswith("or more)") and row["Note"] == "Separation"
