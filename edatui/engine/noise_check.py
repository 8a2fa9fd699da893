"""The verdict on noise: a few repeats of the strings that are likeliest to have been lucky."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from edatui.core.arrays import Strings
from edatui.core.door import Status
from edatui.core.trial_table import FINAL, REPEAT
from edatui.engine.constraint_caller import ConstraintCaller
from edatui.engine.estimate import differ
from edatui.engine.noise_resampler import NoiseResampler, reserve_for
from edatui.engine.objective_caller import ObjectiveCaller
from edatui.engine.plan import Plan
from edatui.evaluator.evaluator import NO_BUDGET, Evaluator
from edatui.evaluator.top_strings import Scored

#: The first check waits for enough values to know their spread. No check depends on the budget,
#: so that a short run is the start of a long one.
_FIRST_CHECK = 10
#: Checks come this far apart, and in long runs by this share of the evaluations so far.
_GAP, _GAP_SHARE = 100, 1 / 20
#: Repeats that confirm the last best string, or the target. A short run can spare only one.
_FINAL_REPEATS, _SHORT_RUN = 2, 100
#: Two draws of a pass or fail often agree, so its target gets up to this many more.
_MOST_BINARY_REPEATS = 20


class NoiseCheck:
    """Decides whether a run is noisy, and hands the choice of the best to `resampler` if it is."""

    def __init__(
        self,
        plan: Plan,
        evaluator: Evaluator,
        caller: ObjectiveCaller,
        constraint: ConstraintCaller | None,
    ) -> None:
        self._plan, self._evaluator, self._door = plan, evaluator, evaluator.door
        self._caller, self._constraint = caller, constraint
        self.resampler = NoiseResampler(plan, evaluator, caller)
        self._due = self._checks = self._noisy_from = 0
        self._confirmed: Scored | None = None
        #: If set, starts a routine repeat and hands on its value later, so that no worker waits.
        self.defer: Callable[[Strings, Callable[[float], None]], None] | None = None
        #: The evaluation count at which a confirmed target or exhaustion ended the search.
        self.ended_at: int | None = None

    def connect(self) -> None:
        if self._plan.may_be_noisy:
            self._evaluator.listen("on_review", self._review)
            self._evaluator.listen("on_reached", self._confirm_ending)

    def begin(self, evaluations: int, noisy_from: int | None) -> None:
        """For a search from its start. A resumed one may know the count by which it is noisy."""
        self._noisy_from = NO_BUDGET if noisy_from is None else noisy_from
        self.resampler.begin(evaluations)
        self._due, self._checks, self._confirmed = evaluations + _FIRST_CHECK, 0, None
        self._door["review_at"] = evaluations + 1
        self._hold_back()

    def _hold_back(self) -> None:
        plan = self._plan
        budget, wanted = plan.budget or NO_BUDGET, 0
        if self._evaluator.noisy:
            wanted = reserve_for(budget)
        elif plan.may_be_noisy:
            wanted = _FINAL_REPEATS if budget >= _SHORT_RUN else 1
        self._door["reserve"] = min(wanted, budget - max(len(plan.initial), 1))

    def _review(self) -> None:
        evaluator = self._evaluator
        if evaluator.status != Status.RUNNING:
            return
        self._check_constraint()
        if evaluator.evaluations >= self._noisy_from:
            self._turn_noisy()
        owed = 0
        while self._due <= evaluator.evaluations:
            owed += 1
            self._due = _check_after(self._due)
        if not evaluator.noisy:
            count = min(owed, evaluator.room)
            if self.defer:
                for one in self._choose(count):
                    self.defer(one.string.astype(np.int8), partial(self._judge_later, one))
            else:
                self._check(self._choose(count), REPEAT)
        if evaluator.noisy:
            self.resampler.review_if_due()
            self._check_patience()
        due = min(self._due, self._noisy_from)
        self._door["review_at"] = self.resampler.due if evaluator.noisy else due
        evaluator.end_if_spent()

    def _check_patience(self) -> None:
        """Under noise only a review can tell a gain, so only a review ends the wait for one."""
        due = self.resampler.gain_at + (self._plan.options.patience or NO_BUDGET)
        if self._evaluator.evaluations >= max(due, self._door["replay_until"]):
            self._evaluator.end(Status.PATIENCE)

    def _confirm_ending(self) -> None:
        """The target was met, or every string was seen: true only if the values are exact."""
        evaluator, status = self._evaluator, Status(int(self._door["reached"]))
        if evaluator.status != Status.RUNNING:
            return
        repeats, searched = _FINAL_REPEATS + (not self._checks), evaluator.evaluations
        seen = {one.value for one in [*evaluator.top.ranked(), evaluator.worst] if one}
        if status == Status.EXHAUSTED:
            repeats = min(repeats, searched)
        elif len(seen) <= 2:
            spare = min((self._plan.budget or NO_BUDGET) // _GAP, _MOST_BINARY_REPEATS)
            repeats += max(spare - max(self._checks - 1, 0), 0)
        self._check_constraint()
        if not evaluator.noisy:
            self._check(self._choose(min(repeats, self._calls_left()), best_only=True), REPEAT)
        if evaluator.noisy:
            self._door["review_at"] = 0
        else:
            self.ended_at = searched
            evaluator.end(status)

    def finish(self) -> None:
        """Once the search has ended, spend what was held back on the string that is reported."""
        evaluator, spent = self._evaluator, self._evaluator.status == Status.BUDGET
        if not self._plan.may_be_noisy:
            return
        self._check_constraint()
        if not evaluator.noisy and (spent or not self._is_confirmed(self._best_paid())):
            count = min(self._calls_left(), _FINAL_REPEATS if spent else 1)
            self._check(self._choose(count, best_only=True), FINAL)
        if evaluator.noisy:
            self.resampler.finish(self._calls_left(), spent)

    def _calls_left(self) -> int:
        return int(self._door["budget"] - self._door["evaluations"] - self._door["claimed"])

    def _best_paid(self) -> Scored | None:
        """Earlier measurements were made elsewhere, so a repeat says nothing of our noise."""
        paid = (one for one in self._evaluator.top.ranked() if one.feasible and one.found_at)
        return next(paid, self._evaluator.worst)

    def _is_confirmed(self, best: Scored | None) -> bool:
        known = self._confirmed
        return best is None or (known is not None and (known.string == best.string).all().item())

    def _choose(self, count: int, best_only: bool = False) -> list[Scored]:
        """The best and the worst string in turn; first the best, if it is new."""
        best, worst = self._best_paid(), self._evaluator.worst
        if count < 1 or best is None:
            return []
        worst = best if best_only or worst is None else worst
        first = self._checks % 2 if self._is_confirmed(best) else 0
        self._checks += count
        return [(best, worst)[(first + index) % 2] for index in range(count)]

    def _check(self, chosen: list[Scored], method: str) -> None:
        if chosen:
            strings = np.array([one.string for one in chosen], np.int8)
            self._judge(chosen, self._caller.repeat(strings, method).tolist())

    def _judge_later(self, chosen: Scored, value: float) -> None:
        if not self._evaluator.noisy:
            self._judge([chosen], [value])
            if self._evaluator.noisy:
                self._door["review_at"] = 0

    def _judge(self, chosen: list[Scored], values: list[float]) -> None:
        best = self._best_paid() or chosen[0]
        spread = abs(best.value - (self._evaluator.worst or best).value)
        # A call that failed this time says nothing of noise.
        pairs = [pair for pair in zip(chosen, values, strict=True) if math.isfinite(pair[1])]
        of_best = [value for one, value in pairs if (one.string == best.string).all()]
        if any(differ(one.value, value, spread) for one, value in pairs):
            self._turn_noisy()
            if not self._calls_left():
                self.resampler.adopt(best, np.array(of_best))
        elif of_best:
            self._confirmed = best

    def _check_constraint(self) -> None:
        constraint, resampler = self._constraint, self.resampler
        best = resampler.best or self._best_paid()
        if constraint and best and constraint.notices_noise(best.string):
            self._turn_noisy()
        if constraint and constraint.noisy:
            resampler.keep_only(constraint.still_holds)

    def _turn_noisy(self) -> None:
        self._door["noisy"] = True
        self._hold_back()


def _check_after(count: int) -> int:
    return count + max(_GAP - count % _GAP, int(count * _GAP_SHARE) // _GAP * _GAP)
