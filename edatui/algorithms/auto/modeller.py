"""The cycle of learning the model, searching it, and trying what the search found."""

import math
from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto.incumbent import Incumbent
from edatui.algorithms.auto.learner import Learner, Unsuited
from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.search import Search
from edatui.models.terms.factor_graph import FactorGraph, graph_of
from edatui.models.terms.model import live_terms
from edatui.models.terms.solver import Solver
from edatui.models.terms.structure import structure_of

#: The shares of positions that the random paths change, in turn.
_PATH_DENSITIES = (0.5, 0.7, 0.5, 0.9, 0.5, 0.3)
#: Paths in a row that teach nothing, after which the model is worth a long search.
_SETTLED = 4
#: Search work for each evaluation: while the model changes, and once it has settled.
_WORK_WHILE_LEARNING, _WORK_ONCE_SETTLED = 300, 10_000
#: Where this share of pairs interact, the model is not sparse.
DENSE = 0.25
#: With no more literals than this, a few climbs are likely to beat any model.
_FEW_LITERALS = 24
#: Terms of this many literals or more are large.
_LARGE_ORDER = 6
#: Its evaluations for each one of the other methods: where nearly all sets of positions interact;
#: with many large terms, early and late in a run; and with small terms, early and late.
_HOPELESS_SHARE, _LARGE_TERM_SHARES, _SMALL_TERM_SHARES = 0.03, (0.1, 0.5), (0.12, 3.0)


