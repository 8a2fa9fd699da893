"""A study with every choice made and checked: its grid of cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edatui.core.algorithm import Algorithm
from edatui.core.component import Problem, Selection
from edatui.core.objective import Sense
from edatui.engine.custom import Custom
from edatui.engine.options import Options
from edatui.engine.plan import Plan, objective_for, objective_of
from edatui.registry.spec import C, build
from edatui.studies.options import StudyOptions


def with_settings(component: C, **settings: Any) -> C:
    given = {key: getattr(component, key) for key in component.model_fields_set}
    return build(type(component), given | settings)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cell:
    """One algorithm on one problem of one size."""

    #: The specs that name its series: without the size and the population that the grid sets.
    problem_label: str
    algorithm_label: str
    n: int
    problem: Problem
    algorithm: Algorithm
    selection: Selection | None
    sense: Sense
    budget: int | None
    target: float | None
    time: float | None
    noisy: bool
    keep_going: bool
    #: Whether its population is to be found by bisection.
    bisected: bool

    @property
    def population(self) -> int | None:
        return getattr(self.algorithm, "population", None)

    def algorithm_at(self, population: int | None) -> Algorithm:
        if population == self.population:
            return self.algorithm
        return with_settings(self.algorithm, population=population)

    def plan(self, population: int | None, seed: int, watched: bool = False) -> Plan:
        objective = objective_for(self.algorithm, objective_of(self.problem, self.sense))
        return Plan(
            problem=self.problem,
            objective=objective,
            algorithm=self.algorithm_at(population),
            selection=self.selection,
            options=Options(time=self.time, keep_going=self.keep_going, watched=watched),
            seed=seed,
            initial=np.zeros((0, objective.n), np.int8),
            noisy=self.noisy,
            budget=self.budget,
            budget_is_default=False,
            target=self.target,
        )


@dataclass(frozen=True, eq=False)
class Design:
    options: StudyOptions
    #: By problem, then size, then algorithm.
    cells: list[Cell]

    @property
    def seeds(self) -> range:
        """The seeds that are measured."""
        return range(self.options.seed, self.options.seed + self.options.seeds)

    @property
    def bisection_seeds(self) -> range:
        """Others, so that a population is not measured on the runs that chose it."""
        return range(self.seeds.stop, self.seeds.stop + self.options.seeds)

    @property
    def default_budgets(self) -> list[int]:
        """The budgets that stand in where the user set no limit."""
        if self.options.budget:
            return []
        return sorted({cell.budget for cell in self.cells if cell.budget})

    def identity(self) -> dict[str, Any]:
        """All that the figures depend on, under the names by which a difference is reported."""
        cells, options = self.cells, self.options
        problems = {id(cell.problem): cell.problem for cell in cells}.values()
        return {
            "sizes": list(options.sizes),
            "populations": list(options.populations),
            "problems": list(map(_identity, problems)),
            "algorithms": [cell.algorithm.identity() for cell in cells],
            "selection": [cell.selection and cell.selection.identity() for cell in cells],
            "seeds": [options.seed, options.seeds],
            "bisection": options.bisect,
            "limits": [[cell.budget, cell.time, cell.target] for cell in cells],
            "objective": [[cell.n, cell.sense, cell.noisy] for cell in cells],
            "objective's code": [
                problem.code_digest() if isinstance(problem, Custom) else None
                for problem in problems
            ],
            "space": [_space_record(problem) for problem in problems],
            "keep_going": options.keep_going,
        }


def _identity(problem: Problem) -> list[Any]:
    """A run's identity, with a function's name, and `partial`, which changes the seconds."""
    name = problem.spec() if isinstance(problem, Custom) else None
    return [problem.identity(), name, getattr(problem, "partial", None)]


def _space_record(problem: Problem) -> dict[str, Any] | None:
    space = problem.objective().space if isinstance(problem, Custom) else None
    return space.to_record() if space else None
