import math

import pytest

from engine.validation.sample_size import for_amount, for_likelihood, for_risk
from tests.oracle.answers import answers


@pytest.mark.parametrize("case", answers("sample_size")["cases"])
def test_the_sizes_agree_with_pmsampsize(case):
    """It rounds the R² and the shrinkage on the way."""
    parameters, share = case["parameters"], case["share"]
    found = {
        "binary": for_risk(parameters, share),
        "survival": for_likelihood(parameters, share * (math.log(share) - 1)),
        "continuous": for_amount(parameters),
    }
    for kind, sizes in found.items():
        assert list(sizes.values()) == pytest.approx(case[kind], rel=0.015, abs=1), kind
