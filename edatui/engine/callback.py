"""Telling the user's `callback` of each new trial."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from edatui.core.errors import ObjectiveError, explain
from edatui.core.objective import Objective
from edatui.core.trial_table import Measured, TrialTable
from edatui.engine.failures import caused_by
from edatui.engine.pace import Pace
from edatui.engine.signals import raised_by_handler


@dataclass(frozen=True, eq=False)
class FinishedTrial:
    """What a callback is given."""

    id: int
    #: What the objective was given: a dict or, where there is no space, the string.
    config: Any
    #: None if it failed, and then `error` may say why.
    value: float | None
    error: str | None
    seconds: float
    #: The other numbers that the objective returned.
    measured: Measured


@dataclass
class ReportingTable:
    """Adds rows as the table does, and then calls the callback."""

    table: TrialTable
    objective: Objective
    callback: Callable[[FinishedTrial], object]
    pace: Pace
    stop: Callable[[], None]
    #: Takes the callback's exception. Raised from here, it would lose the trial's value.
    fail: Callable[[BaseException], None]
    _failed: bool = False

    def add(self, *fields: Any) -> int:
        row = self.table.add(*fields)
        id, _, string, value, _, seconds, _, error, measured = fields
        if not self._failed:
            symbols, space = np.frombuffer(string, np.int8), self.objective.space
            config = space.decode(symbols) if space else symbols.astype(np.int64)
            given = value if self.objective.sign * value > -math.inf else None
            self._report(FinishedTrial(id, config, given, error, seconds, dict(measured or {})))
        return row

    def _report(self, trial: FinishedTrial) -> None:
        try:
            answer = self.pace.call(self.callback, trial)
        except BaseException as error:
            self._failed = True
            if isinstance(error, KeyboardInterrupt) or raised_by_handler(error):
                self.fail(error)
            else:
                reason = f"the callback failed on trial {trial.id}: {explain(error)}"
                self.fail(caused_by(ObjectiveError(reason), error))
            return
        # Not any true value, since a lambda may return what `write` did.
        if answer is True or answer is np.True_:
            self.stop()
