"""Exports with made-up values, in each instrument's layouts."""

import math

import pytest

from engine.data.dataset import Status
from engine.data.preview import preview
from engine.data.read import read_dataset
from engine.data.reading import Pivot, Reading
from engine.errors import Refusal

TITLES = [["File Name: plate.rbx"], ["Reader Serial Number: LX1"], []]
BIOPLEX = {"Description": ["P1", "X2"], "IL-6 (19)": ["*1.5", "<limit"], "TNF (36)": ["30", ">limit"]}


def test_bioplex_with_a_sheet_for_each_analyte(workbook, shown):
    def sheet(name, first, second, third):
        header = ["Type", "Well", "Description", "FI", "Obs Conc"]
        means = [["X1", "A3,A4", "P1", 5, 999], ["X2", "B3,B4", "", 5, 999]]
        wells = [["B", "H1", "", 1, ""], ["S1", "A1", "", 9, 100], ["C1", "A2", "kit", 9, 50]]
        wells += [["X1", "A3", "P1", 5, first], ["X1", "A4", "P1", 5, second], ["X2", "B3", "", 5, third]]
        return [
            [f"Analyte: {name}"],
            *TITLES,
            header,
            *means,
            [],
            header,
            *wells,
            [],
            ["*Value extrapolated"],
        ]

    sheets = {"a": sheet("IL-6 (19)", "*1", 2, "OOR <"), "b": sheet("TNF (36)", 30, "---", "OOR >")}
    path = workbook(sheets | {"Standard Curve": [["Slope", 1]]})
    assert shown(read_dataset(path)) == BIOPLEX
    assert shown(read_dataset(path, preview(path, Reading()).reading)) == BIOPLEX
    assert read_dataset(path, Reading(keep_controls=True)).rows == 5


@pytest.mark.parametrize("two_headers", [True, False])
def test_bioplex_with_a_sheet_for_each_measure(two_headers, workbook, shown):
    def sheet(measure, *rows):
        names, start = ["IL-6 (19)", "TNF (36)"], ["Type", "Well", "Description"]
        header = [["", "", "", *names], [*start, measure, measure]] if two_headers else [[*start, *names]]
        starts = (["S1", "A1,A2", ""], ["X1", "A3,A4", "P1"], ["X2", "B3,B4", ""])
        return [*TITLES, *header, *([*start, *row] for start, row in zip(starts, rows, strict=True))]

    concentrations = sheet("Obs Conc", [100, 100], ["*1.5", 30], ["OOR <", "OOR >"])
    path = workbook({"FI": sheet("FI", [9, 9], [5, 5], [1, 1]), "Obs Conc": concentrations})
    assert shown(read_dataset(path)) == BIOPLEX


XPONENT = """"Program","xPONENT","","MAGPIX"
"Build","4.2"

"DataType:","Median"
"Location","Sample","IL6","TNF","Total Events"
"1(1,A1)","P1","20","30","99"

"DataType:","Result"
"Location","Sample","IL6","TNF","Total Events"
"1(1,A1)","Background0","NaN","NaN","99"
"2(1,B1)","Top","900","900","99"
"3(1,C1)","Control1","50","50","99"
"4(1,D1)","P1","< 0.5","< 2","99"
"5(1,E1)","P1","< 0.5","4.5","99"
"6(2,A1)","P2","> 900.5","N/A","99"

"DataType:","Standard Expected Concentration"
"Reagent","IL6","TNF"
"Top","900","900"

"-- CRC --"
"CRC32: 0"
"""


@pytest.mark.parametrize(
    "text",
    [XPONENT, XPONENT.replace(".", ","), XPONENT.replace('","', ";").replace('"', "").replace(".", ",")],
)
def test_xponent(text, read, shown):
    cells = shown(read(text))
    assert float(cells["TNF"].pop(0)) == pytest.approx((2 / math.sqrt(2) + 4.5) / 2)
    assert cells == {
        "Sample": ["P1", "P2"],
        "Plate": ["Plate 1", "Plate 2"],
        "IL6": ["<0.5", ">900.5"],
        "TNF": [""],
    }


