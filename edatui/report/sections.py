"""A report's parts, which the terminal and the page each lay out in their own way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    """With no `header`, the first column names the rows."""

    rows: list[list[str]]
    header: list[str] = field(default_factory=list)
    #: The columns that hold numbers.
    numeric: tuple[int, ...] = ()
    #: For each row, a share from 0 to 1 to draw.
    bars: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    #: By which the page knows what to plot in it.
    key: str
    title: str
    #: Paragraphs and tables, in order.
    parts: list[str | Table]
