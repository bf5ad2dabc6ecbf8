"""The group penalty (Yuan and Lin 2006), under which a category's indicators enter and leave together.

A group's L1 term is its members' common weight times their Euclidean norm. So do a marker's coefficients for several
classes.
"""

import math

import numpy as np

from engine.runtime.arrays import Floats
from engine.runtime.compiler import kernel
from engine.solver.state import Problem


@kernel
def is_grouped(problem: Problem, j: int) -> bool:
    return len(problem.first) > 0 and problem.last[j] > problem.first[j]


@kernel
def members(problem: Problem, j: int) -> tuple[int, int]:
    """The range of the variables that go with this one."""
    return (problem.first[j], problem.last[j] + 1) if len(problem.first) else (j, j + 1)


@kernel
def magnitude(problem: Problem, values: Floats, j: int) -> float:
    """Of a variable's value, or of its group's."""
    if not is_grouped(problem, j):
        return abs(values[j])
    return norm(values, problem.first[j], problem.last[j] + 1)


@kernel
def norm(values: Floats, first: int, end: int) -> float:
    """Groups are short, and a vectorised loop would spend its time setting up."""
    squares = 0.0
    while first < end:
        squares, first = squares + values[np.uintp(first)] ** 2, first + 1 + (squares < 0)
    return math.sqrt(squares)