OLINK_WIDE = "Panel,CVD,CVD\nAssay,IL6,TNF\nOlinkID,OID1,OID2\nA1,0.5,2.5\nA2,1.5,3\nLOD,1,0\n"


@pytest.mark.parametrize(
    "text",
    [XPONENT.replace(",A1", ";A1").replace('"', "").replace("(1,", "(1;"), OLINK_WIDE],
    ids=["xPONENT", "Olink"],
)
@pytest.mark.parametrize("order", [(4, 3, 2, 1, 0), (1, 0, 2, 3, 4), (0, 3, 1, 4, 2), (1, 2, 3, 4, 0)])
def test_an_export_whose_columns_were_rearranged(text, order, read, shown):
    rows = [line.split(",") + [""] * 5 for line in text.splitlines()]
    moved = read("\n".join(",".join(row[column] for column in order) for row in rows))
    assert moved.rows == 2 and shown(moved) == shown(read(text))


def test_xponent_with_only_some_blocks_rearranged_is_refused(read):
    with pytest.raises(Refusal, match="no longer line up"):
        read(XPONENT.replace('"DataType:","Result"', '"Result","DataType:"'))


def test_xponent_without_concentrations(read, shown):
    dataset = read(XPONENT[: XPONENT.index('"DataType:","Result"')])
    assert shown(dataset) == {"Sample": ["P1"], "IL6": ["20"], "TNF": ["30"]}
    assert any("fluorescence" in note for note in dataset.notes)


def test_a_study_s_own_controls_are_kept(read):
    wells = "".join(f"{well},Control {well},1.5\n" for well in range(9))
    assert read(f"DataType:,Result\nLocation,Sample,IL6\n{wells}").rows == 9


def test_msd_with_several_assays_and_plates(read, shown):
    dataset = read(
        "Plate Name,Sample Group,Sample,Assay,Dilution,Calc. Concentration,Detection Range,"
        "Detection Limits: Calc. Low,Excluded\n"
        "A,Standards,Top,IL-6,,100,In Detection Range,0.5,False\n"
        "A,Controls,Pool,IL-6,2,10,In Detection Range,0.5,False\n"
        "A,Unknowns,S001,IL-6,2,0.4,Below Detection Range,0.5,False\n"
        "A,Unknowns,S001,IL-6,2,NaN,Below Fit Curve Range,0.5,False\n"
        "A,Unknowns,S001,TNF,2,3,In Detection Range,0.5,False\n"
        "A,Unknowns,S001,TNF,2,5,In Detection Range,0.5,False\n"
        "B,Unknowns,S002,TNF,2,NaN,Above Fit Curve Range,0.5,False\n"
        "B,Unknowns,S002,IL-6,2,7,In Detection Range,0.5,False\n"
        "B,Unknowns,S002,IL-6,2,700,In Detection Range,0.5,True\n"
    )
    expected = {
        "Sample": ["S001", "S002"],
        "Plate Name": ["A", "B"],
        "IL-6": ["<1", "7"],
        "TNF": ["4", ">limit"],
    }
    assert shown(dataset) == expected


def test_msd_with_stacked_plates(read, shown):
    plate = "Plate_{0}\nSample,Assay,Well,Calc. Concentration\nS001,IL-6,A01,9\nU00{0},IL-6,A02,{0}.5\n"
    expected = {"Sample": ["U001", "U002"], "Plate": ["Plate_1", "Plate_2"], "IL-6": ["1.5", "2.5"]}
    assert shown(read(plate.format(1) + plate.format(2))) == expected


