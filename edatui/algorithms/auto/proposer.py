"""Searching the learned model, and trying the strings that the search finds."""

import math

import numpy as np

from edatui.algorithms.auto.incumbent import Incumbent
from edatui.algorithms.auto.learner import Learner
from edatui.core.arrays import Ints, Strings
from edatui.core.search import Search
from edatui.models.terms.factor_graph import FactorGraph, gain_of, graph_of
from edatui.models.terms.link import LARGEST_SCORE, linked
from edatui.models.terms.model import live_terms
from edatui.models.terms.solver import Solver

#: Where the model's optimum may not be the best string, so many searches of a perturbed model
#: follow it. Each costs an evaluation only if it ends at a new string.
_RUNNERS_UP = 48
#: The first perturbation, as a share of a literal's effect, unless the noise is larger; and its
#: growth after each search that found nothing new.
_LEAST_PERTURBATION, _PERTURBATION_GROWTH = 0.01, 1.1


class Proposer:
    def __init__(self, search: Search, incumbent: Incumbent, learner: Learner) -> None:
        self._search, self._incumbent, self._learner = search, incumbent, learner
        self._solver = Solver(search, self._graph())
        self._loaded = (-1, -1)
        self._tried_gain, self._tried = 0.0, {bytes(learner.reference)}
        self._runners_up, self._perturbation = 0, 0.0

    @property
    def solver(self) -> Solver:
        """Loaded with the latest model."""
        learner = self._learner
        if self._loaded != (version := (learner.fits, learner.rules.changes)):
            self._loaded, self._tried_gain = version, -math.inf
            self._solver.load(self._graph(), learner.steps_to(self._incumbent.best))
            self._doubt_optimum(self._search.noisy)
        return self._solver

    def _doubt_optimum(self, doubted: bool) -> None:
        calibration = self._learner.calibration
        self._runners_up = _RUNNERS_UP * doubted
        self._perturbation = max(calibration.noise, _LEAST_PERTURBATION * calibration.effect)

    def _graph(self, perturbation: float = 0.0) -> FactorGraph:
        """The terms, and one for each failure rule that outweighs what any position can gain."""
        search, rules = self._search, self._learner.rules
        weights, literals, sizes = live_terms(self._learner.model)
        if perturbation:
            # Single literals that have no weight get one, or ties would never be broken.
            singles = self._learner.calibration.literals
            weights = np.append(weights, search.rng.normal(0, perturbation, singles.size))
            literals, sizes = np.append(literals, singles), np.append(sizes, np.ones_like(singles))
        stakes = np.bincount(literals // search.symbols, np.abs(weights).repeat(sizes), 1)
        signs, more_literals, more_sizes = rules.terms()
        weights = np.append(weights, -2 * stakes.max() * signs)
        literals, sizes = np.append(literals, more_literals), np.append(sizes, more_sizes)
        return graph_of(search.alphabet, weights, literals, sizes)

    def sample(self) -> Strings:
        """A local optimum of the model."""
        return self._learner.string_at(self.solver.sample())

    def try_within(self, positions: Ints) -> None:
        """Try the best change of these positions, as the model is right about them."""
        solver, free = self.solver, np.zeros(self._search.n, np.bool_)
        free[positions] = True
        solver.load(solver.graph, np.where(free, solver.best, 0))
        solver.improve_within(free)
        self.try_best()

    def try_best(self) -> tuple[Ints, float] | None:
        """Evaluate the model's best string, if it should beat all before. Gives steps and score."""
        solver, learner = self.solver, self._learner
        state = learner.model.state
        if state["noise"]:
            held = gain_of(solver.graph, learner.steps_to(self._incumbent.best))
        else:
            held = linked(learner.calibration.link, self._incumbent.score) - state["base"]
        if not solver.gain > max(held, self._tried_gain) + state["rounding"]:
            return None
        self._tried_gain, steps = solver.gain, solver.best
        score = self._try(steps)
        failed = not abs(score) < LARGEST_SCORE
        self._doubt_optimum(self._search.noisy or (failed and not learner.rules.explain(steps)))
        return steps, score

    @property
    def has_runners_up(self) -> bool:
        """Whether noise, or a failure by chance, leaves strings near the optimum to be tried."""
        return self._runners_up > 0

    def try_runner_up(self, work: float) -> None:
        self._runners_up -= 1
        solver = self.solver
        graph, best, exact = solver.graph, solver.best, solver.exact
        solver.load(self._graph(self._perturbation), best)
        solver.search_for(work)
        if bytes(self._learner.string_at(solver.best)) in self._tried:
            self._perturbation *= _PERTURBATION_GROWTH
        else:
            self._try(solver.best)
        solver.load(graph, best)
        solver.exact = exact

    def _try(self, steps: Ints) -> float:
        string = self._learner.string_at(steps)
        self._tried.add(bytes(string))
        score: float = self._search.evaluate(string)
        self._incumbent.offer(string, score)
        return score
