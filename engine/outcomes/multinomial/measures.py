"""The mean of the pairs' AUCs, each by the odds of one class against the other (Van Calster et al. 2012)."""

from dataclasses import replace

import numpy as np
from scipy.special import log_softmax

from engine.cohort.association import level_means
from engine.cohort.blocks import midranks
from engine.outcomes.class_measures import ClassMeasures
from engine.runtime.arrays import Floats
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.solver.unpenalised import newton_descent, solve_positive
from engine.validation.intervals import normal, widening
from engine.validation.performance import Estimate, Predictions


class MultinomialMeasures(ClassMeasures):
    headline = "auc"

    def contrast(self, eta: Floats, low: int, high: int) -> Floats:
        return eta[..., high] - eta[..., low]

    def pair_weight(self, pair: Predictions) -> float:
        return 1.0

    def worth(self, predictions: Predictions) -> float:
        sizes = np.array([predictions.count_units(rows) for rows in predictions.target.classes if rows.any()])
        return len(sizes) ** 2 * (len(sizes) - 1) / (2 * np.sum(1 / sizes))

    def errors(self, predictions: Predictions) -> Floats:
        return np.linalg.norm(
            np.transpose(predictions.target.classes) - self.target.link.mean(predictions.eta), axis=-1
        )

    def slope(self, predictions: Predictions) -> Estimate:
        """The one factor on all the log odds that fits best, with the intercepts free."""
        present, codes = np.unique(predictions.y.astype(np.intp), return_inverse=True)
        eta, is_own = predictions.scores[..., present], np.eye(len(present))[codes]
        eta = eta - eta.mean(axis=(0, 1))

        def logs(beta: Floats) -> Floats:
            return log_softmax(beta[0] * eta + np.append(0, beta[1:]), axis=-1)

        def derivatives(beta: Floats) -> tuple[Floats, Floats]:
            shares = np.exp(logs(beta))
            centred = eta - np.vecdot(shares, eta)[..., None]
            scores = np.dstack([np.vecdot(is_own, centred), (is_own - shares)[..., 1:]]).sum(axis=0)
            flat, mixed = shares.reshape(-1, len(present))[:, 1:], (shares * centred).sum(axis=(0, 1))[1:]
            among = np.diag(flat.sum(axis=0)) - flat.T @ flat
            return scores, np.block([[np.sum(shares * centred**2), mixed], [mixed[:, None], among]])

        def step(beta: Floats) -> Floats | None:
            scores, information = derivatives(beta)
            return solve_positive(information, -scores.sum(axis=0))

        beta, _, exists = newton_descent(
            lambda beta: -float(np.mean(logs(beta) * is_own)), step, np.zeros(len(present))
        )
        if not exists:
            return Estimate()
        scores, information = derivatives(beta)
        error = predictions.standard_error(scores @ np.linalg.inv(information)[0])
        return normal(float(beta[0]), error * widening(predictions, "slope"))

    def from_marker(self, values: Predictions) -> Predictions:
        """In each pair, the class of the higher mean rank is expected to lie higher."""
        codes, heights = values.y.astype(np.intp), np.zeros(len(self.target.levels))
        heights[codes] = level_means(codes, midranks(values.eta)[0]) / len(codes)
        return replace(values, eta=values.eta[..., None] * heights)

    def at_horizon(self, model: Model, training: Sample, horizon: float) -> Model:
        """As log odds against the reference."""
        return replace(
            model, baseline=model.baseline - model.baseline[:, :1], coef=model.coef - model.coef[:, :1]
        )


PART = MultinomialMeasures
