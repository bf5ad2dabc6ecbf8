import numpy as np
import openpyxl
import pytest
from scipy.special import logit

from engine.cohort.design import Group, RowFilter
from engine.data.read import read_pasted
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.export.word import write_report
from engine.export.workbook import write_workbook
from engine.prediction.matching import read_new_file
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import OpenQuestion, score
from engine.prediction.units import unit_question
from engine.report.model.pages import model_section
from engine.report.model.scores import prediction_table, score_report
from engine.runtime.job import Job
from tests.engine.check.studies import Study, plain
from tests.engine.prediction import studies
from tests.engine.prediction.studies import CATEGORY, LIMITED, LOGGED, PLAIN


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    recipe = studies.recipe(methods=["lasso", "corrected-lasso", "stepwise"])
    return studies.analysed(tmp_path_factory.mktemp("study"), recipe)


@pytest.fixture
def scored(results, tmp_path):
    def scores_of(rows, without=(), mapping=None, method="stepwise", results=results, **options):
        predictor, path = predictor_for(results, method), studies.saved(rows, tmp_path / "new.csv", without)
        return score(
            predictor, read_new_file(predictor, path, Reading(), mapping or {}, Job()), mapping, **options
        )

    return scores_of


def renamed(rows, names):
    return [{names.get(name, name): cell for name, cell in reversed(row.items())} for row in rows]


def has_warning(scores, text):
    return any(text in warning for warning in scores.warnings)


@pytest.mark.parametrize("method", ["lasso", "corrected-lasso", "stepwise"])
def test_the_training_file_gets_its_fitted_values_and_is_no_external_test(results, scored, method):
    scores = scored(studies.subjects(), without=["Gold"], method=method)
    fitted = results.methods[method].model.linear_predictor(results.sample.columns.T)
    assert scores.linear_predictor == pytest.approx(fitted, abs=1e-12)
    assert set(scores.batches) == {"Training batch"}
    assert scores.external is None
    assert has_warning(scores, "The training data hold 240 rows")


def test_a_gold_standard_is_used_where_it_was_measured(scored):
    rows = studies.subjects(9, 1)
    given, hidden = (
        scored(rows, without, method="corrected-lasso").linear_predictor for without in ((), ["Gold"])
    )
    assert (~np.isclose(given, hidden)).tolist() == [row["Gold"] != "" for row in rows]


def test_columns_match_by_case_spaces_and_mapping_and_only_needed_ones_are_required(scored):
    rows = studies.subjects(30, 1, plates="A")
    assert "Noise" not in (expected := scored(rows)).predictor.needed
    other = renamed(rows, {LIMITED: " tnf - Α", LOGGED: "First marker", "Plate": "PLATE"})
    scores = scored(other, without=["Noise", "Status", "Gold"], mapping={LOGGED: "First marker"})
    assert scores.linear_predictor == pytest.approx(expected.linear_predictor, abs=1e-12)
    assert scores.filled.tolist() == [row[LOGGED] == "-99" for row in rows]


def test_every_missing_column_is_named(scored):
    with pytest.raises(Refusal, match=r"lacks 2 columns .* “TNF-α” \(is it “TNF-α2”\?\) and “年龄”"):
        scored(renamed(studies.subjects(5, 1), {LIMITED: "TNF-α2"}), without=[PLAIN])


def test_two_columns_that_differ_only_in_case_are_not_guessed_between(scored):
    rows = [row | {"tnf-α": "1"} for row in renamed(studies.subjects(5, 1), {LIMITED: "Tnf-α"})]
    with pytest.raises(Refusal, match="lacks 1 column"):
        scored(rows)


@pytest.mark.parametrize("changes", [{}, {LIMITED: "low", LOGGED: "", CATEGORY: "=2+2"}, {PLAIN: "NA"}])
def test_a_file_of_one_row_is_scored_as_that_row_is_among_others(scored, changes):
    rows = studies.subjects(6, 1)
    rows[0] |= changes
    assert scored(rows[:1]).linear_predictor == pytest.approx(scored(rows).linear_predictor[:1], abs=1e-12)


def test_text_among_numbers_is_refused_only_where_the_model_needs_it(scored):
    rows = studies.subjects(2, 1)
    assert len(scored([row | {"Noise": "haemolysed"} for row in rows]).predictions) == 2
    with pytest.raises(Refusal, match="“年龄” has “old”"):
        scored([row | {PLAIN: "old"} for row in rows])


