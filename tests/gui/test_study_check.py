"""The study check in the window, and what does not carry over to the next file."""

import numpy as np

from engine.data.dataset import Status
from engine.preprocess.limits import Limits
from gui.frame.steps import DATASET, RESULTS
from tests.engine.check.studies import on_plates, plain
from tests.gui.test_dataset import assert_keyboard_reaches_everything, open_tab, pick, press

ACCEPT = "Accept the suggestions"


def start(user, tmp_path, cells, outcome="Case"):
    cells.to_csv(tmp_path / "study.csv", index=False)
    user.drop(tmp_path / "study.csv")
    pick(user, user.pane.outcome.column, outcome)


def muddled():
    random = np.random.default_rng(0)
    cells = on_plates(random, 0.9)
    ages = np.where(np.arange(200) % 20, random.integers(40, 80, 200), 999)
    return cells.assign(Case=cells.Case + 1, Age=ages, Day=cells.pop("Plate").map("2024-05-0{}".format))


def test_all_questions_show_with_their_evidence_and_one_click_answers_them(user, tmp_path):
    start(user, tmp_path, muddled())
    assert user.pane.tabs.current == "Study check" and user.status(DATASET).summary == "3 questions"
    assert all(
        words in user.words_in_view()
        for words in ("“Case” is the event", "10 cells hold it", "markers tested shift")
    )
    assert_keyboard_reaches_everything(user)
    open_tab(user, "Cells")
    user.start_run()
    assert user.pane.tabs.current == "Study check" and not user.study.runner.is_busy
    press(user, ACCEPT)
    cohort = user.study.preview.cohort
    assert (cohort.target.event, cohort.batch.name, np.nanmax(cohort.dataset.column("Age").values)) == (
        "2",
        "Day",
        79,
    )
    assert "In Age, 999 was read as missing." in user.words_in_view()
    user.run()
    assert user.window.step == RESULTS and user.study.results.finished


def test_one_answer_is_given_and_taken_back(user, tmp_path):
    start(user, tmp_path, muddled())
    press(user, "It means missing (suggested)")
    assert (
        len(user.study.preview.findings) == 2 and user.study.dataset.column("Age").status[0] == Status.MISSING
    )
    press(user, "Ask again")
    assert len(user.study.preview.findings) == 3 and user.study.dataset.column("Age").values[0] == 999
    press(user, "It is a real value")
    press(user, "The event is “1”")
    press(user, "Ignore it")
    assert user.study.preview.cohort.target.event == "1" and "between batches alone" in " ".join(
        user.study.preview.warnings
    )


def test_a_word_for_undetected_and_its_scale_are_accepted_together(user, tmp_path):
    cells, z = plain(np.random.default_rng(0), 80, 4, effect=1)
    start(
        user,
        tmp_path,
        cells.assign(Ct=np.where(z[:, 0] > 1, "Undetermined", (33 + 2 * z[:, 0]).round(2).astype(str))),
    )
    open_tab(user, "Study check")
    press(user, ACCEPT)
    assert user.study.preview.preprocessor.step(Limits).below[-1] == 40


def test_what_was_left_out_for_one_outcome_is_asked_anew_for_another(user, tmp_path):
    random = np.random.default_rng(0)
    cells, _ = plain(random, 200)
    start(user, tmp_path, cells.assign(Later=cells.Case ^ (random.random(200) < 0.05)))
    press(user, ACCEPT)
    assert user.study.recipe.design.roles == {"Later": "ignored"}
    pick(user, user.pane.outcome.column, "M3")
    assert user.study.recipe.design.roles == {} and "Later" not in user.study.recipe.design.checked


def test_a_filter_and_validation_switched_off_stay_with_their_file(user, tmp_path, monkeypatch):
    start(user, tmp_path, plain(np.random.default_rng(0))[0])
    user.qtbot.keyClicks(user.pane.variables.filter, "M1")
    assert user.pane.variables.model.rowCount() == 4 and not user.study.recipe.validation.enabled
    # Back to what the product does; the other tests keep validation off to save time.
    monkeypatch.undo()
    user.drop(tmp_path / "study.csv")
    assert user.pane.variables.model.rowCount() == 13 and user.study.recipe.validation.enabled
