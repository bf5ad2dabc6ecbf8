"""The manuscript, the test cohorts and the R script, from a DataFrame."""

import os
import re
import shutil
import subprocess
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import engine
from engine.errors import Refusal
from engine.prediction.scoring import score
from engine.prediction.testing import model_in_use
from engine.prediction.testing import tests_of as cohorts_tested
from engine.project.file import open_project
from engine.report.blocks.section import Paragraph, blocks_of, numbered
from engine.report.blocks.table import Table
from engine.report.model.scores import score_report
from engine.report.paper.manuscript import manuscript_of
from engine.report.validation.other_cohorts import accounts_of_tests
from engine.text.numbers import ratio, typeset_alike
from engine.validation.sample_size import for_time_to_event

LABELS = {
    "zq1": ("Ferritin", "µg/L", ""),
    "zq2": ("Albumin", "g/L", ""),
    "zq3": ("Urea", "mmol/L", ""),
    "zq4": ("Smoking", "", "0 = Never; 1 = Ever"),
    "zqbin": ("Sepsis", "", "0 = No; 1 = Yes"),
    "zqnum": ("Gait speed", "cm/s", ""),
    "zqgrade": ("Fibrosis", "", ""),
    "zqtime": ("Follow-up", "years", ""),
    "age": ("Age", "years", ""),
}
KINDS = {
    "binary": {"outcome": "zqbin", "event": "1", "compare": "zq1"},
    "panel": {"outcome": "zqbin", "event": "1", "method": "bayesian-panel", "adjust": "age", "hold_out": 0.3},
    "continuous": {"outcome": "zqnum"},
    "survival": {"outcome": "zqbin", "event": "1", "time": "zqtime", "horizon": 2},
    "ordinal": {"outcome": "zqgrade", "order": [0, 1, 2]},
}
OUTCOMES = ("zqbin", "zqnum", "zqgrade", "zqtime")
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")


def people(seed, count=240, shift=0.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(4, count))
    eta = 1.3 * x[0] - x[1] + shift
    return pd.DataFrame(
        {
            "age": (60 + 9 * x[3]).round(),
            "sex": random.choice(["F", "M"], count),
            "zq1": np.exp(4 + x[0]).round(2),
            "zq2": (40 + 4 * x[1]).round(2),
            "zq3": (7 + x[2]).round(2),
            "zq4": random.integers(2, size=count),
            "zqbin": (random.random(count) < expit(eta)).astype(int),
            "zqnum": (90 + 8 * eta + 9 * random.normal(size=count)).round(1),
            "zqgrade": np.digitize(eta + random.logistic(size=count), [-1, 1]),
            "zqtime": (0.1 + random.exponential(4 * np.exp(-eta / 2))).round(1),
        }
    )


def analysed(kind, data=None, **more):
    options, data = KINDS[kind] | more, people(0) if data is None else data
    unused = [name for name in OUTCOMES if name not in (options["outcome"], options.get("time"))]
    lines = [(name, *rest) for name, rest in LABELS.items() if name not in unused]
    dictionary = pd.DataFrame(lines, columns=["name", "label", "unit", "levels"])
    return engine.analyse(
        data.drop(columns=unused), dictionary=dictionary, accept_suggestions=True, **options
    )


@cache
def paper(kind):
    return manuscript_of(analysed(kind, external=people(1)).results)


def words_of(block):
    if isinstance(block, Paragraph):
        return block.text
    if isinstance(block, Table):
        cells = (str(cell) for field in block.fields for cell in (field.header, *field.cells))
        return " ".join(
            [
                block.title,
                block.footnote,
                *cells,
                *(
                    f"{100 * cell}"
                    for field in block.fields
                    if field.format == "percent"
                    for cell in field.cells
                    if cell is not None
                ),
            ]
        )
    labels = (each.label for each in block.layers)
    boxes = (each.text for each in getattr(block, "labels", ()))
    return " ".join(
        [
            block.title,
            block.caption,
            block.x.label,
            block.y.label,
            *block.x.names,
            *block.y.names,
            *labels,
            *boxes,
        ]
    )


