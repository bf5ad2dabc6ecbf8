"""What a project holds."""

from dataclasses import dataclass

from engine.data.dataset import Dataset
from engine.recipe import Recipe
from engine.results import Results

SUFFIX = ".lariat"


@dataclass(frozen=True, eq=False)
class Project:
    dataset: Dataset
    recipe: Recipe
    """The choices as they stood, which need not be the ones that gave `results`."""
    results: Results | None

    @property
    def current_results(self) -> Results | None:
        """None where there are none, or other choices or data gave them."""
        results = self.results
        if results is None or results.recipe != self.recipe or results.cohort.dataset is not self.dataset:
            return None
        return results