class Modeller:
    """Owns a learner and a solver. The reference is the best string when it is made."""

    def __init__(self, search: Search, incumbent: Incumbent, singles: Floats) -> None:
        self._search, self._incumbent = search, incumbent
        self.learner = Learner(search, incumbent.best, incumbent.score)
        self._solver: Solver | None = None
        self._moves = self._cycle(singles)
        self._literals = int((search.alphabet - 1).sum())
        self._pairs = self._literals**2 / 2
        self._loaded_fits = self._proposed_at = self._improved_at = 0
        self._singles_cost = self._first_path_cost = self._paths = self.quiet = 0
        self._tried_gain = 0.0
        self.phase, self.begun, self.unsuited = "learning terms", False, False
        #: The evaluations that it has made.
        self.spent = 0

    @property
    def settled(self) -> bool:
        return self.quiet >= _SETTLED

    @property
    def promising(self) -> bool:
        """Whether it deserves all evaluations for now."""
        if self.unsuited:
            return False
        if self.settled:
            return self._may_search()
        if not self.begun:
            return self._literals > _FEW_LITERALS
        if self._literals <= _FEW_LITERALS or self.learner.density >= DENSE:
            return False
        if self._large_terms > 4 + self._literals / 32:
            return self.spent <= min(self._pairs / 2, 12 * self._literals)
        if self.spent > self._pairs * max(self._literals / 100, 0.5):
            return False
        # A term for an evaluation is as cheap as can be, so only the rest counts. Most terms are
        # pairs or larger, so that the cost grows at least with the square of the first path,
        # unless guesses have run far ahead of that.
        terms = self.learner.model.orders[2:].sum()
        done = max(self.learner.cleared / self._search.n, 0.3 + terms / (8 * self._literals))
        done = 1 if self._first_path_cost else min(done, 1)
        cost = (self.spent - terms - self._singles_cost) / done**2
        return bool(cost <= self._pairs / 2)

    def share(self, evaluations: int) -> float:
        """The evaluations that it deserves for each of the other methods', after so many."""
        orders = self.learner.model.orders
        if self.unsuited:
            return 0.0
        if self.settled:
            return 1 / (8 + self.quiet)
        if self.learner.density > 0.5 and orders[3:].sum() > orders[2] / 2:
            return _HOPELESS_SHARE
        if self._large_terms > 2 * self._literals:
            return _LARGE_TERM_SHARES[evaluations >= 400 * self._literals]
        # P3 gets the time in which it tends to solve an easy problem. A harder one needs the model.
        return _SMALL_TERM_SHARES[evaluations >= max(1.8 * self._pairs, 64 * self._literals)]

    @property
    def _large_terms(self) -> int:
        """Many of these mean that P3 is slow too, or else that they will never end."""
        return int(self.learner.model.orders[_LARGE_ORDER:].sum())

    def structure(self) -> tuple[list[Ints], Ints]:
        """The groups and edges of the terms that the probes support."""
        return structure_of(self.learner.model, self.learner.supported_terms())

    def sample(self) -> Strings | None:
        """A good string by the model, if that has seen all positions."""
        if not (self._first_path_cost and self.learner.model.orders[2:].any()):
            return None
        return self.learner.string_at(self._loaded_solver().sample())

    def advance(self) -> None:
        before = self._search.evaluations
        try:
            next(self._moves, None)
        except Unsuited:
            self.unsuited = not self._search.stopped
        self.spent += self._search.evaluations - before

    def _cycle(self, singles: Floats) -> Iterator[None]:
        search, learner = self._search, self.learner
        yield from learner.begin(singles)
        self.begun = True
        yield
        self._singles_cost = self.spent
        # All but one position: else a lucky last probe could end a run with the model unfinished.
        steps = self._random_steps(1.0)
        steps[search.rng.integers(search.n)] = 0
        learner.set_path(steps)
        for _ in learner.learn_path():
            yield
            if self.spent > 1.5 * self._proposed_at + 4 * self._literals:
                self._propose_within(learner.cleared_positions)
                yield
        self._first_path_cost = max(self.spent, 1)
        while True:
            fits = learner.fits
            if proposal := self._propose():
                yield
                learner.set_path(*proposal)
            else:
                learner.set_path(
                    self._random_steps(_PATH_DENSITIES[self._paths % len(_PATH_DENSITIES)])
                )
                self._paths += 1
            self.phase = "checking the model" if self.quiet else "learning terms"
            for _ in learner.learn_path():
                self.quiet, self.phase = 0, "learning terms"
                yield
            self.quiet += learner.fits == fits
            # Ever more rarely, since looking through all terms costs more than a path.
            if self.quiet > _SETTLED and self.quiet.bit_count() == 1:
                yield from learner.test_unsupported()
                if learner.fits != fits:
                    self.quiet = 0
            if not self.settled:
                self._improved_at = search.evaluations
            yield

    def _random_steps(self, density: float) -> Ints:
        search = self._search
        steps = 1 + search.rng.integers(0, np.maximum(search.alphabet - 1, 1))
        return np.where((search.rng.random(search.n) < density) & (search.alphabet > 1), steps, 0)

    def _loaded_solver(self) -> Solver:
        learner = self.learner
        self._solver = self._solver or Solver(self._search, self._graph())
        if self._loaded_fits != learner.fits:
            self._loaded_fits = learner.fits
            self._solver.load(self._graph(), learner.steps_to(self._incumbent.best))
            self._tried_gain = -math.inf
        return self._solver

    def _graph(self) -> FactorGraph:
        return graph_of(self._search.alphabet, *live_terms(self.learner.model))

    def _may_search(self) -> bool:
        """Search time grows ever more slowly with evaluations, once it stops paying."""
        solver = self._solver
        earned = math.cbrt(self._improved_at**2 * self._search.evaluations)
        return bool(solver and not solver.exact and solver.work < _WORK_ONCE_SETTLED * earned)

    def _propose_within(self, positions: Ints) -> None:
        """Use the part of the model that the first path has shown so far."""
        solver, free = self._loaded_solver(), np.zeros(self._search.n, np.bool_)
        free[positions] = True
        solver.load(solver.graph, np.where(free, solver.best, 0))
        solver.improve_within(free)
        self._try(solver)

    def _propose(self) -> tuple[Ints, float] | None:
        solver = self._loaded_solver()
        if self.settled:
            if self._may_search():
                solver.search_on()
        else:
            solver.search_for(_WORK_WHILE_LEARNING * (self.spent - self._proposed_at))
        self.phase = "searching the model"
        return self._try(solver)

    def _try(self, solver: Solver) -> tuple[Ints, float] | None:
        """Evaluate the model's best string, if it should beat all that were seen."""
        state, self._proposed_at = self.learner.model.state, self.spent
        needed = max(self._incumbent.score - state["base"], self._tried_gain) + state["rounding"]
        if solver.gain <= needed:
            return None
        self._tried_gain = solver.gain
        string = self.learner.string_at(solver.best)
        score = self._search.evaluate(string)
        if self._incumbent.offer(string, score):
            self._improved_at = self._search.evaluations
        return solver.best, score
