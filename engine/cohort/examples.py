"""The data sets that come with Lariat, each with the design that makes it ready to run."""

from dataclasses import dataclass
from pathlib import Path

import resources
from engine.cohort.design import Design, Group, Outcome

FOLDER = Path(resources.__file__).parent / "examples"


@dataclass(frozen=True)
class Example:
    id: str
    title: str
    description: str
    credit: str
    path: Path
    design: Design


EXAMPLES = (
    Example(
        "alzheimer",
        "Alzheimer's disease",
        "A cerebrospinal fluid protein panel in 333 people, 91 of them cognitively impaired.",
        "Craig-Schapiro et al. 2011, PLoS ONE 6:e18850. From the R package modeldata (MIT licence).",
        FOLDER / "alzheimer.csv",
        Design(outcome=Outcome(column="Class", event="Impaired", reference="Control")),
    ),
    Example(
        "multiplex",
        "Multiplex study (simulated)",
        "Simulated, not real: 86 serum markers and BMI in 880 subjects, with plates and detection limits.",
        "Simulated for Lariat, in the shape of the study by Vasquez et al. 2016. No value is from a person.",
        FOLDER / "multiplex_simulated.csv",
        Design(
            outcome=Outcome(
                column="BMI",
                event=Group(low=25, label="Overweight or obese"),
                reference=Group(low=18.5, high=25, label="Normal weight"),
            ),
            roles={"Plate": "batch", "Age": "always-included", "Sex": "always-included"},
            gold={"CRP (mg/L)": "CRP re-measured (mg/L)"},
        ),
    ),
    Example(
        "wisconsin",
        "Breast cancer",
        "30 closely correlated measures of cell nuclei from 569 breast masses, 212 of them malignant.",
        "Wolberg, Street and Mangasarian 1995, University of Wisconsin. "
        "From scikit-learn (BSD 3-Clause licence).",
        FOLDER / "wisconsin.csv",
        Design(outcome=Outcome(column="diagnosis", event="malignant", reference="benign")),
    ),
    Example(
        "efron",
        "Diabetes progression",
        "A continuous outcome: progression after one year in 442 patients, from 10 baseline measures.",
        "Efron, Hastie, Johnstone and Tibshirani 2004, Ann Stat 32:407. "
        "From scikit-learn (BSD 3-Clause licence).",
        FOLDER / "efron.csv",
        Design(outcome=Outcome(column="progression")),
    ),
    Example(
        "survival",
        "Heart failure (simulated)",
        "Simulated, not real: time to death in 600 patients followed for up to 8 years, with 28 blood markers.",
        "Simulated for Lariat. No value is from a person.",
        FOLDER / "survival_simulated.csv",
        Design(
            outcome=Outcome(column="Death", event="Yes", time="Follow-up (years)"),
            roles={"Age": "always-included", "Sex": "always-included"},
        ),
    ),
)
