"""What a run is doing now, for those who watch: its calls, their output and the time left."""

import contextlib
from collections.abc import Iterator

import numpy as np

from edatui.core.trial_table import ROW, Chunk
from edatui.engine.objective_caller import ObjectiveCaller, Running
from edatui.engine.plan import Plan
from edatui.engine.totals import RunTotals
from edatui.engine.trial_output import TrialOutput
from edatui.session.writer import Update
from edatui.workers.command import Command


class Activity:
    """`output` is None for a run that keeps no trials."""

    def __init__(
        self, plan: Plan, totals: RunTotals, caller: ObjectiveCaller, output: TrialOutput | None
    ) -> None:
        self._plan, self._totals, self._caller, self.output = plan, totals, caller, output

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Around the search, in its thread: keep the output of the calls that it makes itself."""
        function, output = self._plan.objective.function, self.output
        with contextlib.ExitStack() as stack:
            if output and isinstance(function, Command):
                function.on_output = output.add_own
                stack.callback(setattr, function, "on_output", None)
            elif output and not (output.follows_file or self._plan.uses_workers):
                stack.enter_context(output.copying_streams())
            yield

    def add_to(self, update: Update) -> None:
        plan, calls = self._plan, self._caller.running()
        trials = [trial for call in calls for trial in call]
        if self.output:
            update.output = self.output.take([trial.id for trial in trials])
        if update.progress.state == "finished":
            return
        if self.output:
            update.running = self._chunk(trials)
        now = {
            "workers": self._caller.width if plan.uses_workers else 0,
            "busy": len(calls),
            "seconds_left": self._totals.seconds_left(plan.budget, plan.options.time),
        }
        update.progress = update.progress.model_copy(update=now)

    def _chunk(self, trials: list[Running]) -> Chunk:
        table = self._totals.table
        rows = np.array([(t.id, 0, np.nan, t.started, np.nan, t.method) for t in trials], ROW)
        strings = np.array([trial.string for trial in trials], np.int8).reshape(-1, table.n)
        return Chunk(rows, strings, table.methods)
