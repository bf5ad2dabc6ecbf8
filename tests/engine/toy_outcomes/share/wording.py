"""Its words."""

from typing import ClassVar

from engine.report.outcome import MeasureName, Wording


class OfShares(Wording):
    measures: ClassVar = {"closeness": MeasureName("Closeness", "1 is perfect")}
    within_batches, rises, prediction_meaning = (
        "nothing was done",
        "log odds of the share",
        "the expected share",
    )

    def outcome_sentence(self):
        return "The outcome is a share."

    def participant_sentences(self):
        return ["The outcome was a share."]

    def regression(self, cite):
        return "fractional logistic regression"

    def measure_sentences(self, cite):
        return ["Accuracy was measured by closeness."]

    def score_in_words(self, performance):
        return "That is close."

    def plots(self, series, source, calls):
        return []


PART = OfShares
