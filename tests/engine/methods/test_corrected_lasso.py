import numpy as np
import pytest
from scipy.special import expit

import engine
from engine.errors import Refusal


def study(family="gaussian", rows=6000, error=0.8):
    random = np.random.default_rng(0)
    true = random.normal(size=(rows, 4)) + 0.5 * random.normal(size=(rows, 1))
    signal = true[:, :2] @ [1, 0.5]
    y = (
        signal + random.normal(0, 0.5, rows)
        if family == "gaussian"
        else (random.random(rows) < expit(signal)) * 1.0
    )
    X, again = true.copy(), np.full(true.shape, np.nan)
    X[:, 0] += random.normal(0, error, rows)
    again[: rows // 4, 0] = true[: rows // 4, 0]
    return X, y, again, true


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("source", ["gold", "other units", "replicate", "given"])
def test_every_source_of_the_error_undoes_the_attenuation(family, source):
    X, y, again, _ = study(family)
    assert engine.select(X, y, "lasso", family).coef[0] < 0.7
    options = {"gold": again}
    if source == "other units":
        X[:, 0] = 3 + 2.5 * X[:, 0]
    elif source == "replicate":
        options = {"gold": again + np.random.default_rng(1).normal(0, 0.8, X.shape), "second": "replicate"}
    elif source == "given":
        options = {"error_variances": [0.64, 0, 0, 0]}
    model = engine.select(X, y, "corrected-lasso", family, **options)
    np.testing.assert_allclose(model.coef, [1, 0.5, 0, 0], atol=0.13)


def test_prediction_calibrates_where_there_is_no_gold_standard():
    X, y, gold, true = study()
    X[:, 0] = 3 + 2.5 * X[:, 0]
    model = engine.select(X, y, "corrected-lasso", "gaussian", gold=gold)
    with_intercept = np.column_stack([np.ones(len(X)), X])
    best = with_intercept @ np.linalg.lstsq(with_intercept, y)[0]
    assert np.std(model.predict(X) - best) < 0.05 * best.std()
    measured = ~np.isnan(gold[:, 0])
    np.testing.assert_allclose(
        model.predict(X, gold)[measured], (model.intercept + true @ model.coef)[measured]
    )
    np.testing.assert_allclose(model.predict(X, gold)[~measured], model.predict(X)[~measured])


def test_too_large_an_error_is_floored_and_said(fit):
    X, y, *_ = study(rows=200)
    found = fit("corrected-lasso", X, y, "gaussian", sample={"error_variances": [5, 0, 0, 0]})
    assert "raised to 0.01" in found.notes[0] and found.curve.converged.all()


def test_nine_pairs_or_the_wrong_column_are_refused():
    X, y, gold, _ = study(rows=36)
    with pytest.raises(Refusal, match=r"at least 10 .* has 9"):
        engine.select(X, y, "corrected-lasso", "gaussian", gold=gold)
    X, y, gold, _ = study(rows=400)
    with pytest.raises(Refusal, match="does not rise"):
        engine.select(X, y, "corrected-lasso", "gaussian", gold=-gold)
