"""The surrogate behind the interface of a method."""

import math

import numpy as np

from edatui.algorithms.auto.method import Method, Shared
from edatui.algorithms.auto.surrogate_method import SurrogateMethod
from edatui.core.door import FEASIBLE_FLOOR
from edatui.core.search import Search
from edatui.core.view import View

#: Its evaluations for each of P3's, while it wants any.
SURROGATE_SHARE = 1.2


class SurrogateAdapter(Method):
    name = "surrogate"
    needs_incumbent = False

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        inner, trials = SurrogateMethod.of(self.search), self.search.trials
        assert inner is not None and trials is not None
        self._inner, self._trials, self._opening = inner, trials, True
        shared.chances_of_keeping = inner.chances_of_keeping

    @classmethod
    def applies(cls, search: Search) -> bool:
        return SurrogateMethod.of(search) is not None

    def leads(self) -> bool:
        self._opening = self._opening and self._inner.leads
        return self._opening

    def share(self) -> float:
        # A term model that explains all values leaves it nothing to learn.
        if self.search.noisy or self.shared.explained:
            return 0.0
        self._inner.wake()
        return SURROGATE_SHARE * self._inner.wants_turns

    def advance(self) -> None:
        first = len(self._trials)
        self._inner.advance()
        self.shared.surrogate_spent = self._inner.spent
        scores = self._trials.scores
        for row in () if self.search.noisy else range(first, len(scores)):
            if FEASIBLE_FLOOR < 2 * float(scores[row]) < -FEASIBLE_FLOOR:
                self.incumbent.offer(self._trials.strings[row], float(scores[row]))

    def hand_over(self) -> None:
        search = self.search
        # The initial strings are among the trials.
        search.initial = self._inner.best_strings()
        for string in np.array(search.initial[:1]):
            self.incumbent.offer(string, math.inf if search.noisy else search.evaluate(string))

    def notice_noise(self) -> None:
        self._opening = True

    def view(self) -> View | None:
        return self._inner.view() if self.shared.active is self else None
