"""A regression on feasible strings, and the search of it under the constraint."""

from collections.abc import Generator, Iterator

import numpy as np

from edatui.algorithms.auto.feasible_walk import Moves, Walk, cycles
from edatui.algorithms.auto.knapsack_sweep import LARGEST_SCORE
from edatui.core.arrays import Floats, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS
from edatui.models.feasible.equalities import best_within_equations
from edatui.models.regression.model import TermRegression
from edatui.models.terms.factor_graph import graph_of

#: A round adds this share to the strings, and at least this many, since each one ends in a fit.
ROUND_GROWTH, LEAST_ROUND = 0.12, 16
#: Rounds of search for new terms in each fit, which goes on from the last.
FIT_ROUNDS = 3
#: Beyond this many strings a fit takes seconds.
MOST_STRINGS = 6000
#: The work of finding each string, and again of searching the model: a millisecond or two where the
#: strings are trials, and less where the objective is compiled.
TRIAL_EFFORT, COMPILED_EFFORT = 10_000, 1000
#: A model that has just proved exact is searched as if for this many strings.
EXACT_SEARCH = 500
#: It is exact if it foretells a round to this share of the scores' range: single precision will do.
EXACT = 1e-4
#: A string is a surprise if the model misses it by this many times the median. It is likely to hold
#: a rare term, which this many strings near it can pick out: this share of a sweep away.
SURPRISE, STRINGS_PER_SURPRISE, NEAR_SWEEPS = 4.0, 8, 0.1
#: Once there are interactions, the shares of a round that are near surprises, and good by the fit.
#: The rest are random, as all are before, since those determine a linear model soonest.
NEAR_SHARE, GOOD_SHARE = 0.4, 0.3
#: A good string is drawn while up to this share of the losing moves pass.
WARMEST = 0.2


class FeasibleModel:
    def __init__(self, moves: Moves) -> None:
        self._moves, self._search = moves, moves.search
        search, self._incumbent = moves.search, moves.shared.incumbent
        self._regression = TermRegression(search.alphabet)
        self._strings = self._surprises = search.initial[:0]
        self._scores = np.zeros(0)
        self._effort = COMPILED_EFFORT if search.trials is None else TRIAL_EFFORT
        if search.trials is not None:
            latest = slice(-MOST_STRINGS // 2, None)
            strings, scores = search.trials.strings[latest], search.trials.scores[latest]
            feasible = search.violations(strings) == 0
            self._add(strings[feasible], scores[feasible])
        #: One walk is free, and one is on the model.
        self._random = self._good = Walk(moves, self._incumbent.best)
        self._searching: Iterator[None] = iter(())
        #: What the model expected of the last string that it proposed.
        self._expected = 0.0
        self.exact = False
        #: The strings that it has drawn.
        self.drawn = 0

    @property
    def full(self) -> bool:
        return max(len(self._scores), self.drawn) >= MOST_STRINGS

    def round(self) -> Iterator[None]:
        """Evaluate more strings, fit the model, and try its best string."""
        count = max(int(ROUND_GROWTH * len(self._scores)), LEAST_ROUND, self._search.width)
        strings = yield from self._draw(count)
        expected, was_exact = self._regression.predict(strings), self.exact
        errors = np.abs(self._evaluate(strings) - expected)
        self.drawn += count
        yield
        if not (usable := errors < LARGEST_SCORE).any():
            return
        strings, errors = strings[usable], errors[usable]
        rounding = EXACT * np.ptp(self._scores)
        self.exact, order = bool(errors.max() < rounding), np.argsort(-errors, kind="stable")
        self._surprises = strings[order[errors[order] > SURPRISE * np.median(errors) + rounding]]
        if not (was_exact and self.exact):
            self._regression.fit(self._strings, self._scores, FIT_ROUNDS)
            self._searching = self._search_model()
        enough = self._moves.work + self._effort * (count + EXACT_SEARCH * (self.exact > was_exact))
        for _ in self._searching:
            yield
            if self._moves.work > enough:
                self._try_best()
                return

    def _draw(self, count: int) -> Generator[None, None, Strings]:
        strings, near, good = np.empty((count, self._search.n), np.int8), 0, 0
        if self._regression.scopes():
            near = min(int(NEAR_SHARE * count), STRINGS_PER_SURPRISE * len(self._surprises))
            good = int(GOOD_SHARE * count)
        for row in range(count):
            walk, sweeps, passing = self._random, 1.0, 0.0
            if row < near:
                walk = Walk(self._moves, self._surprises[row // STRINGS_PER_SURPRISE])
                sweeps = NEAR_SWEEPS
            elif row < near + good:
                walk, passing = self._good, WARMEST * self._search.rng.random()
            yield from walk.wander(sweeps, passing, self._effort)
            strings[row] = walk.string
        return strings

    def _search_model(self) -> Iterator[None]:
        """Ends only if it has solved the model."""
        search = self._search
        graph = graph_of(search.alphabet, *self._regression.terms())
        self._good = Walk(self._moves, self._incumbent.best, graph)
        self._expected = self._good.best[1]
        if self.exact and not self._regression.scopes():
            gains = np.zeros((search.n, search.symbols))
            gains[graph.positions, graph.steps] = graph.weights
            string = best_within_equations(gains, search.alphabet, self._strings)
            if string is not None and not search.violations(string[None])[0]:
                self._evaluate(string[None])
                return
        for sweeps in cycles():
            yield from self._good.cool(sweeps)
            if self.exact:
                self._try_best()

    def _try_best(self) -> None:
        string, expected = self._good.best
        if expected > self._expected:
            self._expected = expected
            self._evaluate(string[None])

    def _evaluate(self, strings: Strings) -> Floats:
        scores: Floats = self._search.evaluate(strings)
        self._incumbent.offer(strings[scores.argmax()], scores.max())
        if ((scores > VALUELESS) & (scores < FEASIBLE_FLOOR)).any():
            # The constraint is more than the budget that was read, so the search must begin anew.
            self._moves.budget, self.exact = None, False
        self._add(strings, scores)
        return scores

    def _add(self, strings: Strings, scores: Floats) -> None:
        usable = np.abs(scores) < LARGEST_SCORE
        self._strings = np.concatenate([self._strings, strings[usable]])
        self._scores = np.append(self._scores, scores[usable])
