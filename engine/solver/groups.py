"""The group penalty (Yuan and Lin 2006), under which a category's indicators enter and leave together.

A group's L1 term is its members' common weight times their Euclidean norm. So do a marker's coefficients for several
classes.
"""

import math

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
    squares = 0.0
    for member in range(problem.first[j], problem.last[j] + 1):
        squares += values[member] ** 2
    return math.sqrt(squares)
