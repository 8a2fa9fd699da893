"""A run with every choice made and checked, before anything is evaluated or written."""

import dataclasses
import datetime
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edatui.core.algorithm import Algorithm
from edatui.core.arrays import Ints, Strings
from edatui.core.component import Problem, Selection
from edatui.core.errors import EdatuiError, InputError, PluginError, explain
from edatui.core.limits import MAX_PAIRWISE_POSITIONS, require_memory
from edatui.core.objective import Groups, Objective, Sense
from edatui.core.picture import flatten
from edatui.core.text import parse_string
from edatui.core.version import VERSION
from edatui.engine.calls import Call
from edatui.engine.options import Options
from edatui.evaluator.function_handle import takes_data
from edatui.jit.kernel import checked, is_compiled
from edatui.registry.catalog import Registry, objective_or_advice
from edatui.session.reader import Session, load
from edatui.session.records import Header
from edatui.session.writer import already_exists

DEFAULT_ALGORITHM = "auto"
#: For a run with no limit and no UI.
DEFAULT_BUDGET_COMPILED = 2_000_000
DEFAULT_BUDGET = 100_000
#: A session names the true parts, for the UI, only of problems up to this size.
_MOST_PARTS = 50_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    problem: Problem
    objective: Objective
    algorithm: Algorithm
    selection: Selection | None
    options: Options
    seed: int
    initial: Strings
    noisy: bool
    budget: int | None
    budget_is_default: bool
    target: float | None
    #: The session that this run continues.
    earlier: Session | None

    @property
    def uses_workers(self) -> bool:
        return self.options.workers > 1 or bool(self.options.scheduler or self.options.timeout)

    @property
    def recorded(self) -> bool:
        options = self.options
        return bool(options.watched or options.session or options.session_folder or options.resume)

    def calls(self) -> tuple[Call, Call | None]:
        return calls_of(self.objective)

    def identities(self) -> tuple[str, str, str | None]:
        selection = self.selection.identity() if self.selection else None
        return self.problem.identity(), self.algorithm.identity(), selection

    def header(self) -> Header:
        objective, recorded = self.objective, self.recorded
        parts = objective.declared_parts() if recorded and objective.n <= _MOST_PARTS else None
        members, ends = flatten(parts if parts is not None and len(parts) <= _MOST_PARTS else [])
        return Header(
            version=VERSION,
            started=datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
            problem=self.problem.spec(),
            algorithm=self.algorithm.spec(),
            selection=self.selection.spec() if self.selection else None,
            identities=self.identities() if recorded else ("", "", None),
            seed=self.seed,
            sense=objective.sense,
            budget=self.budget,
            time=self.options.time,
            timeout=self.options.timeout,
            target=self.target,
            noisy=self.noisy,
            labels=None if objective.labels is None else list(map(str, objective.labels)),
            alphabet=objective.sizes.astype(np.uint8),
            initial=self.initial,
            part_members=members.astype(np.int32),
            part_ends=ends.astype(np.int32),
        )

    def session_path(self) -> Path | None:
        if self.options.session or not self.options.session_folder:
            return self.options.session
        file = getattr(self.problem, "file", None)
        problem = Path(file).stem if file else self.problem.name
        words = [
            f"{datetime.datetime.now():%Y%m%d-%H%M%S}",
            problem[:40],
            self.algorithm.spec().partition(":")[0],
        ]
        return self.options.session_folder / (re.sub(r"[^\w-]+", "_", "-".join(words)) + ".eda")

    def parts_for_algorithm(self) -> Groups | None:
        if not self.algorithm.reads_parts:
            return None
        if (parts := self.objective.declared_parts()) is None:
            raise InputError(
                f"{self.algorithm.spec()} needs a problem that declares its parts, and "
                f"{self.problem.spec()} declares none; boa and ecga learn them"
            )
        return parts


def calls_of(objective: Objective) -> tuple[Call, Call | None]:
    """The objective's function and its constraint, to be called from Python."""

    def call(function: Any, **kind: bool) -> Call:
        arguments = (objective.data,) if takes_data(function) else ()
        if not is_compiled(function):
            return Call(function, arguments, **kind)
        return Call(checked(function), arguments, narrow=int(objective.sizes.max()) <= 2, **kind)

    constraint = call(objective.constraint, is_constraint=True) if objective.constraint else None
    return call(objective.function, vectorized=objective.vectorized), constraint


