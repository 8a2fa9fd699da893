"""Searching the model, which costs no evaluations."""

import math

import numpy as np

from edatui.core.arrays import Bools, Floats, Ints
from edatui.core.search import Search
from edatui.models.terms import elimination
from edatui.models.terms.annealing import AnnealingState, anneal, new_annealing_state
from edatui.models.terms.factor_graph import FactorGraph, gain_of
from edatui.models.terms.ordering import least_degree_order
from edatui.numerics.dice import new_dice

#: The largest tables where a graph is not thin as a whole: to polish a string, and to cross two.
_QUICK_CELLS, _CROSSING_CELLS = 2**5, 2**8
#: The rounds of the knock-out.
_BRACKET_ROUNDS = 12
#: The careful order is made in Python, which would be slow to stop on a larger model.
_MOST_ORDERED = 30_000
#: Rounds after which larger tables, in a better order, get half of the work, if they can take
#: all but a few positions.
_QUICK_ROUNDS, _MOST_HELD = 24, 12
_FEWEST_SWEEPS, _MOST_SWEEPS = 30, 3000
#: The inverse of a temperature far below this would overflow.
_LEAST_LOSS = 1e-305


class Solver:
    """Eliminates where the graph is thin. Elsewhere it anneals, and crosses the results exactly."""

    def __init__(self, search: Search, graph: FactorGraph) -> None:
        self._search, self._dice = search, new_dice(search.rng)
        self._buckets = elimination.new_buckets(search.n, search.symbols)
        self._variable = search.alphabet > 1
        #: The best string, as steps from the reference, and what the model expects it to gain.
        self.best, self.gain = np.zeros(search.n, np.int64), 0.0
        #: Whether `best` is the model's optimum.
        self.exact = False
        #: Roughly the inner steps made so far: a clock that is the same on every machine.
        self.work = 0
        self._thin = True
        self.load(graph, self.best)

    def load(self, graph: FactorGraph, start: Ints) -> None:
        """Search this graph from now on, beginning at `start`."""
        self.graph = graph
        self.best, self.gain, self.exact = start, gain_of(self.graph, start), False
        self._annealing: AnnealingState | None = None
        self._bracket: list[Ints | None] = []
        self._rounds = 0
        self._order: Ints | None = None
        small = self._search.n + self.graph.terms.size <= _MOST_ORDERED
        self._careful_work = 0.0 if small else math.inf
        self.work += 4 * self.graph.terms.size

    def improve_within(self, free: Bools) -> None:
        """Optimise the free positions of the best string, or a thin part of them."""
        steps = self.best.copy()
        cells = self._buckets.table.size if self._thin else _QUICK_CELLS
        whole = self._eliminate(steps, free & self._variable, cells)
        self.exact = whole and bool(free.all())
        self._thin = whole or self._search.rng.random() < 1 / 8
        self._consider(steps)

    def search_on(self) -> None:
        """One more round of search."""
        self._rounds += 1
        if self._rounds == 1 or not self.graph.weights.size:
            self.improve_within(np.ones(self._search.n, np.bool_))
            return
        if self._rounds >= _QUICK_ROUNDS and self._careful_work < self.work / 2:
            self._consider(self._eliminate_carefully())
            return
        # Many short runs suit a graph on which crossing works, and a few long ones any other.
        longest = _MOST_SWEEPS if self._search.rng.random() < 1 / 8 else 2 * _FEWEST_SWEEPS
        steps = self._annealed(min(_FEWEST_SWEEPS + 2 * self._rounds, longest))
        self._eliminate(steps, self._variable, _QUICK_CELLS)
        # Strings are crossed with equals, as in a knock-out, so that the best is not all they meet.
        for height, rival in enumerate([*self._bracket, None]):
            if rival is None:
                self._bracket[height : height + 1] = [steps]
                break
            steps, self._bracket[height] = self._cross(steps, rival), None
        del self._bracket[_BRACKET_ROUNDS:]
        self._consider(self._cross(self.best, steps))

    def search_for(self, work: float) -> None:
        """One round or more, until this much work is done or the optimum is known."""
        enough = self.work + work
        while not (self.exact or self._search.stopped):
            self.search_on()
            if self.work >= enough:
                break

    def sample(self) -> Ints:
        """A local optimum of the model, unrelated to those before."""
        return self._annealed(_FEWEST_SWEEPS)

    def _consider(self, steps: Ints) -> None:
        if (gain := gain_of(self.graph, steps)) >= self.gain:
            self.best, self.gain = steps, gain

    def _cross(self, first: Ints, second: Ints) -> Ints:
        """The best string that keeps what two have in common (after Chicano and others, 2019)."""
        child = max(first, second, key=lambda steps: gain_of(self.graph, steps)).copy()
        self._eliminate(child, first != second, _CROSSING_CELLS)
        return child

    def _eliminate(self, steps: Ints, free: Bools, cells: int) -> bool:
        """Optimise `steps` in place. True if no free position had to be held."""
        buckets, nodes = self._buckets, self._buckets.nodes
        nodes[:] = (elimination.HELD, 0, -1, -1, 0, 0)
        nodes["rank"][free] = elimination.FREE
        roots = self._search.rng.permutation(np.flatnonzero(free))
        count = elimination.order_free(self.graph, nodes, roots, buckets.order)
        used = elimination.eliminate(self.graph, buckets, self._dice, steps, count, cells)
        self.work += 4 * used + 4 * self.graph.terms.size + 10_000
        return bool((nodes["rank"] == elimination.GONE).sum() == count)

    def _eliminate_carefully(self) -> Ints:
        """Solve a nearly thin graph, for random symbols at the few positions that are left out."""
        search, buckets, before = self._search, self._buckets, self.work
        if self._order is None:
            widest = int(math.log(buckets.table.size, search.symbols)) - 1
            self._order = least_degree_order(self.graph, widest, search.rng)
        order = self._order
        steps: Ints = search.rng.integers(0, search.alphabet)
        if np.count_nonzero(self._variable) - order.size > _MOST_HELD:
            self._careful_work = math.inf
        buckets.nodes[:] = (elimination.HELD, 0, -1, -1, 0, 0)
        buckets.nodes["rank"][order], buckets.order[: order.size] = np.arange(order.size), order
        work = self.graph, buckets, self._dice, steps, order.size, buckets.table.size
        self.work += 4 * elimination.eliminate(*work) + 10_000
        self.exact = not (buckets.nodes["rank"][self._variable] == elimination.HELD).any()
        self._careful_work += self.work - before
        return steps

    def _annealed(self, sweeps: int) -> Ints:
        if self._annealing is None:
            self._annealing = new_annealing_state(self.graph)
            self._hot, self._cold = self._temperature_range(self._annealing.worth)
        # A sweep tries one symbol at each position, so a larger alphabet needs more of them.
        sweeps *= self._search.symbols - 1
        temperatures = 1 / np.linspace(self._hot**-0.5, self._cold**-0.5, sweeps) ** 2
        temperatures[0] = np.inf
        self.work += anneal(
            self._search.door, self.graph, self._annealing, self._dice, temperatures
        )
        return self._annealing.steps.copy()

    def _temperature_range(self, worth: Floats) -> tuple[float, float]:
        """From what single changes cost at the reference, which is a local optimum."""
        losses = np.abs(worth[worth != 0] if worth.any() else self.graph.weights)
        typical, small = np.quantile(losses, [0.5, 0.1]).clip(_LEAST_LOSS)
        return typical / 2, max(small, typical / 8) / 6
