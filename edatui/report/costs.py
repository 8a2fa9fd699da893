"""What failed, and where the time went."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from edatui.core.arrays import Bools
from edatui.core.trial_table import FINAL, REPEAT
from edatui.report.causes import Cause, causes
from edatui.report.history import History

_MOST_ERRORS = 5
#: A trial is slow if it takes this many times the median, and so many seconds more.
_SLOW_RATIO, _SLOW_SECONDS = 2.0, 0.01


@dataclass(frozen=True)
class Failures:
    count: int
    causes: list[Cause]
    #: The commonest reasons, each with its count.
    errors: dict[str, int]


@dataclass(frozen=True)
class Time:
    """In seconds. With workers, the trials' sum may exceed the run's."""

    run: float
    trials: float
    median: float
    longest: float
    #: The trials' seconds by what they were: those of each method, repeats and failures.
    spent_on: dict[str, float]
    #: What goes with taking longer than `slow`.
    slow: float
    causes: list[Cause]


def failures_of(history: History) -> Failures:
    rows, errors = history.trials.rows[history.failed], history.trials.errors
    reasons = Counter(
        errors.get(id, f"its value was {value}") for id, _, value, *_ in rows.tolist()
    )
    found = _causes(history, history.failed)
    return Failures(len(rows), found, dict(reasons.most_common(_MOST_ERRORS)))


def time_of(history: History) -> Time | None:
    trials = history.trials
    seconds = trials.rows["seconds"]
    if not len(timed := seconds[np.isfinite(seconds)]):
        return None
    spent = Counter[str]()
    kinds = np.where(history.failed, len(trials.methods), trials.rows["method"])
    sums = np.bincount(kinds, np.nan_to_num(seconds), len(trials.methods) + 1).tolist()
    for kind, total in zip([*trials.methods, "failures"], sums, strict=True):
        spent["repeats" if kind in (REPEAT, FINAL) else kind] += total
    median = float(np.median(timed))
    slow = max(_SLOW_RATIO * median, median + _SLOW_SECONDS)
    return Time(
        run=history.result.seconds,
        trials=float(timed.sum()),
        median=median,
        longest=float(timed.max()),
        spent_on=dict((+spent).most_common()),
        slow=slow,
        causes=_causes(history, seconds > slow, in_spells=True),
    )


def _causes(history: History, events: Bools, in_spells: bool = False) -> list[Cause]:
    """A configuration counts once, by its first trial, since a repeat is no new evidence."""
    firsts = history.configurations[0]
    # A busy machine slows many trials in a row, and neighbours in time are alike in settings.
    telling = ~(np.append(False, events[:-1]) & in_spells)
    rows = history.read[firsts]
    return causes(history.naming, history.levels[firsts], events[rows], telling[rows])
