"""What a project holds."""

from dataclasses import dataclass, replace

from engine.data.dataset import Dataset
from engine.recipe import Recipe
from engine.results import Results

SUFFIX, FIRST_NAME = ".lariat", "Analysis 1"


@dataclass(frozen=True, eq=False)
class Project:
    dataset: Dataset
    recipe: Recipe
    """The choices as they stood, which need not be the ones that gave `results`."""
    results: Results | None
    name: str = FIRST_NAME
    others: "tuple[Project, ...]" = ()
    """The project's other analyses. This one was open, and stands before the one at `place`."""
    place: int = 0

    @property
    def analyses(self) -> "tuple[Project, ...]":
        own = replace(self, others=(), place=0)
        return *self.others[: self.place], own, *self.others[self.place :]

    @property
    def current_results(self) -> Results | None:
        """None where there are none, or other choices or data gave them."""
        results = self.results
        if (
            results is None
            or not results.recipe.fits_as(self.recipe)
            or results.cohort.dataset is not self.dataset
        ):
            return None
        return results.presented(self.recipe.presentation)
