"""The parameter-less population pyramid."""

from collections.abc import Iterator

from edatui.algorithms.initial import take_initial
from edatui.algorithms.pyramid import Pyramid
from edatui.core.algorithm import Algorithm, Step
from edatui.core.arrays import Ints
from edatui.core.search import Search
from edatui.numerics.mixing import step_end


class P3(Algorithm):
    """Hill-climbs a random string, then mixes it with each level of a pyramid of populations.

    Goldman and Punch (2014), "Parameter-less population pyramid". Each level has its own linkage
    tree, and a string that a level improves joins the next one.
    """

    name = "p3"
    pairwise = True
    sequential = True

    def memory_needed(self, alphabet: Ints) -> float:
        return Pyramid.memory_needed(alphabet)

    def steps(self, search: Search) -> Iterator[Step]:
        pyramid = Pyramid(search.door, search.alphabet, search.rng)
        pyramid.start_from(*take_initial(search))
        while True:
            pyramid.run(step_end(search))
            yield pyramid.view
