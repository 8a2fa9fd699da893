"""Under a limit on cost, terms are learned by probes, as if there were no constraint.

From the cheapest string, any part of a feasible string's changes is feasible too. So the learner's
bisections stay within the limit.
"""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.algorithms.auto.constraints.feasible_walk import Moves
from edatui.algorithms.auto.constraints.model_search import SearchedModel
from edatui.algorithms.auto.method import Structure
from edatui.algorithms.auto.terms.calibration import Calibration, Unsuited
from edatui.algorithms.auto.terms.learner import Learner
from edatui.core.arrays import Floats, Strings
from edatui.models.feasible.budget import Budget
from edatui.models.terms.factor_graph import graph_of
from edatui.models.terms.model import live_terms
from edatui.models.terms.structure import structure_of


class BudgetTerms(SearchedModel):
    def __init__(self, moves: Moves, budget: Budget, scores: Floats) -> None:
        """`scores` are those of the cheapest string with each symbol at each position."""
        super().__init__(moves)
        search, self._budget = self._search, budget
        self.leading = tuning.BUDGET_LEADING_SWEEPS * moves.sweep
        symbols = (budget.cheapest[:, None] + np.arange(search.symbols)) % search.alphabet[:, None]
        singles = np.take_along_axis(scores, symbols, axis=1)
        self._calibration = Calibration(search, budget.cheapest, singles[0, 0], singles)
        self._learner: Learner | None = None
        #: The model's best strings with their scores, which are its next paths.
        self._tried: list[tuple[Strings, float]] = []
        self._paths = self._taught_at = 0

    def round(self) -> Iterator[None]:
        search, spent, fits = self._search, self.spent, self._learner and self._learner.fits
        try:
            before = search.evaluations
            for _ in self._learn():
                self.spent += max(search.evaluations - before, 1)
                yield
                before = search.evaluations
        except Unsuited:
            self._learner = None
        learner = self._learner
        if not learner or search.noisy or self._moves.budget is not self._budget:
            self._learner, self.exact, self.finished = None, False, True
            return
        sweep, quiet = self._moves.sweep, self._paths - self._taught_at
        self.exact = quiet >= max(
            tuning.BUDGET_QUIET_SWEEPS * sweep, tuning.BUDGET_QUIET_GROWTH * self._taught_at
        )
        self.finished = self.spent >= tuning.BUDGET_MOST_SWEEPS * sweep
        # A linear model has been solved as a knapsack.
        if learner.fits != fits and learner.model.orders[2:].any():
            weights, literals, sizes = live_terms(learner.model)
            positions, steps = np.divmod(literals, search.symbols)
            symbols = (learner.reference[positions] + steps) % search.alphabet[positions]
            self._load(graph_of(search.alphabet, weights, literals - steps + symbols, sizes))
        yield from self._search_for(
            tuning.BUDGET_SEARCH_WORK * (self.spent - spent) * (not self.exact)
        )

    def structure(self) -> Structure | None:
        if not (learner := self._learner):
            return None
        groups, edges = structure_of(learner.model, learner.shown_terms())
        return Structure(groups, edges, {"terms": learner.term_count})

    def _learn(self) -> Iterator[None]:
        search = self._search
        if not self._learner:
            yield from self._calibration.measure()
            if self._calibration.density >= tuning.BUDGET_DENSE:
                raise Unsuited
            self._learner = Learner(search, self._calibration)
            yield from self._learner.begin()
        learner, count = (
            self._learner,
            max(tuning.BUDGET_ROUND_GROWTH * self._paths, tuning.BUDGET_LEAST_PATHS),
        )
        for _ in range(0, int(count), search.width):
            strings = np.array([self._random_full() for _ in range(search.width)])
            paths = [*self._tried, *zip(strings, self._evaluate(strings).tolist(), strict=True)]
            self._tried = []
            for string, score in paths:
                fits, self._paths = learner.fits, self._paths + 1
                yield from learner.learn_path(learner.steps_to(string), score)
                self._taught_at = self._paths if learner.fits > fits else self._taught_at
            yield

    def _random_full(self) -> Strings:
        """Random changes, as many as fit. Cheap ones often come first, to make more of them."""
        search, cheapest = self._search, self._budget.cheapest
        steps = 1 + search.rng.integers(0, np.maximum(search.alphabet - 1, 1))
        changed = ((cheapest + steps) % search.alphabet).astype(np.int8)
        costs = self._budget.costs[np.arange(search.n), changed]
        order = np.argsort(search.rng.random(search.n) * costs ** search.rng.random())
        taken = order[costs[order].cumsum() <= self._budget.most]
        cheapest[taken] = changed[taken]
        return cheapest

    def _try(self, string: Strings) -> None:
        self._tried.append((string.copy(), self._evaluate(string[None])[0]))