def test_olink_wide_and_long(read, shown):
    wide = read(
        "Study;NPX Signature\nNPX data\nPanel;CVD;INF;CVD;CVD;CVD\n"
        "Assay;IL6;IL6;Inc Ctrl 1;Plate ID;QC Warning\n"
        "Uniprot ID;P05231;P05231\nOlinkID;OID1;OID2\n\nA1;0,5;2,5;9;p1;Pass\nA2;1,5;-1;9;p2;Warning\n"
        "Neg Ctrl 1;0;0;9;p1;Pass\n\nLOD;1;0;;p1\nLOD;2;0;;p2\nMissing Data freq.;5%;0%\n"
    )
    rows = [
        ("A1", "SAMPLE", "p1", 1, 0.5, 2.5),
        ("A2", "SAMPLE", "p2", 2, 1.5, -1),
        ("N", "PLATE_CONTROL", "p1", 1, 0, 0),
    ]
    long = read(
        "SampleID,SampleType,PlateID,Sex,Assay,AssayType,Panel,LOD,NPX\n"
        + "".join(
            f"{name},{kind},{plate},f,IL6,assay,CVD,{lod},{first}\n{name},{kind},{plate},f,IL6,assay,INF,0,{second}\n"
            f"{name},{kind},{plate},f,Extension,ext_ctrl,INF,0,9\n"
            for name, kind, plate, lod, first, second in rows
        )
    )
    for dataset, plate in ((wide, "Plate ID"), (long, "PlateID")):
        cells, markers = shown(dataset), [column for column in dataset.columns if column.kind == "numeric"]
        assert {marker.name: cells[marker.name] for marker in markers} == {
            "IL6 (CVD)": ["0.5", "1.5"],
            "IL6 (INF)": ["2.5", "-1"],
        }
        assert cells[plate] == ["p1", "p2"]
        assert [(marker.already_log2, marker.under_lod) for marker in markers] == [(True, 2), (True, 1)]
    assert shown(long)["Sex"] == ["f", "f"]


def test_any_long_table_pivots(read, shown):
    text = "who,group,test,result,well\n7,case,CRP,<1,A1\n7,case,crp,8,A2\n7,case,Na,140,A3\n"
    text += "9,control,CRP,4,A4\n"
    dataset = read(text, pivot=Pivot("who", "test", "result"))
    assert dataset.column("CRP").values.tolist() == pytest.approx([(1 / math.sqrt(2) + 8) / 2, 4])
    assert dataset.column("CRP").status.tolist() == [Status.MEASURED] * 2
    cells = shown(dataset)
    assert list(cells) == ["who", "group", "CRP", "Na"]
    assert (cells["group"], cells["Na"]) == (["case", "control"], ["140", ""])
    with pytest.raises(Refusal, match="no column named “value”"):
        read(text, pivot=Pivot("who", "test", "value"))


@pytest.mark.parametrize(
    ("wells", "mean"),
    [(("<2", 6), (2 / math.sqrt(2) + 6) / 2), (("OOR <", 6), 4.5), ((">9", 7), 8), (("OOR >", 7), 7)],
)
@pytest.mark.parametrize("others", [("<0.1", "<0.1", 0.2, 900), (">50", ">50", "<5", "<5")])
def test_a_sample_s_mean_depends_on_no_other_sample(wells, mean, others, read):
    rows = [f"A,CRP,{cell}" for cell in wells] + [f"B{row},CRP,{cell}" for row, cell in enumerate(others)]
    dataset = read("\n".join(["who,test,result", *rows]), pivot=Pivot("who", "test", "result"))
    assert dataset.column("CRP").values[0] == pytest.approx(mean)


def test_a_well_measured_at_another_dilution_is_not_dragged_to_the_limit(read):
    text = "who,test,result\nA,CRP,>100\nA,CRP,5000\nB,CRP,<100\nB,CRP,3\n"
    assert read(text, pivot=Pivot("who", "test", "result")).column("CRP").values.tolist() == [5000, 3]


