"""Each call of the constraint that a kernel does not make."""

import numpy as np

from edatui.core.arrays import Array, Floats
from edatui.engine.calls import Call
from edatui.engine.estimate import Estimate, differ
from edatui.engine.failures import objective_failure
from edatui.engine.pace import Pace
from edatui.engine.plan import Plan
from edatui.engine.signals import raised_by_handler
from edatui.evaluator.evaluator import Evaluator

#: A noisy constraint is drawn this often at first, and then twice as often until its sign is clear.
_FEWEST_DRAWS, _MOST_DRAWS = 8, 256
#: Draws in one check for noise. They cost no budget.
_CHECK_DRAWS = 4
#: The memory for verdicts under noise, and what one takes beside its string.
_VERDICT_BYTES, _ENTRY_BYTES = 2**25, 128


class ConstraintCaller:
    def __init__(self, plan: Plan, call: Call, evaluator: Evaluator, pace: Pace) -> None:
        self._plan, self._call, self._evaluator, self._pace = plan, call, evaluator, pace
        self.noisy = False
        self._verdicts: dict[bytes, float] = {}

    def connect(self) -> None:
        self._evaluator.listen("on_constraint", self._answer)

    def _answer(self) -> None:
        self._evaluator.answer[0] = max(self.violation(self._evaluator.string), -1.0)

    def violation(self, string: Array) -> float:
        """Under noise, a string is feasible only if its mean is 0 or less beyond doubt."""
        if not self.noisy:
            return self._draw(string)
        # One verdict for each string: a search asks again and again, and each try is a new chance.
        if (key := string.astype(np.int8).tobytes()) not in self._verdicts:
            if len(self._verdicts) * (len(key) + _ENTRY_BYTES) > _VERDICT_BYTES:
                self._verdicts.clear()
            self._verdicts[key] = self._mean_violation(string)
        return self._verdicts[key]

    def _mean_violation(self, string: Array) -> float:
        seen = Estimate.of(self._draws(string, _FEWEST_DRAWS))
        while seen.mean <= 0 < seen.mean + seen.margin() and seen.count < _MOST_DRAWS:
            seen += Estimate.of(self._draws(string, seen.count))
        return seen.mean if seen.mean > 0 else seen.mean + seen.margin()

    def holds(self, string: Array) -> bool:
        return self.still_holds(string) if self.noisy else self.violation(string) <= 0

    def still_holds(self, string: Array) -> bool:
        """A fresh look at a string that may be reported: a search finds the few false verdicts."""
        if self.violation(string) > 0:
            return False
        if (mean := Estimate.of(self._draws(string, _MOST_DRAWS)).mean) <= 0:
            return True
        self._verdicts[string.astype(np.int8).tobytes()] = mean
        return False

    def notices_noise(self, feasible: Array) -> bool:
        """Try a feasible string again. True if that shows noise for the first time."""
        if self.noisy:
            return False
        draws = self._draws(feasible, _CHECK_DRAWS)
        self._evaluator.forget_partials()
        self.noisy = not draws.max() <= 0 or differ(draws.min(), draws.max(), np.inf)
        if self.noisy:
            # A compiled constraint too is now called from here, where it is averaged.
            self.connect()
        return self.noisy

    def _draws(self, string: Array, count: int) -> Floats:
        return np.array([self._draw(string) for _ in range(count)])

    def _draw(self, string: Array) -> float:
        self._pace.check_in()
        try:
            return self._pace.call(self._call.one, string)
        except (Exception, SystemExit) as error:
            if raised_by_handler(error):
                raise
            raise objective_failure("constraint", self._plan.objective, string, error) from error
