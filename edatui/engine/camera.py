"""Turns an algorithm's steps into frames, building a view only when it is wanted."""

import dataclasses
import time

import numpy as np

from edatui.core.algorithm import Step
from edatui.core.arrays import Ints
from edatui.core.picture import take_picture
from edatui.core.view import View
from edatui.engine.album import Album
from edatui.engine.clock import Clock
from edatui.engine.failures import malformed_view
from edatui.engine.ledger import Ledger
from edatui.session.records import Frame


class Camera:
    def __init__(self, ledger: Ledger, clock: Clock, alphabet: Ints, album: Album | None) -> None:
        self._ledger, self._clock, self._alphabet, self._album = ledger, clock, alphabet, album
        self._steps = 0
        self._best_mark = ledger.best_mark()
        self._last: Step = None
        #: The frame of the step in which the best string was found.
        self.best: Frame | None = None

    def see(self, step: Step, final: bool) -> None:
        self._steps += 1
        if step is None:
            return
        self._last = step
        ledger, album = self._ledger, self._album
        mark = ledger.best_mark()
        is_best = mark != self._best_mark or self.best is None
        detailed = needed = False
        if album:
            count = ledger.evaluations
            detailed = final or album.wants(count, self._clock.seconds)
            needed = detailed or album.needs(count)
        if is_best or needed:
            self._best_mark = mark
            self._shoot(step, is_best and ledger.holds_best(), detailed)
        ledger.evaluator.door["samples"] = 0

    def see_end(self) -> None:
        """For an algorithm that ended without a view of its last step: show its last one again."""
        self._steps -= 1
        self.see(self._last, final=True)

    def forget(self) -> None:
        """Let go of the last step, which may hold all of the algorithm's state."""
        self._last = None

    def _shoot(self, step: Step, is_best: bool, detailed: bool) -> None:
        ledger, started, worked = self._ledger, self._clock.seconds, time.thread_time()
        view = step() if callable(step) else step
        try:
            if isinstance(view, View) and not detailed:
                view = dataclasses.replace(view, dependency=None)
            picture = take_picture(view, self._alphabet, whole=self._album is not None)
        except (ValueError, TypeError, IndexError) as error:
            raise malformed_view(error) from error
        leaders = ledger.leaders(1) if self._album else []
        frame = Frame(
            ledger.evaluations,
            self._steps,
            ledger.seconds,
            leaders[0].value if leaders and leaders[0].feasible else None,
            leaders[0].string.astype(np.int8) if leaders else None,
            *ledger.evaluator.step_statistics(),
            picture,
        )
        if is_best:
            self.best = frame
        if self._album and self._album.is_new(frame.evaluations):
            self._album.add(frame, is_best)
            # The clock leaves out compiling, and the thread's time leaves out waiting.
            cost = min(self._clock.seconds - started, time.thread_time() - worked)
            self._album.charge(cost, started)
