"""Under noise the best draw is mostly luck, so the best string is found by means."""

import math

import numpy as np

from edatui.core.arrays import Floats
from edatui.core.door import FEASIBLE_FLOOR, evaluate_rows
from edatui.evaluator.evaluator import Evaluator
from edatui.evaluator.top_strings import Leader

#: The share of evaluations, and of time, spent on means.
SHARE = 0.1
_MOST_DRAWS = 400
_FEWEST_DRAWS = 4


def reserve_for(budget: int) -> int:
    """The evaluations that a noisy run holds back for its last review."""
    return min(max(int(budget * SHARE), _FEWEST_DRAWS), _MOST_DRAWS, budget // 2)


class Referee:
    """Races the luckiest strings, then measures the winner by draws that did not choose it."""

    def __init__(self, evaluator: Evaluator, champion: Leader | None, samples: int) -> None:
        self._evaluator = evaluator
        self.champion = champion
        self.samples = samples if champion else 0
        self._reviewed_at = 0

    def review_if_due(self) -> None:
        since = self._evaluator.evaluations - self._reviewed_at
        if since >= max(_FEWEST_DRAWS / SHARE, self._reviewed_at / 3) or not self.champion:
            self.review(min(max(int(since * SHARE), _FEWEST_DRAWS), _MOST_DRAWS))

    def review(self, draws: int) -> None:
        lucky = [leader for leader in self._evaluator.leaders.ranked() if leader.feasible]
        if held := self.champion:
            lucky = [held, *(rival for rival in lucky if (rival.string != held.string).any())]
        if not lucky:
            return
        started = self._evaluator.evaluations
        winner = self._race(
            lucky[: max(draws // 4, 2)] if draws >= _FEWEST_DRAWS else lucky[-1:], draws // 2
        )
        fresh = self._draw([winner], draws - (self._evaluator.evaluations - started))[0]
        fresh = fresh[~np.isnan(fresh)]
        if fresh.size:
            before = self.samples if winner is held else 0
            self.samples = before + fresh.size
            score = winner.score * (before / self.samples) + math.fsum(fresh / self.samples)
            value = score * float(self._evaluator.door["sign"])
            self.champion = Leader(score, value, winner.found_at, winner.string)
            self._evaluator.leaders.clear()
        self._reviewed_at = self._evaluator.evaluations

    def _race(self, field: list[Leader], draws: int) -> Leader:
        """Successive halving (Karnin, Koren and Somekh, 2013)."""
        totals = np.zeros(len(field))
        while len(field) > 1 and draws >= len(field):
            each = max(draws // math.ceil(math.log2(len(field))) // len(field), 1)
            draws -= each * len(field)
            totals += np.nan_to_num(self._draw(field, each), nan=FEASIBLE_FLOOR).sum(axis=1)
            better = np.argsort(-totals, kind="stable")[: math.ceil(len(field) / 2)]
            field, totals = [field[i] for i in better], totals[better]
        return field[0]

    def _draw(self, leaders: list[Leader], each: int) -> Floats:
        """`each` new scores for each leader; NaN where there was none."""
        strings = np.repeat(np.array([leader.string for leader in leaders], np.int8), each, axis=0)
        scores = np.empty(len(strings))
        evaluate_rows(self._evaluator.door, strings, scores)
        return np.where(scores >= FEASIBLE_FLOOR, scores, np.nan).reshape(len(leaders), each)
