"""The R script, run by R."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from engine.errors import Refusal
from tests.engine.commands.papers import analysed, people

RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")


@pytest.mark.skipif(not RSCRIPT, reason="needs Rscript with glmnet, on the PATH or named in RSCRIPT")
@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("binary", {}),
        ("continuous", {}),
        ("survival", {}),
        ("survival", {"strata": "sex"}),
        ("survival", {"entry": "joined"}),
        ("survival", {"entry": "joined", "strata": "sex"}),
        ("binary", {"matched": "trio"}),
    ],
    ids=str,
)
@pytest.mark.parametrize("method", ["lasso", "fixed-model"])
def test_the_r_script_repeats_the_coefficients(tmp_path, kind, design, method):
    data = people(0)
    data['ward "x"'] = np.where(data.zq2 + data.zq3 > 48, "east", np.where(data.zq1 > 50, "west", "north"))
    data.loc[:9, "zq3"] = np.nan
    if "entry" in design:
        data["joined"] = (np.random.default_rng(1).uniform(0, 0.7, 240) * data.zqtime.clip(upper=2)).round(1)
    if "matched" in design:
        data["trio"] = np.arange(240) // 3
        data["zqbin"] = 1 * (data.groupby("trio").zqnum.rank(method="first") == 3)
    analysed(kind, data, method=method, adjust="age", no_validation=True, out=tmp_path / "a.R", **design)
    run = subprocess.run([RSCRIPT, "a.R"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert "zq1" in run.stdout or "Ferritin" in run.stdout
    assert float(run.stdout.split("Largest difference:")[1]) < 1e-4


@pytest.mark.parametrize("kind", ["ordinal", "survival"])
def test_an_r_script_is_refused_for_grades_and_competing_risks(tmp_path, kind):
    data = people(0).assign(zqbin=lambda frame: frame.zqbin.mask(frame.index < 30, 2))
    competing = {"competing": "2"} if kind == "survival" else {}
    with pytest.raises(Refusal, match="matched sets or a Cox model"):
        analysed(kind, data, out=tmp_path / "a.R", **competing)
