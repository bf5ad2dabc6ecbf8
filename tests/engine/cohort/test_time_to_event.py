import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.cohort.design import Group, Outcome
from engine.cohort.outcome import offer_outcome
from engine.errors import Refusal
from tests.engine.cohort.tables import design, labels, noise, numbers, table

ROWS = 60
TIMES = np.random.default_rng(0).exponential(700, ROWS).round()
EVENTS = np.arange(ROWS) % 3 == 0
STATUS = np.resize(["dead", "censored", "transplant"], ROWS).tolist()


def cohort(column=None, times=TIMES, others=(), **choices):
    column = column or numbers("y", EVENTS * 1.0)
    dataset = table(column, numbers("t", times), noise("marker", ROWS, 1), *others)
    return build_cohort(dataset, design(Outcome(column=column.name, **{"time": "t", **choices})))


def test_the_outcome_is_the_time_and_the_event_and_rows_without_either_are_counted():
    made = cohort(numbers("y", [None, *EVENTS[1:] * 1.0]), [None, None, None, 0, *TIMES[4:]], ties="breslow")
    assert made.target.y.tolist() == np.column_stack([[0, *TIMES[4:]], EVENTS[3:]]).tolist()
    assert made.left_out == (("“y” is missing", 1), ("“t” is missing", 2))
    assert (made.target.name, made.target.family_name, made.target.events) == ("cox", "cox-breslow", 19)
    assert [column.name for column in made.predictors] == ["marker"]


@pytest.mark.parametrize(
    ("censored", "event"),
    [("0", "1"), ("No", "Yes"), ("Alive", "Dead"), ("censored", "MI"), ("0:LIVING", "1:DECEASED")],
)
def test_plain_words_say_which_is_the_event_even_where_it_is_the_commoner(censored, event):
    made = cohort(labels("y", np.where(EVENTS, censored, event).tolist()))
    assert (made.target.event, made.target.events) == (event, 40)


@pytest.mark.parametrize(
    "column",
    [
        numbers("y", EVENTS + 1.0),
        numbers("CNSR", EVENTS * 1.0),
        labels("y", np.where(EVENTS, "A", "B").tolist()),
    ],
)
def test_codes_that_are_used_both_ways_round_need_a_choice(column):
    with pytest.raises(Refusal, match="choose which is the event"):
        cohort(column)
    outcome = Outcome(column=column.name, time="t")
    assert offer_outcome(table(column, numbers("t", TIMES)), design(outcome), column.name).event is None


def test_of_three_values_one_is_the_event_and_the_rest_are_censored_unless_the_censored_are_named():
    status = labels("y", STATUS)
    with pytest.raises(Refusal, match=r"has 3 different values.*which is the event"):
        cohort(status)
    assert cohort(status, event="dead").target.observed.tolist() == EVENTS.tolist()
    assert cohort(status, event=Group(levels=("dead", "transplant"))).target.events == 40
    assert cohort(status, event="dead", reference="censored").left_out == (
        ("“y” is neither dead nor censored", 20),
    )


def test_everyone_may_have_the_event():
    assert cohort(numbers("y", np.ones(ROWS))).target.events == ROWS


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"times": [5, -3, *TIMES[2:]]}, r"“t” is negative in 1 row \(the first is -3, in data row 2\)"),
        ({"column": numbers("y", np.zeros(ROWS))}, "No row has an event"),
        ({"column": numbers("y", (np.arange(ROWS) < 4) * 1.0)}, "at least 5 events"),
        ({"times": np.full(ROWS, 9.0)}, "follow-up time is 9 in every row"),
        ({"time": "y"}, "both the event and the time"),
        ({"time": "d", "others": [labels("d", ["2020-01-02"] * ROWS, "date")]}, "holds dates"),
        ({"time": None, "family": "cox"}, "go together"),
        ({"family": "binomial"}, "go together"),
    ],
)
def test_refusals_name_the_cause(choices, message):
    with pytest.raises(Refusal, match=message):
        cohort(**choices)


def test_columns_that_tell_the_event_or_the_time_are_ignored():
    others = (
        labels("status", STATUS),
        numbers("span", (TIMES / 365).round(1)),
        labels("band", np.where(TIMES > 500, "long", "short").tolist()),
        noise("PFS months", ROWS, 2),
        numbers("strong", -np.log(TIMES + 1) + noise("", ROWS, 3).values / 2),
    )
    made = cohort(others=others)
    assert [column.name for column in made.predictors] == ["marker", "strong"]
    assert all(name in " ".join(made.warnings) for name in ("status", "span", "band", "PFS months"))
