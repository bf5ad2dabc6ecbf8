import pytest

from engine.errors import Refusal
from engine.preprocess.leftovers import respelled
from engine.preprocess.plan import Plan
from tests.engine.cohort.tables import design, noise, table

DATASET = table(*(noise(name, 5) for name in ("CANCER", "Il 6", "Gold", "crp", "CRP")))


def test_names_are_found_whatever_their_case_unless_two_columns_fit():
    typed = design("cancer", roles={"Crp": "ignored", "crp": "batch"}, gold={"IL6": "gold"})
    found, plan = respelled(DATASET, typed, Plan().overriding(["il6"], log=False))
    assert found == design("CANCER", roles=typed.roles, gold={"Il 6": "Gold"})
    assert list(plan.overrides) == ["Il 6"]


def test_a_refusal_gives_the_file_s_spelling():
    with pytest.raises(Refusal, match="no column named “cancer”; it has “CANCER”"):
        DATASET.column("cancer")
