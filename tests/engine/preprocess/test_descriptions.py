import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.cohort.design import Design
from engine.cohort.examples import EXAMPLES
from engine.cohort.outcome import build_outcome
from engine.cohort.roles import decide_roles
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import Plan
from engine.report.blocks.figure import Figure
from engine.report.blocks.table import Table
from engine.report.data import correlation
from engine.report.data.batches import batch_figures
from engine.report.data.preprocessing import data_sections, marker_figures, marker_log, preprocessing_summary
from engine.report.data.variables import (
    dataset_summary,
    outcome_summary,
    row_flow,
    variable_figure,
    variable_table,
)
from engine.runtime.job import Job
from tests.engine.cohort.tables import alternating, design, labels, numbers, table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def multiplex():
    example = next(example for example in EXAMPLES if example.id == "multiplex")
    cohort = build_cohort(read_dataset(example.path, Reading(), Job()), example.design)
    return cohort, learn(cohort, Plan())


def row_of(described, marker):
    return {field.header: field.cells[described.markers.index(marker)] for field in described.fields}


def test_summaries_and_the_flow_of_rows(multiplex):
    cohort, preprocessor = multiplex
    assert dataset_summary(cohort.dataset) == "880 rows, 93 columns"
    assert dataset_summary(cohort.dataset, cohort) == "846 rows, 386 events"
    assert outcome_summary(build_outcome(cohort.dataset, cohort.design)).endswith(
        "386 rows with the event, 460 without it; 34 left out"
    )
    assert preprocessing_summary(preprocessor) == "72 logged, 2 split, 1 dropped, 82 corrected"
    assert row_flow(cohort).fields[1].cells == [880, 15, 19, 846, 386, 460]


def test_the_variable_list_marks_a_pending_decision(multiplex):
    dataset = multiplex[0].dataset
    variables = variable_table(dataset, decide_roles(dataset, Design()))
    assert row_of(variables, "Plate")["Role"] == "Needs a decision"
    assert row_of(variables, "BMI")["Missing"] == 15 / 880
    assert row_of(variables, "IL-2 (pg/mL)")["Missing"] == 0


def test_the_log_says_what_is_done_and_why():
    marker = numbers("=m", ["<2", "<2", None, *2.0 ** np.linspace(1, 10, 17)])
    cohort = build_cohort(table(alternating(20), marker), design())
    row = row_of(marker_log(cohort, learn(cohort, Plan())), "=m")
    assert (row["Missing"], row["Below limit"]) == (1 / 20, 2 / 19)
    assert row["What is done"] == "Below limit → 1.414; log2; missing → 30.64"
    assert row["Why"].startswith("Median limit / √2; skewness")