def objective_of(problem: Problem, sense: Sense | None = None) -> Objective:
    try:
        objective = objective_or_advice(problem)
    except EdatuiError:
        raise
    except MemoryError:
        raise InputError(f"{problem.spec()} does not fit in memory") from None
    except Exception as error:
        raise PluginError(f"the problem {problem.spec()} failed: {explain(error)}") from error
    if not isinstance(objective, Objective):
        raise PluginError(f"the problem {problem.spec()} must return an Objective")
    if sense in (None, objective.sense):
        return objective
    return dataclasses.replace(objective, sense=sense or objective.sense, optimum=None)


def make_plan(registry: Registry, problem: Problem, options: Options) -> Plan:
    """Raises InputError for anything that would stop the run from starting."""
    earlier = _earlier_session(options)
    before = earlier.header if earlier else None
    if before and before.timeout and options.timeout is None:
        options = options.model_copy(update={"timeout": before.timeout})
    given = _first(options.algorithm, before and before.algorithm, DEFAULT_ALGORITHM)
    algorithm = registry.algorithms.make(given)
    selection = _selection(registry, algorithm, options.selection, before)
    objective = objective_of(problem, options.sense)
    _check_fit(algorithm, objective.sizes)
    budget, target = options.budget, options.target
    if before and (budget, options.time, target) == (None, None, None):
        budget, target = before.budget, before.target
    unlimited = (budget, options.time, options.target) == (None, None, None) and not options.watched
    if unlimited:
        budget = DEFAULT_BUDGET_COMPILED if objective.compiled else DEFAULT_BUDGET
        budget += earlier.progress.evaluations if earlier else 0
    initial = _initial_strings(options.initial, objective.sizes)
    if before and not len(initial) and np.array_equal(before.alphabet, objective.sizes):
        initial = before.initial.copy()
    if budget is not None and len(initial) > budget:
        raise InputError(f"a budget of {budget} cannot pay for {len(initial)} initial strings")
    target = _first(target, objective.optimum)
    return Plan(
        problem=problem,
        objective=objective,
        algorithm=algorithm,
        selection=selection,
        options=options,
        seed=_first(options.seed, before and before.seed, secrets.randbelow(2**32)),
        initial=initial,
        noisy=options.noisy or objective.noisy or bool(before and before.noisy),
        budget=budget,
        budget_is_default=unlimited,
        target=None if target is None else float(target),
        earlier=earlier,
    )


def _first(*choices: Any) -> Any:
    return next((choice for choice in choices if choice is not None), None)


def _earlier_session(options: Options) -> Session | None:
    if options.resume is None:
        if options.session and os.path.lexists(options.session):
            raise InputError(already_exists(options.session))
        return None
    if options.session and options.session.resolve() != options.resume.resolve():
        raise InputError("a resumed run goes on in its own session file; name no other")
    return load(options.resume)


def _selection(
    registry: Registry, algorithm: Algorithm, given: Any, before: Header | None
) -> Selection | None:
    default = algorithm.default_selection
    if default is None:
        if given is not None:
            raise InputError(f"{algorithm.spec()} uses no selection scheme, so none can be given")
        return None
    return registry.selections.make(_first(given, before and before.selection, default))


def _check_fit(algorithm: Algorithm, alphabet: Ints) -> None:
    if algorithm.bits_only and (alphabet != 2).any():
        raise InputError(
            f"{algorithm.spec()} works on bits only, and this problem has other symbols"
        )
    what = f"{algorithm.spec()} on {alphabet.size:,} positions"
    others = "auto, hillclimb, cga, umda or pbil"
    if algorithm.pairwise and alphabet.size > MAX_PAIRWISE_POSITIONS:
        raise InputError(
            f"{what} has too many pairs to model, as its limit is {MAX_PAIRWISE_POSITIONS:,} "
            f"positions; try {others}"
        )
    smaller = "a smaller population, or " if getattr(algorithm, "population", None) else ""
    require_memory(algorithm.memory_needed(alphabet), what, f"try {smaller}{others}")


def _initial_strings(given: Any, alphabet: Ints) -> Strings:
    if given is None:
        given = []
    elif not isinstance(given, Sequence) and not np.ndim(given):
        raise InputError(f"initial must be a string or a list of strings, not {given!r}")
    elif isinstance(given, str) or (len(given) and not hasattr(given[0], "__len__")):
        given = [given]
    strings = [parse_string(string, alphabet) for string in given]
    return np.array(strings, np.int8).reshape(-1, alphabet.size)