def test_when_asked_a_large_new_batch_is_aligned_and_a_small_one_is_left_alone(scored):
    rows = studies.subjects(69, 1, plates="X")
    rows[60:] = [row | {"Plate": "Y"} for row in rows[60:]]
    drifted = [row | {LOGGED: repr(8 * float(row[LOGGED]))} if row[LOGGED] != "-99" else row for row in rows]
    same_units = {"factors": {LOGGED: 1.0}}
    clean, aligned = scored(rows, align=True), scored(drifted, align=True, **same_units)
    raw, unasked = scored(drifted, without=["Plate"], **same_units), scored(drifted, **same_units)
    assert unasked.linear_predictor == pytest.approx(raw.linear_predictor, abs=1e-12)
    assert aligned.batches == ("New batch, aligned",) * 60 + ("Not corrected",) * 9
    assert has_warning(aligned, "mix of outcomes") and has_warning(aligned, "the study's: 9 rows")
    assert aligned.linear_predictor[60:] == pytest.approx(raw.linear_predictor[60:], abs=1e-12)
    drift = [abs((each.linear_predictor - clean.linear_predictor)[:60].mean()) for each in (aligned, raw)]
    assert drift[0] < 0.1 * drift[1]


def test_batches_that_only_share_a_name_are_new_unless_the_user_says_otherwise(scored):
    same_names, other_names = (studies.subjects(40, 1, plates) for plates in ("AB", "XY"))
    as_new, as_the_same = scored(same_names), scored(same_names, new_batches=False)
    assert (
        as_new.has_namesakes
        and has_warning(as_new, "very same runs")
        and set(as_new.batches) == {"Not corrected"}
    )
    assert as_new.linear_predictor == pytest.approx(scored(other_names).linear_predictor, abs=1e-12)
    assert set(as_the_same.batches) == {"Training batch"} and not has_warning(as_the_same, "atch")
    assert set(scored(studies.subjects(), new_batches=True).batches) == {"Not corrected"}


def test_unseen_levels_and_values_out_of_range_are_flagged(scored):
    rows = [row | {PLAIN: str(12 * int(row[PLAIN])), CATEGORY: "pipe"} for row in studies.subjects(4, 1)]
    scores = scored(rows, factors={PLAIN: 1})
    assert has_warning(scores, "outside the training range in “年龄” (4)")
    assert has_warning(scores, "never saw (“pipe”)")
    assert (scores.filled == 1).all() and (scores.outside >= 1).all()


@pytest.mark.parametrize(("times", "suggested"), [(0.1, 10), (1000, 0.001), (4, np.nan)])
def test_other_units_are_a_question_and_a_factor_answers_it(scored, times, suggested):
    rows = studies.subjects(30 if times < 100 else 3, 1)
    other = [row | {PLAIN: repr(times * int(row[PLAIN]))} for row in rows]
    with pytest.raises(OpenQuestion, match="Is “年龄” in other units") as asked:
        scored(other)
    assert asked.value.answers[0][1]["factors"][PLAIN] == pytest.approx(suggested, nan_ok=True)
    answered = scored(other, factors={PLAIN: 1 / times})
    assert answered.linear_predictor == pytest.approx(scored(rows).linear_predictor, abs=1e-9)
    assert scored(other, accept_suggestions=True).filled.min() == np.isnan(suggested)


def test_a_code_for_missing_is_not_scored_as_a_value(scored):
    first, *rows = studies.subjects(30, 1)
    coded = scored([first | {PLAIN: "999"}, *rows])
    assert coded.linear_predictor.tolist() == scored([first | {PLAIN: ""}, *rows]).linear_predictor.tolist()
    assert has_warning(coded, "999 lies far")
    assert scored([first | {PLAIN: "999"}, *rows], factors={PLAIN: 1}).filled[0] == 0


def test_a_molar_unit_and_another_coding_are_asked_about():
    random = np.random.default_rng(0)
    cells, z = plain(random, 300, 3)
    cells = cells.assign(Creatinine=np.exp(0.3 * z[:, 0]).round(2), Sex=random.integers(1, 3, 300))
    cohort = Study(cells).check().cohort
    new = read_pasted(cells.assign(Creatinine=88.4 * cells.Creatinine, Sex=cells.Sex - 1).to_csv(index=False))
    assert unit_question(cohort, "Creatinine", new.column("Creatinine")).factor == pytest.approx(1 / 88.4)
    assert "coded otherwise" in unit_question(cohort, "Sex", new.column("Sex")).text


def test_a_sicker_cohort_is_not_taken_for_other_units(scored):
    rows = [row for row in studies.subjects(400, 1) if row["Status"] == "ill"]
    assert len(scored(rows).predictions) == len(rows)


@pytest.mark.parametrize("how", ["heading", "cells"])
def test_a_stated_unit_is_converted_even_for_one_subject(scored, tmp_path, how):
    name, rows = "Marker (mg/L)", renamed(studies.subjects(), {PLAIN: "Marker (mg/L)"})
    results, new = studies.analysed(tmp_path, studies.recipe(), rows), rows[0] | {"Noise": "0", name: "50"}
    other = (
        renamed([new | {name: "5"}], {name: "Marker (mg/dL)"})
        if how == "heading"
        else [new | {name: "5 mg/dL"}]
    )
    options = {
        "mapping": {name: "Marker (mg/dL)"} if how == "heading" else {},
        "method": "lasso",
        "results": results,
    }
    with pytest.raises(OpenQuestion, match="given in mg/dL, and the model was made in mg/L"):
        scored(other, **options)
    expected = scored([new], method="lasso", results=results).linear_predictor
    assert scored(other, accept_suggestions=True, **options).linear_predictor == pytest.approx(expected)


