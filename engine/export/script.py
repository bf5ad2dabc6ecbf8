"""The prepared data, and an R script with which a statistician repeats the lasso or the specified model."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import engine
from engine.cohort.target import Target
from engine.errors import Flag, Refusal
from engine.export.text import save_csv
from engine.report.blocks.table import Field, Table
from engine.results import MethodResult, Results
from engine.runtime.arrays import Floats
from engine.runtime.files import written_whole
from engine.runtime.job import Job

REPEATED = ("lasso", "fixed-model")
_OUR_HEADER = re.compile(rb"(\xef\xbb\xbf)?(y|time,event(,stratum)?(,entry)?),x1\b")
_OPENING = """\
# Written by Lariat {version}. Run it in the folder that holds its data file.
# That file has the analysed rows after preprocessing, so it holds each subject's values.
data <- read.csv({quoted}, fileEncoding = "UTF-8-BOM")
x <- as.matrix(data[grep("^x", names(data))])
colnames(x) <- {names}
"""
_PENALTY = """
# The lasso, at the lambda that Lariat's cross-validation chose. A factor of 0 leaves a term unpenalised.
lambda <- {lambda_!r}
factors <- {factors}
"""
_GROUPS = """\
# Lariat gives the terms of one column a group penalty, which glmnet lacks. At its solution, that equals a lasso in
# which each term's factor is sqrt(terms) times its share of the group's length. The check below confirms those.
groups <- {groups}
"""
_GROUP_CHECK = """\
scaled <- abs(b) * apply(x, 2, sd)
shares <- scaled * ave(scaled, groups, FUN = function(v) sqrt(length(v) / sum(v^2)))
stopifnot(abs(shares - factors)[b != 0 & factors > 0] < 0.01)
"""
_ENDING = """\
lariat <- {coefficients}
print(data.frame(R = b, Lariat = lariat, row.names = make.unique(colnames(x)))[which(b != 0 | lariat != 0), ])
cat("Largest difference:", max(abs(b - lariat), na.rm = TRUE), "\\n")
"""


class FitsInR(NamedTuple):
    """What a kind of outcome's `script.py` makes of its Target."""

    outcome: dict[str, Floats]
    """Its columns of `data`."""
    lasso: str
    """Lines that set the coefficients `b`, from `x`, `lambda` and `factors`."""
    unpenalised: str
    """A call that returns the fit."""
    setup: str = ""


def data_beside(script: Path) -> Path:
    return script.with_name(f"{script.stem}-data.csv")


def require_repeatable(method_ids: list[str], target: Target) -> FitsInR:
    if not set(method_ids) & set(REPEATED):
        raise Refusal(
            "An R script repeats the lasso or a specified model", "run one of them too", Flag("--method")
        )
    try:
        fits: FitsInR | None = target.part("script")(target)
    except ModuleNotFoundError:
        fits = None
    if fits is None:
        raise Refusal(
            "An R script is written for a binary or continuous outcome, matched sets or a Cox model; "
            "save the prepared data instead."
        )
    return fits


def write_script(results: Results, path: Path, job: Job | None = None) -> None:
    sample = results.sample
    fits = require_repeatable([result.method.id for result, _ in results.finished], results.target)
    columns, names = sample.columns, results.names(np.arange(sample.variables))
    if sample.case_mix is not None:
        raise Refusal(
            "The batches follow the outcome, which an R script cannot allow for as Lariat does; save "
            "the prepared data instead."
        )
    if (file := data_beside(path)).exists() and not _OUR_HEADER.match(file.read_bytes()[:80]):
        raise Refusal(
            f"The script's data would replace “{file.name}”, which Lariat did not write; choose another name."
        )
    parts = [
        _OPENING.format(
            version=engine.__version__, quoted=_text(file.name), names=_vector(map(_text, names))
        ),
        fits.setup,
    ]
    for result, found in (each for each in results.finished if each[0].method.id in REPEATED):
        parts.append(_lasso(results, result, fits) if result.fit.curve else _fixed(results, result, fits))
        parts.append(_ENDING.format(coefficients=_vector(map(repr, found.coef.tolist()))))
    fields = {**fits.outcome, **{f"x{place}": values for place, values in enumerate(columns, 1)}}
    save_csv(Table("", tuple(Field(name, values, "number") for name, values in fields.items())), file)
    with written_whole(path) as stream:
        stream.write("".join(parts).encode())


def _lasso(results: Results, result: MethodResult, fits: FitsInR) -> str:
    assert result.fit.curve is not None and result.model is not None
    sample, markers = results.sample, results.sample.markers
    if sample.variables < 2:
        raise Refusal(
            "glmnet needs two predictors, so an R script cannot repeat this lasso; specify the model instead."
        )
    scaled = np.abs(result.model.coef) * results.spread
    lengths = markers.spread(np.sqrt(markers.sums(scaled**2)))
    shares = np.divide(scaled, lengths, out=np.ones(len(scaled)), where=lengths > 0)
    factors = np.sqrt(markers.spread(markers.sizes)) * shares * ~sample.forced
    is_grouped = bool((markers.sizes > 1).any())
    return "".join(
        [
            _PENALTY.format(
                lambda_=float(result.fit.curve.lambdas[result.index]),
                factors=_vector(map(repr, factors.tolist())),
            ),
            _GROUPS.format(groups=_vector(map(str, sample.groups.tolist()))) * is_grouped,
            fits.lasso,
            _GROUP_CHECK * is_grouped,
        ]
    )


def _fixed(results: Results, result: MethodResult, fits: FitsInR) -> str:
    if result.fit.notes or (results.sample.imputations and results.sample.gaps is not None):
        raise Refusal(
            "This model is pooled over imputations, or has no plain maximum, so R's own fit would "
            "differ; save the prepared data instead."
        )
    return (
        f"\n# The specified model.\nfit <- {fits.unpenalised}\nprint(summary(fit))\nb <- "
        "unname(tail(coef(fit), ncol(x)))\n"
    )


def _text(text: str) -> str:
    """With all but plain letters escaped, so that no name can end the string or depend on the locale."""
    return (
        '"'
        + "".join(
            each
            if each.isascii() and each.isprintable() and each not in '"\\'
            else f"\\U{ord(each) or 32:08x}"
            for each in text
        )
        + '"'
    )


def _vector(items: Iterable[str]) -> str:
    cells = list(items)
    return "c(" + ",\n  ".join(", ".join(cells[start : start + 5]) for start in range(0, len(cells), 5)) + ")"
