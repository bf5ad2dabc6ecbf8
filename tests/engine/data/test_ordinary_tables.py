"""Tables with samples in rows that look a little like something else."""

import numpy as np
import pandas as pd
import pytest

from engine.data.read import read_dataset

RANDOM = np.random.default_rng(0)


def study(ids, markers=20, levels=(0, 1)):
    table = pd.DataFrame(RANDOM.normal(10, 1, (len(ids), markers)).round(3)).add_prefix("M").astype(object)
    table.insert(0, "Y", np.resize(levels, len(ids)))
    table.insert(0, "Sample", ids)
    return table


def numbered(count, stem="P", first=1):
    return [f"{stem}{first + at}" for at in range(count)]


@pytest.fixture
def read(tmp_path):
    def read(*parts):
        text = "".join(part if isinstance(part, str) else part.to_csv(index=False) for part in parts)
        (tmp_path / "study.csv").write_text(text, "utf-8")
        return read_dataset(tmp_path / "study.csv")

    return read


@pytest.mark.parametrize(
    ("first", "second"),
    [(numbered(6) + numbered(53, first=8), numbered(60)), (numbered(60, "", 101), numbered(50, "", 101))],
)
def test_a_second_cohort_that_is_numbered_anew_is_asked_about(read, first, second):
    dataset = read("Discovery cohort\n", study(first), "\nValidation cohort\n", study(second))
    assert dataset.rows == len(first) + len(second) and "other samples" in dataset.questions[0].text


@pytest.mark.parametrize("levels", [(0, 1), (1.5, 2.5, 7.1, 3.3)])
def test_a_failed_sample_does_not_turn_the_table(read, levels):
    table = study(numbered(60), levels=levels)
    table.iloc[9, 2:] = "hemolysed"
    assert read(table).rows == 60


def test_nor_does_one_of_low_counts(read):
    table = study(numbered(60))
    table.iloc[9, 2:] = [0, 1] * 10
    assert read(table).rows == 60


def test_an_outcome_is_seen_in_the_last_of_many_columns(read):
    names = [
        a + b
        for a in ("Al", "Ber", "Car", "Dom", "El", "Fran", "Gus")
        for b in ("a", "ton", "ina", "berto", "ssandra")
    ]
    table = study(names, 250).rename(columns={"Sample": "Cell line"})
    table.iloc[:, 2:] += RANDOM.integers(0, 6, (len(names), 1))
    table["Y"] = table.pop("Y")
    assert read(table).rows == len(names)


def test_ids_may_end_in_a_colon(read):
    assert read(study([f"{name}:" for name in numbered(100)])).rows == 100


@pytest.mark.parametrize("levels", [(0, 1), ("case", "control")])
def test_a_patient_filled_with_the_means_is_no_summary(read, levels):
    table = study(numbered(55) + numbered(5, "C"), levels=levels)
    table.iloc[55, 2:] = table.iloc[:55, 2:].mean()
    assert read(table).rows == 60


def test_nor_are_a_patients_initials(read):
    table = study([*numbered(59), "SE"], levels=("case", "control"))
    assert read(table, "Mean,," + ",".join(map(str, table.iloc[:, 2:].mean())) + "\n").rows == 60
