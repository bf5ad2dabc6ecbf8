"""Writes the simulated heart failure cohort. Every value is drawn at random: none is from a person."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TARGET = Path(__file__).parents[2] / "resources" / "examples" / "survival_simulated.csv"
SEED = 1972
PATIENTS = 600

# Markers in a family are correlated. Each has a typical concentration, in its family's unit.
FAMILIES = {
    ("cardiac", "ng/L"): "NT-proBNP 900, hs-TnT 18, GDF-15 1700, Endothelin-1 2.4, FGF-23 70, Copeptin 45",
    ("cytokines", "pg/mL"): "IL-6 3.5, IL-8 12, IL-10 3, IL-18 260, TNF-α 6, MCP-1 270, VEGF 300, HGF 900",
    ("matrix", "ng/mL"): "sST2 30, Galectin-3 17, MMP-2 230, MMP-9 330, TIMP-1 170, Osteopontin 60, "
    "NGAL 110, MPO 170",
    ("plasma", "mg/L"): "CRP 3, Cystatin C 1.2, Adiponectin 10, ApoA-I 1300, Transthyretin 240, Uric acid 65",
}
# The truth: log hazard ratios per SD of the marker's log. No other marker has an effect of its own.
EFFECTS = {"NT-proBNP": 0.55, "sST2": 0.35, "hs-TnT": 0.3, "Cystatin C": 0.25, "Transthyretin": -0.3}
CLASSES = {"II": 0.0, "III": 0.4, "IV": 0.8}
PER_YEAR_OF_AGE = 0.025
BELOW_LIMIT = {"hs-TnT": 0.06, "IL-10": 0.3, "IL-6": 0.05}
MISSING = {"Copeptin": 0.04, "FGF-23": 0.02}


def as_text(amounts: NDArray[np.float64]) -> NDArray[np.object_]:
    return np.array([f"{float(f'{amount:.3g}'):g}" for amount in amounts], object)


def simulate() -> dict[str, NDArray[np.object_]]:
    random = np.random.default_rng(SEED)
    age = random.normal(68, 10, PATIENTS).clip(35, 92).round()
    nyha = random.choice(list(CLASSES), PATIENTS, p=[0.5, 0.38, 0.12])
    log_hazard = PER_YEAR_OF_AGE * (age - 68) + np.array([CLASSES[each] for each in nyha])
    markers = {}
    for (_, unit), members in FAMILIES.items():
        shared = random.normal(size=PATIENTS)
        for name, typical in (member.rsplit(" ", 1) for member in members.split(", ")):
            loading = random.uniform(0.35, 0.7)
            level = loading * shared + np.sqrt(1 - loading**2) * random.normal(size=PATIENTS)
            log_hazard += EFFECTS.get(name, 0) * level
            amounts = float(typical) * 2 ** (random.uniform(0.6, 1.1) * level)
            cells, limit = as_text(amounts), np.quantile(amounts, [BELOW_LIMIT.get(name, 0)])
            cells[amounts < limit] = "<" + as_text(limit)[0]
            cells[random.random(PATIENTS) < MISSING.get(name, 0)] = ""
            markers[f"{name} ({unit})"] = cells
    death = 11 * (random.exponential(size=PATIENTS) / np.exp(log_hazard)) ** (1 / 1.2)
    # Patients join over four years, the study closes after eight, and a few are lost on the way.
    last_contact = np.minimum(random.uniform(4, 8, PATIENTS), random.exponential(40, PATIENTS))
    return {
        "Patient ID": np.array([f"SIM-{number + 1:04}" for number in range(PATIENTS)], object),
        "Follow-up (years)": np.minimum(death, last_contact).round(2).astype(object),
        "Death": np.where(death <= last_contact, "Yes", "No").astype(object),
        "Age": age.astype(int).astype(object),
        "Sex": np.where(random.random(PATIENTS) < 0.38, "Female", "Male").astype(object),
        "NYHA class": nyha.astype(object),
    } | markers


def write(target: Path = TARGET) -> None:
    columns = simulate()
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write()
