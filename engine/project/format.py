"""The project file's format: every record's stored name, its stored fields, and the class that it becomes.

Only a change here changes the file. It needs a migration, unless `renamed` keeps the stored name.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from engine import presentation, recipe, results
from engine.cohort import cohort, design, roles
from engine.cohort.target import kinds
from engine.comparison import characteristics, describe, table_one, univariable
from engine.data import dataset, reading
from engine.methods import choice, evidence, fit
from engine.preprocess import (
    bending,
    categories,
    combat,
    dilution,
    fences,
    filling,
    imputation,
    lesson,
    limits,
    logarithm,
    plan,
    preprocessor,
    splitting,
)
from engine.project.project import Project
from engine.solver import model, sample
from engine.tuning import curve, settings
from engine.validation import performance, record


class Schema:
    def __init__(self, kind: type, fields: str, **renamed: str) -> None:
        """`fields` are the stored names, and `renamed` gives the attribute for any that differs from it."""
        self.kind = kind
        self.attributes = {name: renamed.get(name, name) for name in fields.split()}

    @cached_property
    def types(self) -> dict[str, Any]:
        """What each stored field may hold."""
        declared = get_type_hints(self.kind)
        return {name: declared[attribute] for name, attribute in self.attributes.items()}


RECORDS = {
    "project": Schema(Project, "dataset recipe results name others place"),
    # The data
    "dataset": Schema(dataset.Dataset, "name columns reading notes questions offers"),
    "column": Schema(dataset.Column, "name kind values status levels already_log2 under_lod unit label"),
    "question": Schema(dataset.Question, "text columns answers refusals"),
    "answer": Schema(dataset.Answer, "label reading is_suggested"),
    # The recipe
    "recipe": Schema(
        recipe.Recipe, "reading design preprocessing methods tuning validation seed presentation"
    ),
    "presentation": Schema(
        presentation.Presentation, "labels described subgroups figures figure_width recalibrate"
    ),
    "naming": Schema(presentation.Naming, "label unit levels"),
    "figure-style": Schema(presentation.FigureStyle, "title x y width height"),
    "holdout": Schema(design.Holdout, "column group since share"),
    "reading": Schema(
        reading.Reading,
        "sheet header_row delimiter decimal encoding transpose layout keep_controls keep_under_lod pivot "
        "marks stars missing_codes column_missing_codes column_decimals kinds stack join record_key "
        "intervals formulas keep_blocks",
    ),
    "pivot": Schema(reading.Pivot, "sample marker value"),
    "join": Schema(reading.Join, "path reading key other_key"),
    "part": Schema(reading.Part, "path sheet"),
    "interval": Schema(reading.Interval, "start ends"),
    "formula": Schema(reading.Formula, "name text"),
    "omission": Schema(design.Omission, "column value reason"),
    "quality-control": Schema(design.QualityControl, "column text most_cv"),
    "design": Schema(
        design.Design,
        "outcome roles gold error_variances references filters omitted quality holdout complete_cases only comparators "
        "costs checked",
    ),
    "outcome": Schema(
        design.Outcome,
        "column family event reference time ties blank_is_reference time_if_missing competing "
        "competing_events strata entry matched classes log log_shift",
    ),
    "group": Schema(design.Group, "levels low high label"),
    "row-filter": Schema(design.RowFilter, "column group keep"),
    "plan": Schema(plan.Plan, "preset overrides curves missing divide_by median_quotient"),
    "override": Schema(
        plan.Override, "keep below_limit above_limit log normalise correct_batch clip fill split bend"
    ),
    "method-choice": Schema(choice.MethodChoice, "id options"),
    "tuning": Schema(settings.Tuning, "folds repeats loss rule"),
    "validation-settings": Schema(
        recipe.Validation, "enabled folds repeats horizon threshold specificity sensitivity prevalence trees"
    ),
    # The cohort and its preprocessing
    "results": Schema(
        results.Results,
        "recipe cohort preprocessor sample spread methods software horizon described validation "
        "moved_threshold confidence external",
    ),
    "other-cohort": Schema(results.OtherCohort, "dataset settled new_batches align conversions"),
    "cohort": Schema(
        cohort.Cohort,
        "dataset design rows target subjects roles predictors batch left_out warnings notes decided held",
    ),
    "binary": Schema(kinds()["binomial"], "y column event reference"),
    "continuous": Schema(kinds()["gaussian"], "y column log_shift"),
    "survival": Schema(
        kinds()["cox"], "y column event reference time ties competing rivals strata stratum_labels entry"
    ),
    "matched": Schema(kinds()["matched"], "y column event reference matched"),
    "classes": Schema(kinds()["multinomial"], "y column levels"),
    "grades": Schema(kinds()["ordinal"], "y column levels"),
    "column-role": Schema(roles.ColumnRole, "name role reason set_by_user needs_decision gives_outcome_away"),
    "preprocessor": Schema(
        preprocessor.Preprocessor,
        "plan markers marker_terms profile steps categories category_terms terms forced gold dilution imputer",
    ),
    "term": Schema(preprocessor.Term, "name column per forced is_bend"),
    "profile": Schema(
        lesson.Profile,
        "missing below_limit above_limit distinct smallest largest whole already_log2 too_rare",
    ),
    "gold": Schema(preprocessor.Gold, "markers columns limits"),
    "limits": Schema(limits.Limits, "lower lower_is_stated upper_is_stated below above common"),
    "logarithm": Schema(logarithm.Logarithm, "logged floor skewness log_skewness"),
    "combat": Schema(
        combat.Combat,
        "column batches adjusted absent flat centre spread shift stretch follows_outcome weakest",
    ),
    "fences": Schema(fences.Fences, "low high moved"),
    "filling": Schema(filling.Filling, "value drawn"),
    "splitting": Schema(splitting.Splitting, "cut cut_is_high at_limit"),
    "dilution": Schema(dilution.Dilution, "divided are_logs least columns medians"),
    "imputer": Schema(imputation.Imputer, "members centre scale correlations"),
    "bending": Schema(bending.Bending, "knot reach"),
    "category": Schema(categories.Category, "name levels reference fill missing shortcoming kept drawn"),
    "sample": Schema(
        sample.Sample,
        "columns target family forced groups rows weights all_subjects remeasured case_mix bends "
        "costs gaps imputations",
    ),
    "remeasured": Schema(sample.Remeasured, "variables values variances"),
    # The fits
    "method-result": Schema(results.MethodResult, "method options state fit problem choice index"),
    "fit": Schema(fit.Fit, "model curve evidence notes is_shrunk sizes"),
    "model": Schema(model.Model, "family baseline coef calibration"),
    "calibration": Schema(model.Calibration, "variables offsets slopes trust"),
    "path": Schema(
        model.Path, "family lambdas intercept variables values centre scale converged calibration"
    ),
    "cross-validation": Schema(curve.CrossValidation, "path cv_mean cv_se converged loss_label folds bic"),
    "tuning-grid": Schema(evidence.TuningGrid, "parameters settings errors selected best error_label"),
    "frequencies": Schema(evidence.Frequencies, "shares resamples threshold"),
    "ranked-scores": Schema(evidence.RankedScores, "scores kept rounds"),
    "stability-paths": Schema(evidence.StabilityPaths, "variables shares threshold"),
    "steps": Schema(evidence.Steps, "variables added criterion"),
    "agreement": Schema(
        evidence.Agreement, "variables pairs bias spread slope variance reliability uncorrected"
    ),
    "confidence": Schema(
        evidence.Confidence, "probabilities sweeps empty_share rate confirmed interchangeable intervals"
    ),
    "wald-tests": Schema(evidence.WaldTests, "intervals p"),
    # Each marker on its own
    "descriptives": Schema(describe.Descriptives, "univariable table_one"),
    "univariable": Schema(univariable.Univariable, "slope low high p basis q"),
    "table-one": Schema(table_one.TableOne, "groups sizes in_both_groups characteristics omitted"),
    "characteristic": Schema(
        characteristics.Characteristic, "name summary numbers missing below_limit above_limit levels test p"
    ),
    # Validation
    "nested-validation": Schema(record.NestedValidation, "folds methods covariates trees"),
    "validated": Schema(record.Validated, "by_rule problem"),
    "held-out": Schema(record.HeldOut, "eta panels performance aligned within"),
    "tree-check": Schema(record.TreeCheck, "score held_out_error out_of_bag_error"),
    "performance": Schema(performance.Performance, "headline estimates groups chance"),
    "estimate": Schema(performance.Estimate, "value low high"),
    "groups": Schema(performance.Groups, "rows predicted observed low high"),
}

SHARED = (dataset.Dataset, dataset.Column)
"""Stored once however often they are referred to, and one object again when opened."""


@cache
def fits(annotation: Any) -> Callable[[Any], bool]:
    """The test of whether a decoded value is of the declared type."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Any:
        return lambda value: True
    if origin is Literal:
        return lambda value: value in arguments
    if origin in (Union, UnionType):
        options = [fits(argument) for argument in arguments]
        return lambda value: any(option(value) for option in options)
    if origin in (dict, Mapping):
        key, item = map(fits, arguments)
        return lambda value: (
            isinstance(value, dict) and all(map(key, value)) and all(map(item, value.values()))
        )
    if origin is Sequence or (origin is tuple and arguments[-1] is Ellipsis):
        each = fits(arguments[0])
        return lambda value: isinstance(value, tuple) and all(map(each, value))
    if origin is tuple:
        parts = [fits(argument) for argument in arguments]
        return lambda value: isinstance(value, tuple) and all(p(v) for p, v in zip(parts, value, strict=True))
    # Anything else with parameters is one of numpy's names for an array.
    accepted = np.ndarray if arguments else (int, float) if origin is float else origin
    return lambda value: isinstance(value, accepted)
