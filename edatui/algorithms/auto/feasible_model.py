"""A regression on feasible strings, and the search of it under the constraint."""

from collections.abc import Generator, Iterator

import numpy as np

from edatui.algorithms.auto.feasible_walk import Moves, Walk
from edatui.algorithms.auto.method import Structure
from edatui.algorithms.auto.model_search import SearchedModel
from edatui.algorithms.auto.regression_method import SHOWN_MARGIN
from edatui.core.arrays import Floats, Strings
from edatui.models.feasible.equalities import best_within_equations
from edatui.models.regression.model import TermRegression
from edatui.models.terms.factor_graph import graph_of
from edatui.models.terms.link import LARGEST_SCORE

#: It leads for this many strings, and so many for each single change: a linear fit is then exact.
FEASIBLE_LEADING_STRINGS, FEASIBLE_LEADING_SWEEPS = 32, 2
#: A round adds this share to the strings, and at least this many, since each one ends in a fit.
FEASIBLE_ROUND_GROWTH, FEASIBLE_LEAST_ROUND = 0.12, 16
#: Rounds of search for new terms in each fit, which goes on from the last.
FEASIBLE_FIT_ROUNDS = 3
#: Beyond this many strings a fit takes seconds.
FEASIBLE_MOST_STRINGS = 6000
#: The work of finding each string, and again of searching the model: half a millisecond where the
#: strings are trials. Less will do under a budget, for a compiled objective, or once it is exact.
FEASIBLE_STRING_WORK, FEASIBLE_CHEAP_STRING_WORK = 5000, 1000
#: It is exact if it foretells a round to this share of the scores' range: single precision will do.
FEASIBLE_EXACT = 1e-4
#: A string is a surprise if the model misses it by this many times the median. It is likely to hold
#: a rare term, which this many strings near it can pick out: this share of a sweep away.
SURPRISE_ERROR, STRINGS_PER_SURPRISE, SURPRISE_SWEEPS = 4.0, 8, 0.1
#: The shares of a round that are near surprises, and good by the fit. The rest are random, as all
#: are until they could determine a linear model, since they do so soonest.
NEAR_SURPRISE_SHARE, FEASIBLE_GOOD_SHARE = 0.4, 0.3
#: A good string is drawn while up to this share of the losing moves pass.
FEASIBLE_WARMEST = 0.2


class FeasibleModel(SearchedModel):
    def __init__(self, moves: Moves) -> None:
        super().__init__(moves)
        search = self._search
        self.leading = FEASIBLE_LEADING_STRINGS + FEASIBLE_LEADING_SWEEPS * moves.sweep
        self._regression = TermRegression(search.alphabet)
        self._strings = self._surprises = search.initial[:0]
        self._scores = np.zeros(0)
        if search.trials is not None:
            latest = slice(-FEASIBLE_MOST_STRINGS // 2, None)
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
        return FEASIBLE_CHEAP_STRING_WORK if cheap else FEASIBLE_STRING_WORK

    def round(self) -> Iterator[None]:
        search, before = self._search, self._search.evaluations
        count = max(int(FEASIBLE_ROUND_GROWTH * len(self._scores)), FEASIBLE_LEAST_ROUND)
        strings = yield from self._draw(count + -count % search.width)
        was_exact, errors = self.exact, self._errors(strings)
        self.spent += len(strings)
        usable = errors < LARGEST_SCORE
        is_stuck = search.evaluations == before or not usable.any()
        self.finished = is_stuck or max(len(self._scores), self.spent) >= FEASIBLE_MOST_STRINGS
        yield
        if is_stuck:
            return
        strings, errors = strings[usable], errors[usable]
        self.exact, order = bool(errors.max() < self._rounding), np.argsort(-errors, kind="stable")
        surprising = errors[order] > SURPRISE_ERROR * np.median(errors) + self._rounding
        self._surprises = strings[order[surprising]]
        if not (was_exact and self.exact):
            self._fitted = len(self._scores)
            # Before the single weights are known, a search finds mostly false terms.
            rounds = FEASIBLE_FIT_ROUNDS * self._is_determined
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
            groups, edges = self._regression.structure(SHOWN_MARGIN)
            self._structure = Structure(groups, edges, {"terms": self._regression.term_count})
        return self._structure

    @property
    def _is_determined(self) -> bool:
        """Whether the last fit had strings enough for a weight for each single change."""
        return self.exact or self._fitted > self._moves.sweep + FEASIBLE_LEAST_ROUND

    @property
    def _rounding(self) -> float:
        return FEASIBLE_EXACT * float(np.ptp(self._scores))

    def _draw(self, count: int) -> Generator[None, None, Strings]:
        strings, near, good = np.empty((count, self._search.n), np.int8), 0, 0
        if self._is_determined and not self.exact:
            near = int(NEAR_SURPRISE_SHARE * count)
            near = min(near, STRINGS_PER_SURPRISE * len(self._surprises))
            good = int(FEASIBLE_GOOD_SHARE * count)
        for row in range(count):
            walk, sweeps, passing = self._random, 1.0, 0.0
            if row < near:
                walk = Walk(self._moves, self._surprises[row // STRINGS_PER_SURPRISE])
                sweeps = SURPRISE_SWEEPS
            elif row < near + good:
                walk, passing = self._good, FEASIBLE_WARMEST * self._search.rng.random()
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
