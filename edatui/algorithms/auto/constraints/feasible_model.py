"""A regression on feasible strings, and the search of it under the constraint."""

from collections.abc import Generator, Iterator

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.algorithms.auto.constraints.feasible_walk import Moves, Walk
from edatui.algorithms.auto.constraints.model_search import SearchedModel
from edatui.algorithms.auto.method import Structure
from edatui.core.arrays import Floats, Strings
from edatui.models.feasible.equalities import best_within_equations
from edatui.models.terms.factor_graph import graph_of
from edatui.models.terms.link import LARGEST_SCORE


class FeasibleModel(SearchedModel):
    def __init__(self, moves: Moves) -> None:
        # Here, since scipy is slow to load and most runs never need it.
        from edatui.models.regression.model import TermRegression

        super().__init__(moves)
        search = self._search
        self.leading = (
            tuning.FEASIBLE_LEADING_STRINGS + tuning.FEASIBLE_LEADING_SWEEPS * moves.sweep
        )
        self._regression = TermRegression(search.alphabet)
        self._strings = self._surprises = search.initial[:0]
        self._scores = np.zeros(0)
        if search.trials is not None:
            latest = slice(-tuning.FEASIBLE_MOST_STRINGS // 2, None)
            strings, scores = search.trials.strings[latest], search.trials.scores[latest]
            feasible = search.violations(strings) == 0
            self._add(strings[feasible], scores[feasible])
        self._random = Walk(moves, self._incumbent.best)
        #: The strings of its last fit.
        self._fitted = 0
        self._structure: Structure | None = None

    @property
    def _string_work(self) -> float:
        cheap = self._search.trials is None or self._moves.budget or self.exact
        return tuning.FEASIBLE_CHEAP_STRING_WORK if cheap else tuning.FEASIBLE_STRING_WORK

    def round(self) -> Iterator[None]:
        search, before = self._search, self._search.evaluations
        count = max(
            int(tuning.FEASIBLE_ROUND_GROWTH * len(self._scores)), tuning.FEASIBLE_LEAST_ROUND
        )
        strings = yield from self._draw(count + -count % search.width)
        was_exact, errors = self.exact, self._errors(strings)
        self.spent += len(strings)
        usable = errors < LARGEST_SCORE
        is_stuck = search.evaluations == before or not usable.any()
        self.finished = (
            is_stuck or max(len(self._scores), self.spent) >= tuning.FEASIBLE_MOST_STRINGS
        )
        yield
        if is_stuck:
            return
        strings, errors = strings[usable], errors[usable]
        self.exact, order = bool(errors.max() < self._rounding), np.argsort(-errors, kind="stable")
        surprising = errors[order] > tuning.SURPRISE_ERROR * np.median(errors) + self._rounding
        self._surprises = strings[order[surprising]]
        if not (was_exact and self.exact):
            self._fitted = len(self._scores)
            # Before the single weights are known, a search finds mostly false terms.
            rounds = tuning.FEASIBLE_FIT_ROUNDS * self._is_determined
            self._regression.fit(
                self._strings, self._scores, rounds, stopped=lambda: search.stopped
            )
            self._structure = None
            self._begin_search()
        yield from self._search_for(self._string_work * count)
        if search.noisy and self._is_determined:
            search.favourite = self._good.best[0].copy()

    def structure(self) -> Structure | None:
        if self._is_determined and not self._structure:
            # Feasible strings are so alike that false terms stand in well for those still missing.
            noise = tuning.EXPLAINING_ERROR * self._incumbent.noise
            explains = self.exact or self._regression.error < noise
            groups, edges = self._regression.structure(tuning.SHOWN_MARGIN if explains else np.inf)
            self._structure = Structure(groups, edges, {"terms": self._regression.term_count})
        return self._structure

    @property
    def _is_determined(self) -> bool:
        """Whether the last fit had strings enough for a weight for each single change."""
        return self.exact or self._fitted > self._moves.sweep + tuning.FEASIBLE_LEAST_ROUND

    @property
    def _rounding(self) -> float:
        return tuning.FEASIBLE_EXACT * float(np.ptp(self._scores))

    def _draw(self, count: int) -> Generator[None, None, Strings]:
        strings, near, good = np.empty((count, self._search.n), np.int8), 0, 0
        if self._is_determined and not self.exact:
            near = int(tuning.NEAR_SURPRISE_SHARE * count)
            near = min(near, tuning.STRINGS_PER_SURPRISE * len(self._surprises))
            good = int(tuning.FEASIBLE_GOOD_SHARE * count)
        for row in range(count):
            walk, sweeps, passing = self._random, 1.0, 0.0
            if row < near:
                walk = Walk(self._moves, self._surprises[row // tuning.STRINGS_PER_SURPRISE])
                sweeps = tuning.SURPRISE_SWEEPS
            elif row < near + good:
                walk, passing = self._good, tuning.FEASIBLE_WARMEST * self._search.rng.random()
            walk.wander(sweeps, passing, self._string_work)
            strings[row] = walk.string
            yield
        return strings

    def _begin_search(self) -> None:
        search, budget = self._search, self._moves.budget
        self._load(graph := graph_of(search.alphabet, *self._regression.terms()))
        if not self.exact or self._regression.scopes():
            return
        if budget and budget.least <= 0:
            # It has been solved as a knapsack.
            self._searching = None
            return
        gains = np.zeros((search.n, search.symbols))
        gains[graph.positions, graph.steps] = graph.weights
        string = best_within_equations(gains, search.alphabet, self._strings)
        if string is not None and not search.violations(string[None])[0]:
            self._searching = None
            self._try(string)

    def _try(self, string: Strings) -> None:
        """A model that has missed a rare term is most likely to be wrong about its best string."""
        if self._search.noisy:
            self._incumbent.offer(string, float(self._regression.predict(string[None])[0]))
        elif self._errors(string[None])[0] > self._rounding:
            self.exact, self._surprises = False, np.vstack([string, self._surprises])

    def _errors(self, strings: Strings) -> Floats:
        """Evaluate the strings. Gives by how much the model missed each."""
        scores = self._evaluate(strings)
        self._add(strings, scores)
        return np.asarray(np.abs(scores - self._regression.predict(strings)))

    def _add(self, strings: Strings, scores: Floats) -> None:
        usable = np.abs(scores) < LARGEST_SCORE
        self._strings = np.concatenate([self._strings, strings[usable]])
        self._scores = np.append(self._scores, scores[usable])
