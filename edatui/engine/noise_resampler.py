"""Under noise the best draw is mostly luck, so the best string is found by means."""

import math
from collections.abc import Callable

import numpy as np

from edatui.core.arrays import Array, Floats, Strings
from edatui.core.door import Status
from edatui.core.trial_table import FINAL, REPEAT
from edatui.engine.estimate import Estimate
from edatui.engine.objective_caller import ObjectiveCaller
from edatui.engine.plan import Plan
from edatui.evaluator.evaluator import Evaluator, scored
from edatui.evaluator.top_strings import SLOTS, Scored

#: The share of evaluations, and of time, spent on means.
SHARE = 0.1
_FEWEST_DRAWS, _MOST_DRAWS = 4, 400
#: Reviews come when the evaluations have grown by this share, so that they get ever surer.
_GROWTH = 1 / 3
#: Draws that all agree, as passes may, show a target to be met only from this number on.
_TARGET_DRAWS = 20
#: The chance that one review takes a string that is no better for better than the user's own.
_BASELINE_DOUBT = 0.01
#: Likewise for the algorithm's favourite. It rests on all values, but its model may be wrong.
_FAVOURITE_DOUBT = 0.05
#: A race scales its scores down, and gives a failure and an infinity this size, so that its
#: _MOST_DRAWS add up without overflow.
_SCALE, _EXTREME = 1024, 1e305


