"""With one case to a set, the conditional likelihood is Cox's within strata."""

from engine.outcomes.risk_set_regression import RiskSetComparison

PART = RiskSetComparison
