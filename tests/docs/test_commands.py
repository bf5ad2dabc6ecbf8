"""The manual's commands, Python snippets and recipes, taken from its pages and run."""

import ast
import inspect
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from engine.commands.parser import command_parser
from engine.recipe import Recipe, Validation
from engine.simulation.arms import ARMS
from engine.simulation.scenarios import scenarios_matching
from main import main
from tests.docs.pages import PAGES, ROOT, fenced, indented, inline

# The README's one command is the run that the tutorial is checked against.
LINES = [(path, line) for path, text in PAGES.items() if path.stem != "README" for line in indented(text)]
LARIAT = [(path, shlex.split(line)[1:]) for path, line in LINES if line.startswith("lariat ")]
# Each of these takes minutes.
STUDIES = [words for path, words in LARIAT if path.stem == "reproduction" or "*" in "".join(words[:2])]
SCRIPTS = {
    line
    for text in PAGES.values()
    for line in (*indented(text), *inline(text))
    if re.match(r"python3? |packaging/\S+\.py ", line)
}


def subjects(seed, rows=80):
    random = np.random.default_rng(seed)
    logs = random.normal(size=(5, rows))
    names = "CRP (mg/L)", "Leptin", "AST", "ALT", "Platelets"
    table = pd.DataFrame(dict(zip(names, np.exp(3 + logs / 2).round(2), strict=True)))
    is_case = 2 * logs[0] + random.logistic(size=rows) > 0
    return table.assign(Age=random.integers(40, 80, rows)), is_case, random.uniform(0.5, 12, rows).round(2)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """Small files with the names and the columns that the manual uses."""
    folder, (table, is_case, years) = tmp_path_factory.mktemp("manual"), subjects(0)
    shutil.copytree(ROOT / "resources/examples", folder / "resources/examples")
    status = np.where(is_case, "Case", "Control")
    table.assign(Status=status).to_csv(folder / "study.csv", index=False)
    table.assign(Diagnosis=status).to_excel(folder / "panel.xlsx", index=False)
    table.assign(Fibrosis=is_case * 1).to_csv(folder / "liver.csv", index=False)
    table.assign(Death=is_case * 1, **{"Follow-up (years)": years}).to_csv(folder / "cohort.csv", index=False)
    followed = table.assign(Death=is_case * 1, Years=years, **{"Age at exit": table.Age + years})
    followed.to_csv(folder / "followed.csv", index=False)
    subjects(1)[0].rename(columns={"CRP (mg/L)": "hsCRP"}).to_excel(folder / "cohort2.xlsx", index=False)
    words = ["run", folder / "study.csv", "--outcome", "Status", "--no-validation"]
    assert main([*map(str, words), "--out", str(folder / "study.lariat")]) == 0
    return folder


@pytest.fixture
def folder(stand_ins, tmp_path, monkeypatch, blank_figures):
    """With a brief validation, which has its own tests."""
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    brief = Recipe(validation=Validation(folds=3, repeats=1, trees=False))
    monkeypatch.setattr("engine.commands.arguments.Recipe", lambda: brief)
    return Path.cwd()


@pytest.mark.parametrize(
    "words", [words for _, words in LARIAT if words not in STUDIES], ids=lambda words: " ".join(words)[:60]
)
def test_a_command_runs(words, folder):
    if words[0] == "simulate":
        words = [*words, "--replicates", "1", "--no-resume"]
    if "Years" in words:
        shutil.copy("followed.csv", "study.csv")
    outputs = [folder / words[place + 1] for place, word in enumerate(words) if word == "--out"]
    for path in outputs:
        path.unlink(missing_ok=True)
    assert main(words) == 0
    assert all(path.is_file() for path in outputs)


@pytest.mark.parametrize("words", STUDIES, ids=lambda words: words[1])
def test_a_long_simulation_names_scenarios_and_methods_that_exist(words):
    import_module("engine.commands.simulate").add_arguments(parser := command_parser("simulate"))
    arguments = parser.parse_args(words[1:])
    assert scenarios_matching(arguments.scenario) and set(arguments.method) <= set(ARMS)


@pytest.mark.parametrize("line", sorted(SCRIPTS))
def test_a_script_exists_and_knows_the_words_that_it_is_given(line):
    """These are studies, benchmarks and builds. Words in capitals stand for the reader's own."""
    name, *words = shlex.split(re.sub(r"^python3? (-m )?", "", line), comments=True)
    name = name if name.endswith(".py") else name.replace(".", "/").replace("NAME", "*") + ".py"
    sources = [path.read_text("utf-8") for path in ROOT.glob(name)]
    assert sources
    for source in sources:
        ast.parse(source)
        assert [word for word in words if re.fullmatch(r"[a-z_-]+", word) and word not in source] == []


@pytest.mark.parametrize(("path", "code"), fenced("python"), ids=lambda each: getattr(each, "stem", ""))
def test_a_snippet_runs(path, code, folder):
    exec(compile(code, path.name, "exec"), {})


@pytest.mark.parametrize("name", ["cross_validate", "select"])
def test_a_signature_is_the_functions_own(name):
    written = re.search(rf"^    ({name}\(.+?\))$", PAGES[ROOT / "docs/reference/python.md"], re.M | re.S)[1]
    exec(f"def {written}: ...", scope := {})
    ours, real = (
        inspect.signature(each).parameters.values() for each in (scope[name], getattr(engine, name))
    )
    assert [(each.name, each.default) for each in ours] == [(each.name, each.default) for each in real]


@pytest.mark.parametrize(("path", "text"), fenced("json"), ids=lambda each: getattr(each, "stem", ""))
def test_a_recipe_runs(path, text, folder):
    table = subjects(0)[0].assign(Sample=[f"S{row}" for row in range(80)], Plate=["A", "B"] * 40)
    table.rename(columns={"AST": "IL-6 (pg/mL)"}).to_csv("assay.csv", index=False)
    people = {
        "Patient ID": table.Sample,
        "Sex": "Female",
        "BMI": np.random.default_rng(2).uniform(19, 30, 80),
    }
    pd.DataFrame(people).to_excel("clinic.xlsx", index=False)
    Path("recipe.json").write_text(text, "utf-8")
    assert main(["run", "assay.csv", "--recipe", "recipe.json", "--no-validation"]) == 0
