"""Hill climbing with restarts."""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.initial import best_apart, take_initial
from edatui.core.algorithm import Algorithm, Step
from edatui.core.search import Search
from edatui.core.view import View
from edatui.numerics.climbing import Climber
from edatui.numerics.counting import bit_planes, marginals
from edatui.numerics.dice import new_dice
from edatui.numerics.mixing import step_end

#: How many of the best local optima the view shows.
SHOWN = 32
#: Starting strings are drawn this many symbols at a time, so that short climbs stay in the kernel.
_BATCH_SYMBOLS = 2**15
#: Of many initial strings, only the best are likely to be better starts than random ones.
_CLIMBED_STARTS = 16


class HillClimb(Algorithm):
    """Keeps any single change that improves, and restarts when none does: the baseline to beat."""

    name = "hillclimb"
    sequential = True

    def steps(self, search: Search) -> Iterator[Step]:
        climber = Climber(search.door, new_dice(search.rng), search.alphabet)
        optima, scores, climbs = climber.strings, climber.scores, 0
        climber.begin(*best_apart(*take_initial(search), _CLIMBED_STARTS))

        def best_so_far() -> tuple[np.ndarray, np.ndarray]:
            begun = climber.finished + 1
            values = np.concatenate([scores, climber.scores[:begun]])
            ranking = np.argsort(-values, kind="stable")[:SHOWN]
            return np.concatenate([optima, climber.strings[:begun]])[ranking], values[ranking]

        def view() -> View:
            strings = best_so_far()[0]
            return View(
                marginals(bit_planes(strings, search.alphabet)),
                source="best local optima",
                population=strings,
                restarts=climbs + climber.finished,
            )

        while True:
            until = step_end(search)
            while climber.climb(until):
                (optima, scores), climbs = best_so_far(), climbs + climber.finished
                climber.begin(search.random_strings(max(_BATCH_SYMBOLS // search.n, 1)))
            yield view
