"""Everything that a report says, as data."""

import math
from dataclasses import dataclass
from typing import Any

from edatui.report.analysis import Analysis, analysis_of
from edatui.report.changes import Point, fewest_changes
from edatui.report.costs import Failures, Time, failures_of, time_of
from edatui.report.history import History
from edatui.report.model.fitting import Doubt, Fitted
from edatui.report.outlook import Outlook, outlook_of


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Findings(Analysis):
    trials: int
    best: Point | None
    baseline: Point | None = None
    #: How much better the best is than the baseline, whichever the sense.
    gain: float | None = None
    gain_error: float | None = None
    changes: dict[str, Any] | None = None
    #: The baseline with those changes.
    changed: Point | None = None
    failures: Failures
    time: Time | None
    outlook: Outlook


def findings_of(history: History, model: Fitted | Doubt) -> Findings:
    result = history.result
    fitted = model if isinstance(model, Fitted) else None
    best = None
    if result.best is not None and result.value is not None:
        best = Point(history.config(result.best), result.value, result.value_error)
    return Findings(
        **vars(analysis_of(model, history.naming)),
        **_beside_baseline(history, fitted, best),
        trials=len(history.trials),
        best=best,
        failures=failures_of(history),
        time=time_of(history),
        outlook=outlook_of(history, fitted),
    )


def _beside_baseline(history: History, fitted: Fitted | None, best: Point | None) -> dict[str, Any]:
    start, found = history.baseline, history.result.best
    if start is None:
        return {}
    baseline = Point(history.config(start), *history.measured(start) or (None, None))
    if not best or found is None or best.value is None or baseline.value is None:
        return {"baseline": baseline}
    if not history.naming.differing(found, start):
        return {"baseline": best, "gain": 0.0, "changes": {}, "changed": best}
    gain = history.sign * best.value - history.sign * baseline.value
    errors = list(filter(None, (best.value_error, baseline.value_error)))
    changed, names = baseline, []
    if gain > 0:
        string, changed = fewest_changes(history, fitted, start, gain)
        names = history.naming.differing(string, start)
    return {
        "baseline": baseline,
        "gain": gain,
        "gain_error": math.hypot(*errors) if len(errors) == 2 else None,
        "changes": {name: changed.config[name] for name in names},
        "changed": changed,
    }
