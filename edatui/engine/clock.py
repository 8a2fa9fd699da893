"""Search time, which leaves out compiling, starting workers and pauses."""

import contextlib
import time
from collections.abc import Iterator

from edatui.jit.compiling import on_compiling


class Clock:
    def __init__(self) -> None:
        # Seconds banked, and since when more have been running: one tuple, for other threads.
        self._reading: tuple[float, float | None] = (0.0, None)
        self._holds = 1
        self.compiling = True

    @property
    def seconds(self) -> float:
        banked, since = self._reading
        return banked if since is None else banked + time.perf_counter() - since

    def hold(self) -> None:
        self._holds += 1
        self._reading = (self.seconds, None)

    def release(self) -> None:
        self._holds -= 1
        if not self._holds:
            self._reading = (self.seconds, time.perf_counter())

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self.hold()
        try:
            yield
        finally:
            self.release()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Count time in this thread, but for its spells in numba's compiler."""
        self._set_compiling(False)
        try:
            with on_compiling(self._set_compiling):
                yield
        finally:
            self.hold()

    def _set_compiling(self, compiling: bool) -> None:
        self.compiling = compiling
        (self.hold if compiling else self.release)()
