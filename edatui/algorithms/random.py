"""Random search."""

from collections.abc import Iterator

import numpy as np

from edatui.core.algorithm import Algorithm, Step
from edatui.core.search import Search
from edatui.core.view import View


class RandomSearch(Algorithm):
    """Uniform random strings: the floor that any other method should beat."""

    name = "random"

    def steps(self, search: Search) -> Iterator[Step]:
        sizes = search.alphabet[:, None]
        uniform = (np.arange(search.symbols) < sizes) / sizes
        while True:
            count = max(search.step_end() - search.evaluations, 16)
            strings = search.random_strings(count)
            search.evaluate(strings)
            yield View(uniform, population=strings)
