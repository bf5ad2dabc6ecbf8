"""The manuscript's words, numbers and tables."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import engine
from engine.errors import Refusal
from engine.prediction.scoring import score
from engine.prediction.testing import model_in_use
from engine.report.blocks.section import Paragraph, blocks_of, numbered
from engine.report.blocks.table import Table
from engine.report.model.scores import score_report
from engine.report.paper.manuscript import manuscript_of
from engine.report.paper.summary import summary_section
from engine.report.validation.subgroups import subgroups_of
from engine.text.numbers import ratio, typeset_alike
from engine.validation.sample_size import for_time_to_event
from tests.engine.commands.papers import KINDS, analysed, people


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
    assert list(map(ratio, (0.9961, 1.0042, 0.9949))) == ["0.996", "1.004", "0.99"]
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


def test_an_unknown_option_is_refused():
    with pytest.raises(Refusal, match="horizn"):
        analysed("binary", horizn=2)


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


def test_a_paper_says_why_predictors_were_dropped():
    data = people(0).assign(fixed=3.5, rare=["<0.1"] * 237 + ["1.5", "2.5", "3.5"])
    manuscript = manuscript_of(analysed("binary", data, no_validation=True).results)
    text = paragraph_of(manuscript, "Data preparation and missing values")
    assert "fixed (the same in every participant)" in text
    assert "rare (over 90% below the limit, with under 5 detected)" in text


def test_a_paper_draws_probabilities_and_names_the_curve_of_a_calibration_gap():
    drawn = " ".join(words_of(each) for each in blocks_of(paper("panel").sections))
    assert "Met the Bayesian criterion" in drawn and "Confidence that it matters" not in drawn
    assert re.search(
        r", for [Ff]ibrosis (1 or higher|2), was a mean",
        paragraph_of(paper("ordinal"), "Internal validation"),
    )


@pytest.mark.parametrize(
    ("ages", "sizes"),
    [(0.985 + np.arange(240) / 1e5, (120, 120)), (np.maximum(np.arange(240) - 159, 0), (160, 80))],
    ids=["narrow", "mostly zero"],
)
def test_a_subgroup_is_never_everyone(ages, sizes):
    results = analysed("binary", people(0).assign(age=ages, sex="F"), subgroup=["sex", "age"]).results
    found = subgroups_of(results, results.cohort, results.predictions(results.held_out("lasso")))
    assert [len(each.predictions.y) for each in found] == pytest.approx(sizes, abs=24)


def test_stages_and_the_classes_left_out_are_put_as_a_clinician_would():
    data = people(0).drop(columns=["zqbin", "zqtime", "zqnum"]).rename(columns={"zqgrade": "stage"})
    data.loc[:9, "stage"] = [3, 4] * 5
    results = engine.analyse(data, "stage", order=[0, 1, 2], accept_suggestions=True).results
    summary = " ".join(map(words_of, summary_section(results).blocks))
    written = " ".join(map(words_of, blocks_of(manuscript_of(results).sections)))
    assert "grade" not in summary + written and "tell apart are stage " in summary
    assert (
        "10 rows left out: “stage” is 3 or 4." in summary and "markers, counting “age” and “sex”." in summary
    )


def test_a_participle_is_not_made_the_name_of_an_event():
    data = people(0).assign(zqbin=lambda frame: np.where(frame.zqbin, "Relapsed", "Well"))
    results = analysed("survival", data, event="Relapsed", no_validation=True).results
    assert "hazard of zqbin = Relapsed" in " ".join(map(words_of, summary_section(results).blocks))
