"""Writes the simulated multiplex study. Every value is drawn at random: none is from a person."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TARGET = Path(__file__).parents[2] / "resources" / "examples" / "multiplex_simulated.csv"
SEED = 2016
PLATES, WELLS = 11, 80
REMEASURED = 160
CRP_ERROR = 0.6

# Markers in a family are correlated. Each has a typical concentration, in its family's unit.
FAMILIES = {
    ("acute phase", "mg/L"): "CRP 2, SAA 4, SAP 30, Haptoglobin 1100, Fibrinogen 3000, C3 1200, "
    "Alpha-1 antitrypsin 1500, Alpha-2 macroglobulin 1800, sCD14 1.6, vWF 12",
    ("transport", "mg/L"): "Adiponectin 8, ApoA-I 1400, ApoA-II 330, ApoB 900, ApoC-III 100, ApoE 40, "
    "ApoH 200, Lp(a) 120, TBG 20, IgA 2100, IgM 1100, Beta-2 microglobulin 1.8",
    ("hormones", "ng/mL"): "Leptin 10, Resistin 7, C-peptide 1.8, GH 0.6, IGF-1 140, Prolactin 9, "
    "Cortisol 120, Ferritin 90, Myoglobin 30, FABP4 18, PAI-1 25, CK-MB 1.5",
    ("cytokines", "pg/mL"): "IL-1α 1.2, IL-1β 0.8, IL-1RA 220, IL-2 1.5, IL-4 3, IL-5 2, IL-6 2.2, IL-7 8, "
    "IL-10 3.5, IL-12p40 90, IL-12p70 1.4, IL-13 5, IL-15 2.6, IL-16 380, IL-17A 2.4, IL-18 240, "
    "TNF-α 6, TNF-β 3, IFN-γ 4, GM-CSF 5",
    ("chemokines", "pg/mL"): "IL-8 11, MCP-1 260, MIP-1α 28, MIP-1β 150, MDC 480, Eotaxin 130, ENA-78 900, "
    "IP-10 310, MIG 700, TARC 290",
    ("growth", "pg/mL"): "VEGF 320, EGF 110, FGF-2 24, HGF 850, G-CSF 14, SCF 330, Thrombopoietin 95, "
    "GDF-15 720, Calcitonin 4, Endothelin-1 1.7",
    ("matrix", "ng/mL"): "ICAM-1 190, VCAM-1 620, E-selectin 35, MMP-2 210, MMP-3 13, MMP-9 340, TIMP-1 160, "
    "TNFR2 3.8, MPO 180, YKL-40 48, CC16 8, SP-D 85",
}
# The truth: log2 change per SD of adiposity. No other marker is related to BMI.
EFFECTS = {
    "Leptin": 0.6,
    "CRP": 0.45,
    "Adiponectin": -0.3,
    "FABP4": 0.25,
    "IL-1RA": 0.25,
    "GH": -0.25,
    "PAI-1": 0.2,
    "C3": 0.1,
}
BELOW_LIMIT = {
    **{"IL-2": 0.96, "IL-12p70": 0.95, "TNF-β": 0.8, "IL-1α": 0.7, "GM-CSF": 0.65, "IL-4": 0.58},
    **{"IL-1β": 0.42, "IL-5": 0.35, "IL-17A": 0.3, "Calcitonin": 0.28, "IL-13": 0.22, "IFN-γ": 0.2},
    **{"GH": 0.1, "IL-10": 0.08, "FGF-2": 0.06, "IL-6": 0.04},
}
ABOVE_LIMIT = {"Ferritin": 0.02, "MMP-9": 0.03, "SAA": 0.02}
MISSING = {"C-peptide": 0.63, "YKL-40": 0.05, "CC16": 0.03, "SP-D": 0.03, "Eotaxin": 0.01, "Lp(a)": 0.02}


def as_text(amounts: NDArray[np.float64]) -> NDArray[np.object_]:
    return np.array([f"{float(f'{amount:.3g}'):g}" for amount in amounts], object)


def as_reported(
    name: str, amounts: NDArray[np.float64], plate: NDArray[np.intp], random: np.random.Generator
) -> NDArray[np.object_]:
    cells = as_text(amounts)
    if name in BELOW_LIMIT:
        limit = (np.quantile(amounts, BELOW_LIMIT[name]) * random.lognormal(0, 0.08, PLATES))[plate]
        cells = np.where(amounts < limit, "<" + as_text(limit), cells)
    if name in ABOVE_LIMIT:
        limit = np.full(len(amounts), np.quantile(amounts, 1 - ABOVE_LIMIT[name]))
        cells = np.where(amounts > limit, ">" + as_text(limit), cells)
    cells[random.random(len(cells)) < MISSING.get(name, 0)] = ""
    return cells


def simulate() -> dict[str, NDArray[np.object_]]:
    random = np.random.default_rng(SEED)
    count = PLATES * WELLS
    plate = np.arange(count) // WELLS
    age, is_female = random.integers(21, 71, count), random.random(count) < 0.56
    adiposity = random.normal(size=count)
    bmi = 24.6 * np.exp(0.11 * adiposity + 0.0012 * (age - 45) + random.normal(0, 0.09, count))
    columns = {
        "Subject ID": np.array([f"SIM-{number + 1:04}" for number in range(count)], object),
        "Plate": np.array([f"Plate {number + 1}" for number in plate], object),
        "Age": age.astype(object),
        "Sex": np.where(is_female, "Female", "Male").astype(object),
        "Smoking": random.choice(["Never", "Former", "Current"], count, p=[0.45, 0.25, 0.3]).astype(object),
        "BMI": np.where(random.random(count) < 0.015, "", as_text(bmi)),
    }
    whole_plate = random.normal(0, 0.4, PLATES)
    for (_, unit), members in FAMILIES.items():
        shared = random.normal(size=count)
        for name, typical in (member.rsplit(" ", 1) for member in members.split(", ")):
            spread = random.uniform(0.7, 1.1) if float(typical) < 500 else random.uniform(0.3, 0.5)
            loading = random.uniform(0.35, 0.75)
            log2 = spread * (loading * shared + np.sqrt(1 - loading**2) * random.normal(size=count))
            log2 += EFFECTS.get(name, 0) * adiposity + (0.8 * (is_female - 0.5) if name == "Leptin" else 0)
            truth = float(typical) * 2**log2
            error = random.normal(0, CRP_ERROR if name == "CRP" else 0.1, count)
            plate_effect = spread * (whole_plate + random.normal(0, 0.25, PLATES))
            measured = truth * 2 ** (plate_effect[plate] + error)
            columns[f"{name} ({unit})"] = as_reported(name, measured, plate, random)
            if name == "CRP":
                remeasured = np.where(random.permutation(count) < REMEASURED, as_text(truth), "")
    return columns | {"CRP re-measured (mg/L)": remeasured}


def write(target: Path = TARGET) -> None:
    columns = simulate()
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write()
