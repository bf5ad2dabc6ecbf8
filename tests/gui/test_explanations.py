"""Each result's link, clicked, lands on the heading that explains it."""

import numpy as np
import pandas as pd
from msgspec.structs import replace
from PySide6.QtCore import Qt

from engine.cohort.design import Design, Outcome
from engine.cohort.target import kinds
from engine.methods.choice import MethodChoice
from engine.recipe import Validation
from engine.report.sections import TABS
from gui.frame.steps import RESULTS
from gui.support.help import HelpWindow
from gui.widgets.explanations import of_results
from tests.gui.test_simulation import open_pane, quick_study, simulate

ROWS = 120
OUTCOMES = {
    "binary": (Outcome(column="case"), ()),
    "continuous": (Outcome(column="amount"), ()),
    "survival": (Outcome(column="case", time="years"), ("Risk groups", "Proportional hazards")),
    "multinomial": (Outcome(column="stage", family="multinomial"), ("Classes",)),
    "ordinal": (Outcome(column="stage", family="ordinal"), ("Categories", "Proportional odds")),
    "matched": (Outcome(column="case", matched="pair"), ()),
}
"""With the parts of the validation that only it has."""
# The parts that a heading does not name.
HEADINGS = {
    ("Selection", "Markers"): "The Selection tab",
    ("Summary", "Summary"): "The Summary tab",
    ("Markers", "Each marker"): "The Markers tab",
    ("Report", "Table 1"): "The Report tab",
    ("Validation", "Classes"): "Classes and grades",
    ("Validation", "Categories"): "Classes and grades",
    ("Validation", "Hold-out set"): "Hold-out set and external cohort",
    ("Validation", "External cohort"): "Hold-out set and external cohort",
}


def subjects(seed):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, ROWS))
    amount = 2 * a + b + random.normal(size=ROWS)
    pairs = amount.reshape(-1, 2)
    columns = {
        "id": [f"{seed}-{row}" for row in range(ROWS)],
        "case": (pairs == pairs.max(axis=1, keepdims=True)).ravel() * 1,
        "amount": amount,
        "years": random.uniform(1, 9, ROWS),
        "stage": np.array(["I", "II", "III"])[np.digitize(amount, [-1, 1])],
        "pair": np.arange(ROWS) // 2,
    }
    markers = {"a": a, "b": b, "c": c, "a again": a + random.normal(0, 0.3, ROWS)}
    return pd.DataFrame(columns | markers | {"Sex": random.choice(["Female", "Male"], ROWS)}).round(3)


def analyse(user, path, outcome, methods, curves=False, **design):
    unused = {"case", "amount", "years", "stage", "pair", *(() if "gold" in design else ["a again"])}
    subjects(0).drop(columns=list(unused - set(outcome.columns))).to_csv(path, index=False)
    user.study.open(path, Design(outcome=outcome, **design))
    user.settle()
    if user.study.preview.findings:
        user.study.accept_suggestions()
        user.settle()
    plan = replace(user.study.recipe.preprocessing, curves=curves)
    validation = Validation(folds=3, repeats=1, trees=False)
    user.study.change(methods=tuple(map(MethodChoice, methods)), validation=validation, preprocessing=plan)
    user.run()


def heading_reached(user):
    help = user.window.findChild(HelpWindow)
    block = help.text.textCursor().block()
    assert help.isVisible() and help.page.part == "Guide" and block.blockFormat().headingLevel() > 1
    assert help.text.viewport().rect().contains(help.text.cursorRect())
    help.close()
    user.come_back()
    return block.text()


def explain(user, tab, wanted=None):
    """Clicks the link of every part of a tab, or of those that are wanted. Gives the parts."""
    user.open_tab(user.pane.tabs, tab)
    user.settle()
    parts = user.pane.page.parts
    for part in parts.buttons if wanted is None else wanted:
        if parts.isVisible():
            user.click(parts.buttons[part])
        user.click(user.pane.explain)
        assert heading_reached(user) == HEADINGS.get((tab, part), part)
    return set(parts.buttons)


def test_every_result_of_two_groups_and_of_a_new_cohort_is_explained(user, tmp_path):
    assert len(kinds()) == len(OUTCOMES)
    methods, outcome = ("best-panel", "lasso"), OUTCOMES["binary"][0]
    analyse(user, tmp_path / "study.csv", outcome, methods, curves=True, comparators=("b",))
    subjects(1).to_csv(tmp_path / "new.csv", index=False)
    user.window.score_file(tmp_path / "new.csv")
    user.settle()
    for title in (titles := [user.pane.tabs.tabText(index) for index in range(user.pane.tabs.count())]):
        user.open_tab(user.pane.tabs, title)
        user.click(user.pane.explain)
        assert heading_reached(user) == title
    assert "External validation" in titles

    user.go_to(RESULTS)
    seen = set().union(*(explain(user, tab.title) for tab in TABS))
    assert seen >= {"Sizes", "Heat map", "Comparators", "Subgroups", "External cohort", "Points score"}
    user.press(Qt.Key.Key_F1)
    assert heading_reached(user) == "The Report tab"


def test_every_other_kind_of_outcome_is_explained(user, tmp_path):
    """The parts that two groups have too are not drawn again."""
    for kind in list(OUTCOMES)[1:]:
        outcome, own = OUTCOMES[kind]
        gold = {"gold": {"a": "a again"}} if kind == "continuous" else {}
        analyse(user, tmp_path / f"{kind}.csv", outcome, ("corrected-lasso" if gold else "lasso",), **gold)
        results = user.study.results
        assert type(results.target).__module__ == f"engine.outcomes.{kind}.target"
        if gold:
            explain(user, "Selection", ["Measurement error"])
        explain(user, "Validation", ("Performance", *own))
        for tab in TABS:
            for part in tab.shown(results, results.primary_id):
                heading = HEADINGS.get((tab.title, part.title), part.title)
                assert of_results(tab.title, part.title).endswith("#" + heading.lower().replace(" ", "-"))


def test_every_result_of_a_simulation_is_explained(user, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.panes.simulation.lab.usual_folder", lambda: tmp_path / "kept")
    pane = open_pane(user)
    assert not pane.explain.isVisible()
    quick_study(user, pane, 2)
    simulate(user, pane)
    tabs = pane.bench.findings.tabs
    assert tabs.count() == 5
    for title in map(tabs.tabText, range(tabs.count())):
        user.open_tab(tabs, title)
        user.settle()
        user.click(pane.explain)
        assert heading_reached(user) == title
