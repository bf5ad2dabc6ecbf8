"""Columns computed from a formula. It is parsed and walked, never run as code."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from engine.data.cells import fold
from engine.data.dataset import Column, Dataset, Status
from engine.data.intervals import interval_column
from engine.data.reading import Formula, Interval
from engine.errors import Refusal
from engine.runtime.arrays import Floats
from engine.text.wording import listed, quoted

_LONGEST = 1000
_TOKEN = re.compile(
    r"""\[(?P<name>(?:[^][]|\[[^][]*\])+)\]|["“](?P<text>[^"”]*)["”]|'(?P<plain>[^']*)'"""
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<word>[^\W\d][\w.]*)(?P<call>\s*\()?|<>|[<>!=]=|\*\*|\S"
)
_SIGNS = {"^": "**", "=": "==", "<>": "!=", "×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", ";": ","}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Not: np.logical_not, ast.And: np.logical_and,
    ast.Or: np.logical_or, ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}  # fmt: skip
_OF_ONE: dict[str, Callable[..., Any]] = {
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_OF_ONE["round"] = lambda values: np.sign(values) * np.floor(np.abs(values) + 0.5)
_OF_MANY = {"min": np.minimum, "max": np.maximum}
_DAYS_IN = {"days": 1.0, "months": 365.25 / 12, "years": 365.25}
FUNCTIONS = (*_OF_ONE, *_OF_MANY, "if", *_DAYS_IN)
EXAMPLES = {
    "A ratio": "[sFlt-1] / [PlGF]",
    "FIB-4": "[Age] * [AST] / ([Platelets] * sqrt([ALT]))",
    "Body mass index": "[Weight] / ([Height] / 100)^2",
    "A floor": "ln(max([Bilirubin], 1))",
    "By a category": 'if([Sex] = "F", 0.7, 0.9)',
    "Yes (1) or no (0)": "[CRP] > 10 and [Albumin] < 35",
    "Between two dates": "years([Born], [Sampled])",
}


@lru_cache(maxsize=256)
def _parsed(formula: Formula) -> tuple[ast.expr, tuple[str, ...]]:
    """With the columns that it names; in the tree, they are c0, c1 and so on."""
    names: dict[str, int] = {}

    def spelled(token: re.Match[str]) -> str:
        if (word := (token["word"] or "").lower()) in ("and", "or", "not"):
            return f"{word} {'(' * bool(token['call'])}"
        if token["call"]:
            return f"f_{word}("
        if name := token["name"] or token["word"]:
            return f"c{names.setdefault(name, len(names))}"
        if (text := token["text"] or token["plain"]) is not None:
            return repr(text)
        return repr(float(token["number"])) if token["number"] else _SIGNS.get(token[0], token[0])

    try:
        if len(formula.text) <= _LONGEST:
            return ast.parse(
                " ".join(map(spelled, _TOKEN.finditer(formula.text.strip().removeprefix("=")))), mode="eval"
            ).body, tuple(names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    raise _unread(formula)


def _unread(formula: Formula) -> Refusal:
    return Refusal(
        f"The formula for “{formula.name}” cannot be read; check its brackets, write decimals with a point, and put "
        "column names in square brackets, as in [IL-6] / [IL-10]."
    )


def names_in(formula: Formula) -> tuple[str, ...]:
    return _parsed(formula)[1]


def sources(names: Iterable[str], formulas: Sequence[Formula]) -> list[str]:
    """With each computed column replaced by the file's own that it comes from."""
    found = list(names)
    for formula in reversed(formulas):
        found = [
            source for name in found for source in (names_in(formula) if name == formula.name else (name,))
        ]
        found = list(dict.fromkeys(found))
    return found


def computed(dataset: Dataset, formula: Formula, study: Dataset | None = None) -> Dataset:
    """With the formula's column at its end. In a new file, levels and limits mean what they did in the `study`."""
    if not formula.name.strip() or fold(formula.name) in {fold(column.name) for column in dataset.columns}:
        raise Refusal(f"A computed column needs a name that no other has, and “{formula.name}” will not do.")
    tree, names = _parsed(formula)
    dataset.require_settled(names)
    columns = {f"c{place}": dataset.column(name) for place, name in enumerate(names)}
    try:
        with np.errstate(all="ignore"):
            values = _Evaluation(formula, dataset, columns, study or dataset).of(tree) + np.zeros(
                dataset.rows
            )
    except RecursionError:
        raise _unread(formula) from None
    is_known = np.abs(values) < 1e100
    if study is None and not is_known.any():
        raise Refusal(f"The formula for “{formula.name}” gives no number in any row; check it.")
    status = np.where(is_known, Status.MEASURED, Status.MISSING).astype(np.uint8)
    return replace(
        dataset,
        columns=(
            *dataset.columns,
            Column(formula.name, "numeric", np.where(is_known, values, np.nan), status),
        ),
    )


@dataclass(frozen=True)
class _Evaluation:
    formula: Formula
    dataset: Dataset
    columns: dict[str, Column]
    study: Dataset

    def of(self, node: ast.expr) -> Any:
        """A missing value makes its result missing. True is 1."""
        match node:
            case ast.Constant(value=float(number)):
                return np.float64(number)
            case ast.Name(id=key) if key in self.columns:
                return self._amounts(self.columns[key])
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return _applied(node.op, self.of(node.left), self.of(node.right))
            case ast.UnaryOp() if type(node.op) in _OPERATORS:
                return _applied(node.op, self.of(node.operand))
            case ast.BoolOp():
                return reduce(lambda left, right: _applied(node.op, left, right), map(self.of, node.values))
            case ast.Compare(
                ast.Name(id=key), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(value=str(level))]
            ):
                return _applied(sign, self._is_level(self.columns[key], level), 1.0)
            case ast.Compare() if all(type(sign) in _OPERATORS for sign in node.ops):
                sides = pairwise(map(self.of, (node.left, *node.comparators)))
                return reduce(
                    np.multiply, (_applied(sign, *pair) for sign, pair in zip(node.ops, sides, strict=True))
                )
            case ast.Call(ast.Name(id=name), arguments, []) if name.startswith("f_"):
                return self._called(name.removeprefix("f_"), arguments)
        raise _unread(self.formula)

    def _called(self, name: str, arguments: list[ast.expr]) -> Any:
        match arguments:
            case [only] if name in _OF_ONE:
                return _OF_ONE[name](self.of(only))
            case [_, _, *_] if name in _OF_MANY:
                return reduce(_OF_MANY[name], map(self.of, arguments))
            case [test, then, otherwise] if name == "if":
                holds = self.of(test)
                return np.where(
                    np.isnan(holds), np.nan, np.where(holds != 0, self.of(then), self.of(otherwise))
                )
            case [ast.Name(id=start), ast.Name(id=end)] if name in _DAYS_IN:
                interval = Interval(self.columns[start].name, (self.columns[end].name,))
                return interval_column(self.dataset, interval).values / _DAYS_IN[name]
        # A spreadsheet's log is to base 10, and R's is natural, so neither is guessed.
        raise Refusal(
            f"The formula for “{self.formula.name}” has {name}(), which does not take these values or is not one of "
            f"{listed(FUNCTIONS, len(FUNCTIONS), 'or')}."
        )

    def _amounts(self, column: Column) -> Floats:
        """Below a limit stands half of it, and above one the limit itself."""
        if column.kind != "numeric" and column.levels:
            use = (
                "use days(start, end)"
                if column.kind == "date"
                else f'compare it with a value, as in [{column.name}] = "{column.levels[0]}"'
            )
            raise Refusal(
                f"In the formula for “{self.formula.name}”, “{column.name}” holds no numbers; {use}."
            )
        values, study = column.values.copy(), self.study.column(column.name)
        below, above = column.status == Status.BELOW_LIMIT, column.status == Status.ABOVE_LIMIT
        # The strictest limit that recurs holds for all, or limits that differ by plate would show through.
        low = np.fmax.reduce(_recurring(study, Status.BELOW_LIMIT), initial=np.nan)
        high = np.fmin.reduce(_recurring(study, Status.ABOVE_LIMIT), initial=np.nan)
        below, above = below | (values < low), above | (values > high)
        for side, limit, strictest, end in ((below, low, np.fmax, np.fmin), (above, high, np.fmin, np.fmax)):
            values[side] = np.nan_to_num(strictest(values[side], limit), nan=end.reduce(study.values))
        return np.where(below, values - 1 if column.already_log2 else values - np.abs(values) / 2, values)

    def _is_level(self, column: Column, level: str) -> Floats:
        known = self.study.column(column.name).levels
        if unknown := [each for each in (level, *column.levels) if fold(each) not in set(map(fold, known))]:
            raise Refusal(
                f"In the formula for “{self.formula.name}”, “{column.name}” can be "
                f"{quoted(known) or 'a number'}, but not “{unknown[0]}”."
            )
        matches = [*(fold(each) == fold(level) for each in column.levels), np.nan]
        return np.array(matches, float)[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _applied(sign: ast.AST, *values: Any) -> Any:
    return np.where(reduce(np.logical_or, map(np.isnan, values)), np.nan, _OPERATORS[type(sign)](*values))


def _recurring(column: Column, status: Status) -> Floats:
    limits, counts = np.unique(column.values[column.status == status], return_counts=True)
    return limits[counts >= max(3, counts.sum() / 20)]


def reworded(formula: Formula, spell: Callable[[str], str], level: Callable[[str, str], str]) -> Formula:
    """With other names for the columns, and for the levels of each."""
    column = ""

    def token_as(token: re.Match[str]) -> str:
        nonlocal column
        if (name := token["name"] or token["word"]) in names_in(formula) and not token["call"]:
            column = name
            return f"[{spell(name)}]"
        return f'"{level(column, text)}"' if (text := token["text"] or token["plain"]) else token[0]

    return Formula(spell(formula.name), _TOKEN.sub(token_as, formula.text))
