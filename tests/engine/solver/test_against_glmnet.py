import numpy as np
import pytest

import engine
from tests.oracle.answers import answers, numeric_data


@pytest.fixture(
    params=answers("glmnet")["cases"],
    ids=lambda case: f"{case['data']}-{case['alpha']}" + "-uneven" * case["uneven"],
)
def case(request):
    case = request.param
    X, y, family = numeric_data(case["data"], request)
    folds = np.argsort(np.argsort(y, kind="stable")) % 10
    arguments = {"X": X, "y": y, "family": family, "alpha": case["alpha"], "folds": folds}
    if case["uneven"]:
        arguments["penalty_factor"] = np.resize([0, 1, 2, 0.5, 3, 1, np.inf], X.shape[1])
        arguments["weights"] = np.resize([1, 2, 0.5], len(y))
    return case, arguments


def test_curve_choice_and_model_agree(case):
    expected, arguments = case
    cv = engine.cross_validate(**arguments, lambdas=expected["lambdas"])
    assert cv.converged.all()
    down_to_min = cv.lambdas >= expected["lambda_min"]
    for name in ("cv_mean", "cv_se"):
        reference = np.array(expected[name])
        np.testing.assert_allclose(getattr(cv, name)[down_to_min], reference[down_to_min], rtol=1e-3)
    assert (cv.lambda_min, cv.lambda_1se) == (expected["lambda_min"], expected["lambda_1se"])
    X = arguments["X"]
    for rule in ("min", "1se"):
        coef = np.zeros(X.shape[1])
        coef[expected[rule]["columns"]] = expected[rule]["values"]
        model = cv.path.model(cv.index(rule))
        assert model.selected.tolist() == expected[rule]["columns"]
        np.testing.assert_allclose(model.coef * X.std(axis=0), coef * X.std(axis=0), rtol=0, atol=1e-4)
        np.testing.assert_allclose(
            model.linear_predictor(X), expected[rule]["intercept"] + X @ coef, atol=1e-3
        )


def test_automatic_lambdas_agree(case):
    expected, arguments = case
    lambdas = engine.cross_validate(**arguments).lambdas
    np.testing.assert_allclose(lambdas, expected["lambdas"], rtol=1e-5)
