"""The knapsack behind the interface of a method."""

from collections.abc import Iterator

from edatui.algorithms.auto.knapsack_constraint import solve_as_knapsack
from edatui.algorithms.auto.method import Method, Shared


class KnapsackAdapter(Method):
    name = "knapsack"
    phase = "learning the constraint"

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._turns, self._done = self._solve(), False

    def leads(self) -> bool:
        return self.shared.infeasible is not None and not (self._done or self.search.noisy)

    def advance(self) -> None:
        next(self._turns, None)

    def _solve(self) -> Iterator[None]:
        assert self.shared.infeasible is not None
        yield from solve_as_knapsack(self.search, self.incumbent, self.shared.infeasible)
        self._done = True
