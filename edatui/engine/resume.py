"""What a resumed run takes over from its session, and the checks that it may."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edatui.core.arrays import Ints
from edatui.core.errors import InputError, ObjectiveError, explain
from edatui.core.text import format_value
from edatui.engine.calls import Call
from edatui.engine.custom import CONSTRAINED
from edatui.engine.journal import Prepaid
from edatui.engine.plan import Plan
from edatui.engine.standings import leader_of, leaders_in, merged
from edatui.evaluator.evaluator import ROUNDING
from edatui.evaluator.top_strings import SEATS, Leader
from edatui.session.reader import Session
from edatui.session.records import Progress
from edatui.workers.pools import JobFailure, start_workers

#: With fewer draws than this, nothing can be said of what a noisy objective should give.
_FEWEST_DRAWS = 20


@dataclass
class Inheritance:
    """For a new run, all of it is empty."""

    progress: Progress = field(default_factory=Progress)
    leaders: list[Leader] = field(default_factory=list)
    samples: int = 1
    journal: Prepaid = field(default_factory=Prepaid)
    #: Calls made to check that the objective is unchanged.
    checks: int = 0


def inherit(plan: Plan, session: Session) -> Inheritance:
    """Raises InputError, with the session untouched, unless `plan` continues it."""
    _check_same_run(plan, session)
    sign = plan.objective.sign
    taken = Inheritance(
        session.progress, leaders_in(session.standing, sign), session.standing.samples
    )
    noisy = plan.noisy or session.progress.noisy
    # With a longer timeout, the strings that got no value deserve another try.
    more_patient = (plan.options.timeout or math.inf) > (session.header.timeout or math.inf)
    draws: list[float] = []
    for strings, values in session.journal():
        answered = ~np.isnan(values) if more_patient else np.ones(len(values), bool)
        taken.journal.extend(strings[answered], values[answered])
        taken.journal.count += int((~answered).sum())
        if noisy:
            draws += values[np.isfinite(values)].tolist()
        else:
            # After a kill, the journal may be ahead of the stored best strings.
            rows = np.argsort(-sign * values, kind="stable")[:SEATS].tolist()
            first = taken.journal.count - len(values) + 1
            taken.leaders = merged(
                taken.leaders, [leader_of(strings[i], values[i], first + i, sign) for i in rows]
            )
    if taken.leaders and taken.leaders[0].feasible and (not noisy or len(draws) >= _FEWEST_DRAWS):
        check_same_value(plan, session.path, *taken.leaders, draws=draws)
        taken.checks = 1
    return taken


def _check_same_run(plan: Plan, session: Session) -> None:
    header, path = session.header, session.path
    if session.live:
        raise InputError(f"{path} is still being written by another run; replay follows it")
    if path and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only; resume a copy")
    problem, algorithm, selection = plan.identities()
    objective = plan.objective
    same_space = (
        np.array_equal(header.alphabet, objective.sizes) and header.sense == objective.sense
    )
    if problem != header.identities[0] or not same_space:
        raise InputError(
            f"{path} is a session of another problem: {header.problem}"
            f"{', with a constraint' if CONSTRAINED in header.identities[0] else ''}, "
            f"{header.n} positions of up to {header.alphabet.max()} symbols, {header.sense}imised"
        )
    differences = {
        f"the algorithm {header.algorithm}": _differs(
            algorithm, header.identities[1], plan.options.algorithm
        ),
        f"the selection {header.selection}": _differs(
            selection, header.identities[2], plan.options.selection
        ),
        f"the seed {header.seed}": plan.seed != header.seed,
        "other initial strings": not np.array_equal(plan.initial, header.initial),
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(f"{path} was run with {what}; leave that option out to resume it")


def _differs(identity: str | None, stored: str | None, given: object) -> bool:
    # What the user left out comes from the session, though its defaults may have changed since.
    return given is not None and identity != stored


def check_same_value(
    plan: Plan, path: Path | None, best: Leader, *others: Leader, draws: Sequence[float] = ()
) -> None:
    """Pay for one evaluation, to see that `best`, stored at `path`, still has its value.

    Under noise, it must only not be far from all the `draws`.
    """
    call, constraint = plan.calls()
    refusal = f"the objective has changed since {path} was written:"
    try:
        feasible = [leader.string for leader in (best, *others) if leader.feasible]
        if constraint and not all(constraint.one(string) <= 0 for string in feasible):
            raise InputError(f"{refusal} one of its best strings is now infeasible")
        value = _evaluate(plan, call, best.string)
    except InputError:
        raise
    except Exception as error:
        raise ObjectiveError(f"{refusal} its best string now fails: {explain(error)}") from error
    if draws:
        changed = abs(value - best.value) > 2 * (max(draws) - min(draws)) > 0
    else:
        changed = not math.isclose(value, best.value, rel_tol=ROUNDING)
    if changed:
        values = f"gave {format_value(best.value)}, and now gives {format_value(value)}"
        raise InputError(f"{refusal} its best string {values}")


def _evaluate(plan: Plan, call: Call, string: Ints) -> float:
    """One call, made where the search will make its own if that is under a timeout or elsewhere."""
    options = plan.options
    if not (options.timeout or options.scheduler):
        return call.one(string)
    with start_workers(call, 1, options.scheduler, options.timeout) as workers:
        outcome = workers.perform(string[None])
    if isinstance(outcome, JobFailure) or outcome.failure:
        raise ObjectiveError(outcome.value if isinstance(outcome, JobFailure) else outcome.failure)
    return float(outcome.values[0])
