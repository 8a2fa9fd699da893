"""Whether a declared optimum is true: by a search, and by trying every string of small cases."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.p3 import P3
from edatui.conformance.short_run import short_run
from edatui.conformance.verdict import Undecided, require
from edatui.core.algorithm import Algorithm, Step
from edatui.core.component import Problem
from edatui.core.errors import EdatuiError
from edatui.core.objective import Objective
from edatui.core.search import Search
from edatui.core.text import format_string, format_value, shortened
from edatui.engine.plan import objective_of
from edatui.registry.spec import build

#: Each is tried in turn, since a problem may need a square, a power of 2 or a multiple of 5.
_SMALL_SIZES = (12, 10, 9, 8, 7, 6, 5, 4, 3, 2)
_BATCH = 4096


class _Enumerate(Algorithm):
    name = "enumerate"

    def steps(self, search: Search) -> Iterator[Step]:
        place_values = np.cumprod(np.append(1, search.alphabet))
        for start in range(0, place_values[-1], _BATCH):
            numbers = np.arange(start, min(start + _BATCH, place_values[-1]))
            search.evaluate(numbers[:, None] // place_values[:-1] % search.alphabet)
            yield None


def _is_small(objective: Objective) -> bool:
    return bool(np.log2(objective.sizes).sum() <= (20 if objective.compiled else 18))


def _small_cases(problem: Problem) -> Iterator[Problem]:
    """The problem with `n`, or else any whole-number parameter, set small enough to enumerate."""
    given = problem.model_dump(exclude_unset=True)
    whole = [key for key, value in problem if type(value) is int]
    for key in ["n"] if "n" in whole else whole:
        for size in _SMALL_SIZES:
            with contextlib.suppress(EdatuiError):  # a problem need not exist at every size
                case = build(type(problem), given | {key: size})
                if _is_small(objective_of(case)):
                    yield case
                    break


def _is_reached(problem: Problem) -> bool:
    """Fails if the optimum is shown false. False if it is neither shown false nor reached."""
    objective = objective_of(problem)
    if (optimum := objective.optimum) is None:
        return False
    bare = dataclasses.replace(objective, optimum=None, partial=None, constraint_partial=None)
    if small := _is_small(objective):
        result = short_run(_Enumerate(), bare, 2**21)
    else:
        result = short_run(P3(), bare, 30_000 if objective.compiled else 5_000)
    claim = f"{problem.spec()} declares the optimum {format_value(optimum)}"
    if result.value is None or result.best is None:
        require(not small, f"{claim}, but no string has a value")
        return False
    if math.isclose(result.value, optimum, rel_tol=1e-9, abs_tol=1e-12):
        return True
    found = f"{shortened(format_string(result.best), 60)} gives {format_value(result.value)}"
    require(objective.sign * (optimum - result.value) > 0, f"{claim}, but {found}")
    require(not small, f"{claim}, which no string reaches: at best, {found}")
    return False


def true_optimum(problem: Problem) -> None:
    objective = objective_of(problem)
    if objective.optimum is None or objective.noisy:
        raise Undecided("it is declared noisy" if objective.noisy else "it declares none")
    cases = [problem] if _is_small(objective) else [problem, *_small_cases(problem)]
    reached = [_is_reached(case) for case in cases]
    if not any(reached):
        raise Undecided("a short search neither reached nor beat it; give a small case with --spec")
