"""How far a run has come, in words and numbers."""

import datetime
import math
from typing import NamedTuple

from edatui.core.text import format_value
from edatui.engine.run import Run

COMPILING = "Compiling kernels; later runs start at once."
_DIGITS = 8
#: More time left than this, as under a huge budget, is not worth saying.
_MOST_SECONDS = 1e8


class Reading(NamedTuple):
    text: str
    #: Of the nearest limit; None where there is none.
    fraction: float | None


def reading(job: Run) -> Reading:
    """From any thread."""
    totals, budget, limit = job.totals, job.plan.budget, job.plan.options.time
    if job.result is None and job.state == "compiling":
        return Reading(COMPILING, None)
    if totals.replaying:
        done, total = totals.evaluator.evaluations, totals.replay_until
        return Reading(f"replaying {done:,} of {total:,} evaluations", done / total)
    best = format_value(next((one.value for one in totals.best(1) if one.feasible), None), _DIGITS)
    evaluations, new, seconds = totals.evaluations, totals.new_evaluations, totals.stretch_seconds
    left = min(
        (budget - evaluations) * seconds / new if budget and new > 0 else math.inf,
        limit - seconds if limit else math.inf,
    )
    known = job.result is None and left < _MOST_SECONDS
    time = f"{_clock(left)} left" if known else f"after {_clock(totals.seconds)}"
    shares = [used / most for used, most in ((evaluations, budget), (seconds, limit)) if most]
    text = f"best {best}, {evaluations:,} evaluations, {time}"
    return Reading(text, min(max(shares), 1.0) if shares else None)


def _clock(seconds: float) -> str:
    return str(datetime.timedelta(seconds=max(math.ceil(seconds), 0))).removeprefix("0:")