def test_a_variable_is_drawn_by_outcome():
    dataset = table(
        alternating(20),
        numbers("m", np.arange(20) % 2 * 100 + np.arange(20) // 2),
        labels("c", ["a", "b", "a", None] * 5),
    )
    assert [bars.end.sum() for bars in variable_figure(dataset, design(), "m").layers] == pytest.approx(
        [100, 100]
    )
    assert variable_figure(dataset, Design(), "m").layers[0].end.sum() == 20
    assert variable_figure(dataset, design(), "m", "box").numbers.fields[3].cells.tolist() == [4.5, 104.5]
    assert [bars.end.tolist() for bars in variable_figure(dataset, design(), "c").layers] == [
        [100, 0, 0],
        [0, 50, 50],
    ]


@pytest.mark.parametrize("preset", ["continuous", "vasquez2016"])
def test_every_kind_of_column_has_its_figures(preset):
    awkward = {
        "empty": [None] * 24,
        "flat": [0] * 24,
        "unstated": ["<"] * 24,
        "half": ["<1"] * 14 + [*range(2, 12)],
        "some": ["<1"] * 5 + [None] + [*np.geomspace(2, 1e6, 17), ">"],
        "one group": [None, 1.5, None, 2.5] * 6,
    }
    columns = [
        *map(numbers, awkward, awkward.values()),
        labels("c", [None, "a", "b"] * 8),
        labels("blank", [None] * 24),
    ]
    dataset = table(alternating(24), labels("plate", ["p"] * 12 + ["q"] * 11 + [None]), *columns)
    cohort = build_cohort(dataset, design(roles={"plate": "batch"}))
    preprocessor = learn(cohort, Plan(preset=preset))
    for column in cohort.predictors:
        figures = [
            variable_figure(dataset, cohort.design, column.name, style) for style in ("histogram", "box")
        ]
        before, after = marker_figures(cohort, preprocessor, column.name)
        for figure in (*figures, before, after, *batch_figures(cohort, preprocessor, column.name)):
            assert figure.layers or figure.when_empty
        assert not after.layers or after.layers[0].end.sum() == 24
    assert data_sections(cohort, preprocessor)


def test_the_view_by_batch_shows_the_correction(multiplex):
    before, after = batch_figures(*multiplex)
    assert np.ptp(after.numbers.fields[2].cells) < np.ptp(before.numbers.fields[2].cells) / 3
    before, after = batch_figures(*multiplex, "Leptin (ng/mL)")
    assert before.y == after.y
    assert np.ptp(after.numbers.fields[3].cells) < np.ptp(before.numbers.fields[3].cells)


def test_the_heat_map_is_bounded_and_puts_clusters_together(monkeypatch):
    monkeypatch.setattr(correlation, "MOST_SHOWN", 12)
    random = np.random.default_rng(0)
    factors = random.normal(size=(2, 80))
    values = {
        f"m{index}": random.normal(size=80) + 3 * factors[index % 2] * (index < 12) for index in range(40)
    }
    cohort = build_cohort(table(alternating(80), *map(numbers, values, values.values())), design())
    figure = correlation.correlation_figure(cohort, learn(cohort, Plan()))
    shown = np.array([int(name[1:]) for name in figure.x.names])
    assert sorted(shown) == list(range(12))
    assert np.count_nonzero(np.diff(shown % 2)) == 1
    np.testing.assert_allclose(
        figure.layers[0].values, np.corrcoef([values[name] for name in figure.x.names])
    )


def test_the_workbook_gets_no_row_per_subject(multiplex):
    blocks = [block for section in data_sections(*multiplex) for block in section.blocks]
    tables = [b.numbers if isinstance(b, Figure) else b for b in blocks if isinstance(b, Table | Figure)]
    assert len(tables) == 5
    assert max(described.rows for described in tables) == len(multiplex[0].predictors)


def test_the_data_sheets_say_each_thing_once(multiplex):
    cohort, preprocessor = multiplex
    sections = {section.title: section.blocks for section in data_sections(cohort, preprocessor)}
    flow, (variables,) = row_flow(cohort), sections["Variables"]
    assert cohort.notes and flow.title == "Rows used"
    assert {"BMI", "Plate", "Age"} <= set(variables.fields[0].cells) and variables.rows < 10
    assert all(variables.fields[-1].cells)


def test_the_log_leaves_out_what_does_not_happen():
    columns = (
        numbers("even", np.linspace(1, 2, 20)),
        numbers("skewed", np.geomspace(1, 40, 20) - 2),
    )
    cohort = build_cohort(table(alternating(20), *columns), design())
    log = marker_log(cohort, learn(cohort, Plan()))
    assert row_of(log, "even") == {
        "Marker": "even",
        "What is done": "Used as read",
        "Why": "Skewness 0.0, so no log is needed",
    }
    assert list(row_of(log, "skewed").values())[1:] == ["Not logged", "Has negative values"]
    printed = data_sections(cohort, learn(cohort, Plan()))[1].blocks[-1]
    assert printed.markers == ["skewed"] and "used as read: 1 predictor" in printed.footnote


def test_the_printed_heat_map_shows_the_selected_markers(multiplex):
    names = [term.name for term in multiplex[1].terms]
    for selected, shown in ((names[9:14], names[9:14]), (names, names[: correlation.MOST_PRINTED])):
        assert set(data_sections(*multiplex, selected)[-1].blocks[-1].y.names) == set(shown)
    assert len(data_sections(*multiplex)[-1].blocks[-1].y.names) == correlation.MOST_PRINTED


def test_the_log_counts_npx_under_its_lod():
    npx = numbers("IL6", np.linspace(-1, 2, 40), already_log2=True, under_lod=7)
    cohort = build_cohort(table(alternating(40), npx), design())
    log = marker_log(cohort, learn(cohort, Plan()))
    assert {field.header: field.cells[0] for field in log.fields}["Under LOD"] == 7
    assert "below a limit" not in log.footnote
