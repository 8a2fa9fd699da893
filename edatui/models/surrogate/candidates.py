"""The search among rows that are new and feasible, for the one that a function rates highest."""

from collections.abc import Callable

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.core.space.layout import Layout
from edatui.models.surrogate.moves import Moves

#: From rows of levels to a number for each.
Rating = Callable[[Ints], Floats]

#: A climb takes at most this many rounds.
_ROUNDS = 6
#: In each round, this many rows go on from the rough rating to the exact one.
_SHORTLIST = 16
#: A climb ends once a round adds less than this to the rating, which is a log.
_LEAST_RISE = 0.05
#: Ratings are compared to this many digits, so that no choice hangs on a rounding error.
_DIGITS = 6
#: The sizes of the random samples that are tried in turn for a row that may be proposed.
_SAMPLES = (32, 256, 2048)
#: This many descents look for a feasible row; each gives up after this many idle rounds.
_DESCENTS, _PATIENCE = 8, 3


class Candidates:
    def __init__(
        self,
        layout: Layout,
        moves: Moves,
        rng: np.random.Generator,
        is_new: Callable[[Ints], bool],
        violations: Rating | None,
    ) -> None:
        self._layout, self._moves, self._rng = layout, moves, rng
        self._is_new, self._violations = is_new, violations

    def climb(self, starts: Ints, rate: Callable[[Ints, Ints | None], Floats]) -> Ints | None:
        """Where steepest ascent from the best neighbour of `starts` ends.

        `rate(rows, anchors)` may be rough, and `rate(rows, None)` is exact.
        """
        moves, rng = self._moves, self._rng
        best, highest, leaps = None, -np.inf, starts
        for _ in range(_ROUNDS):
            near = [moves.neighbours(start, rng) for start in starts]
            if self._violations:
                near.append(moves.pairs(starts[0], rng))
            rows = np.concatenate((*near, leaps))
            rough = rate(rows, starts).round(_DIGITS)
            shortlist = rows[self._top(rows, rough, _SHORTLIST)]
            ratings = rate(shortlist, None).round(_DIGITS)
            if not len(shortlist) or (rise := ratings.max() - highest) <= 0:
                break
            best, highest = shortlist[ratings.argmax()], ratings.max()
            if rise < _LEAST_RISE:
                break
            order = np.argsort(-rough[: len(near[0])], kind="stable")
            leaps = moves.combined(starts[0], rows[order], rng) if order.size else rows[:0]
            starts = best[None]
        return best

    def sample(self, rate: Rating) -> Ints | None:
        """The best of some random rows."""
        for count in _SAMPLES:
            rows = self._layout.random_levels(count, self._rng)
            if top := self._top(rows, rate(rows).round(_DIGITS), 1):
                return np.array(rows[top[0]])
        return None

    def beside(self, known: Ints) -> Ints | None:
        """Any neighbour of a known row: the last rows of a space are too rare to be drawn."""
        for row in known:
            rows = self._moves.neighbours(row, self._rng)
            if top := self._top(rows, np.zeros(len(rows)), 1):
                return np.array(rows[top[0]])
        return None

    def least_violating(self) -> tuple[Ints | None, float]:
        """The new row with the least violation that a few descents find, and that violation."""
        best = self._descend()
        for _ in range(_DESCENTS - 1):
            if best[1] > 0:
                best = min(best, self._descend(), key=lambda found: found[1])
        return best

    def _descend(self) -> tuple[Ints | None, float]:
        assert self._violations
        rows = self._layout.random_levels(_SAMPLES[0], self._rng)
        best, least, stalls = None, np.inf, 0
        while least > 0 and stalls < _PATIENCE:
            rows = rows[[self._is_new(row) for row in rows]]
            if not len(rows):
                break
            amounts = self._violations(rows)
            stalls = 0 if amounts.min() < least else stalls + 1
            if best is None or amounts.min() <= least:
                best, least = rows[amounts.argmin()], amounts.min()
            near = self._moves.neighbours(best, self._rng), self._moves.pairs(best, self._rng)
            rows = self._rng.permutation(np.concatenate(near))
        return best, least

    def is_feasible(self, row: Ints) -> bool:
        return not (self._violations and self._violations(row[None])[0])

    def _top(self, rows: Ints, ratings: Floats, count: int) -> list[int]:
        """The best few different rows that may be proposed. The constraint is asked no further."""
        top: dict[bytes, int] = {}
        for index in np.argsort(-ratings, kind="stable").tolist():
            if self._is_new(row := rows[index]) and self.is_feasible(row):
                top.setdefault(row.tobytes(), index)
                if len(top) == count:
                    break
        return list(top.values())
