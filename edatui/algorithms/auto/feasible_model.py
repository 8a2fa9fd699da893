"""A regression on feasible strings, and the search of it under the constraint."""

from collections.abc import Generator, Iterator

import numpy as np

from edatui.algorithms.auto.feasible_walk import Moves, Walk
from edatui.algorithms.auto.knapsack_sweep import LARGEST_SCORE
from edatui.algorithms.auto.method import Structure
from edatui.algorithms.auto.regression_method import SHOWN_MARGIN
from edatui.core.arrays import Floats, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS
from edatui.models.feasible.equalities import best_within_equations
from edatui.models.regression.model import TermRegression
from edatui.models.terms.factor_graph import graph_of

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
#: The share by which a running sum of gains may have drifted.
_DRIFT = 1e-9


class FeasibleModel:
    def __init__(self, moves: Moves) -> None:
        self._moves, self._search = moves, moves.search
        search, self._incumbent = moves.search, moves.shared.incumbent
        self._regression = TermRegression(search.alphabet)
        self._strings = self._surprises = search.initial[:0]
        self._scores = np.zeros(0)
        if search.trials is not None:
            latest = slice(-FEASIBLE_MOST_STRINGS // 2, None)
            strings, scores = search.trials.strings[latest], search.trials.scores[latest]
            feasible = search.violations(strings) == 0
            self._add(strings[feasible], scores[feasible])
        #: One walk is free, and one is on the model.
        self._random = self._good = Walk(moves, self._incumbent.best)
        self._searching: Iterator[bool] = iter(())
        #: What the model expected of the last string that it proposed.
        self._expected = 0.0
        #: Whether it foretold all of the latest strings, and whether it can learn no more.
        self.exact = self.finished = False
        #: The strings that it has drawn, and those of its last fit.
        self.drawn = self._fitted = 0
        self._structure: Structure | None = None

    @property
    def _string_work(self) -> float:
        cheap = self._search.trials is None or self._moves.budget or self.exact
        return FEASIBLE_CHEAP_STRING_WORK if cheap else FEASIBLE_STRING_WORK

    def round(self) -> Iterator[None]:
        """Evaluate more strings, fit the model, and try its best string."""
        search, before = self._search, self._search.evaluations
        count = max(int(FEASIBLE_ROUND_GROWTH * len(self._scores)), FEASIBLE_LEAST_ROUND)
        strings = yield from self._draw(count + -count % search.width)
        was_exact, errors = self.exact, self._errors(strings)
        self.drawn += len(strings)
        usable = errors < LARGEST_SCORE
        is_stuck = search.evaluations == before or not usable.any()
        self.finished = is_stuck or max(len(self._scores), self.drawn) >= FEASIBLE_MOST_STRINGS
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
            self._regression.fit(self._strings, self._scores, rounds)
            self._searching, self._structure = self._search_model(), None
        enough = self._moves.work + self._string_work * count
        while self._moves.work < enough and self.search_on():
            yield
        self._try_best()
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

    def search_on(self) -> bool:
        """One turn of the search of the model. False once that is solved."""
        return next(self._searching, False)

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

    def _search_model(self) -> Iterator[bool]:
        search = self._search
        graph = graph_of(search.alphabet, *self._regression.terms())
        self._good = Walk(self._moves, self._incumbent.best, graph)
        self._expected = self._good.best[1]
        if self.exact and not self._regression.scopes():
            if (budget := self._moves.budget) and budget.least <= 0:
                # It has been solved as a knapsack.
                return
            gains = np.zeros((search.n, search.symbols))
            gains[graph.positions, graph.steps] = graph.weights
            string = best_within_equations(gains, search.alphabet, self._strings)
            if string is not None and not search.violations(string[None])[0]:
                self._try(string)
                return
        for _ in self._good.search():
            yield True
            if self.exact:
                self._try_best()

    def _try_best(self) -> None:
        string, expected = self._good.best
        if expected > self._expected + _DRIFT * abs(expected):
            self._expected = expected
            self._try(string)

    def _try(self, string: Strings) -> None:
        """A model that has missed a rare term is most likely to be wrong about its best string."""
        if self._search.noisy:
            self._incumbent.offer(string, float(self._regression.predict(string[None])[0]))
        elif self._errors(string[None])[0] > self._rounding:
            self.exact, self._surprises = False, np.vstack([string, self._surprises])

    def _errors(self, strings: Strings) -> Floats:
        """Evaluate the strings. Gives by how much the model missed each."""
        scores: Floats = self._search.evaluate(strings)
        # Under noise the best of a round is mostly luck, and each offer costs a race.
        if not self._search.noisy:
            self._incumbent.offer(strings[scores.argmax()], scores.max())
        if ((scores > VALUELESS) & (scores < FEASIBLE_FLOOR)).any():
            # The constraint is more than the budget that was read.
            self._moves.budget = None
        self._add(strings, scores)
        return np.asarray(np.abs(scores - self._regression.predict(strings)))

    def _add(self, strings: Strings, scores: Floats) -> None:
        usable = np.abs(scores) < LARGEST_SCORE
        self._strings = np.concatenate([self._strings, strings[usable]])
        self._scores = np.append(self._scores, scores[usable])
