"""Whether a climb should go on after it has tried each position once."""

import statistics
from collections import deque

from edatui.core.door import FEASIBLE_FLOOR

#: One climb in this many goes on in any case, and so many of those that did are remembered.
_CHECKED_EVERY, _REMEMBERED = 8, 8
#: Later sweeps pay where they gain this many times the mean deviation of the climbs' ends. A
#: smaller gain is had more cheaply from mixing, or from another start.
_WORTHWHILE_GAIN = 2.5


class LaterSweeps:
    """They take half of a climb or more, even where they only show that it has ended."""

    def __init__(self) -> None:
        self._asked = 0
        self._gains: deque[float] = deque(maxlen=_REMEMBERED)
        self._ends: deque[float] = deque(maxlen=_REMEMBERED)

    def are_due(self, score: float) -> bool:
        """For a climb whose first sweep ended at this score."""
        self._asked += 1
        if score < FEASIBLE_FLOOR or not self._ends or self._asked % _CHECKED_EVERY == 0:
            return True
        middle = statistics.fmean(self._ends)
        deviations = sum(abs(end - middle) for end in self._ends)
        return sum(self._gains) > _WORTHWHILE_GAIN * deviations

    def note(self, before: float, after: float) -> None:
        if min(before, after) >= FEASIBLE_FLOOR:
            self._gains.append(after - before)
            self._ends.append(after)
