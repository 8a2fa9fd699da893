"""Running a search from Python."""

import signal
import warnings
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from edatui.core.algorithm import Algorithm
from edatui.core.arrays import Array
from edatui.core.component import Problem, Selection
from edatui.core.errors import EdatuiWarning, InputError, unknown_name
from edatui.core.objective import Objective, Sense
from edatui.core.result import Result
from edatui.engine.custom import function_problem
from edatui.engine.options import Options
from edatui.engine.plan import make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import Registry, default_registry
from edatui.registry.spec import build

if TYPE_CHECKING:
    from edatui.studies.report import StudyResult
    from edatui.studies.runner import Study

FilePath = str | PathLike[str]


class Settings(TypedDict, total=False):
    """What `run`, `maximize` and `minimize` all take."""

    #: A spec such as "ecga:population=2000", or the object.
    algorithm: str | Algorithm | None
    selection: str | Selection | None
    #: Drawn and reported if not given.
    seed: int | None
    #: Limits: evaluations, seconds, and the value at which to stop.
    budget: int | None
    time: float | None
    target: float | None
    #: A string to start from, or several.
    initial: str | Sequence[Any] | Array | None
    noisy: bool
    #: Seconds for one evaluation, which then runs in a worker process.
    timeout: float | None
    #: Local processes, or the address of a Dask scheduler.
    workers: int
    scheduler: str | None
    #: A new file to record into, or one to continue.
    session: FilePath | None
    resume: FilePath | None
    #: Plugin files or folders, beside the installed ones.
    plugins: Iterable[FilePath]
    #: Show the run in the terminal UI.
    watch: bool


class FunctionSettings(Settings, total=False):
    """What `maximize` and `minimize` take."""

    #: The number of symbols: one for all positions, or one for each.
    alphabet: int | Sequence[int] | Array
    #: A string is feasible where `constraint(x) <= 0`.
    constraint: Callable[..., Any] | None
    #: The function takes a 2-D batch and returns a value for each row.
    vectorized: bool


def run(
    problem: FilePath | Problem | Objective,
    *,
    format: str | None = None,
    sense: Sense | None = None,
    **settings: Unpack[Settings],
) -> Result:
    """Optimise a problem: a spec such as "trap:n=100,k=5", a file, or an object.

    Ctrl-C returns the result so far. If the objective fails, the error carries it as `.result`.
    """
    given: dict[str, Any] = {k: v for k, v in settings.items() if v is not None}
    for key in settings.keys() - Settings.__annotations__:
        if key in FunctionSettings.__annotations__:
            raise InputError(f"{key} is for maximize and minimize; a problem declares its own")
        raise InputError(unknown_name("option", key, FunctionSettings.__annotations__))
    registry = _registry(given.pop("plugins", None))
    watched = given.pop("watch", False)
    options = build(Options, given | {"sense": sense, "watched": watched})
    search = Run(make_plan(registry, _problem(registry, problem, format), options))
    if watched:
        from edatui.ui import watch

        result = watch(search, registry)
    else:
        result = search.execute()
    spent_default = result.stop == "budget" and search.plan.budget_is_default
    _pass_on_ending(search, search.plan.budget if spent_default else None)
    return result


def _registry(plugins: FilePath | Iterable[FilePath] | None) -> Registry:
    if not plugins:
        return default_registry()
    return Registry([plugins] if isinstance(plugins, str | PathLike) else plugins)


def _problem(
    registry: Registry, given: FilePath | Problem | Objective, format: str | None
) -> Problem:
    if isinstance(given, Objective):
        return function_problem(given)
    return registry.problem(given, format)


def _pass_on_ending(job: "Run | Study", default_budget_spent: int | None) -> None:
    if job.signal not in (None, signal.SIGINT):
        # What was recorded is safe now, and the program was asked to end.
        signal.raise_signal(job.signal or 0)
    if job.error:
        raise job.error
    if job.signal:
        warnings.warn("interrupted: this is the result so far", EdatuiWarning, stacklevel=3)
    elif default_budget_spent:
        message = f"stopped at the default budget of {default_budget_spent:,} evaluations"
        warnings.warn(message, EdatuiWarning, stacklevel=3)


def maximize(function: Callable[..., Any], n: int, **settings: Unpack[FunctionSettings]) -> Result:
    """Find the string of `n` positions with the largest `function(x)`; x is an int64 array."""
    return _optimize(function, n, "max", dict(settings))


def minimize(function: Callable[..., Any], n: int, **settings: Unpack[FunctionSettings]) -> Result:
    """Find the string of `n` positions with the smallest `function(x)`; x is an int64 array."""
    return _optimize(function, n, "min", dict(settings))


def _optimize(
    function: Callable[..., Any], n: int, sense: Sense, settings: dict[str, Any]
) -> Result:
    facts = {k: settings.pop(k) for k in ("alphabet", "constraint", "vectorized") if k in settings}
    facts = {k: value for k, value in facts.items() if value is not None}
    return run(Objective(function, n, sense=sense, **facts), **settings)


def study(
    problems: FilePath | Problem | Objective | Iterable[FilePath | Problem | Objective],
    algorithms: str | Algorithm | Iterable[str | Algorithm] | None = None,
    *,
    sizes: Iterable[int] | None = None,
    seeds: int = 11,
    seed: int = 1,
    bisect: bool = False,
    populations: Iterable[int] | None = None,
    output: FilePath | None = None,
    selection: str | Selection | None = None,
    budget: int | None = None,
    time: float | None = None,
    target: float | None = None,
    sense: Sense | None = None,
    noisy: bool = False,
    format: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    plugins: Iterable[FilePath] | None = None,
    watch: bool = False,
) -> "StudyResult":
    """Run each algorithm on each problem and size, `seeds` times; the limits are each run's.

    `bisect` first finds the smallest population that solves all seeds. The folder `output` gets
    tables, plots and IOHprofiler data, and the same call continues a study that it holds.
    """
    from edatui.studies.design import StudyOptions
    from edatui.studies.grid import make_design
    from edatui.studies.runner import Study

    grid = {"sizes": sizes, "seeds": seeds, "seed": seed, "populations": populations}
    each_run = {"selection": selection, "sense": sense, "noisy": noisy, "bisect": bisect}
    limits = {"budget": budget, "time": time, "target": target}
    places = {"output": output, "workers": workers, "scheduler": scheduler}
    settings: dict[str, Any] = {**grid, **each_run, **limits, **places}
    options = build(StudyOptions, {k: v for k, v in settings.items() if v is not None})
    registry = _registry(plugins)
    chosen = [_problem(registry, problem, format) for problem in _several(problems)]
    named = None if algorithms is None else _several(algorithms)
    job = Study(make_design(registry, chosen, named, options))
    if watch:
        from edatui.ui.study import watch_study

        result = watch_study(job, registry)
    else:
        result = job.execute()
    if job.error:
        job.error.result = result
    spent = (c.cell.budget for c in job.schedules for _, o in c.measured if o.stop == "budget")
    _pass_on_ending(job, None if budget else next(spent, None))
    return result


def _several(given: Any) -> list[Any]:
    one = isinstance(given, str | Problem | Algorithm) or not isinstance(given, Iterable)
    return [given] if one else list(given)
