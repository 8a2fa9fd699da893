"""How the user has chosen to look at a run. All panels share it."""

from dataclasses import dataclass

from edatui.core.arrays import Ints

_FEWEST_IN_VIEW = 8


@dataclass
class ViewSettings:
    log_values: bool = False
    log_evaluations: bool = False
    #: The position that is being inspected.
    position: int | None = None
    #: Each step halves the number of positions in view.
    zoom: int = 0
    #: Whether positions are sorted so that the problem's true parts stand together.
    by_part: bool = False
    #: Counts the presses of the key that picks another view of the linkage.
    linkage_view: int = 0
    #: Counts the presses and clicks that pick the Model panel's next table.
    model_table: int = 0
    #: The id of the trial that is selected.
    trial: int | None = None
    #: Whether what lies ahead of the cursor is left out, as in a lesson, and not just faded.
    hide_ahead: bool = False

    def window(self, n: int, centre: int) -> range:
        """The columns in view, of `n`."""
        span = max(n >> self.zoom, 1)
        start = min(max(centre - span // 2, 0), n - span)
        return range(start, start + span)

    def inspect(self, order: Ints, steps: int) -> None:
        """Move along the positions, which stand in this order."""
        column = self.column(order)
        self.position = int(order[0 if column is None else (column + steps) % len(order)])

    def column(self, order: Ints) -> int | None:
        """Where the inspected position stands."""
        found = order == self.position if self.position is not None else order[:0]
        return int(found.argmax()) if found.any() else None

    def magnify(self, n: int, steps: int) -> None:
        self.zoom = min(max(self.zoom + steps, 0), (n // _FEWEST_IN_VIEW // 2).bit_length())
