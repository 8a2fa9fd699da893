"""The ten best distinct strings so far, and the log of improvements."""

from dataclasses import dataclass

import numpy as np

from edatui.core.arrays import Array, Ints, Record
from edatui.core.door import FEASIBLE_FLOOR, UNEVALUATED, VALUELESS, new_record
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import array_at, copy_bytes, publish, record_at

SEATS = 10
_LOG_LENGTH = 2**17

LEADERS = np.dtype(
    [(field, np.int64) for field in ("n", "seats", "strings", "best", "worst", "log", "logged")]
    # `revision` is odd while the seats change, so that another thread can tell a torn copy.
    + [("revision", np.int64), ("best_at", np.int64), ("floor", np.float64)]
)
#: `value` is the objective's own, or the violation where the string is infeasible.
SEAT = np.dtype([("score", np.float64), ("value", np.float64), ("found_at", np.int64)])
IMPROVEMENT = np.dtype([("evaluations", np.int64), ("value", np.float64)])
_IMPROVEMENT_BYTES = IMPROVEMENT.itemsize


@inline_kernel
def _same(first: int, second: int, n: int) -> bool:
    left, right = array_at(first, n, np.int8), array_at(second, n, np.int8)
    difference = np.int8(0)
    for i in range(n):
        difference = np.int8(difference | (left[i] ^ right[i]))
    return bool(difference == 0)


@inline_kernel
def admit(leaders: Record, string: int, score: float, value: float, found_at: int) -> bool:
    """Seat a string that beats `leaders.floor`, unless it has a seat. True if it is the best."""
    seats, n = array_at(leaders.seats, SEATS, SEAT), leaders.n
    for i in range(SEATS):
        if seats[i].score == score and _same(leaders.strings + i * n, string, n):
            return False
    is_best = score > seats[leaders.best].score
    leaders.revision += 1
    publish()
    seat = seats[leaders.worst]
    seat.score, seat.value, seat.found_at = score, value, found_at
    publish()
    copy_bytes(leaders.strings + leaders.worst * n, string, n)
    if is_best:
        leaders.best, leaders.best_at = leaders.worst, found_at
    worst = (leaders.best + 1) % SEATS
    for i in range(SEATS):
        if seats[i].score < seats[worst].score:
            worst = i
    leaders.worst, leaders.floor = worst, max(seats[worst].score, VALUELESS)
    publish()
    leaders.revision += 1
    return bool(is_best)


@inline_kernel
def log_improvement(leaders: Record, value: float, found_at: int) -> None:
    if leaders.log:
        at = leaders.log + leaders.logged % _LOG_LENGTH * _IMPROVEMENT_BYTES
        entry = record_at(at, IMPROVEMENT)
        entry.evaluations, entry.value = found_at, value
        publish()
        leaders.logged += 1


@dataclass(frozen=True, eq=False)
class Leader:
    score: float
    value: float
    found_at: int
    string: Ints

    @property
    def feasible(self) -> bool:
        return self.score >= FEASIBLE_FLOOR


class Leaders:
    """Owns one LEADERS record. Other threads may read it while the search runs."""

    def __init__(self, n: int, logged: bool) -> None:
        self.record, self.address = new_record(LEADERS)
        self._seats, self._strings = np.zeros(SEATS, SEAT), np.empty((SEATS, n), np.int8)
        self._log = np.empty(_LOG_LENGTH if logged else 0, IMPROVEMENT)
        self._taken = 0
        self.record["n"] = n
        self.record["seats"] = self._seats.ctypes.data
        self.record["strings"] = self._strings.ctypes.data
        self.record["log"] = self._log.ctypes.data if logged else 0
        self.clear()

    def clear(self) -> None:
        self._seats["score"] = UNEVALUATED
        self.record["floor"] = VALUELESS

    def ranked(self, count: int = SEATS) -> list[Leader]:
        """The best `count`, best first; among equals, the first found."""
        while True:
            revision, seats = self.record["revision"], self._seats.tolist()
            if revision % 2 == 0 and revision == self.record["revision"]:
                break
        order = sorted(range(SEATS), key=lambda i: (-seats[i][0], seats[i][2]))[:count]
        strings = [self._strings[i].astype(np.int64) for i in order]
        # A seat that changed hands during the copy was the worst, and is left out.
        now = self._seats.tolist()
        return [
            Leader(seats[i][0], seats[i][1], seats[i][2], string)
            for i, string in zip(order, strings, strict=True)
            if seats[i][0] > VALUELESS and now[i] == seats[i]
        ]

    def take_improvements(self) -> Array:
        """The improvements logged since the last call."""
        logged = int(self.record["logged"])
        first, self._taken = max(self._taken, logged - _LOG_LENGTH), logged
        return self._log[np.arange(first, logged) % _LOG_LENGTH]