def reserve_for(budget: int) -> int:
    """The evaluations that a noisy run holds back for its last review."""
    return min(max(int(budget * SHARE), _FEWEST_DRAWS), _MOST_DRAWS, budget // 2)


class NoiseResampler:
    """Races the luckiest strings, then measures the winner by draws that did not choose it."""

    def __init__(self, plan: Plan, evaluator: Evaluator, caller: ObjectiveCaller) -> None:
        self._plan, self._evaluator, self._caller = plan, evaluator, caller
        self._sign, self._method = evaluator.sign, REPEAT
        #: The best string with its mean, and that mean's draws as scores; one tuple, for readers.
        self.held: tuple[Scored, Estimate] | None = None
        #: The user's strings, until one is shown to be beaten.
        self._baselines: list[Scored] = []
        #: Gives the string that the algorithm believes best; and one that was beaten for good.
        self.favourite: Callable[[], Strings | None] = lambda: None
        self._beaten: Scored | None = None
        #: The latest strings that reviews have seen, in case the best turns out to be infeasible.
        self._passed_over: list[Scored] = []
        self._began_at = self._reviewed_at = 0
        #: The count at which another string last had a better mean than `_gained`, and that one.
        self.gain_at = 0
        self._gained: Scored | None = None

    @property
    def best(self) -> Scored | None:
        return held[0] if (held := self.held) else None

    @property
    def due(self) -> int:
        """The evaluation count at which the next review is due."""
        if not self.held:
            return self._evaluator.evaluations + 1
        searched = self._reviewed_at - self._began_at
        return self._reviewed_at + int(max(_FEWEST_DRAWS / SHARE, searched * _GROWTH))

    def begin(self, evaluations: int) -> None:
        self.held, self._began_at, self._reviewed_at = None, evaluations, evaluations
        self._baselines, self.gain_at, self._gained = [], evaluations, None
        self.favourite, self._beaten, self._passed_over = lambda: None, None, []

    def protect(self, strings: Array, scores: Floats) -> None:
        """Take the user's initial strings, which are given up only for one that is shown better."""
        given = [
            Scored(s, self._sign * s, 1, x.astype(np.int64))
            for x, s in zip(strings, scores, strict=True)
        ]
        self._baselines = sorted((one for one in given if one.feasible), key=lambda one: -one.score)

    def adopt(self, string: Scored, values: Floats) -> None:
        """Report this string with these fresh values, there being no budget for more."""
        self._hold(string, Estimate.of(self._sign * values))

    def keep_only(self, is_feasible: Callable[[Array], bool]) -> None:
        """Forget the best strings that only seemed to be feasible."""
        top = self._evaluator.top
        candidates: list[Scored | None] = [*top.ranked()]
        if self.held and not is_feasible(self.held[0].string):
            self.held = None
            candidates += self._passed_over
        kept = [one for one in _distinct(candidates) if is_feasible(one.string)]
        top.replace(sorted(kept, key=lambda one: -one.score)[:SLOTS])
        self._baselines = [one for one in self._baselines if is_feasible(one.string)]

    def review_if_due(self) -> None:
        evaluator = self._evaluator
        # One with too few draws to compare would only forget the rivals that the last one needs.
        if self.held and (evaluator.evaluations < self.due or evaluator.room < _FEWEST_DRAWS):
            return
        wanted = int((evaluator.evaluations - self._reviewed_at) * SHARE)
        self._review(min(max(wanted, _FEWEST_DRAWS), _MOST_DRAWS, evaluator.room))
        if self._meets_target():
            evaluator.end(Status.TARGET)

    def finish(self, calls_left: int, spend_all: bool) -> None:
        self._method = FINAL
        usual = min(
            max(self._evaluator.evaluations // 4, _FEWEST_DRAWS),
            int(self._evaluator.door["reserve"]),
        )
        self._review(calls_left if spend_all else min(calls_left, usual))

    def _meets_target(self) -> bool:
        """While the mean is at the target but in doubt, and draws are few, it gets more."""
        target = self._plan.target_score
        while self.held and target is not None and self.held[1].mean >= target:
            best, seen = self.held
            if seen.count >= _TARGET_DRAWS:
                return seen.mean - seen.margin() >= target
            more = self._measure(
                best, min(seen.count, _TARGET_DRAWS - seen.count, self._evaluator.room)
            )
            if not more.count:
                break
            self._hold(best, seen + more)
        return False

    def _review(self, draws: int) -> None:
        end = self._evaluator.evaluations + draws
        best, seen = self.held or (None, Estimate())

        def left() -> int:
            return end - self._evaluator.evaluations

        def measured(one: Scored, count: int) -> tuple[Scored, Estimate]:
            fresh = self._measure(one, count)
            return one, _renewed(seen, fresh) if one is best else fresh

        if self._baselines and best is None:
            best = self._race(self._baselines, draws // 4)
        favourite = self._unbeaten_favourite(best)
        field = _distinct([best, favourite, *self._evaluator.top.ranked()])
        if draws < 1 or not field:
            return
        defender = best if self._baselines else favourite
        if defender and len(field) > 1 and left() >= _FEWEST_DRAWS:
            rival = self._race([one for one in field if one is not defender], left() // 3)
            kept, other = measured(defender, left() // 2), measured(rival, left())
            doubt = _BASELINE_DOUBT if self._baselines else _FAVOURITE_DOUBT
            if other[1].exceeds(kept[1], doubt) or (defender is favourite and not kept[1].count):
                self._beaten = defender if other[1].exceeds(kept[1]) else None
                kept, self._baselines = other, []
        else:
            winner = self._race(field, left() // 2)
            kept = measured(winner, left())
        self._hold(*(kept if kept[1].count or best is None else (best, seen)))
        self._reviewed_at = self._evaluator.evaluations

    def _unbeaten_favourite(self, best: Scored | None) -> Scored | None:
        string = self.favourite()
        if string is None or (self._beaten and (self._beaten.string == string).all()):
            return None
        if best and (best.string == string).all():
            return best
        return Scored(0.0, 0.0, self._evaluator.evaluations, string.astype(np.int64))

    def _hold(self, string: Scored, seen: Estimate) -> None:
        if seen.count:
            value = self._sign * seen.mean + 0.0
            self.held = scored(string.string, value, string.found_at, self._sign), seen
            rivals = _distinct([string, *self._evaluator.top.ranked(), *self._passed_over])
            self._passed_over = rivals[:SLOTS]
            self._evaluator.top.clear()
            self._note_gain(self.held[0])

    def _note_gain(self, best: Scored) -> None:
        before = self._gained
        if before and (before.string == best.string).all():
            self._gained = best
        elif before is None or best.score > before.score:
            self._gained, self.gain_at = best, self._evaluator.evaluations

    def _race(self, field: list[Scored], draws: int) -> Scored:
        """Successive halving (Karnin, Koren and Somekh, 2013), among as many as the draws allow."""
        field = field[: max(draws // 2, 2)]
        totals = np.zeros(len(field))
        while len(field) > 1 and draws >= len(field):
            each = max(draws // math.ceil(math.log2(len(field))) // len(field), 1)
            draws -= each * len(field)
            scores = self._draw(field, each) / _SCALE
            totals += np.nan_to_num(scores, nan=-_EXTREME, posinf=_EXTREME).sum(axis=1)
            better = np.argsort(-totals, kind="stable")[: math.ceil(len(field) / 2)]
            field, totals = [field[i] for i in better], totals[better]
        return field[0]

    def _measure(self, one: Scored, count: int) -> Estimate:
        scores = self._draw([one], max(count, 0))[0]
        return Estimate.of(scores[~np.isnan(scores)])

    def _draw(self, field: list[Scored], each: int) -> Floats:
        """`each` new scores for each string; NaN where there was none."""
        strings = np.repeat(np.array([one.string for one in field], np.int8), each, axis=0)
        scores = self._sign * self._caller.repeat(strings, self._method)
        return np.where(scores > -np.inf, scores, np.nan).reshape(len(field), each)


def _distinct(candidates: list[Scored | None]) -> list[Scored]:
    """The feasible ones, and each string only where it first stands."""
    first: dict[bytes, Scored] = {}
    for one in candidates:
        if one and one.feasible:
            first.setdefault(one.string.astype(np.int8).tobytes(), one)
    return list(first.values())


def _renewed(earlier: Estimate, fresh: Estimate) -> Estimate:
    """All the draws of one string; only the fresh ones, if its level has moved."""
    return fresh if earlier.exceeds(fresh) or fresh.exceeds(earlier) else earlier + fresh
