"""A report's parts, which the terminal and the page each lay out in their own way."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class Bar(NamedTuple):
    """Lengths from 0 to 1. A page also draws the range from `low` to `high`, if there is one."""

    length: float
    low: float = 0.0
    high: float = 0.0


@dataclass(frozen=True)
class Table:
    """With no `header`, the first column names the rows."""

    rows: list[list[str]]
    header: list[str] = field(default_factory=list)
    #: The columns that hold numbers.
    numeric: tuple[int, ...] = ()
    #: One for each row, or none.
    bars: list[Bar] = field(default_factory=list)
    #: If given, a page shows only these words until they are clicked.
    folded: str = ""


#: Paragraphs and tables, in order.
Parts = Iterator[str | Table]


@dataclass(frozen=True)
class Section:
    #: By which the page knows where it goes, and what to plot in it.
    key: str
    title: str
    parts: list[str | Table]
