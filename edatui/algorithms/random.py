"""Random search."""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.proposals import new_strings
from edatui.core.algorithm import Algorithm, Step
from edatui.core.arrays import Strings
from edatui.core.search import Search
from edatui.core.trials import Trials
from edatui.core.view import View
from edatui.numerics.frequencies import uniform_frequencies


class RandomSearch(Algorithm):
    """Uniform random strings: the floor that any other method should beat."""

    name = "random"

    def steps(self, search: Search) -> Iterator[Step]:
        uniform = uniform_frequencies(search.alphabet)
        while True:
            count = max(search.step_end() - search.evaluations, 16)
            strings = search.random_strings(count)
            search.evaluate(strings)
            yield View(uniform, population=strings)

    def propose(self, trials: Trials, count: int, rng: np.random.Generator) -> Strings:
        return new_strings(trials, count, rng)

    def view(self, trials: Trials) -> View:
        return View(uniform_frequencies(trials.layout.alphabet))
