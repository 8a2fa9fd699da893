"""What a figure draws at its exact place, where a screen has to round to a cell or a dot."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from edatui.core.arrays import Array, Floats

#: The outermost braille dots lie this far inside their cells, across and down. Axes end there.
_INSET = 0.25, 0.125

Kind = Literal["curve", "rule", "area", "dots", "bullets"]


class Mark(NamedTuple):
    kind: Kind
    #: A row for each, across and down, in cells from the figure's corner.
    points: Floats
    colour: int


class Label(NamedTuple):
    #: Where the corner of its first cell would be.
    x: float
    y: float
    text: str
    colour: int


@dataclass(frozen=True)
class Exact:
    """One rectangle of a figure. Places are shares of its width, and of its height from below."""

    width: int
    height: int
    #: Nothing is drawn in this colour, so that it can hide a stretch.
    background: int
    left: int = 0
    top: int = 0
    marks: list[Mark] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def part(self, x: int, y: int, width: int, height: int) -> Self:
        return replace(self, left=self.left + x, top=self.top + y, width=width, height=height)

    def places(self, across: ArrayLike, up: ArrayLike) -> Floats:
        x = self.left + _INSET[0] + np.clip(across, 0, 1) * (self.width - 2 * _INSET[0])
        y = self.top + _INSET[1] + (1 - np.clip(up, 0, 1)) * (self.height - 2 * _INSET[1])
        return np.column_stack(np.broadcast_arrays(x, y))

    def add(self, kind: Kind, points: ArrayLike, colour: int) -> None:
        if colour != self.background:
            self.marks.append(Mark(kind, np.asarray(points, float), int(colour)))

    def _colours_at(self, across: Floats, colours: ArrayLike) -> Array:
        """`colours` is one, or one to a column of cells."""
        columns = (across * self.width).astype(int).clip(0, self.width - 1)
        return np.broadcast_to(colours, self.width).take(columns)

    def _stretches(self, ups: Floats, colours: ArrayLike) -> list[tuple[list[Floats], int]]:
        """Of each row's places: those of one colour with no NaN, up to the start of the next."""
        across = np.linspace(0, 1, ups.shape[1])
        inks = np.where(np.isnan(ups).any(0), -1, self._colours_at(across, colours))
        found = []
        for run in np.split(np.arange(len(inks)), np.flatnonzero(np.diff(inks)) + 1):
            if (ink := int(inks[run[0]])) >= 0:
                span = slice(run[0] - (run[0] > 0 and inks[run[0] - 1] >= 0), run[-1] + 1)
                found.append(([self.places(across[span], up[span]) for up in ups], ink))
        return found

    def curve(self, up: Floats, colours: ArrayLike) -> None:
        """Through heights that are evenly spaced from edge to edge."""
        for (points,), colour in self._stretches(up[None], colours):
            self.add("curve", points, colour)

    def band(self, ends: Floats, colours: ArrayLike) -> None:
        """Between two rows of such heights."""
        for (low, high), colour in self._stretches(ends, colours):
            self.add("area", np.concatenate([low, high[::-1]]), colour)

    def scatter(self, kind: Kind, across: Floats, up: Floats, colours: ArrayLike) -> None:
        inks, points = self._colours_at(across, colours), self.places(across, up)
        for ink in np.unique(inks).tolist():
            self.add(kind, points[inks == ink], ink)

    def label_above(self, across: float, up: float, text: str, colour: int) -> None:
        x, y = self.places(across, up)[0]
        self.labels.append(Label(x - len(text) / 2, y - 1.1, text, colour))

    def tick_at_left(self, up: float, text: str, colour: int, rule: int) -> None:
        """Its axis runs through the middle of the cells left of this rectangle."""
        y = self.places(0, up)[0, 1]
        self.add("rule", [(self.left - 0.9, y), (self.left - 0.4, y)], rule)
        self.labels.append(Label(self.left - 1 - len(text), y - 0.5, text, colour))

    def tick_below(self, across: float, text: str, colour: int, rule: int) -> None:
        """Its axis runs through the middle of the line below this rectangle."""
        x, y = self.places(across, 0)[0, 0], self.top + self.height
        self.add("rule", [(x, y + 0.5), (x, y + 0.9)], rule)
        self.labels.append(Label(x - len(text) / 2, y + 1, text, colour))