def test_a_limit_inside_the_range_stands_for_the_middle_value_on_its_side(results, scored):
    ages, row = results.cohort.dataset.column(PLAIN).values, studies.subjects(1, 1)[0]
    cells = [">52", f"{np.median(ages[ages > 52]):g}", "<52", f"{np.median(ages[ages < 52]):g}"]
    scores = scored([row | {PLAIN: cell} for cell in cells])
    per_year = abs(np.diff(scored([row | {PLAIN: cell} for cell in ("50", "51")]).linear_predictor)[0])
    assert scores.linear_predictor[::2] == pytest.approx(scores.linear_predictor[1::2], abs=1.01 * per_year)
    assert scores.vague.tolist() == [1, 0, 1, 0] and has_warning(
        scores, "limit that lies within the training range"
    )


def test_external_validation_keeps_the_training_event_and_leaves_out_other_rows(results, scored):
    rows = studies.subjects(300, 1)
    rows = [row for place, row in enumerate(rows) if row["Status"] == "ill" or place % 4 == 0]
    rows[0]["Status"], rows[1]["Status"] = "", "QC"
    scores = scored([*rows, *studies.subjects(240)[:3]])
    y = np.array([row["Status"] == results.cohort.target.event for row in rows[2:]])
    assert results.cohort.target.event == "ill" and y.mean() > 0.5
    assert scores.external.target.y.tolist() == y.tolist()
    assert [count for _, count in scores.external.left_out] == [1, 1, 3]
    risks = scores.predictions[2 : len(rows)]
    measures = next(block for block in score_report(scores).remarks[1].blocks if hasattr(block, "fields"))
    assert measures.fields[1].cells[0] == pytest.approx((risks[y][:, None] > risks[~y]).mean())
    assert prediction_table(scores).rows == len(rows) + 3


def test_a_cohort_of_one_class_is_scored_but_tests_nothing(scored):
    scores = scored([row for row in studies.subjects(30, 1) if row["Status"] == "well"])
    assert scores.external is None and has_warning(scores, "no external validation")


def test_rows_outside_the_models_subgroup_are_scored_but_do_not_test_it(scored, tmp_path):
    results = studies.analysed(tmp_path, studies.recipe(filters=(RowFilter(PLAIN, Group(low=45)),)))
    rows = studies.subjects(60, 1)
    scores = scored(rows, method="lasso", results=results)
    assert scores.external.rows.tolist() == [at for at, row in enumerate(rows) if int(row[PLAIN]) >= 45]
    assert has_warning(scores, "made for rows where “年龄” is 45 or more")


def test_a_target_prevalence_moves_the_risks_and_not_who_is_positive(results, scored, tmp_path):
    rows, adjusted = studies.subjects(40, 1), studies.analysed(tmp_path, studies.recipe(prevalence=0.02))
    plain, rare = scored(rows, method="lasso"), scored(rows, method="lasso", results=adjusted)
    shift = logit(0.02) - logit(results.cohort.target.y.mean())
    assert rare.linear_predictor == pytest.approx(plain.linear_predictor + shift)
    assert rare.positive.tolist() == plain.positive.tolist() == (rare.predictions >= 0.02).tolist()


def test_a_model_of_no_markers_predicts_and_exports(results, scored, tmp_path):
    empty = results.with_choice("lasso", 1e9)
    scores = scored([{"Anything": "1"}, {"Anything": "2"}], method="lasso", results=empty)
    assert scores.predictions == pytest.approx([results.cohort.target.y.mean()] * 2)
    assert "holds no marker" in model_section(empty, "lasso").blocks[0].text
    write_report(empty, tmp_path / "report.docx")
    write_workbook(empty, tmp_path / "book.xlsx")
    calculator = openpyxl.load_workbook(tmp_path / "book.xlsx", data_only=True)["Calculator"]
    assert dict(calculator.iter_rows(max_col=2, values_only=True))["Predicted risk"] == pytest.approx(
        scores.predictions[0]
    )


def test_a_subject_who_shares_only_the_amounts_of_a_training_row_is_new(scored):
    following = dict(zip(studies.LEVELS, np.roll(studies.LEVELS, 1), strict=True))
    rows = studies.subjects(30)
    rows[10:] = [
        row | {CATEGORY: following[row[CATEGORY]], "Sample ID": f"N{row['Sample ID']}"} for row in rows[10:]
    ]
    assert scored(rows).external.rows.tolist() == list(range(10, 30))


def test_training_rows_are_recognised_although_a_category_was_recoded(scored):
    rows = [row | {CATEGORY: row[CATEGORY].replace("never", "no")} for row in studies.subjects(30)]
    assert has_warning(scored(rows), "The training data hold 30 rows")
