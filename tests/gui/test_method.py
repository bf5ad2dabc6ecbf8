"""Choosing methods and their settings, by clicks and keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.cohort.examples import EXAMPLES
from engine.methods.catalogue import PRESETS
from engine.methods.choice import MethodChoice
from gui.frame.steps import METHOD
from gui.plots.canvas import Canvas
from tests.gui.test_dataset import pick


def type_in(user, field, text):
    field.selectAll()
    user.qtbot.keyClicks(field, text + "\r")
    user.settle()


def test_a_preset_ticks_its_methods(user):
    user.open_example("efron")
    user.go_to(METHOD)
    user.choose(user.pane.presets.menu(), PRESETS[2].name)
    assert user.study.recipe.methods == PRESETS[2].methods
    ticked = {method_id for method_id, card in user.pane.cards.items() if card.tick.isChecked()}
    assert ticked == {choice.id for choice in PRESETS[2].methods}


def test_the_form_shows_a_papers_values_and_one_can_be_put_back_to_its_default(user):
    user.open_example("efron")
    user.go_to(METHOD)
    *_, papers = user.pane.presets.menu().actions()
    user.choose(papers.menu(), "Guo et al. 2015")
    user.come_back()
    card = user.pane.cards["bolasso"]
    user.click(card.fold.toggle)
    assert card.form.fields["refit"].isChecked() and card.form.fields["threshold"].box.value() == 100
    assert card.published.isVisible()
    user.click(card.form.fields["refit"])
    assert MethodChoice("bolasso", {"as_published": "guo2015", "refit": False}) in user.study.recipe.methods
    user.pick(card.form.fields["as_published"], "No")
    assert MethodChoice("bolasso") in user.study.recipe.methods
    assert card.form.fields["threshold"].box.value() == 75 and not card.published.isVisible()


def test_the_corrected_lasso_says_what_it_needs_and_takes_a_typed_variance(user):
    user.open_example("efron")
    user.tick("corrected-lasso")
    user.settle()
    card, pairs = user.pane.cards["corrected-lasso"], user.pane.pairs
    assert card.obstacle.isVisible() and "--" not in card.obstacle.text
    assert user.pane.blocked.text.startswith("Corrected lasso cannot run")
    pick(user, pairs.add, "bmi")
    second, variance = pairs.rows["bmi"].second, pairs.rows["bmi"].variance
    pick(user, second, "bmi")
    assert pairs.problem.isVisible() and not user.study.recipe.design.gold
    for wrong in ("-1", "two"):
        type_in(user, variance, wrong)
        assert pairs.problem.isVisible() and not user.study.recipe.design.error_variances
    type_in(user, variance, "2.5")
    assert not card.obstacle.isVisible() and not pairs.problem.isVisible()
    user.run()
    assert user.study.results.methods["corrected-lasso"].fit.evidence[0].variance.tolist() == [2.5]


def test_a_pair_is_removed_and_made_again_and_gives_the_agreement_plot(user):
    user.open_example("multiplex")
    ((marker, gold),) = user.study.recipe.design.gold.items()
    user.tick("lasso")
    user.tick("corrected-lasso")
    pairs = user.pane.pairs
    pairs.rows[marker].variance.setFocus()
    user.press(Qt.Key.Key_Tab)
    assert QApplication.focusWidget().accessibleName() == f"Remove {marker}"
    user.press(Qt.Key.Key_Space)
    user.settle()
    assert not user.study.recipe.design.gold and not pairs.rows
    pick(user, pairs.add, marker)
    user.pick(pairs.rows[marker].second, gold)
    user.run()
    user.click(user.pane.page.parts.buttons["Measurement error"])
    user.settle()
    titles = [each.figure.title for each in user.pane.findChildren(Canvas) if each.isVisible()]
    assert f"Agreement: {marker.removesuffix(' (mg/L)')}" in titles


def test_the_horizon_is_asked_for_a_time_to_event_only_and_is_checked_at_once(user):
    user.open_example("survival")
    user.go_to(METHOD)
    user.settle()
    settings = user.pane.settings
    user.click(settings.fold.toggle)
    assert (
        settings.details.fields["folds"].isVisible() and not settings.details.fields["prevalence"].isVisible()
    )
    assert settings.horizon_meaning.text().startswith("Risks are of an event by")
    for wrong in ("-2", "99999"):
        type_in(user, settings.horizon, wrong)
        assert settings.horizon_problem.isVisible() and "--" not in settings.horizon_problem.text
    type_in(user, settings.horizon, "3")
    assert not settings.horizon_problem.isVisible()
    user.run()
    assert user.study.results.horizon == 3

    user.window.open_example(EXAMPLES[0])
    user.settle()
    user.go_to(METHOD)
    assert not settings.horizon.isVisible() and settings.details.fields["prevalence"].isVisible()


def test_shares_are_typed_as_percentages(user):
    user.open_example()
    user.go_to(METHOD)
    user.click(user.pane.settings.fold.toggle)
    fields = user.pane.settings.details.fields
    user.click(fields["prevalence"].automatic)
    assert (fields["prevalence"].box.text(), fields["sensitivity"].box.text()) == ("5%", "90%")
    type_in(user, fields["prevalence"].box, "0.7")
    type_in(user, fields["specificity"].box, "99.9")
    validation = user.study.recipe.validation
    assert (validation.prevalence, validation.specificity) == (0.007, 0.999)
    assert fields["prevalence"].box.text() == "0.7%"
