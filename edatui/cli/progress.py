"""A headless run's progress, on standard error."""

import contextlib
import sys
import threading
import time

from edatui.cli.output import say
from edatui.core.text import format_value
from edatui.engine.run import Run

#: A run shorter than this shows nothing, and does not wait for Rich to load.
_QUIET_SECONDS = 0.7
_REDRAW_SECONDS = 0.2
#: Without a terminal there is a line now and then, at growing intervals up to this one.
_LONGEST_LOG_SECONDS = 600.0
_COMPILING = "Compiling kernels; later runs start at once."


class ProgressLine:
    def __init__(self, job: Run) -> None:
        self._job = job
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._show, name="edatui-progress", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _show(self) -> None:
        if not self._closing.wait(_QUIET_SECONDS):
            with contextlib.suppress(OSError):
                (self._draw if sys.stderr.isatty() else self._log)()

    def _status(self) -> str:
        totals = self._job.totals
        if totals.replaying:
            done, total = totals.evaluator.evaluations, totals.replay_until
            return f"replaying {done:,} of {total:,} evaluations"
        best = format_value(next((one.value for one in totals.best(1) if one.feasible), None))
        return f"{totals.evaluations:,} evaluations, best {best}, {totals.seconds:.0f} s"

    def _fraction(self) -> float | None:
        plan, totals = self._job.plan, self._job.totals
        if totals.replaying:
            return totals.evaluator.evaluations / totals.replay_until
        spent = ((totals.evaluations, plan.budget), (totals.stretch_seconds, plan.options.time))
        return max((used / limit for used, limit in spent if limit), default=None)

    def _draw(self) -> None:
        from rich import progress
        from rich.console import Console

        columns = (
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TimeRemainingColumn(),
        )
        bar = progress.Progress(
            *columns, console=Console(stderr=True), transient=True, auto_refresh=False
        )
        with bar:
            task = bar.add_task("", total=None if self._fraction() is None else 1.0)
            while not self._closing.wait(_REDRAW_SECONDS):
                text = _COMPILING if self._job.state == "compiling" else self._status()
                bar.update(task, description=text, completed=self._fraction(), refresh=True)

    def _log(self) -> None:
        interval, told = 5.0, False
        due = time.monotonic() + interval
        while not self._closing.wait(_QUIET_SECONDS):
            if self._job.state == "compiling":
                if not told:
                    say(_COMPILING)
                told = True
            elif time.monotonic() > due:
                say(self._status())
                interval = min(2 * interval, _LONGEST_LOG_SECONDS)
                due = time.monotonic() + interval
