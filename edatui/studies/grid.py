"""From problems, algorithms and options to a checked design."""

import dataclasses
import itertools
from collections.abc import Sequence

from edatui.core.algorithm import Algorithm
from edatui.core.component import FileProblem, Problem
from edatui.core.errors import InputError
from edatui.engine.custom import Custom
from edatui.engine.options import Options
from edatui.engine.plan import DEFAULT_ALGORITHM, make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import Registry
from edatui.registry.spec import build_options
from edatui.studies.design import Cell, Design, with_settings
from edatui.studies.options import MAX_RUNS, StudyOptions

BASELINE = "hillclimb"
MAX_CELLS = 10_000


def make_design(
    registry: Registry,
    problems: Sequence[Problem],
    algorithms: Sequence[str | Algorithm] | None,
    options: StudyOptions,
) -> Design:
    """Raises InputError for anything that would stop one of its runs from starting."""
    algorithms = (DEFAULT_ALGORITHM, BASELINE) if algorithms is None else algorithms
    chosen = [registry.algorithms.make(algorithm) for algorithm in algorithms]
    _check_choices(problems, chosen, options)
    contenders = [
        (algorithm.spec(), sized)
        for algorithm in chosen
        for sized in _at_populations(algorithm, options.populations)
    ]
    count = len(problems) * max(len(options.sizes), 1) * len(contenders)
    if count > MAX_CELLS or count * options.seeds > MAX_RUNS:
        raise InputError(f"a study has at most {MAX_CELLS:,} cells and {MAX_RUNS:,} measured runs")
    cases = [case for problem in problems for case in _at_sizes(problem, options.sizes)]
    cells = [
        _cell(registry, problem, algorithm, options, problem_label, algorithm_label)
        for (problem_label, problem), (algorithm_label, algorithm) in itertools.product(
            cases, contenders
        )
    ]
    _check_distinct(cells)
    return Design(options, cells)


def _is_unsized(algorithm: Algorithm) -> bool:
    """Whether it has a population, which its spec leaves open."""
    has_one = "population" in type(algorithm).model_fields
    return has_one and "population" not in algorithm.model_fields_set


def _check_choices(
    problems: Sequence[Problem], algorithms: Sequence[Algorithm], options: StudyOptions
) -> None:
    if not problems or not algorithms:
        raise InputError("a study needs at least one problem and one algorithm")
    if options.bisect and options.populations:
        raise InputError("bisection finds the population, so give either it or populations")
    if (options.bisect or options.populations) and not any(map(_is_unsized, algorithms)):
        raise InputError("no algorithm here has a population that is left for the study to set")
    if options.selection is not None and not any(a.default_selection for a in algorithms):
        raise InputError("no algorithm here uses a selection scheme, so none can be given")


def _at_populations(algorithm: Algorithm, populations: Sequence[int]) -> list[Algorithm]:
    if not populations or not _is_unsized(algorithm):
        return [algorithm]
    return [with_settings(algorithm, population=size) for size in sorted(set(populations))]


def _at_sizes(problem: Problem, sizes: Sequence[int]) -> list[tuple[str, Problem]]:
    """The problem at each size, with the label that they share."""
    sizes = sorted(set(sizes))
    if isinstance(problem, Custom):
        return [(problem.spec(), case) for case in _resized(problem, sizes) or [problem]]
    if sizes and "n" not in type(problem).model_fields:
        raise InputError(f"{problem.spec()} has no parameter n, so it cannot take other sizes")
    shared = {key: getattr(problem, key) for key in problem.model_fields_set - {"n", "file"}}
    label = problem.model_construct(**shared).spec()
    if isinstance(problem, FileProblem):
        label = f"{problem.file} ({label})"
        # Workers may have another working directory.
        problem = with_settings(problem, file=problem.file.resolve())
    return [(label, case) for case in [with_settings(problem, n=n) for n in sizes] or [problem]]


def _resized(problem: Custom, sizes: Sequence[int]) -> list[Custom]:
    given = problem.objective()
    if sizes and (given.data or given.space or given.optimum is not None):
        raise InputError(
            f"{problem.spec()} has data, a space or an optimum, so it cannot take other sizes"
        )
    return [problem.model_copy(update={"given": dataclasses.replace(given, n=n)}) for n in sizes]


def _cell(
    registry: Registry,
    problem: Problem,
    algorithm: Algorithm,
    options: StudyOptions,
    problem_label: str,
    algorithm_label: str,
) -> Cell:
    # The target is left out, so that a run which cannot reach it still has the default budget.
    shared = ("budget", "time", "sense", "noisy", "keep_going")
    settings = {key: getattr(options, key) for key in shared}
    selection = options.selection if algorithm.default_selection else None
    run = build_options(Options, "run", settings | {"algorithm": algorithm, "selection": selection})
    plan = make_plan(registry, problem, run)
    Run(plan)
    given = plan.target if options.target is None else options.target
    target = None if isinstance(given, str) else given
    bisected = options.bisect and _is_unsized(algorithm)
    if bisected and target is None:
        raise InputError(f"{problem.spec()} has no known optimum, so bisection needs a target")
    return Cell(
        problem_label=problem_label,
        algorithm_label=algorithm_label,
        n=int(plan.objective.n),
        problem=problem,
        algorithm=algorithm,
        selection=plan.selection,
        sense=plan.objective.sense,
        budget=plan.budget,
        target=target,
        time=options.time,
        noisy=plan.noisy,
        keep_going=options.keep_going,
        bisected=bisected,
    )


def _check_distinct(cells: list[Cell]) -> None:
    seen = set()
    for cell in cells:
        key = (cell.problem_label, cell.n, cell.algorithm_label, cell.population)
        if key in seen:
            raise InputError(
                f"{cell.algorithm_label} on {cell.problem_label} at n={cell.n} is given twice"
            )
        seen.add(key)
