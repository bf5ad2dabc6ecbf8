"""Writes the Wisconsin and Efron examples, unscaled, and their licence, from scikit-learn."""

from importlib.metadata import distribution
from pathlib import Path

from sklearn.datasets import load_breast_cancer, load_diabetes

FOLDER = Path(__file__).parents[2] / "resources" / "examples"
# scikit-learn numbers the blood measurements; these are their names in Efron et al. 2004.
EFRON_NAMES = {"bp": "map", "s1": "tc", "s2": "ldl", "s3": "hdl", "s4": "tch", "s5": "ltg", "s6": "glu"}


def main() -> None:
    wisconsin = load_breast_cancer(as_frame=True)
    wisconsin.data.insert(0, "diagnosis", wisconsin.target_names[wisconsin.target])
    efron = load_diabetes(as_frame=True, scaled=False)
    efron.data.insert(0, "progression", efron.target)
    for name, table in (("wisconsin", wisconsin.data), ("efron", efron.data.rename(columns=EFRON_NAMES))):
        table.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%.15g", lineterminator="\n")
    licence = distribution("scikit-learn").read_text("licenses/COPYING") or ""
    # A wheel appends the licences of the libraries that it bundles.
    (FOLDER / "LICENSE-scikit-learn.txt").write_text(licence.split("\n----")[0].strip() + "\n", "utf-8")


if __name__ == "__main__":
    main()
