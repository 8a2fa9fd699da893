"""The checks that a run continues the one that a session or a study folder holds."""

import contextlib
import dataclasses
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from edatui.core.arrays import Array
from edatui.core.errors import InputError, ObjectiveError, explain
from edatui.core.text import format_value
from edatui.core.trial_table import KNOWN, UNCOUNTED, TrialTable
from edatui.engine.custom import CONSTRAINED, Custom
from edatui.engine.earlier import has_changed, telling_rows
from edatui.engine.estimate import differ
from edatui.engine.plan import Plan
from edatui.evaluator.top_strings import Scored
from edatui.session.reader import Session
from edatui.workers.pools import JobFailure, start_workers

#: With fewer draws than this, nothing can be said of what a noisy objective should give.
_FEWEST_DRAWS = 20
_IF_MENDED = "If it was mended, resume with --changed (changed=True) to keep what was paid for"


def check_same_run(plan: Plan, session: Session) -> None:
    """Compare all that can be compared without a call."""
    header, path = session.header, session.path
    if session.live:
        raise InputError(f"{path} is still being written by another run; replay follows it")
    if path and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only; resume a copy")
    problem, algorithm, selection = plan.identities()
    _check_same_problem(plan, session, problem)
    # What the user left out comes from the session, though its defaults may have changed since.
    differences = {
        f"the algorithm {header.algorithm}": plan.options.algorithm is not None
        and algorithm != header.identities[1],
        f"the selection {header.selection}": plan.options.selection is not None
        and selection != header.identities[2],
        f"the seed {header.seed}": plan.seed != header.seed,
        "other initial strings": not np.array_equal(plan.initial, header.initial),
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(f"{path} was run with {what}; leave that option out to resume it")


def _check_same_problem(plan: Plan, session: Session, identity: str) -> None:
    header, path, objective = session.header, session.path, plan.objective
    if header.space and objective.space and header.space_record != objective.space.to_record():
        what = objective.space.difference_from(header.space) or "is coded in another way"
        raise InputError(
            f"{path} is a session of another problem: its space {what}. To start from its trials, "
            "export them and give them as known"
        )
    is_own = isinstance(plan.problem, Custom)
    fits = np.array_equal(header.alphabet, objective.sizes) and header.sense == objective.sense
    fits = fits and not (is_own and (header.space is None) != (objective.space is None))
    if fits and plan.options.changed and (identity == header.identities[0] or is_own):
        return
    if identity != header.identities[0] or not fits:
        raise InputError(
            f"{path} is a session of another problem: {header.problem}"
            f"{', with a constraint' if CONSTRAINED in header.identities[0] else ''}, "
            f"{header.n} positions of up to {header.alphabet.max()} symbols, {header.sense}imised"
            + (f". {_IF_MENDED}" if fits and is_own else "")
        )
    if header.code_digest not in (None, plan.code_digest):
        raise InputError(f"{_refusal(path)} its code or its constraint's was edited. {_IF_MENDED}")


def _refusal(path: Path | None) -> str:
    return f"the objective has changed since {path} was written:"


def check_same_values(
    plan: Plan, path: Path | None, table: TrialTable, best: list[Scored], noisy: bool
) -> tuple[int, bool]:
    """Evaluate a few stored strings again. Gives the calls made, and whether there is noise."""
    sign, chunk = plan.objective.sign, table.chunk()
    paid = ~chunk.made_by(KNOWN) & (chunk.rows["turn"] != UNCOUNTED)
    if plan.earlier:
        paid[: plan.earlier.progress.start.stale_rows] = False
    done = paid & np.isfinite(chunk.rows["value"])
    strings, values = chunk.strings[done], chunk.rows["value"][done]
    feasible = [one for one in best if one.feasible and one.found_at]
    if feasible and not done.any():
        strings = np.array([one.string for one in feasible])
        values = np.array([one.value for one in feasible])
    advice = f". {_IF_MENDED}" if plan.earlier else ""
    if noisy and len(values) < _FEWEST_DRAWS:
        return 0, noisy
    if not len(values):
        if paid.any():
            _check_still_fails(plan, path, chunk.strings[paid][0], advice)
        return int(paid.any()), noisy
    rows, spread = telling_rows(strings, sign * values), float(np.ptp(values))
    stored = [(strings[row], float(values[row])) for row in rows]
    if noisy and feasible:
        stored = [(feasible[0].string, feasible[0].value)]
    calls = 0
    try:
        if not noisy:
            _check_feasible(plan, path, feasible, advice)
        with _evaluating(plan) as evaluate:
            for string, old in stored:
                new, calls = evaluate(string), calls + 1
                if not has_changed(old, new, spread, noisy):
                    continue
                # The run may have stopped before it could notice noise.
                if not noisy and math.isfinite(new) and differ(new, evaluate(string), spread):
                    return calls + 1, True
                raise InputError(
                    f"{_refusal(path)} a string that gave {format_value(old, 17)} now gives "
                    f"{format_value(new, 17)}{advice}"
                )
    except InputError:
        raise
    except Exception as error:
        reason = f"a string that had a value now fails: {explain(error)}"
        raise ObjectiveError(f"{_refusal(path)} {reason}{advice}") from error
    return calls, noisy


def _check_feasible(plan: Plan, path: Path | None, strings: list[Scored], advice: str) -> None:
    constraint = plan.calls[1]
    if constraint and not all(constraint.one(one.string) <= 0 for one in strings):
        raise InputError(f"{_refusal(path)} one of its best strings is now infeasible{advice}")


def _check_still_fails(plan: Plan, path: Path | None, string: Array, advice: str) -> None:
    value = math.nan
    with contextlib.suppress(Exception), _evaluating(plan) as evaluate:
        value = evaluate(string)
    timed_out = plan.earlier and plan.earlier.header.timeout
    if math.isfinite(value) and not timed_out:
        raise InputError(f"{_refusal(path)} a string that failed now has a value{advice}")


@contextlib.contextmanager
def _evaluating(plan: Plan) -> Iterator[Callable[[Array], float]]:
    """Under a timeout or on a cluster, calls are made where the search will make its own."""
    options, call = plan.options, plan.calls[0]
    if not (options.timeout or options.scheduler):
        yield call.one
        return

    def evaluate(string: Array) -> float:
        outcomes = workers.perform(call.argument(string[None] if call.vectorized else string))
        if isinstance(outcomes, JobFailure) or outcomes[0].error:
            raise ObjectiveError(
                outcomes.value if isinstance(outcomes, JobFailure) else outcomes[0].error
            )
        return float(outcomes[0].value)

    task = dataclasses.replace(call, decode=None)
    with start_workers(task, 1, options.scheduler, options.timeout) as workers:
        yield evaluate
