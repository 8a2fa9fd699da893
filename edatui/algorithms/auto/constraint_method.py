"""The method for a constraint that binds: it learns that for free, and searches within it."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import numpy as np

from edatui.algorithms.auto.feasible_walk import Moves, Walk, cycles
from edatui.algorithms.auto.knapsack_sweep import solve_as_knapsack
from edatui.algorithms.auto.method import Method, Shared
from edatui.core.search import Search
from edatui.models.feasible.budget import neighbour_violations, read_budget

if TYPE_CHECKING:
    from edatui.algorithms.auto.feasible_model import FeasibleModel

#: Random strings that show whether the constraint binds away from the best string too.
RANDOM_STRINGS = 32
#: It is tight where it bears on this share of the positions, since probes for terms then fail.
TIGHT = 0.1
#: A budget that the best string is not up against is tight if it forbids this share of all strings.
FORBIDDEN = 0.25
#: Sweeps of single changes that descend on the violation, before chains of repairs are tried.
DESCENT_SWEEPS = 20
#: Its work is limited, since a free search could go on for ever. It may always do this much, a few
#: seconds, or this many calls for each pair of changes if that is less, which teach all there is.
FIRST_WORK, CALLS_PER_PAIR = 3e7, 200
#: It may go on to this many times the work that its last record took.
WORK_AFTER_RECORD = 3.0
#: Each evaluation of the run adds this much: a fraction of a millisecond for a trial, and for a
#: compiled objective about the time that the other methods take for it.
WORK_PER_TRIAL, WORK_PER_EVALUATION = 3000, 5
#: The regression is left out above this many single changes, for time: with trials, and without.
MOST_MODELLED, MOST_MODELLED_COMPILED = 2000, 512
#: It leads for this many strings, and so many for each single change: a linear fit is then exact.
LEADING_STRINGS, LEADING_SWEEPS = 32, 2
#: Its strings for each evaluation of annealing. That is the quicker on a compiled objective.
MODEL_SHARE = 4
#: Its evaluations for each of P3's: under a constraint that binds loosely, and tightly.
LOOSE_SHARE, TIGHT_SHARE = 0.25, 4.0


class ConstraintMethod(Method):
    name = "constraint"

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._moves, self._turns = Moves(shared), self._search_within()
        #: It leads from this evaluation count on.
        self._leads_from: float = 0
        self._share = self._work_at_record = 0.0

    @classmethod
    def applies(cls, search: Search) -> bool:
        return search.constrained

    def leads(self) -> bool:
        return self.search.evaluations >= self._leads_from and self._may_work()

    def share(self) -> float:
        return self._share * self._may_work()

    def _may_work(self) -> bool:
        search, moves = self.search, self._moves
        first = min(FIRST_WORK, CALLS_PER_PAIR * moves.sweep**2 * moves.asking_work)
        rate = WORK_PER_EVALUATION if search.trials is None else WORK_PER_TRIAL
        earned = max(first, WORK_AFTER_RECORD * self._work_at_record) + rate * search.evaluations
        return moves.work < earned

    def advance(self) -> None:
        records = self.incumbent.records
        next(self._turns)
        if self.incumbent.records > records:
            self._work_at_record = self._moves.work

    def _search_within(self) -> Iterator[None]:
        search, moves, annealing = self.search, self._moves, self._anneal()
        while not (yield from self._is_tight()):
            # The best string may yet come up against the constraint.
            self._leads_from = 2 * search.evaluations + moves.sweep
            yield
            while search.evaluations < self._leads_from:
                yield next(annealing)
        self.shared.tight, self._share = True, TIGHT_SHARE
        if moves.budget and moves.budget.least <= 0 and not search.noisy:
            self.phase = "solving a knapsack"
            yield from solve_as_knapsack(search, self.incumbent, moves.budget)
        model = self._new_model()
        leading = LEADING_STRINGS + LEADING_SWEEPS * moves.sweep
        while model and not model.exact and model.drawn < leading:
            yield from self._take_round(model)
        self._leads_from, annealing, annealed = np.inf, self._anneal(), 0
        model = None if search.trials is None else model
        while True:
            yield
            if model and not model.full and model.drawn < leading + MODEL_SHARE * annealed:
                yield from self._take_round(model)
            else:
                before = search.evaluations
                next(annealing)
                annealed += max(search.evaluations - before, 1)

    def _new_model(self) -> "FeasibleModel | None":
        most = MOST_MODELLED_COMPILED if self.search.trials is None else MOST_MODELLED
        if self._moves.sweep > most:
            return None
        # Loading scipy takes longer than many a run.
        from edatui.algorithms.auto.feasible_model import FeasibleModel

        return FeasibleModel(self._moves)

    def _take_round(self, model: "FeasibleModel") -> Iterator[None]:
        self.phase = "modelling within the constraint"
        yield from model.round()
        self.shared.explained = model.exact

    def _is_tight(self) -> Generator[None, None, bool]:
        """Read the constraint, if that is ever broken, and make the best string feasible."""
        search, moves, self.phase = self.search, self._moves, "learning the constraint"
        strings = np.vstack([self.incumbent.best, search.random_strings(RANDOM_STRINGS)])
        forbidden, near = search.violations(strings) > 0, neighbour_violations(search, strings[0])
        if not self._share and (forbidden.any() or (near > 0).any()):
            position, symbol = np.unravel_index(np.nanargmax(near), near.shape)
            strings[0, position] = symbol
            self._share = LOOSE_SHARE
            moves.budget = read_budget(search, strings[search.violations(strings).argmax()])
        if forbidden[0]:
            yield from self._reach_feasible()
            near = neighbour_violations(search, self.incumbent.best)
        bearing = (near > 0).any(axis=1)
        if moves.budget and (bearing.any() or forbidden.mean() >= FORBIDDEN):
            bearing = (np.isfinite(moves.budget.costs) & (moves.budget.costs > 0)).any(axis=1)
        return bool(bearing.mean() >= TIGHT)

    def _reach_feasible(self) -> Iterator[None]:
        """Starts from the best string, or from one of a single symbol if that is nearer."""
        search, incumbent, moves = self.search, self.incumbent, self._moves
        self.phase = "seeking a feasible string"
        constant = np.minimum(np.arange(search.symbols)[:, None], search.alphabet - 1)
        starts = np.vstack([incumbent.best, constant]).astype(np.int8)
        walk = Walk(moves, starts[search.violations(starts).argmin()])
        descent, least = DESCENT_SWEEPS * moves.sweep, np.inf
        while search.violations(incumbent.best[None])[0]:
            if walk.violation < least or not walk.violation:
                least = walk.violation
                incumbent.offer(walk.string, search.evaluate(walk.string))
                if not least and search.violations(walk.string[None])[0]:
                    # The constraint is more than the budget that was read.
                    moves.budget, least = None, np.inf
            if descent:
                descent = walk.turn(descent, repairs=False)
            else:
                walk.turn(moves.sweep)
            yield

    def _anneal(self) -> Iterator[None]:
        """Cycles on the objective itself, each from the best string and longer than the last."""
        incumbent = self.incumbent
        for sweeps in cycles():
            walk = Walk(self._moves, incumbent.best, score=incumbent.score)
            offered = incumbent.score
            for _ in walk.cool(sweeps):
                self.phase = "annealing within the constraint"
                if walk.best[1] > offered:
                    incumbent.offer(*walk.best)
                    offered = walk.best[1]
                yield
