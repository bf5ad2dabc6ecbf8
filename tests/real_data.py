"""The real data sets that may lie beside the checkout, each with the roles that its user would give."""

from pathlib import Path

from engine.cohort.design import Design, Outcome

REAL_FOLDER = Path(__file__).parents[2] / "shared" / "data"


def _design(outcome, time=None, event=None, **others):
    return Design(outcome=Outcome(column=outcome, time=time, event=event), **others)


REAL_SETS = {
    "alzheimer_csf.csv": _design("Class"),
    "bladder_batch.csv": _design("is_cancer", roles={"batch": "batch"}),
    "cancerseek_proteins.csv": _design("cancer"),
    "coimbra_breast_cancer.csv": _design("Classification"),
    "efron_diabetes.csv": _design("progression"),
    "golub_leukemia.csv.gz": _design("leukemia_type", event="AML"),
    "mayo_pbc.csv": _design("death", time="time"),
    "mtbls79_batches.csv": _design("species", event="sheep", roles={"Batch": "batch"}),
    "nhanes_hepatitis_b.csv": _design("hepatitis_b"),
    "nhanes_reported_vs_measured.csv": _design("diabetes", gold={"bmi_reported": "bmi_measured"}),
    "wisconsin_breast_cancer.csv": _design("diagnosis"),
}
