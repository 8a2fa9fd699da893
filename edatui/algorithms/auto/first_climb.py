"""The first climb, which is all that an easy problem or a small budget gets to see."""

from collections.abc import Iterator

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS
from edatui.core.search import Search

_LARGEST_BATCH = 32
#: Tries in a row that change nothing, after which a plateau is left.
_PLATEAU_PATIENCE = 64
#: The first tries, which tell whether the string is on a wide plateau.
_FIRST_TRIES = 16
#: It is, if so many of them change nothing. A model's choice holds more of those that matter.
_FLAT_TRIES, _FLAT_GUIDED_TRIES = 14, 11


class FirstClimb:
    """Retries the cheapest changes first, and makes many at once on plateaus."""

    def __init__(
        self, search: Search, string: Strings, score: float, keeping: Floats | None = None
    ) -> None:
        """`keeping` is the chance, by a model, that each position is best left as it is."""
        self._search, self._keeping = search, keeping
        self.string, self.score = string.copy(), score
        #: A string that broke a constraint, if there has been one.
        self.infeasible = string.copy() if VALUELESS < score < FEASIBLE_FLOOR else None
        self._variable = search.alphabet > 1
        #: What the best change of each position lost when it was last tried.
        self._losses = np.full(search.n, np.inf)
        #: Counts of improvements, and of changes of any kind: now, and at each position's last try.
        self._gains = self._changes = 0
        self._gains_at, self._changes_at = np.full((2, search.n), -1)
        # Equal strings are taken only at first, or a climb over plateaus would go on for long.
        self._tries, self._drifting_tries = 0, 5 * search.n // 2
        self._singles = np.full((search.n, search.symbols), np.nan)

    def singles(self) -> Floats:
        """The score of moving each position's symbol on by each step, where that is known."""
        return np.where((self._changes_at == self._changes)[:, None], self._singles, np.nan)

    def climb(self) -> Iterator[None]:
        """Pauses after each batch, and ends at a local optimum."""
        rng, variable = self._search.rng, np.flatnonzero(self._variable)
        order, flat = rng.permutation(variable), _FLAT_TRIES
        if self._keeping is not None:
            order, flat = order[np.argsort(self._keeping[order], kind="stable")], _FLAT_GUIDED_TRIES
        first, others = np.split(order, [_FIRST_TRIES])
        if not self._tries:
            yield from self._sweep(first, caution=16)
            if np.count_nonzero(self._losses == 0) >= flat:
                self._losses[others] = 0
            else:
                yield from self._sweep(others, caution=16)
        while True:
            if 2 * np.count_nonzero(self._losses == 0) > variable.size > 8:
                yield from self._cross_plateau()
            due = rng.permutation(variable[self._gains_at[variable] < self._gains])
            if not due.size:
                return
            due = due[np.argsort(self._losses[due], kind="stable")]
            gains = self._gains
            for part in np.split(due, [variable.size // 4 + 1]):
                yield from self._sweep(part, caution=3)
                if self._gains > gains:
                    break

    def _sweep(self, positions: Ints, caution: int) -> Iterator[None]:
        """Try each position. Batches grow while nothing changes, when they waste nothing."""
        start = streak = 0
        while start < positions.size:
            batch = positions[start : start + min(1 + streak // caution, _LARGEST_BATCH)].tolist()
            start += len(batch)
            streak = 0 if self._try(batch) else streak + len(batch)
            yield

    def _try(self, positions: list[int]) -> bool:
        """Make the best single change at these positions, unless it is for the worse."""
        string, alphabet = self.string, self._search.alphabet
        changes = [(at, step) for at in positions for step in range(1, alphabet[at])]
        rows = string[None].repeat(len(changes), axis=0)
        for row, (at, step) in enumerate(changes):
            rows[row, at] = (int(string[at]) + step) % alphabet[at]
        scores, before = self._search.evaluate(rows).tolist(), self.score
        for (at, step), score in zip(changes, scores, strict=True):
            self._singles[at, step] = score
            self._losses[at] = (
                before - score if step == 1 else min(before - score, self._losses[at])
            )
            self._gains_at[at], self._changes_at[at] = self._gains, self._changes
        if self.infeasible is None and VALUELESS < min(scores) < FEASIBLE_FLOOR:
            self.infeasible = rows[np.argmin(scores)]
        score, self._tries = max(scores), self._tries + len(positions)
        if score < before or (score == before and self._tries > self._drifting_tries):
            return False
        ties = [row for row, other in enumerate(scores) if other == score]
        row = ties[self._search.rng.integers(len(ties)) if len(ties) > 1 else 0]
        self._move(rows[row], score)
        at = changes[row][0]
        self._losses[at], self._gains_at[at] = score - before, self._gains
        return True

    def _move(self, string: Strings, score: float) -> None:
        self._gains += score > self.score
        self._changes += 1
        self.string, self.score = string, score

    def change_many(self) -> bool:
        """Make many of the cheapest changes at once, which can span a rough patch of a slope."""
        cheapest = np.argsort(self._losses, kind="stable")[: np.count_nonzero(self._variable)]
        if cheapest.size < 8:
            return False
        gaps = np.argsort(-np.diff(self._losses[cheapest]), kind="stable")[:2] + 1
        counts = sorted({*gaps.tolist(), *(cheapest.size // 2**k for k in (1, 2, 3))} - {1})
        steps = np.nan_to_num(self._singles, nan=-np.inf).argmax(axis=1)
        changed = (self.string + steps) % self._search.alphabet
        rows = self.string[None].repeat(len(counts), axis=0)
        for row, count in zip(rows, counts, strict=True):
            row[cheapest[:count]] = changed[cheapest[:count]]
        scores = self._search.evaluate(rows)
        if better := bool(scores.max() > self.score):
            self._move(rows[scores.argmax()], float(scores.max()))
        return better

    def _cross_plateau(self) -> Iterator[None]:
        """Redraw all positions that seem not to matter; if that stalls, a few that matter least."""
        rng, idle, start = self._search.rng, 0, self._gains
        # What a change of each position scored. Losses go stale as the string improves.
        reached = np.where(self._variable, self.score - self._losses, -np.inf)
        while (loose := np.flatnonzero(self._losses == 0)).size > 1:
            drawn, gains = self._search.random_strings(1)[0], self._gains
            if idle > 3 and idle % 4:
                reached[loose] = -np.inf
                widened = np.append(loose, np.argsort(-reached)[: rng.geometric(0.25)])
                self._try_together(widened, drawn)
                yield
            else:
                suspects = rng.permutation(loose[drawn[loose] != self.string[loose]])
                yield from self._redraw(suspects, drawn, reached)
            shrunk = np.count_nonzero(self._losses == 0) < loose.size
            idle = 0 if self._gains > gains or shrunk else idle + 1
            if idle > _PLATEAU_PATIENCE * min(1 + self._gains - start, 8):
                return

    def _redraw(self, suspects: Ints, drawn: Strings, reached: Floats) -> Iterator[None]:
        """Change these positions. If that hurts, bisect to one that matters."""
        part = suspects
        while part.size:
            score = self._try_together(part, drawn)
            yield
            if score >= self.score:
                suspects = suspects[part.size :]
            else:
                suspects, harmed = part, score
            if suspects.size == 1:
                self._losses[suspects], reached[suspects] = self.score - harmed, harmed
            part = suspects[: suspects.size // 2]

    def _try_together(self, positions: Ints, drawn: Strings) -> float:
        string = self.string.copy()
        string[positions] = drawn[positions]
        score: float = self._search.evaluate(string)
        if score >= self.score:
            self._move(string, score)
        return score
