"""The thread that moves a run's news into its session, so that the search never waits for it."""

import contextlib
import sqlite3
import threading
import time
import warnings
from collections.abc import Callable

from edatui.core.errors import EdatuiWarning, explain
from edatui.core.trial_table import Chunk
from edatui.engine.activity import Activity
from edatui.engine.frame_buffer import FrameBuffer
from edatui.engine.totals import RunTotals
from edatui.session import requests
from edatui.session.chunks import pieces_of
from edatui.session.reader import Session
from edatui.session.records import Frame, Progress, Standing, State
from edatui.session.requests import Request
from edatui.session.writer import Update, Writer

_TICK_SECONDS = 0.1
#: If the thread has been starved for this long, the search commits for it.
_OVERDUE_SECONDS = 0.4
#: A paused run writes only to show that it is alive.
_HEARTBEAT_SECONDS = 5.0
#: Long strings make commits slow; they then come this many times their cost apart.
_REST = 5


class Recorder:
    def __init__(
        self,
        writer: Writer,
        totals: RunTotals,
        activity: Activity,
        state: Callable[[], State],
        obey: Callable[[Request], None],
        watched: bool,
    ) -> None:
        self.writer, self._totals, self._state = writer, totals, state
        self._activity, self._obey = activity, obey
        self._saved_rows = totals.past.saved_rows
        self.session = session = Session(writer.store)
        last = int(session.timeline["evaluations"].max(initial=-1))
        searched = max(totals.replay_until + totals.past.final_draws, totals.start.evaluations)
        self.frames = FrameBuffer(last, min(last, searched), session.progress.best_frame, watched)
        self._improvement = session.curve[-1].item() if len(session.curve) else None
        # Trials that an earlier stretch left unfinished give their ids to new ones.
        self._void_output = [id for id in session.latest_printers(-1) if id > totals.table.last_id]
        self._busy = 0
        self._written: tuple[object, ...] = ()
        self._committed = time.monotonic()
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._record, name="edatui-recorder", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def _record(self) -> None:
        rest, state = 0.0, None
        while not self._closing.wait(min(max(_TICK_SECONDS, rest), _OVERDUE_SECONDS)):
            self._take_requests()
            before, state = state, self._state()
            if before == state == "paused" and not self._stale():
                continue
            started = time.thread_time()
            self._commit_news()
            rest = _REST * (time.thread_time() - started)

    def _take_requests(self) -> None:
        # A file that cannot be read or written now is reported by the next commit.
        with contextlib.suppress(sqlite3.Error):
            for request in requests.take(self.writer.store):
                self._obey(request)

    @property
    def _has_new_trials(self) -> bool:
        return len(self._totals.table) > self._saved_rows

    def _stale(self) -> bool:
        moved = self._written[:1] != (self._totals.evaluator.top.record["revision"],)
        overdue = time.monotonic() > self._committed + _HEARTBEAT_SECONDS
        return moved or overdue or self._has_new_trials or self._busy > 0

    def catch_up(self) -> None:
        """For the search: an objective that holds the GIL keeps the thread from running."""
        if time.monotonic() > self._committed + _OVERDUE_SECONDS and self._has_new_trials:
            self._take_requests()
            self._commit_news()

    def _commit_news(self) -> None:
        totals = self._totals
        with self._lock:
            if self._closing.is_set():
                return
            # In this order, so that the counts never pass the trials, nor these the best strings.
            progress, trials = totals.progress(self._state()), self._new_trials()
            mark = (totals.evaluator.top.record["revision"], totals.best_mark(), totals.replaying)
            standing = None if mark == self._written and not totals.noisy else totals.standing()
            self._written = mark
            self._write(self._news(standing, trials), progress)

    def _new_trials(self) -> list[Chunk]:
        table = self._totals.table
        first, self._saved_rows = self._saved_rows, len(table)
        return pieces_of(table, first, self._saved_rows)

    def _news(self, standing: Standing | None, trials: list[Chunk]) -> Update:
        frames, dropped, best_frame = self.frames.take()
        progress = Progress(best_frame=best_frame)
        return Update(progress, standing, self._improvements(standing), frames, dropped, trials)

    def _improvements(self, standing: Standing | None) -> list[tuple[int, float]]:
        """Those that the session lacks: a resumed run finds the earlier ones again."""
        totals, kept = self._totals, []
        sign = totals.evaluator.sign

        def keep(at: int, value: float) -> None:
            last = self._improvement
            self._improvement = (max(at, last[0]) if last else at), value
            kept.append(self._improvement)

        for at, value in totals.evaluator.top.take_improvements().tolist():
            if self._improvement is None or sign * value > sign * self._improvement[1]:
                keep(at, value)
        if standing and standing.feasible[:1] == [True] and (totals.has_mean or not totals.noisy):
            # The curve ends at the result, which falls if it was luck or the objective changed.
            last, value = self._improvement, standing.values[0]
            may_fall = totals.noisy or self._closing.is_set()
            if last is None or sign * value > sign * last[1] or (may_fall and value != last[1]):
                keep(standing.found_at[0], value)
        return kept

    def _write(self, update: Update, progress: Progress) -> None:
        update.progress = progress.model_copy(update={"best_frame": update.progress.best_frame})
        try:
            self._activity.add_to(update)
            update.output = dict.fromkeys(self._void_output, "") | update.output
            self._void_output, self._busy = [], update.progress.busy
            self.writer.write(update)
        except Exception as error:
            message = f"part of the session could not be recorded: {explain(error)}"
            warnings.warn(message, EdatuiWarning, stacklevel=2)
        self._committed = time.monotonic()

    def close(self, progress: Progress, standing: Standing, best: Frame | None) -> None:
        """Write the end, with the best's frame once more at full precision."""
        with self._lock:
            self._closing.set()
            update = self._news(standing, self._new_trials())
            if best and best.evaluations == update.progress.best_frame:
                update.frames = [f for f in update.frames if f is not best] + [best]
            self._write(update, progress)
