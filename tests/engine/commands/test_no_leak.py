"""Studies in which a clock, a set, a dilution or a formula could pass for a marker, or hide one."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

from engine.comparison.univariable import regress_each
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from tests.engine.commands.test_kinds import predicted

QUICK = "--no-validation --method fixed-model"


def noise(random, rows, count=14):
    return pd.DataFrame(np.exp(3 + 0.4 * random.normal(size=(rows, count))).round(3)).add_prefix("m")


def test_on_the_scale_of_age_neither_the_event_nor_the_follow_up_is_misread(analyse_y):
    random = np.random.default_rng(0)
    age, censoring = random.uniform(45, 85, 500).round(1), random.uniform(5, 15, 500)
    death = random.exponential(15 * np.exp(-0.09 * (age - 65)))
    years = np.minimum(death, censoring).round(1) + 0.1
    cells = noise(random, 500).assign(Age=age, Years=years, Exit=age + years, y=(death < censoring) * 1)
    found = analyse_y(cells, "--time Exit --entry Age --horizon 80")
    assert found["events"] == cells.y.sum() and found["methods"]["lasso"]["validation"]["c_index"] < 0.56
    scored = predicted(cells)
    from_start, own = scored["Risk by time 80"], scored["Risk from entry to time 80"]
    assert (own.isna() == (age >= 80)).all() and not (own > from_start + 1e-12).any()
    assert own[age.argmin()] == pytest.approx(from_start[age.argmin()])


@pytest.mark.parametrize("way", ["markers", "multiple"])
@pytest.mark.parametrize(("size", "options"), [(3, "--matched set"), (150, "--time time --strata set")])
def test_gaps_do_not_weaken_a_marker_that_differs_between_sets(analyse_y, size, options, way):
    random, sets = np.random.default_rng(0), np.arange(1500) // size
    x, draw = random.normal(size=1500), random.gumbel(size=1500)
    odds = (0.8 * x + draw).reshape(-1, size)
    y = (odds == odds.max(axis=1, keepdims=True)).ravel() if size == 3 else random.random(1500) < 0.9
    x = np.where(random.random(1500) < 0.25, np.nan, x + 2 * random.normal(size=1500)[sets])
    cells = pd.DataFrame({"x": x, "y": y * 1, "set": sets, "time": np.exp(-odds.ravel())})
    found = analyse_y(cells, f"{options} {QUICK} --only x --missing {way} --accept-suggestions")
    assert found["methods"]["fixed-model"]["coefficients"]["x"] == pytest.approx(0.8, abs=0.15)


@pytest.mark.parametrize("trap", ["ratio", "<LOD", "0", "no creatinine"])
def test_dilute_cases_do_not_show_through(analyse_y, trap):
    random, y = np.random.default_rng(1), np.arange(300) % 2
    dilution = np.exp(0.3 * random.normal(size=300) - 0.7 * y)
    cells, options = noise(random, 300, 20).mul(dilution, axis=0).round(3), "--median-quotient"
    if trap == "ratio":
        options += " --compute Ratio=m0/m1"
    elif trap == "no creatinine":
        cells["Creatinine"], options = (
            np.where(np.arange(300) % 4 == 1, np.nan, dilution),
            "--divide-by Creatinine",
        )
    else:
        cells = cells.astype(object).mask((cells < 13) & (np.arange(20) < 8), trap)
    found = analyse_y(
        cells.assign(y=y), options, *(f"--answer=m{at}=keep" for at in range(1, 8) if trap == "0")
    )
    assert found["methods"]["lasso"]["validation"]["auc"] < 0.56


def test_a_formula_keeps_out_limits_that_differ_and_codes_for_missing(analyse_y):
    random, y = np.random.default_rng(2), np.arange(300) % 2
    cells, limit = noise(random, 300, 3), np.where(y, 22, 12)
    cells["m0"] = np.where(cells.m0 < limit, np.char.add("<", limit.astype(str)), cells.m0.astype(str))
    cells["m1"] = np.where(y & (random.random(300) < 0.3), 999, cells.m1)
    options = "--compute A=m0*m2 --compute B=m1/m2 --only A --only B --accept-suggestions"
    assert analyse_y(cells.assign(y=y), options)["methods"]["lasso"]["validation"]["auc"] < 0.56


def test_the_test_between_classes_counts_subjects_and_keeps_its_power():
    random, y = np.random.default_rng(3), np.repeat([0, 1, 2, 3], [60, 40, 8, 8])
    X = random.normal(size=(len(y), 300))
    X[:, 0] += 3 * (y == 3)

    def p_values(rows):
        return regress_each(make_sample(X[rows], y[rows], "multinomial", subjects=rows), Job(1)).p

    once, one_twice, thrice = map(p_values, (each := np.arange(len(y)), np.append(each, 0), each.repeat(3)))
    assert np.abs(one_twice - once).max() < 0.2 and one_twice[0] < 1e-6
    np.testing.assert_allclose(thrice, once, rtol=1e-6)
    assert kstest(thrice[1:], "uniform").pvalue > 0.01