SERIAL = "Reader Serial Number: LX1\n"
MSD = "Sample,Assay,Concentration,Calc. Concentration\n"
OTHER_EXPORTS = {
    "Bio-Plex without wells, in range only": (
        f"Analyte: IL6\n{SERIAL}Type,Description,Conc in Range\nS1,,4\nX1,P1,5.5\nX2,P2,OOR <\n",
        {"Description": ["P1", "P2"], "IL6": ["5.5", "<limit"]},
    ),
    "Bio-Plex with each analyte over several measures": (
        f"{SERIAL},,IL6,,TNF,\nType,Well,FI,Obs Conc,FI,Obs Conc\nX1,A1,50,5.5,30,3\n",
        {"Description": ["X1"], "IL6": ["5.5"], "TNF": ["3"]},
    ),
    "Bio-Plex whose description is no name": (
        "Analyte,Type,Description,Obs Conc\n" + "".join(f"IL6,X{n},serum,{n}\n" for n in range(1, 6)),
        {"Type": [f"X{n}" for n in range(1, 6)], "Description": ["serum"] * 5, "IL6": list("12345")},
    ),
    "Bio-Plex plates that each start at X1": (
        "".join(f"Analyte: IL6\nPlate ID: P{n}\nType,Well,Obs Conc\nX1,A1,{n}\n" for n in (1, 2)),
        {"Description": ["P1 X1", "P2 X1"], "Plate ID": ["P1", "P2"], "IL6": ["1", "2"]},
    ),
    "a plain table with Bio-Plex's headings": (
        "Type,Obs Conc\nserum,1.5\nurine,2.5\n",
        {"Type": ["serum", "urine"], "Obs Conc": ["1.5", "2.5"]},
    ),
    "xPONENT with reagents named at length": (
        "DataType:,Result\nLocation,Sample,IL6\n1,Std 1 1:4,9\n2,QC1 Low,9\n3,Assay Buffer,0\n4,Calvin 1,2\n",
        {"Sample": ["Calvin 1"], "IL6": ["2"]},
    ),
    "MSD plates that each start at U001": (
        "".join(f"P{n}\n{MSD}S001,IL6,9,9\nU001,IL6,,{n}\n" for n in (1, 2)),
        {"Sample": ["P1 U001", "P2 U001"], "Plate": ["P1", "P2"], "IL6": ["1", "2"]},
    ),
    "MSD plates with different panels": (
        f"P1\n{MSD}U001,IL6,,1\nP2\n{MSD}U001,TNF,,2\n",
        {"Sample": ["U001"], "Plate": ["P1 + P2"], "IL6": ["1"], "TNF": ["2"]},
    ),
    "MSD with subjects named as its standards are": (
        f"{MSD}Top,IL6,9,9\nS001,IL6,,1\nC001,IL6,,2\n",
        {"Sample": ["S001", "C001"], "IL6": ["1", "2"]},
    ),
    "MSD with respelled headings and a mean's status": (
        "Sample,Assay,Calc..Conc..Mean (pg/mL),Detection.Range,Detection.Limits..Calc..Low\n"
        "P1,IL6,3,Below Detection Range/In Detection Range,1\nP2,IL6,0.3,Below Detection Range,1\n",
        {"Sample": ["P1", "P2"], "IL6": ["3", "<1"]},
    ),
    "MSD with limits but no status": (
        "Sample,Assay,Calc. Concentration,Detection Limits: Calc. Low\nP1,IL6,3,1\nP2,IL6,0.3,1\n",
        {"Sample": ["P1", "P2"], "IL6": ["3", "<1"]},
    ),
    "Olink quantified, with a heading over the samples": (
        "Assay,IL6\nOlinkID,OID1\nUnit,pg/mL\nSample ID,Value\nA1,1.5\nA2,< LQL\nLLOQ,0.2\n",
        {"Sample ID": ["A1", "A2"], "IL6": ["1.5", "<limit"]},
    ),
}


@pytest.mark.parametrize("name", OTHER_EXPORTS)
def test_other_exports(name, read, shown):
    text, expected = OTHER_EXPORTS[name]
    assert shown(read(text)) == expected


def test_msd_readings_off_the_curve_are_pointed_out(read, shown):
    text = f"{MSD}P1,IL6,,3\nP2,IL6,,NaN\n"
    (offer,) = (offer for offer in read(text).offers if "off the curve" in offer.text)
    assert shown(read(text, marks=offer.answers[0].reading.marks))["IL6"] == ["3", "<limit"]
