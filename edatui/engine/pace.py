"""The moments at which a search lets other threads in, and can be paused or interrupted."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from edatui.engine.clock import Clock

T = TypeVar("T")

_YIELD_SECONDS = 0.003


class Pace:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._unpaused = threading.Event()
        self._unpaused.set()
        #: The `time.perf_counter()` after which `check_in` has something to do.
        self.due = time.perf_counter() + _YIELD_SECONDS
        self.on_yield: Callable[[], None] = lambda: None
        #: With workers, a pause holds back their waiting calls, and takes in those that had begun.
        self.hold: Callable[[bool], None] = lambda held: None
        self.in_pause: Callable[[], object] = self._unpaused.wait
        #: Whether the user's code is running, so that an interrupt may be raised into it.
        self.calling = False
        self.interrupted = False
        #: Whether a signal came. It may have reached the user's code, and spoilt its answer.
        self.signalled = False

    @property
    def paused(self) -> bool:
        return not self._unpaused.is_set()

    @paused.setter
    def paused(self, wanted: bool) -> None:
        if not self.interrupted:
            self.hold(wanted)
        (self._unpaused.clear if wanted and not self.interrupted else self._unpaused.set)()

    def interrupt(self, by_signal: bool) -> None:
        self.interrupted, self.paused, self.due = True, False, 0.0
        self.signalled |= by_signal

    def check_in(self) -> None:
        """Before a call or a step. Raises KeyboardInterrupt if the run was interrupted."""
        if time.perf_counter() > self.due:
            self.yield_gil()
        if self.interrupted:
            raise KeyboardInterrupt

    def yield_gil(self) -> None:
        # A thread that drops and retakes the GIL every microsecond starves the others.
        time.sleep(1e-5)
        self.on_yield()
        if self.paused:
            with self._clock.held():
                while self.paused:
                    self.in_pause()
        self.due = 0.0 if self.interrupted else time.perf_counter() + _YIELD_SECONDS

    def call(self, function: Callable[[Any], T], argument: Any) -> T:
        """Call the user's code, letting an interrupt into it."""
        self.calling = True
        try:
            answer = function(argument)
        finally:
            self.calling = False
        if self.signalled:
            raise KeyboardInterrupt
        return answer
