"""Saves the choices without the data, and applies saved ones to the data that is open."""

from pathlib import Path

from msgspec.structs import asdict

from engine.job import Job
from engine.recipe import Recipe, load_recipe, save_recipe
from gui.files.saver import Saver
from gui.state.study import Study
from gui.worker import Task

RECIPE = ("Recipe", "json")


def ask_to_save_recipe(study: Study, saver: Saver, stem: str) -> None:
    recipe = study.recipe
    saver.ask_and_save(f"{stem} recipe", RECIPE, lambda path, job: save_recipe(recipe, path))


def apply_recipe(study: Study, path: Path) -> None:
    def load(job: Job) -> Recipe:
        from engine.methods.catalogue import method_named

        recipe = load_recipe(path)
        for choice in recipe.methods:
            method_named(choice.id).with_defaults(choice.options)
        return recipe

    def apply(recipe: Recipe) -> None:
        if recipe.reading == study.recipe.reading:
            study.change(**asdict(recipe))
        elif study.source is not None:
            study.reread(**asdict(recipe))
        else:
            study.failed.emit(
                f"{path.name} reads the data in another way; choose File ▸ Read the data file again, "
                "and then load it."
            )

    study.reader.start(Task(f"Opening {path.name}", load, apply, study.failed.emit))