def numbers_in(text):
    text = re.sub(r"(Tables?|Figures?) S?\d+((–|, | and )S?\d+)*|95% CI", "", text)
    return re.findall(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?", text.replace("−", "-").replace(", ", " "))


def exhibits_cited(text, names):
    cited = set()
    for kind, series in re.findall(r"(Table|Figure)s? (S?\d+(?:(?:–|, | and )S?\d+)*)", text):
        cited |= {f"{kind} {number}" for number in re.findall(r"S?\d+", series)}
        for prefix, first, last in re.findall(r"(S?)(\d+)–S?(\d+)", series):
            cited |= {f"{kind} {prefix}{number}" for number in range(int(first), int(last))}
    assert cited <= set(names.values())
    return [block for block, name in names.items() if name in cited]


@pytest.mark.parametrize("kind", KINDS)
def test_a_paper_has_labels_and_no_words_of_the_software(kind):
    title, sections = paper(kind)
    blocks = blocks_of(sections)
    assert "zq" not in " ".join([title, *map(words_of, blocks)]) and "Ferritin" in " ".join(
        map(words_of, blocks)
    )
    prose = " ".join([title, *(each.text for each in blocks if isinstance(each, Paragraph))])
    assert not re.search(r"\brows?\b|\.[ct]sv|[Pp]asted|\de[+-]\d|\bnan\b", prose)
    titles = [each.title for each in sections]
    assert (
        titles.index("Cautions for the authors") < titles.index("References")
        if "Cautions for the authors" in titles
        else kind != "survival"
    )


@pytest.mark.parametrize("kind", KINDS)
def test_each_number_of_the_results_stands_in_an_exhibit_that_its_paragraph_cites(kind):
    sections = paper(kind).sections
    results, names = next(each for each in sections if each.title == "Results"), numbered(sections)
    paragraphs, checked = [each.text for each in results.blocks if isinstance(each, Paragraph)], 0
    for text in paragraphs:
        shown = numbers_in(" ".join(map(words_of, exhibits_cited(text, names))))
        shown = np.array([float(each.replace(",", "")) for each in shown])
        for number in numbers_in(text):
            # A table's own last digit is rounded too.
            tolerance = 0.551 * 10.0 ** -len(number.partition(".")[2])
            assert np.abs(shown - float(number.replace(",", ""))).min() <= tolerance, (number, text)
            checked += 1
    abstract = next(each.text for each in sections[0].blocks if each.heading == "Results")
    assert checked > 30 and set(numbers_in(abstract)) <= set(numbers_in(" ".join(paragraphs)))


def tables_of(manuscript):
    tables = (each for each in blocks_of(manuscript.sections) if isinstance(each, Table))
    return {each.title: {field.header: list(field.cells) for field in each.fields} for each in tables}


def paragraph_of(manuscript, heading):
    return next(
        each.text for each in blocks_of(manuscript.sections) if getattr(each, "heading", "") == heading
    )


def test_ratios_are_printed_alike_and_within_bounds():
    values = 2130782, 2.8e-8, 1.00022, 2.52, 0.936, 0.0178, 9.996, 615.2
    assert list(map(ratio, values)) == [">1,000", "<0.001", "1.00", "2.52", "0.94", "0.018", "10.0", "615"]
    assert typeset_alike([0.0849, -5.57, 5.74]) == ["0.08", "−5.57", "5.74"]


def test_an_unadjusted_ratio_is_per_the_same_amount_as_the_adjusted_one():
    tables, data = tables_of(paper("panel")), people(0)
    adjusted, alone = (
        tables["Predictors in the final model"],
        tables["Unadjusted associations of the model's predictors"],
    )
    assert alone["Per"] == adjusted["Per"]
    row = alone["Predictor"].index("Age")
    rows = analysed("panel", no_validation=True).results.cohort.rows
    slope = (
        LogisticRegression(C=1e9, tol=1e-9).fit(data[["age"]].iloc[rows], data.zqbin.iloc[rows]).coef_.item()
    )
    assert alone["Per"][row] == "10 years"
    assert alone["Odds ratio (95% CI)"][row].startswith(f"{np.exp(10 * slope):.2f} (")


def test_a_missing_unit_or_base_is_left_to_the_author_and_a_constant_is_not_described():
    def status(manuscript):
        checklist = tables_of(manuscript)["TRIPOD+AI checklist"]
        return {checklist["Status"][checklist["Item"].index(item)] for item in ("12b", "22")}

    heading, data = "Data preparation and missing values", people(0).assign(fixed=3.5)
    extra = people(7).rename(columns={"zq1": "IL-6", "zq2": "log CRP (mg/L)", "zq3": "log2 BNP (ng/L)"})
    data = data.join(extra[["IL-6", "log CRP (mg/L)", "log2 BNP (ng/L)"]])
    manuscript = manuscript_of(analysed("binary", data, method="fixed-model", no_validation=True).results)
    gap = "[Author: the unit of IL-6, and the base of the logarithm in log CRP."
    assert gap in paragraph_of(manuscript, heading) and status(manuscript) == {"Author to complete"}
    assert "[Author" not in paragraph_of(paper("binary"), heading) and status(paper("binary")) == {"Met"}
    described = " ".join(tables_of(manuscript)["Values of the markers, by sepsis"]["Characteristic"])
    assert "IL-6" in described and "fixed" not in described.lower()


@pytest.mark.parametrize(("hold_out", "status"), [(0.3, "Met"), ("site=C", "Author to add")])
def test_only_a_hold_out_by_site_is_asked_how_it_differs(hold_out, status):
    data = people(0).assign(site=np.tile(["A", "B", "C"], 80))
    manuscript = manuscript_of(analysed("binary", data, hold_out=hold_out, no_validation=True).results)
    checklist = tables_of(manuscript)["TRIPOD+AI checklist"]
    assert checklist["Status"][checklist["Item"].index("16")] == status
    assert ("hold-out set differs" in paragraph_of(manuscript, "Design and participants")) == (
        hold_out == "site=C"
    )


def test_the_sensitivity_at_a_fixed_specificity_has_the_interval_that_allows_for_the_threshold():
    results = analysed("binary", specificity=0.9).results
    aimed = results.held_out("lasso").performance.estimates["sensitivity_at_specificity"]
    assert aimed.low < results.confusion("lasso").sensitivity.low - 0.01
    text = paragraph_of(manuscript_of(results), "Internal validation")
    assert re.search(
        rf"At 90% specificity, .* was {aimed.value:.0%} \(95% CI {aimed.low:.0%} to {aimed.high:.0%}", text
    )


def test_table_1_counts_the_people():
    data = people(0).assign(age=lambda frame: frame.age.mask(frame.index < 7))
    table = analysed("binary", data, no_validation=True).tables["Table 1"][
        "Characteristics of the participants"
    ]
    overall = dict(zip(table.iloc[:, 0].str.strip(), table.iloc[:, 1], strict=True))
    assert overall["Age (years), mean (SD)"] == f"{data.age.mean():.1f} ({data.age.std():.1f})"
    assert overall["Ever"] == f"{data.zq4.sum()} ({data.zq4.mean():.1%})"
    assert next(cell for label, cell in overall.items() if "Missing" in label).startswith("7")


@pytest.mark.parametrize(
    ("levels", "codes"),
    [
        (["None", "Mild", "Moderate", "Severe"], ""),
        (["Never", "Former", "Current"], ""),
        (["<5", "5-9", "10-19", ">=20"], ""),
        (["0.25 mg", "0.5 mg", "2 mg"], ""),
        (["None", "Chemotherapy", "Surgery", "Other"], ""),
        (["Ward", "Clinic", "Home"], "c = Ward; a = Clinic; b = Home"),
    ],
)
def test_levels_stand_in_their_own_order(levels, codes):
    typed = np.array(list("cab") if codes else levels)
    data = people(0)[["zqbin", "zq1"]].assign(kind=typed[people(0).zq3.rank().astype(int) % len(typed)])
    dictionary = pd.DataFrame({"name": ["kind", "zq1"], "label": ["Kind", "Ferritin"], "levels": [codes, ""]})
    options = {
        "dictionary": dictionary,
        "subgroup": "kind",
        "method": "fixed-model",
        "accept_suggestions": True,
    }
    tables = tables_of(manuscript_of(engine.analyse(data, "zqbin", event="1", **options).results))
    assert [
        each.strip() for each in tables["Characteristics of the participants"]["Characteristic"][1:]
    ] == levels
    assert tables["Performance by subgroup, in cross-validation"]["Subgroup"] == [
        f"Kind: {each}" for each in levels
    ]
    effects = [
        each.split(" vs ") for each in tables["Predictors in the final model"]["Per"] if " vs " in each
    ]
    assert [level for level, _ in effects] == [each for each in levels if each != effects[0][1]]


def test_a_scored_file_has_labels():
    cohort = people(1).assign(zq1=lambda frame: frame.zq1.mask(frame.index < 3))
    results = analysed("binary", external=cohort, no_validation=True).results
    report = score_report(score(model_in_use(results), results.external.dataset))
    text = " ".join(map(words_of, blocks_of(report.sections)))
    assert "“Ferritin” (3)" in text and "Sepsis is “Yes”" in text and "zq" not in text


def test_rows_that_are_held_out_change_nothing_in_the_model():
    data = people(0).assign(site=np.tile(["A", "B", "C"], 80))
    other = data.copy()
    other.loc[data.site == "C", ["zq1", "zq2", "zqbin"]] = people(5, shift=1)[["zq1", "zq2", "zqbin"]]
    first, second = (
        analysed("binary", each, hold_out="site=C", no_validation=True) for each in (data, other)
    )
    assert len(first.results.cohort.rows) == 160 and len(first.coefficients) > 1
    pd.testing.assert_frame_equal(first.coefficients, second.coefficients)


def test_a_recalibrated_model_is_right_on_average_in_its_cohort_and_is_kept_in_the_project(tmp_path):
    cohort = people(2, 600, shift=-1.5)
    analysed("binary", external=cohort, recalibrate=True, no_validation=True).save(tmp_path / "a.lariat")
    results = open_project(tmp_path / "a.lariat").current_results
    predictor = model_in_use(results)
    assert predictor.update.intercept == pytest.approx(-1.5, abs=0.5)
    risks = score(predictor, results.external.dataset).predictions
    assert risks.mean() == pytest.approx(cohort.zqbin.mean(), abs=1e-5)


def test_an_unknown_option_is_refused():
    with pytest.raises(Refusal, match="horizn"):
        analysed("binary", horizn=2)


@pytest.mark.skipif(not RSCRIPT, reason="needs Rscript with glmnet, on the PATH or named in RSCRIPT")
@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("binary", {}),
        ("continuous", {}),
        ("survival", {}),
        ("survival", {"strata": "sex"}),
        ("survival", {"entry": "joined"}),
        ("survival", {"entry": "joined", "strata": "sex"}),
        ("binary", {"matched": "trio"}),
    ],
    ids=str,
)
@pytest.mark.parametrize("method", ["lasso", "fixed-model"])
def test_the_r_script_repeats_the_coefficients(tmp_path, kind, design, method):
    data = people(0)
    data['ward "x"'] = np.where(data.zq2 + data.zq3 > 48, "east", np.where(data.zq1 > 50, "west", "north"))
    data.loc[:9, "zq3"] = np.nan
    if "entry" in design:
        data["joined"] = (np.random.default_rng(1).uniform(0, 0.7, 240) * data.zqtime.clip(upper=2)).round(1)
    if "matched" in design:
        data["trio"] = np.arange(240) // 3
        data["zqbin"] = 1 * (data.groupby("trio").zqnum.rank(method="first") == 3)
    analysed(kind, data, method=method, adjust="age", no_validation=True, out=tmp_path / "a.R", **design)
    run = subprocess.run([RSCRIPT, "a.R"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert "zq1" in run.stdout or "Ferritin" in run.stdout
    assert float(run.stdout.split("Largest difference:")[1]) < 1e-4


@pytest.mark.parametrize("kind", ["ordinal", "survival"])
def test_an_r_script_is_refused_for_grades_and_competing_risks(tmp_path, kind):
    data = people(0).assign(zqbin=lambda frame: frame.zqbin.mask(frame.index < 30, 2))
    competing = {"competing": "2"} if kind == "survival" else {}
    with pytest.raises(Refusal, match="matched sets or a Cox model"):
        analysed(kind, data, out=tmp_path / "a.R", **competing)


def test_a_hold_out_keeps_the_target_prevalence():
    results = analysed(
        "binary", people(0, 900), hold_out=0.4, prevalence=0.05, recalibrate=True, no_validation=True
    ).results
    (tested,), _ = cohorts_tested(results, "lasso")
    assert abs(tested.performance.estimates["calibration_intercept"].value) < 0.4
    risks, is_case = (
        score(model_in_use(results), results.cohort.dataset).predictions,
        people(0, 900).zqbin == 1,
    )
    assert 0.05 * risks[is_case].mean() + 0.95 * risks[~is_case].mean() == pytest.approx(0.05, abs=0.012)


def test_a_cohort_that_ends_before_the_horizon_recalibrates_nothing():
    short = people(1, 500)
    short = short.assign(zqbin=short.zqbin * (short.zqtime < 1), zqtime=short.zqtime.clip(upper=1))
    found = analysed("survival", external=short, recalibrate=True, no_validation=True)
    assert model_in_use(found.results).update is None
    assert any("not recalibrated" in note for note in found.summary["notes"])


def test_a_follow_up_in_other_units_is_converted():
    cohort = people(1).assign(zqtime=lambda frame: frame.zqtime * 365.25)
    results = analysed("survival", external=cohort, no_validation=True).results
    assert results.external.dataset.column("zqtime").values == pytest.approx(people(1).zqtime)


def test_a_model_without_markers_is_tested_too():
    data = (
        people(3)
        .assign(zqbin=np.arange(240) % 2, zq4=lambda frame: frame.zq2 + frame.zq3 / 9)
        .drop(columns="sex")
    )
    results = analysed("binary", data, method="bayesian-panel", hold_out="30%").results
    assert not len(results.finished[0][1].selected)
    assert "none of the" in manuscript_of(results).sections[0].blocks[2].text


@pytest.mark.parametrize("noise", [0, 0.01])
def test_the_study_itself_is_no_external_cohort(noise):
    data = people(0).assign(patient=[f"P{place}" for place in range(240)])
    again = data.assign(
        **{name: data[name] * (1 + noise * people(9).zq3.sub(7)) for name in ("zq1", "zq2", "zq3")}
    )
    with pytest.raises(Refusal, match="cannot test the model"):
        analysed("binary", data, external=again, no_validation=True, hold_out=None if noise else 0.3)


def test_a_comparator_keeps_its_direction_and_a_recoded_column_is_not_compared():
    data = people(0).assign(score=lambda frame: frame.zq1, sex=lambda frame: 1 + (frame.sex == "M"))
    cohort = people(1).assign(score=lambda frame: 3000 / frame.zq1, sex=lambda frame: 0 + (frame.sex == "M"))
    results = analysed(
        "binary", data, external=cohort, compare="score", exclude=["score", "sex"], no_validation=True
    ).results
    (account,) = accounts_of_tests(results, "lasso")
    assert account.contests[0][0].score.value < 0.35
    assert "sex" not in {each.name for each in account.tested.cohort.dataset.columns}


def test_a_test_cohort_chooses_neither_a_comparators_cut_off_nor_its_order():
    def with_scores(frame, bands, factor):
        band = np.array(bands)[np.digitize(frame.zq1, [35, 85])]
        return frame.assign(band=band, score=(frame.zq1 * factor).round(2))

    data, cohort = with_scores(people(0), ["q", "c", "k"], 1), with_scores(people(1), ["k", "q", "c"], 1.6)
    cohort.loc[:4, "band"] = "new"
    rivals = {"compare": ["band", "score"], "exclude": ["band", "score"]}
    results = analysed("binary", data, external=cohort, no_validation=True, **rivals).results
    band, amount = (each.rival for each in accounts_of_tests(results, "lasso")[0].contests)
    ranks = cohort.band.map(data.groupby("band").zqbin.mean()).dropna()
    assert band.known.sum() == 235
    assert band.score.value == pytest.approx(roc_auc_score(cohort.zqbin[ranks.index], ranks))
    positive = cohort.band.isin(re.split(", | or ", results.comparators[0].positive_when))
    assert band.confusion.sensitivity.value == pytest.approx(positive[5:][cohort.zqbin == 1].mean())
    positive = cohort.score >= results.comparators[1].cutoff
    assert amount.confusion.sensitivity.value == pytest.approx(positive[cohort.zqbin == 1].mean())
    assert amount.confusion.specificity.value == pytest.approx(1 - positive[cohort.zqbin == 0].mean())


def test_a_comparator_of_an_amount_keeps_the_studys_line():
    data, cohort = people(0), people(1, shift=1)
    results = analysed("continuous", external=cohort, compare="zq2", no_validation=True).results
    guesses = np.polyval(np.polyfit(data.zq2, data.zqnum, 1), cohort.zq2)
    rival = accounts_of_tests(results, "lasso")[0].contests[0].rival
    assert rival.predictions.eta[0] == pytest.approx(guesses)


def test_a_dictionary_cannot_change_a_unit():
    with pytest.raises(Refusal, match="g/L in the data, but in g/dL"):
        engine.analyse(
            people(0).rename(columns={"zq2": "Alb (g/L)"}),
            "zqnum",
            dictionary=pd.DataFrame({"name": ["Alb (g/L)", "zq1"], "unit": ["g/dL", "µg/L"]}),
        )


def test_the_years_beside_a_status_are_no_marker_of_a_grade():
    data = people(0, 400).drop(columns="zqnum").rename(columns={"zqtime": "years", "zqbin": "status"})
    results = engine.analyse(
        data, "zqgrade", order=[0, 1, 2], accept_suggestions=True, no_validation=True
    ).results
    assert "years" not in {each.name for each in results.cohort.predictors}


def test_a_paper_names_each_intervals_method_and_takes_its_limitations_into_the_cautions():
    manuscript = paper("survival")
    methods = tables_of(manuscript)["Methods for the 95% intervals"]
    assert set(tables_of(manuscript)["Performance of the model"]["Measure"][:5]) <= set(methods["Measure"])
    assert all(1 < factor < 2 for factor in methods["Factor"])
    needed = max(tables_of(manuscript)["Sample size by Riley's criteria"]["Participants needed"])
    cautions = next(each for each in manuscript.sections if each.title == "Cautions for the authors")
    assert needed > 240 and any(f"ask for {needed:,}" in each.text for each in cautions.blocks)


def test_a_departure_in_part_of_the_calibration_plot_is_put_into_words():
    outside = people(1, 900, shift=-1.5)
    text = paragraph_of(manuscript_of(analysed("binary", external=outside).results), "External validation")
    assert re.search(
        r"outside the 95% CI of the observed outcome in (five|six|seven|eight|nine|ten) of", text
    )
    predicted, observed = re.search(r"prediction of (\d+)\.\d% against (\d+)", text).groups()
    assert int(predicted) > int(observed) + 15


def test_rileys_size_for_the_overall_risk_gives_that_precision():
    count, random = (
        for_time_to_event(1, 1 - np.exp(-0.6), (1 - np.exp(-0.6)) / 0.2, 2.0),
        np.random.default_rng(0),
    )
    times = random.exponential(5, (4000, count["The overall risk is known to within 5 percentage points"]))
    risks = 1 - np.exp(-2 * (times < 3).sum(axis=1) / np.minimum(times, 3).sum(axis=1))
    assert 1.96 * risks.std() == pytest.approx(0.05, rel=0.04)


def test_grades_count_by_their_effective_size():
    shares = people(0).zqgrade.value_counts(normalize=True)
    assert f"was {240 * (1 - (shares**3).sum()):.0f}," in paragraph_of(paper("ordinal"), "Sample size")
