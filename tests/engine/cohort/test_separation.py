import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.cohort.design import Group, Outcome, RowFilter
from engine.errors import Refusal
from tests.engine.cohort.tables import alternating, design, labels, noise, numbers, table

ROWS = 60
ROW = np.arange(ROWS)
ONLY_CONTROLS = ROW % 4 == 0
BINARY, TIMED = Outcome(column="y"), Outcome(column="y", time="months")


def adjusted(column, outcome=BINARY, **fields):
    dataset = table(alternating(ROWS), noise("x", ROWS), numbers("months", ROW + 1.5), column)
    return build_cohort(dataset, design(outcome, roles={column.name: "always-included"}, **fields))


def sex(is_male):
    return labels("sex", ["Male" if each else "Female" for each in is_male])


@pytest.mark.parametrize("outcome", [BINARY, TIMED])
@pytest.mark.parametrize(
    ("column", "level"), [(sex(ONLY_CONTROLS), "Male"), (numbers("male", ONLY_CONTROLS * 1.0), "1")]
)
def test_a_level_without_events_cannot_be_always_included(column, level, outcome):
    with pytest.raises(Refusal, match=f"no “1” row has the value “{level}”.*leave out its “{level}” rows"):
        adjusted(column, outcome)


def test_the_way_out_works():
    women = RowFilter(column="sex", group=Group(levels=("Female",)))
    assert len(adjusted(sex(ONLY_CONTROLS), filters=(women,)).rows) == 45


def test_a_level_of_events_alone_has_a_finite_hazard_but_infinite_odds():
    assert adjusted(sex(ROW % 4 == 1), TIMED).target.events == 30
    with pytest.raises(Refusal, match="no “0” row has"):
        adjusted(sex(ROW % 4 == 1))


def test_an_amount_is_refused_only_if_the_groups_do_not_overlap():
    assert adjusted(numbers("age", ROW + 50.0 * (ROW % 2))).target.events == 30
    with pytest.raises(Refusal, match="its values separate the two groups"):
        adjusted(numbers("age", ROW + 60.0 * (ROW % 2)))
