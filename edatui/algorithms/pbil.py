"""Population-based incremental learning (Baluja, 1994)."""

from pydantic import Field

from edatui.algorithms.initial import table_toward
from edatui.algorithms.umda import Umda
from edatui.core.arrays import Floats, Strings
from edatui.core.search import Search
from edatui.models.base import Selected
from edatui.models.marginals import Marginals
from edatui.selection.truncation import Truncation

_SETTLED = 0.999


class Pbil(Umda):
    """Moves each position's probabilities part of the way toward its selected marginal."""

    name = "pbil"
    default_selection = Truncation(fraction=0.1)

    rate: float = Field(0.1, gt=0, le=1, description="The share of the way that one step goes")

    def first_model(self, search: Search, selected: Strings) -> Marginals:
        # One small step from the uniform table would lose nearly all that they say.
        return Marginals(table_toward(selected, search))

    def estimate(self, selected: Selected) -> Floats:
        return (1 - self.rate) * _table(selected) + self.rate * selected.marginals()

    def has_converged(self, selected: Selected) -> bool:
        # The table remembers, so equal strings alone may be chance.
        return super().has_converged(selected) and _table(selected).max(axis=1).min() > _SETTLED

    def patience(self, search: Search, size: int) -> float:
        return super().patience(search, size) + 2 / self.rate


def _table(selected: Selected) -> Floats:
    assert isinstance(selected.previous, Marginals)
    return selected.previous.table
