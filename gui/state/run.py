"""One run of the analysis: what it was given, and how far it has come."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import structs

from engine.data.dataset import Dataset
from engine.presentation import Presentation
from engine.recipe import Recipe, grows_trees

if TYPE_CHECKING:
    from engine.project.project import Project
    from engine.results import OtherCohort, Results

ModelChoice = Literal["min", "1se"] | float
"""A rule for lambda, a lambda, or the size of a panel."""


@dataclass(eq=False)
class Run:
    source: Path | str | None
    dataset: Dataset
    recipe: Recipe
    results: "Results | None" = None
    choices: dict[str, ModelChoice] = field(default_factory=dict)
    """The user's own choices, which outlive each partial result."""
    threshold: float | None = None
    external: "OtherCohort | None" = None
    problem: str = ""
    earlier: "Run | None" = None
    """Kept while this one goes on, in case it ends with nothing."""

    @property
    def kept(self) -> "Run | None":
        """This run once a method has finished, and until then the one before."""
        if self.results is not None and self.results.finished:
            return self
        return self.earlier and self.earlier.kept

    @property
    def lacks_validation(self) -> bool:
        if self.results is None:
            return False
        done = self.results.validation
        return (
            done is None
            or any(result.method.id not in done.methods for result, _ in self.results.finished)
            or (grows_trees(self.recipe, self.results.target) and done.trees is None)
        )

    @property
    def lacks_methods(self) -> bool:
        methods = self.results.methods.values() if self.results else ()
        return any(each.state in ("waiting", "running") for each in methods)

    def take(self, results: "Results") -> None:
        for method_id, choice in self.choices.items():
            results = results.with_choice(method_id, choice)
        results = results.with_threshold(self.threshold).presented(self.recipe.presentation)
        self.results = replace(results, external=self.external)

    def present(self, presentation: Presentation) -> None:
        self.recipe = structs.replace(self.recipe, presentation=presentation)
        self.results = self.results and self.results.presented(presentation)
        if self.earlier is not None:
            self.earlier.present(presentation)

    def is_for(self, dataset: Dataset | None, recipe: Recipe) -> bool:
        return self.dataset is dataset and self.recipe.fits_as(recipe)


def run_of(project: "Project", source: Path | None) -> Run | None:
    if (results := project.results) is None or not results.finished:
        return None
    run = Run(
        source,
        results.cohort.dataset,
        results.recipe,
        results,
        threshold=results.moved_threshold,
        external=results.external,
    )
    for id, result in results.methods.items():
        if result.is_resized:
            run.choices[id] = result.index + 1
        elif result.choice in ("min", "1se"):
            run.choices[id] = result.choice
        elif result.choice == "hand-picked" and result.fit.curve is not None:
            run.choices[id] = float(result.fit.curve.lambdas[result.index])
    run.present(project.recipe.presentation)
    return run
