import numpy as np
import pandas as pd
import pytest

from engine.data.dataset import Status
from engine.data.read import read_dataset
from engine.data.reading import Reading

# Rows, columns, and some cells of the first row.
FILES = {
    "10JAN07_plate_1.xls": (39, 28, {"Description": "11027-01", "Hu IL-6 (19)": "*1.55"}),
    "plate1.csv": (
        71,
        31,
        {"Sample": "B_sid_13_CSP", "FGF": "<0.10528564453125", "G-CSF": "63.6637137919129"},
    ),
    "npx_data1.xlsx": (156, 189, {"Sample ID": "A1", "CHL1": "12.9561425886431"}),
    "msd_workbench_test_2.csv": (16, 2, {"Sample": "U001", "Test Assay 1.0": "201"}),
    "MTBLS290db.xlsx": (95, 248, {"Sample Name": "QC9", "M1": "8424708.307"}),
    "Endotoxin_cytokine_data_140530.csv": (83, 9, {"IL6_pgml-1": "1.38"}),
    "redcap_checkboxes_data.csv": (4, 13, {"check_one___1": "1", "form_2_complete": "2"}),
    "electric.sav": (240, 13, {"CASEID": "13", "FIRSTCHD": "NONFATALMI", "FAMHXCVR": "YES", "DAYOFWK": ""}),
    "auto8.dta": (74, 13, {"make": "AMC Concord", "price": "4099", "foreign": "Domestic", "testmiss": ""}),
    "sample.sas7bdat": (5, 7, {"mydate": "2018-05-06", "dtime": "2018-05-06 10:10:10", "mytime": "10:10:10"}),
    "RXQASA_J.XPT": (3882, 8, {"SEQN": "93705", "RXQ510": "1", "RXQ515": "2"}),
    "datasets.ods": (150, 5, {"Species": "setosa"}),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_they_were_saved(name, shared, shown):
    rows, columns, first_row = FILES[name]
    dataset = read_dataset(shared / "files" / name)
    assert (dataset.rows, len(dataset.columns), dataset.questions) == (rows, columns, ())
    cells = shown(dataset)
    assert {column: cells[column][0] for column in first_row} == first_row
    assert shown(read_dataset(shared / "files" / name, dataset.reading)) == cells


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        (
            "files/10JAN07_plate_1.xls",
            {Status.EXTRAPOLATED: 227, Status.BELOW_LIMIT: 115, Status.MISSING: 270},
        ),
        ("files/RXQASA_J.XPT", {Status.MISSING: 16_712}),
        ("files/electric.sav", {Status.MISSING: 160}),
        (
            "data/cancerseek_proteins.csv",
            {Status.BELOW_LIMIT: 14_353, Status.ABOVE_LIMIT: 45, Status.MISSING: 68},
        ),
    ],
)
def test_statuses(name, counts, shared):
    statuses = np.array([column.status for column in read_dataset(shared / name).columns])
    assert {status: (statuses == status).sum() for status in counts} == counts


def test_another_sheet(shared):
    assert read_dataset(shared / "files/datasets.ods", Reading(sheet="quakes")).rows == 1000


def test_numbers_equal_pandas(shared):
    for path in (shared / "data").glob("*.csv*"):
        dataset, frame = read_dataset(path), pd.read_csv(path)
        assert ([column.name for column in dataset.columns], dataset.questions) == (list(frame), ())
        for name in frame.select_dtypes("number").columns.difference(["id", "SEQN"]):
            np.testing.assert_allclose(dataset.column(name).values, frame[name], rtol=1e-12)
