"""Uses an installed Lariat, and checks that its numbers are those of this source code on this Python."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
import numpy as np
import pandas as pd
import pyreadstat
from python_calamine import CalamineWorkbook
from workshop import ROOT

sys.path.insert(0, str(ROOT))
from engine.methods.catalogue import METHODS
from engine.runtime.processor import common_model

# Systems' libraries round differently, and cross-validation's paths are solved only to about 1e-5.
TOLERANCE = 1e-4
SHEET, SPSS, TEXT = "données 年龄.xlsx", "données 年龄.sav", "Western code page.csv"
FOLLOW_UP = "follow-up.csv"
# The day of the export and Python's own version are in every report.
_INCIDENTAL = re.compile(r"\d{4}-\d\d-\d\d|\b3\.1\d\.\d+")
_DECIMAL = re.compile(r"(\d+\.\d+)")


def jobs() -> Iterator[list[str]]:
    def outputs(name: str) -> list[str]:
        return [f"--out={name}.{suffix}" for suffix in ("xlsx", "docx", "lariat")]

    yield ["inspect", SHEET]
    yield ["inspect", SPSS]
    yield ["inspect", TEXT]
    methods = [f"--method={id}" for id in METHODS]
    binary = ["--outcome=diagnosis", "--event=malignant", "--gold=TNF-α=TNF-α again", "--no-validation"]
    yield ["run", SHEET, *binary, *methods, *outputs("binomial"), "--json"]
    yield ["run", SPSS, "--outcome=progression", *outputs("gaussian"), "--json"]
    survival = ["--outcome=relapse", "--time=months", "--no-validation"]
    yield ["run", FOLLOW_UP, *survival, "--out=cox.xlsx", "--json"]
    yield ["predict", "gaussian.lariat", SPSS, "--out=scores.xlsx"]
    scenario = ["araveeporn2021-p20-n15-var1", "--replicates=3", "--method=lasso"]
    yield ["simulate", *scenario, "--out=simulation.xlsx", "--json"]


def write_data(folder: Path) -> None:
    examples = ROOT / "resources/examples"
    cancer = pd.read_csv(examples / "wisconsin.csv").iloc[::2, :11].rename(columns={"mean texture": "TNF-α"})
    noise = np.random.default_rng(0).normal(size=len(cancer))
    cancer["TNF-α again"] = (cancer["TNF-α"] + noise).round(2).where(np.arange(len(cancer)) % 3 == 0)
    cancer.to_excel(folder / SHEET, index=False, engine="xlsxwriter")
    diabetes = pd.read_csv(examples / "efron.csv").iloc[::3]
    pyreadstat.write_sav(diabetes, folder / "data.sav")
    (folder / "data.sav").replace(folder / SPSS)
    months, relapse = (3000 / diabetes.pop("progression")).round(), (diabetes.index % 4 > 0).astype(int)
    diabetes.assign(months=months, relapse=relapse).to_csv(folder / FOLLOW_UP, index=False)
    (folder / TEXT).write_text("Größe (µm);Gruppe\n" + "1,5;männlich\n2,25;Zürich\n" * 6, "cp1252")


def call(command: list[str], folder: Path, environment: dict[str, str]) -> str:
    finished = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=900,
    )
    if finished.returncode:
        sys.exit(f"FAILED with status {finished.returncode}: {command}\n{finished.stdout}{finished.stderr}")
    return finished.stdout


def do_jobs(program: list[str], folder: Path, environment: dict[str, str]) -> dict[str, Any]:
    """Everything that the program printed or wrote."""
    write_data(folder)
    answers: dict[str, Any] = {"version": call([*program, "--version"], folder, environment)}
    for words in jobs():
        printed = call([*program, *words], folder, environment)
        answers[" ".join(words[:2])] = json.loads(printed) if printed.startswith("{") else printed
    for path in sorted(folder.glob("*.xlsx")):
        book = CalamineWorkbook.from_path(path)
        answers[path.name] = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
    for path in sorted(folder.glob("*.docx")):
        report = docx.Document(str(path))
        answers[path.name] = {
            "paragraphs": [paragraph.text for paragraph in report.paragraphs],
            "tables": [[[cell.text for cell in row.cells] for row in table.rows] for table in report.tables],
            "pictures": len(report.inline_shapes),
        }
    return answers


def differences(found: Any, expected: Any, place: str = "") -> Iterator[tuple[float, str]]:
    """Each pair of values' difference, relative where they exceed 1. Unequal words differ infinitely."""
    if isinstance(found, dict) and isinstance(expected, dict) and found.keys() == expected.keys():
        for key in expected:
            yield from differences(found[key], expected[key], f"{place}/{key}")
    elif isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{place}/{index}")
    else:
        yield _distance(found, expected), f"{place}: {found!r:.400} against {expected!r:.400}"


def _distance(found: Any, expected: Any) -> float:
    if isinstance(found, int | float) and isinstance(expected, int | float):
        return abs(found - expected) / max(1, abs(expected))
    # An equation is text with numbers in it.
    ours, theirs = (_DECIMAL.split(_INCIDENTAL.sub("", str(each))) for each in (found, expected))
    if ours[::2] != theirs[::2]:
        return math.inf
    return max(map(_distance, map(float, ours[1::2]), map(float, theirs[1::2])), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the installed console program")
    parser.add_argument("--window", type=Path, help="the windowed program, where that is another")
    parser.add_argument("--through", help="what starts the programs, such as Wine")
    parser.add_argument("--folder", type=Path, required=True, help="a new folder to work in")
    parser.add_argument("--screenshot", type=Path, help="where the self-test's picture goes")
    arguments = parser.parse_args()
    installed, source = arguments.folder.absolute() / "installed", arguments.folder.absolute() / "source"
    for folder in (installed, source):
        folder.mkdir(parents=True)
    launcher = [arguments.through] if arguments.through else []
    # Anything that the installed copy has to compile will show up here.
    watched = {"NUMBA_CACHE_DIR": "compiled"}

    window = str((arguments.window or arguments.program).absolute())
    call([*launcher, window, "--self-test", "--screenshot", "window.png"], installed, watched)
    if arguments.screenshot:
        arguments.screenshot.write_bytes((installed / "window.png").read_bytes())
    print("ok: the self-test passes", flush=True)

    found = do_jobs([*launcher, str(arguments.program.absolute())], installed, watched)
    if (installed / "compiled").exists():
        sys.exit("FAILED: the installed copy compiled kernels.")
    if missing := METHODS.keys() - found[f"run {SHEET}"]["methods"].keys():
        sys.exit(f"FAILED: no result from {', '.join(missing)}.")
    print(
        f"ok: it reads xlsx and sav files, runs all {len(METHODS)} methods and compiles nothing", flush=True
    )

    # Another processor sums in another order, which can tip a near tie in one bootstrap sample.
    alike = {**watched, "NUMBA_CPU_NAME": str(common_model()), "NUMBA_CPU_FEATURES": ""}
    compared = list(differences(found, do_jobs([sys.executable, str(ROOT / "main.py")], source, alike)))
    if wrong := [f"{size:.1e} {what}" for size, what in compared if not size <= TOLERANCE]:
        sys.exit("\n".join([f"FAILED: {len(wrong)} of {len(compared)} values differ.", *wrong[:20]]))
    print(f"ok: {len(compared)} values in its JSON, workbooks and reports match, to {max(compared)[0]:.0e}")


if __name__ == "__main__":
    main()
