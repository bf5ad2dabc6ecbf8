"""Which part of a file is the table, which way round it lies, and which of its rows are samples."""

import numpy as np
import pytest

from engine.data.dataset import Status
from engine.data.read import read_dataset
from tests.engine.data.test_blocks import GROUPS, SAMPLES, VALUES, body, holds, lines, names

RANDOM = np.random.default_rng(1)
LEVELS = (RANDOM.normal(10, 2, (40, 1)) + RANDOM.normal(0, 0.5, (40, 12))).round(2)
"""Rows that differ in level, and columns that are alike."""
GENES = ["".join(RANDOM.choice(list("ABCDEFGHKLMPRST"), 3 + at % 5)) for at in range(40)]
PATIENTS = [f"P{at}" for at in range(40)]
HEADER = ["ID", "A", "B"]


def block(ids, factor=1):
    return [[name, *row[:2] * factor] for name, row in zip(ids, VALUES, strict=True)]


@pytest.mark.parametrize("header", [[], [HEADER]])
def test_a_further_block_of_the_same_samples_is_left_out(read, header):
    ids = [f"K{507 + 3 * at}" for at in range(12)]
    text = lines(["Concentration"], HEADER, *block(ids), [""], ["Area"], *header, *block(ids, 50))
    dataset = read(text)
    assert holds(dataset, "A", "B") and "“Area”" in dataset.offers[0].text
    assert read(text, keep_blocks=True).rows >= 24


def test_plates_of_other_samples_are_one_table(read):
    others = [f"T{at}" for at in range(12)]
    dataset = read(lines(["Plate 1"], HEADER, *block(SAMPLES), ["Plate 2"], HEADER, *block(others)))
    assert dataset.rows == 24 and not dataset.questions


def test_samples_that_are_numbered_again_are_asked_about(read):
    rows = block([f"U{at + 1}" for at in range(12)])
    text = lines(["Plate 1"], HEADER, *rows, ["Plate 2"], HEADER, *rows)
    (question,) = read(text).questions
    answered = [read(text, keep_blocks=answer.reading.keep_blocks) for answer in question.answers]
    assert [(each.rows, each.questions) for each in answered] == [(24, ()), (12, ())]


def test_only_the_marked_table_is_read(read, shown):
    table = ["Samples", *SAMPLES], ["Factors", *(f"Arm:{group}" for group in GROUPS)]
    markers = ([f"met{at}", *row] for at, row in enumerate(VALUES.T))
    after = ["DATA_END"], ["NAMES_START"], ["name", "mass"], ["met0", 129], ["met1", 399], ["NAMES_END"]
    dataset = read(lines(["VERSION", 1], ["DATA_START"], *table, *markers, *after, delimiter="\t"))
    assert holds(dataset, "met0", "met1") and len(dataset.columns) == 10
    assert shown(dataset)["Factors"][0] == "Arm:Case"


def test_comments_that_give_the_columns_types_are_no_groups(read):
    above = ["#Sample", *"abcdefgh"], ["#STRING", *["NUMBER", "STRING"] * 4], ["#1", *[1] * 8]
    rows = ([name, *[1, "x"] * 4] for name in SAMPLES)
    dataset = read(lines(*above, ["SAMPLE_ID", *"ABCDEFGH"], *rows))
    assert (dataset.rows, dataset.reading.header_row) == (12, 4)


def matrix(corner, ids, values=LEVELS, with_outcome=False):
    rows = [[corner, *SAMPLES, "Class"]]
    rows += [[name, *row, GROUPS[at % 2]] for at, (name, row) in enumerate(zip(ids, values, strict=True))]
    return lines(*(row if with_outcome else row[:-1] for row in rows))


@pytest.mark.parametrize("ids", [GENES, [f"{100.0123 + at:.4f}_1.5" for at in range(40)]])
def test_values_show_markers_in_rows(read, ids):
    assert read(matrix("", ids)).column(ids[3]).values.tolist() == LEVELS[3].tolist()


def test_a_possible_outcome_leaves_only_the_offer_to_transpose(read):
    dataset = read(matrix("", GENES, with_outcome=True))
    assert dataset.rows == 40 and dataset.offers[0].answers[0].reading.transpose


def test_markers_without_names_lose_no_sample(read):
    text = lines(SAMPLES, *LEVELS)
    assert read(text).offers[0].answers[0].reading.transpose
    assert read(text, transpose=True).column("Row 2").values.tolist() == LEVELS[0].tolist()


@pytest.mark.parametrize(
    "text",
    [
        matrix("Patient", PATIENTS),
        matrix("", PATIENTS, with_outcome=True),
        matrix("Name", GENES, with_outcome=True),
        matrix("", GENES, RANDOM.normal(0, 1, (40, 12)).round(2)),
        matrix("", GENES, LEVELS + 3 * np.arange(12)),
    ],
    ids=["visits", "visits and outcome", "people", "scaled", "correlated"],
)
def test_samples_in_rows_are_left_alone(read, text):
    dataset = read(text)
    assert (dataset.rows, dataset.offers, dataset.questions) == (40, (), ())


@pytest.mark.parametrize(
    "first",
    [
        [["Code", "Library", "Pathway"], *([name, at, "lipid"] for at, name in enumerate("ABCDEFGH"))],
        [["Patient", "Age"], *([name, "≥ 60 years"] for name in SAMPLES)],
    ],
)
def test_a_sheet_that_only_describes_is_passed_over(workbook, first):
    dataset = read_dataset(workbook({"First": first, "Second": [["ID", *"ABCDEFGH"], *body(8)]}))
    assert holds(dataset, "A", "B")


def test_a_sheet_of_samples_is_not_passed_over_for_their_markers(workbook):
    clinic = [
        ["Sample ID", "Group", "Age"],
        *([name, GROUPS[at], 40 + at] for at, name in enumerate(SAMPLES)),
    ]
    markers = [["Gene", *SAMPLES], *([name, *row] for name, row in zip(GENES, LEVELS, strict=True))]
    assert read_dataset(workbook({"Clinic": clinic, "Genes": markers})).reading.sheet == "Clinic"


FALLING = [900, 400, 150, 60, 20, 8]


@pytest.mark.parametrize(
    ("name", "signals", "rows"),
    [
        ("Mix-Standard0{}", FALLING, 12),
        ("Pool 1:{}00", FALLING, 12),
        ("S", FALLING, 12),
        ("Arm-Standard-{}", [400, 900, 20, 150, 8, 60], 18),
        ("Patient day {}", FALLING, 18),
    ],
)
def test_a_dilution_series_is_no_sample(read, name, signals, rows):
    steps = [[name.format(at + 1), signal, signal] for at, signal in enumerate(signals)]
    wells = ([at, *row] for at, row in enumerate([*steps, *body()]))
    assert read(lines(["DataType:", "Net MFI"], ["Location", "Sample", "A", "B"], *wells)).rows == rows


def test_a_second_kind_of_limit_only_fills_gaps_and_a_sparse_row_of_words_is_no_sample(read):
    above = ["", "LOD (calc.)", 0, "", ""], ["", "LOD (kit)", 99, 99, ""], ["", "Lot", "K-1", "", ""]
    rows = ([name, "serum", *row] for name, *row in body(3))
    dataset = read(lines(["ID", "Material", *"ABC"], *above, *rows))
    assert holds(dataset, "A") and names(dataset)[2:] == [*"ABC"]
    assert (dataset.column("B").status == Status.BELOW_LIMIT).all()
