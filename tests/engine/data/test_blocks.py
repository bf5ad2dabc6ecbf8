"""Tables with annotations on their edges: extra header rows, notes at the foot, and samples in columns."""

import gzip

import numpy as np
import pytest

from engine.data.dataset import Status
from engine.data.read import read_dataset

VALUES = np.random.default_rng(0).normal(10, 2, (12, 8)).round(2)
"""Samples by markers."""
SAMPLES, GROUPS = [f"S{at}" for at in range(12)], ["Case", "Control"] * 6


def lines(*rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def body(columns=2):
    return [[name, *row[:columns]] for name, row in zip(SAMPLES, VALUES, strict=True)]


def names(dataset):
    return [column.name for column in dataset.columns]


def holds(dataset, *markers):
    return np.array_equal([dataset.column(name).values for name in markers], VALUES.T[: len(markers)])


@pytest.mark.parametrize(
    ("above", "below", "unit", "label"),
    [
        ([], [["", "Obs Conc", "Obs Conc"]], "", ""),
        ([], [["Unit", "pg/mL", "pg/mL"], ["Success %", 0.9, 1], ["Group", "Cytokines", ""]], "pg/mL", ""),
        ([["", "First", "Second"]], [["", "mmol/l", "mmol/l"], ["success %", 1, 1]], "mmol/l", "First"),
        ([["#Patient", "First", "Second"], ["#STRING", "NUMBER", "NUMBER"], ["#1", 1, 1]], [], "", "First"),
    ],
)
def test_extra_header_rows_are_no_samples_and_give_units_and_labels(read, above, below, unit, label):
    dataset = read(lines(*above, ["Sample ID", "A", "B"], *below, *body()))
    assert holds(dataset, "A", "B") and (dataset.column("A").unit, dataset.column("A").label) == (unit, label)


@pytest.mark.parametrize("first", [["S99", "", ""], ["S99", "failed", "failed"], ["S99", "ND", "ND"]])
def test_a_first_sample_without_values_is_still_a_sample(read, first):
    assert read(lines(["Sample ID", "A", "B"], first, *body())).rows == 13


def test_a_row_of_limits_marks_the_values_under_it_and_only_samples_are_kept(read):
    rows = [["Plate 12345", "Sample" if name != "S0" else "Zero Sample", *row] for name, *row in body()]
    limits = ["", "LOD (calc.) 12345/1", 9.5, 0], ["", "LOD (calc.) 54321/1", 99, 99]
    text = lines(["Plate", "Sample Type", "A", "B"], ["", "Class", "Lipids", "Lipids"], *limits, *rows)
    dataset = read(text)
    assert (dataset.column("A").status == Status.BELOW_LIMIT).tolist() == (VALUES[1:, 0] < 9.5).tolist()
    assert dataset.column("A").values.tolist() == np.maximum(VALUES[1:, 0], 9.5).tolist()
    assert holds(read(text, keep_controls=True, keep_under_lod=True), "A", "B")


@pytest.mark.parametrize(
    "foot",
    [
        [[""], ["Key", 1, "yes"], ["", 2, "no"]],
        [["", *VALUES.mean(axis=0)[:2].round(2)]],
        [[""], ["Mittelwert", *VALUES.mean(axis=0)[:2]], ["Streuung", *VALUES.std(axis=0)[:2]]],
        [["", *VALUES.sum(axis=0)[:2].round(2)]],
        [[""], ["", *VALUES.min(axis=0)[:2]], ["", *VALUES.max(axis=0)[:2]]],
    ],
)
def test_a_key_or_an_average_at_the_foot_is_no_sample(read, foot):
    assert holds(read(lines(["ID", "A", "B"], *body(), *foot)), "A", "B")


@pytest.mark.parametrize(
    "foot", [[[""], ["C1", 3.5, "ND"], ["C2", 4, 5]], [["", 3.5, 17]], [["S12", *VALUES.mean(axis=0)[:2]]]]
)
def test_samples_at_the_foot_are_kept(read, foot):
    assert read(lines(["ID", "A", "B"], *body(), *foot)).rows == 12 + sum(len(row) > 1 for row in foot)


def test_samples_in_columns_keep_the_annotations_of_both_edges(read):
    markers = [[at, f"met{at}", "lipid", 500 + at, f"HMDB{at}", *row] for at, row in enumerate(VALUES.T)]
    top = [*[""] * 4, "SAMPLE NAME", *SAMPLES], [*[""] * 4, "RUN DAY", *[1] * 6, *[2] * 6]
    dataset = read(
        lines(*top, ["SORT ORDER", "BIOCHEMICAL", "PATHWAY", "COMP ID", "Group HMDB", *GROUPS], *markers)
    )
    assert names(dataset)[:4] == ["SAMPLE NAME", "RUN DAY", "Group", "met0"] and holds(
        dataset, "met0", "met1"
    )
    assert dataset.column("Group").levels == ("Case", "Control") and len(dataset.columns) == 11
    assert names(
        read(
            lines(*top, ["SORT ORDER", "BIOCHEMICAL", "PATHWAY", "COMP ID", "Group HMDB", *GROUPS], *markers),
            header_row=3,
            transpose=True,
        )
    ) == names(dataset)


def test_markers_named_only_above_the_header_get_those_names(read):
    top = [
        ["", "", name, *cells]
        for name, cells in (
            ("SeqId", ["1-1", "1-2", "1-3", "1-4"]),
            ("Target", "ABCC"),
            ("Units", ["RFU"] * 4),
        )
    ]
    rows = [[name, "Sample", "", *row] for name, *row in body(4)]
    text = lines(
        ["^HEADER"],
        ["^TABLE_BEGIN"],
        *top,
        ["SampleId", "SampleType", *[""] * 5],
        *rows,
        ["C", "Calibrator", "", 1, 2, 3, 4],
        delimiter="\t",
    )
    dataset = read(text, "plate.adat")
    assert holds(dataset, "A", "B", "C (1-3)", "C (1-4)") and (
        dataset.column("A").unit,
        dataset.column("A").label,
    ) == ("RFU", "1-1")


def test_a_row_of_ones_and_twos_labels_samples_in_columns(read):
    dataset = read(
        lines(
            ["Sample", *SAMPLES],
            ["Label", *[1, 2] * 6],
            *([f"M{at}", *row] for at, row in enumerate(VALUES.T)),
        )
    )
    assert holds(dataset, "M0", "M1") and dataset.column("Label").values.tolist() == [1, 2] * 6


def test_a_markers_own_numbers_are_no_sample(read):
    rows = ([f"GENE{at}", 7000 + at, *row, "note"] for at, row in enumerate(VALUES.T))
    assert holds(read(lines(["Hugo_Symbol", "Entrez_Gene_Id", *SAMPLES, "Remark"], *rows)), "GENE0", "GENE1")


@pytest.mark.parametrize("space", " ._")
def test_of_several_measures_one_is_used_without_decoys_and_zero_is_undetected(read, space):
    header = [
        "Protein IDs",
        "Gene names",
        "Score",
        "Intensity",
        *(f"{m} {s}" for m in ("Intensity", "LFQ intensity") for s in SAMPLES),
        "Reverse",
    ]
    rows = [
        [f"P{at};Q{at}", f"G{at}" * (at != 1), 5, 99, *2 * row, *row, "+" * (at == 7)]
        for at, row in enumerate(VALUES.T)
    ]
    rows[2][16] = 0
    header = [name.replace(" ", space) for name in header]
    dataset = read(lines(header, *rows, delimiter="\t"))
    assert (
        holds(dataset, "G0", "P1")
        and len(dataset.columns) == 8
        and dataset.column("G2").status[0] == Status.BELOW_LIMIT
    )


GSM = [f"GSM{100 + at}" for at in range(12)]
PROBES = [[f"{at}_at", *row] for at, row in enumerate(VALUES.T)]


def series_matrix():
    def quoted(key, cells):
        return [key, *(f'"{cell}"' for cell in cells)]

    facts = [f"disease: {group}" for group in GROUPS], [f"age: {40 + at}" for at in range(12)]
    # A sample that lacks a characteristic has its later ones moved up.
    facts[0][0], facts[1][0] = facts[1][0], ""
    about = [
        quoted("!Sample_geo_accession", GSM),
        *(quoted("!Sample_characteristics_ch1", each) for each in facts),
    ]
    table = ["!series_matrix_table_begin"], quoted('"ID_REF"', GSM), *PROBES, ["!series_matrix_table_end"]
    return lines(["!Series_title", '"A, b; c"'], [""], *about, *table, delimiter="\t")


def curated():
    subsets = "".join(
        f"^SUBSET = GDS1_{at}\n!subset_description = {GROUPS[at]}\n"
        f"!subset_sample_id = {','.join(GSM[at::2])}\n!subset_type = disease\n"
        for at in (0, 1)
    )
    table = lines(
        ["ID_REF", "IDENTIFIER", *GSM], *([probe, "", *row] for probe, *row in PROBES), delimiter="\t"
    )
    return f"^DATABASE = Geo\n{subsets}^DATASET = GDS1\n!dataset_table_begin\n{table}!dataset_table_end\n"


def family():
    return "^DATABASE = GeoMiame\n" + "".join(
        f"^SAMPLE = {name}\n!Sample_characteristics_ch1 = disease: {GROUPS[at]}\n"
        + "!sample_table_begin\nID_REF\tVALUE\tCALL\n"
        + lines(*([row[0], row[1 + at], "P"] for row in PROBES[:: 1 - 2 * (at % 2)]), delimiter="\t")
        + "!sample_table_end\n"
        for at, name in enumerate(GSM)
    )


@pytest.mark.parametrize(
    "text",
    [
        series_matrix(),
        curated(),
        family(),
        series_matrix().replace("disease: Case", "disease:Case"),
        family().replace("^DATABASE", "^database").replace("^SAMPLE", "^sample"),
    ],
    ids=["matrix", "curated", "family", "no space", "lower case"],
)
def test_geo_files_give_a_row_for_each_sample_with_its_characteristics(read, shown, text):
    dataset = read(gzip.compress(text.encode()), "GSE1.soft.gz")
    assert (
        holds(dataset, "0_at", "1_at")
        and shown(dataset)["disease"][1:] == GROUPS[1:]
        and shown(dataset)["Sample"] == GSM
    )


def test_an_unquoted_location_does_not_shift_the_analytes(read):
    wells = ([f"{at + 1}(1,A{at + 1})", *row, 500] for at, row in enumerate(body()))
    dataset = read(lines(["DataType:", "Result"], ["Location", "Sample", "A", "B", "Total Events"], *wells))
    assert names(dataset) == ["Sample", "A", "B"] and holds(dataset, "A", "B")


def test_three_decimals_in_every_cell_are_decimals_but_round_thousands_are_asked_about(read):
    def column(cells):
        return read(lines(["y", "A"], *([at % 2, cell] for at, cell in enumerate(cells)), delimiter="\t"))

    dataset = column(f"{value + 0.003:.3f}" for value in VALUES[:, 0])
    assert not dataset.questions and dataset.column("A").values == pytest.approx(VALUES[:, 0] + 0.003)
    assert column(f"{200 + at}.000" for at in range(12)).questions


def test_two_codes_in_one_cell_of_a_workbook_are_asked_about(workbook):
    def read(others):
        return read_dataset(workbook({"Data": [["y", "site"], [1, "1,2"], *([0, each] for each in others)]}))

    assert "“1,2”" in read([1, 2, 3, 4]).questions[0].text
    assert read([1.5, 2, 3, 4]).column("site").values[0] == 1.2


@pytest.mark.parametrize(
    ("name", "rows", "column", "first", "mean"),
    [
        ("cases/files/second_header_row.csv", 20, "IL-6", 10.25, 9.458),
        ("cases/files/code_and_unit_rows.csv", 20, "Total_C", 10.25, 9.458),
        ("cases/files/hash_headers.txt", 30, "M1", 10.35, None),
        ("cases/files/key_under_table.csv", 20, "age", 50, 59.5),
        ("cases/files/olink_neg.xlsx", 12, "IL6", None, 5.284),
        ("cases/files/metabolon.csv", 12, "met0", 10.25, None),
        ("cases/files/protein_groups.txt", 12, "G0", 10_250_000, None),
        ("cases/files/labels_1_2.csv", 20, "M1", 10.25, None),
        ("cases/files/three_decimals.tsv", 20, "M1", 6.154, None),
        ("files/example_data10.adat", 9, "CRBB2", 476.5, None),
        ("files/metabolon_v1.1_example.xlsx", 100, "met1", 11.031464, None),
        ("files/nightingale_v1_example.xlsx", 50, "Total-C", 3.845665, None),
        ("files/extraction_data_MxP_Quant_500.xlsx", 74, "C0", 203, None),
    ],
)
def test_files_as_they_were_saved(shared, name, rows, column, first, mean):
    dataset = read_dataset(shared / name)
    values = dataset.column(column).values
    assert dataset.rows == rows and not dataset.questions
    assert first is None or values[0] == pytest.approx(first)
    assert mean is None or values.mean() == pytest.approx(mean, abs=1e-3)
