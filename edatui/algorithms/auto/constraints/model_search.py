"""The search of a model of terms under the constraint, and what any such model offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from edatui.algorithms.auto.constraints.feasible_walk import Moves, Walk
from edatui.algorithms.auto.method import Structure
from edatui.core.arrays import Floats, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS
from edatui.models.feasible.separable import best_by_parts
from edatui.models.terms.factor_graph import FactorGraph

#: The share by which a running sum of gains may have drifted.
_DRIFT = 1e-9


class SearchedModel(ABC):
    #: It deserves all evaluations until it has `spent` so many.
    leading: int

    def __init__(self, moves: Moves) -> None:
        self._moves, self._search, self._incumbent = moves, moves.search, moves.shared.incumbent
        #: The walk on the model, and what it expected of the last string that was tried.
        self._good, self._expected = Walk(moves, self._incumbent.best), 0.0
        self._searching: Iterator[None] | None = None
        #: Whether it foretold all of the latest strings, and whether it can learn no more.
        self.exact = self.finished = False
        self.spent = 0

    @abstractmethod
    def round(self) -> Iterator[None]:
        """Evaluate more strings, learn from them, and try the model's best string."""

    @abstractmethod
    def structure(self) -> Structure | None: ...

    @abstractmethod
    def _try(self, string: Strings) -> None:
        """Evaluate a string that the model expects to be the best."""

    def search_on(self) -> bool:
        """One turn of the search. False if nothing is left to search for."""
        if self._searching:
            next(self._searching)
            if self.exact:
                self._try_best()
        return bool(self._searching)

    def _load(self, graph: FactorGraph) -> None:
        self._good = Walk(self._moves, self._incumbent.best, graph)
        self._expected, self._searching = self._good.best[1], self._good.search()
        if (budget := self._moves.budget) and graph.weights.size:
            string = best_by_parts(graph, budget)
            if string is not None and not budget.violation(string):
                self._good.move_to(string)

    def _search_for(self, work: float) -> Iterator[None]:
        enough = self._moves.work + work
        while self._moves.work < enough and self.search_on():
            yield
        self._try_best()

    def _evaluate(self, strings: Strings) -> Floats:
        scores: Floats = self._search.evaluate(strings)
        # Under noise the best of a batch is mostly luck, and each offer costs a race.
        if not self._search.noisy:
            self._incumbent.offer(strings[scores.argmax()], scores.max())
        if ((scores > VALUELESS) & (scores < FEASIBLE_FLOOR)).any():
            # The constraint is more than the budget that was read.
            self._moves.budget, self.exact = None, False
        return scores

    def _try_best(self) -> None:
        string, expected = self._good.best
        if expected > self._expected + _DRIFT * abs(expected):
            self._expected = expected
            self._try(string)
