import numpy as np
import pytest
from scipy import stats

from engine.comparison.estimates import Basis
from engine.comparison.univariable import regress_each
from engine.methods.refit import refit
from engine.outcomes.kaplan_meier import at_risk, kaplan_meier, median_follow_up
from engine.outcomes.survival.proportional_hazards import drift_tests
from engine.runtime.job import Job
from engine.solver.family import family_named
from engine.solver.sample import make_sample
from tests.oracle.answers import answers, survival_case

R = answers("survival")
X = np.array(R["x"])
cases = pytest.mark.parametrize("case", R["cases"], ids=lambda case: f"{case['times']}-{case['ties']}")


def alone(x, y, family="cox", **options):
    return regress_each(make_sample(x, y, family, **options), Job())


@cases
def test_univariable_hazard_ratios_equal_coxph(case):
    found, slope, error = alone(X, *survival_case(case)), np.array(case["slope"]), np.array(case["error"])
    assert not found.basis.any()
    assert found.slope == pytest.approx(slope, abs=1e-7)
    assert found.high == pytest.approx(slope + stats.norm.ppf(0.975) * error, abs=1e-7)
    assert found.p == pytest.approx(2 * stats.norm.sf(np.abs(slope) / error), rel=1e-5)


@cases
def test_errors_by_subject_equal_coxph_with_a_correction_for_few_subjects(case):
    found, count = alone(X, *survival_case(case), subjects=R["subject"]), len(set(R["subject"]))
    error = (found.high - found.slope) / stats.t.ppf(0.975, count - 1)
    assert error == pytest.approx(np.array(case["robust_error"]) * (count / (count - 1)) ** 0.5, rel=1e-6)


@cases
def test_a_level_without_events_has_a_bound_and_a_likelihood_ratio_p(case):
    y, family = survival_case(case)
    never = (y[:, 1] == 0) & (np.arange(1, len(y) + 1) % 4 == 0)
    found = alone(never[:, None] * 1.0, y, family)
    assert (found.basis[0], found.slope[0], found.low[0]) == (Basis.SEPARATED, -np.inf, -np.inf)
    assert (found.high[0], found.p[0]) == pytest.approx((case["endless_high"], case["endless_p"]), rel=1e-5)


def test_markers_that_order_the_events_or_never_vary_among_those_at_risk():
    y = np.column_stack([np.arange(1.0, 41), np.arange(40) > 2])
    nearly = -np.exp(y[:, 0] / 3)
    nearly[[5, 6]] = nearly[[6, 5]]
    found = alone(np.column_stack([-y[:, 0], nearly, y[:, 0] < 3]), y)
    assert found.basis.tolist() == [Basis.SEPARATED, Basis.NEARLY_SEPARATED, Basis.NOT_ESTIMABLE]
    assert (found.low[:2] > 0).all() and (found.p[:2] < 1e-10).all()
    assert found.low[1] < found.slope[1] < found.high[1] < np.inf


@cases
def test_the_check_of_proportional_hazards_equals_cox_zph(case):
    y, family = survival_case(case)
    coef = refit(make_sample(X, y, family), np.arange(4), Job()).model.coef
    groups = [np.array(group) for group in ([0], [1, 3], [2], [0, 1, 2, 3])]
    found = drift_tests(X.T.copy(), coef, y, family_named(family).ties, groups)
    assert np.array(found) == pytest.approx(np.array(case["drift"]), rel=1e-6)


@cases
def test_kaplan_meier_equals_survfit(case):
    y, expected = survival_case(case)[0], case["curve"]
    curve = kaplan_meier(y)
    assert curve.times == pytest.approx(expected["times"])
    assert curve.at(curve.times)[0] == pytest.approx(expected["survival"], abs=1e-10)
    assert at_risk(y, curve.times).tolist() == expected["at_risk"]
    assert median_follow_up(y) == pytest.approx(case["follow_up"])
