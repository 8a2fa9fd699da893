"""The loop for an algorithm that is a function of the trials."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial

import numpy as np

from edatui.core.algorithm import Algorithm, Step
from edatui.core.arrays import Strings
from edatui.core.search import Search
from edatui.core.trials import Trials
from edatui.core.view import View


class Proposer(Algorithm):
    """An algorithm that can be asked for strings. A subclass supplies `propose` and `view`."""

    reads_trials = True

    @abstractmethod
    def propose(self, trials: Trials, count: int, rng: np.random.Generator) -> Strings:
        """`count` strings to evaluate next, one to a row; fewer only if no more are worth it."""

    @abstractmethod
    def view(self, trials: Trials) -> View:
        """What it has learned from the trials. Draws nothing, and changes nothing of the run."""

    def steps(self, search: Search) -> Iterator[Step]:
        trials = search.trials
        assert trials is not None, "the engine keeps trials for an algorithm that reads them"
        more = True
        while more:
            more = search.evaluate_proposals(lambda count: self.propose(trials, count, search.rng))
            yield partial(self.view, trials)
