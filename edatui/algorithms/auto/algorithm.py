"""The default algorithm."""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto.portfolio import Portfolio
from edatui.algorithms.surrogate import Surrogate
from edatui.core.algorithm import Algorithm, Step
from edatui.core.arrays import Strings
from edatui.core.search import Search
from edatui.core.trials import Trials
from edatui.core.view import View


class Auto(Algorithm):
    """Starts a costly objective with the surrogate, and goes on to learn the objective's own terms.

    It climbs in between. Where the objective turns out to be no sum of small parts, the evaluations
    go to P3, to annealing and back to the surrogate.
    """

    name = "auto"
    reports_last_groups = True

    def propose(self, trials: Trials, count: int, rng: np.random.Generator) -> Strings:
        """Of its methods, only the surrogate can be asked."""
        return Surrogate().propose(trials, count, rng)

    def view(self, trials: Trials) -> View:
        return Surrogate().view(trials)

    def steps(self, search: Search) -> Iterator[Step]:
        portfolio = Portfolio(search)
        turns = portfolio.turns()
        while True:
            portfolio.until = search.step_end()
            next(turns)
            while search.evaluations < portfolio.until and not search.stopped:
                next(turns)
            yield portfolio.view
