"""Evaluating a few stored strings again, to tell a changed objective from a noisy or flaky one."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

import numpy as np

from edatui.core.arrays import Array
from edatui.core.errors import InputError, ObjectiveError, explain
from edatui.core.text import format_value
from edatui.core.trial_table import KNOWN, UNCOUNTED, TrialTable
from edatui.engine.calls import Outcome
from edatui.engine.earlier import has_changed, telling_rows
from edatui.engine.estimate import Estimate, differ
from edatui.engine.plan import Plan
from edatui.engine.same_objective import IF_MENDED, refusal
from edatui.evaluator.top_strings import Scored
from edatui.session.records import Progress
from edatui.workers.pools import JobFailure, start_workers

#: With fewer draws than this, nothing can be said of what a noisy objective should give.
_FEWEST_DRAWS = 20
#: A value that has moved is drawn this many times in all, since noise would not stay there.
_DRAWS_OF_A_CHANGE = 3
#: A noisy value has moved if it lies this many of its standard deviations from its mean.
_DEVIATIONS = 6
#: A constraint that no longer holds is drawn this often, to see whether it is noisy.
_CONSTRAINT_DRAWS = 16


class _Probe(NamedTuple):
    string: Array
    value: float
    #: Whether the string has given this value more than once.
    confirmed: bool


class ValueCheck:
    """Each `check_` method raises InputError if the objective has changed."""

    def __init__(self, plan: Plan, place: object, progress: Progress | None = None) -> None:
        """`place` is the session or folder; only a session has `progress`."""
        self._plan, self._place, self._progress = plan, place, progress
        self.calls = 0
        #: Whether the values show noise that the stored run had not noticed.
        self.found_noise = False
        self._failure = ""

    def check_trials(self, table: TrialTable, best: list[Scored], draws: Estimate | None) -> None:
        """`draws` are those of the best string, if the run is noisy."""
        progress, chunk = self._progress or Progress(), table.chunk()
        paid = ~chunk.made_by(KNOWN) & (chunk.rows["turn"] != UNCOUNTED)
        paid[: progress.start.stale_rows] = False
        done = np.flatnonzero(paid & np.isfinite(chunk.rows["value"]))
        values = chunk.rows["value"][done]
        if progress.noisy or self._plan.noisy:
            if best and best[0].feasible and done.size >= _FEWEST_DRAWS:
                self._check_mean(best[0], draws, float(np.ptp(values)))
        elif done.size:
            strings = chunk.strings if done.size == len(table) else chunk.strings[done]
            probes = [
                _Probe(strings[row], values[row], _copies(strings, values, row) > 1)
                for row in telling_rows(strings, self._plan.objective.sign * values)
            ]
            self._check_feasible(best)
            self._check_exact(probes, float(np.ptp(values)))
        elif paid.any():
            self._check_still_fails(chunk.strings[paid][0])
        else:
            self.check_best(best)

    def check_best(self, best: list[Scored]) -> None:
        """For runs of which only the best strings are kept."""
        if feasible := [one for one in best if one.feasible and one.found_at]:
            strings = np.array([one.string for one in feasible])
            rows = telling_rows(strings, np.array([one.score for one in feasible]))
            spread = float(np.ptp([one.value for one in feasible]))
            self._check_feasible(best)
            self._check_exact([_Probe(strings[r], feasible[r].value, True) for r in rows], spread)

    def _check_exact(self, probes: list[_Probe], spread: float) -> None:
        progress, moved, failed = self._progress, [], 0
        # A run that was cut short may not have checked its last lucky draw.
        was_checked = progress is None or progress.stop not in (None, "interrupted", "error")
        is_flaky = progress is not None and progress.failed_evaluations > 0
        with self._evaluating() as evaluate:
            for probe in probes:
                new = evaluate(probe.string)
                if math.isnan(new):
                    failed += 1
                    tries = _DRAWS_OF_A_CHANGE if is_flaky else 0
                    if (failed == len(probes) or not is_flaky) and all(
                        math.isnan(evaluate(probe.string)) for _ in range(tries)
                    ):
                        self._refuse_failure()
                elif differ(probe.value, new, spread):
                    more = (evaluate(probe.string) for _ in range(_DRAWS_OF_A_CHANGE - 1))
                    if any(differ(new, value, spread) for value in more if not math.isnan(value)):
                        self.found_noise = True
                        return
                    moved.append(probe)
                    if probe.confirmed or was_checked or len(moved) == len(probes):
                        self._refuse_value(probe.value, new)
        self.found_noise |= bool(moved)

    def _check_mean(self, best: Scored, draws: Estimate | None, spread: float) -> None:
        def has_moved(new: float) -> bool:
            if draws and draws.count >= _FEWEST_DRAWS // 2 and draws.deviation > 0:
                return abs(new - best.value) > _DEVIATIONS * draws.deviation
            return has_changed(best.value, new, spread, noisy=True)

        with self._evaluating() as evaluate:
            for _ in range(_DRAWS_OF_A_CHANGE):
                if not has_moved(new := evaluate(best.string)):
                    return
        self._refuse_value(best.value, new)

    def _check_feasible(self, best: list[Scored]) -> None:
        if (constraint := self._plan.calls[1]) is None:
            return
        try:
            for string in (one.string for one in best if one.feasible):
                if not constraint.one(string) <= 0:
                    if len({constraint.one(string) for _ in range(_CONSTRAINT_DRAWS)}) == 1:
                        self._refuse("one of its best strings is now infeasible")
                    self.found_noise = True
        except InputError:
            raise
        except Exception as error:
            self._failure = explain(error)
            self._refuse_failure()

    def _check_still_fails(self, string: Array) -> None:
        with self._evaluating() as evaluate:
            has_value = math.isfinite(evaluate(string))
        if has_value and not (self._plan.earlier and self._plan.earlier.header.timeout):
            self._refuse("a string that failed now has a value")

    def _refuse(self, reason: str, kind: type[Exception] = InputError) -> NoReturn:
        raise kind(
            f"{refusal(self._place)} {reason}" + (f". {IF_MENDED}" if self._progress else "")
        )

    def _refuse_value(self, old: float, new: float) -> NoReturn:
        self._refuse(
            f"a string that gave {format_value(old, 17)} now gives {format_value(new, 17)}"
        )

    def _refuse_failure(self) -> NoReturn:
        if not self._failure:
            self._refuse("a string that had a value now gives NaN")
        self._refuse(f"a string that had a value now fails: {self._failure}", ObjectiveError)

    @contextlib.contextmanager
    def _evaluating(self) -> Iterator[Callable[[Array], float]]:
        """Under a timeout or on a cluster, calls are made where the search will make its own."""
        options, call = self._plan.options, self._plan.calls[0]

        def evaluate(string: Array) -> float:
            self.calls += 1
            outcomes = perform(call.argument(string[None] if call.vectorized else string))
            if isinstance(outcomes, JobFailure):
                self._failure = outcomes.value
                return math.nan
            self._failure = outcomes[0].error or ""
            return float(outcomes[0].value)

        with contextlib.ExitStack() as stack:
            perform: Callable[[object], list[Outcome] | JobFailure] = call
            if options.timeout or options.scheduler:
                task = dataclasses.replace(call, decode=None)
                workers = start_workers(task, 1, options.scheduler, options.timeout)
                perform = stack.enter_context(workers).perform
            yield evaluate


def _copies(strings: Array, values: Array, row: int) -> int:
    return int((strings[values == values[row]] == strings[row]).all(axis=1).sum())
