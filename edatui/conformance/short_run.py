"""Short runs on the real engine, from which the checks draw their evidence."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from edatui.conformance.verdict import CheckFailed, Undecided
from edatui.core.algorithm import Algorithm, Step
from edatui.core.arrays import Ints
from edatui.core.objective import Objective
from edatui.core.picture import take_picture
from edatui.core.result import Result
from edatui.core.search import Search
from edatui.engine.custom import function_problem
from edatui.engine.failures import malformed_view
from edatui.engine.options import Options
from edatui.engine.plan import make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import Registry
from edatui.registry.discovery import built_in

_SECONDS = 60
_MOST_IDLE_STEPS = 300


class _Supervised:
    """An algorithm that is ended once it is stuck, and may have every view built and checked."""

    def __init__(self, algorithm: Algorithm, every_view: bool) -> None:
        self._algorithm, self._every_view = algorithm, every_view

    def __getattr__(self, name: str) -> Any:
        return getattr(self._algorithm, name)

    def steps(self, search: Search) -> Iterator[Step]:
        evaluations, idle_steps = 0, 0
        for step in self._algorithm.steps(search):
            if self._every_view and step is not None:
                _check_view(step() if callable(step) else step, search.alphabet)
            yield step
            idle_steps = idle_steps + 1 if search.evaluations == evaluations else 0
            evaluations = search.evaluations
            if idle_steps > _MOST_IDLE_STEPS:
                return


def _check_view(view: object, alphabet: Ints) -> None:
    try:
        take_picture(view, alphabet, whole=True)
    except (ValueError, TypeError, IndexError) as error:
        raise malformed_view(error) from error


def short_run(
    algorithm: Algorithm,
    objective: Objective,
    budget: int,
    every_view: bool = False,
    session: Path | None = None,
) -> Result:
    """One seeded run. Raises InputError if the algorithm refuses the objective before it starts."""
    options = Options(algorithm=algorithm, budget=budget, seed=1, time=_SECONDS, session=session)
    plan = make_plan(Registry(sources=built_in()), function_problem(objective), options)
    supervised = cast(Algorithm, _Supervised(algorithm, every_view))
    run = Run(dataclasses.replace(plan, algorithm=supervised))
    result = run.execute()
    if run.signal:
        raise KeyboardInterrupt
    if run.error:
        raise CheckFailed(str(run.error)) from run.error
    if result.stop == "time":
        raise Undecided(f"{budget:,} evaluations take more than {_SECONDS} s")
    return result
