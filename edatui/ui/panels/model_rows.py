"""What the Model panel's tables share: the names of patterns, and rows of numbers with bars."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from edatui.core.arrays import Ints
from edatui.core.explanation import UNUSED
from edatui.session.records import Frame
from edatui.ui.canvas import GLYPH, Canvas
from edatui.ui.track import Track

#: A position with its symbol.
Entry = tuple[int, int]

#: A note is left out unless the table keeps this many lines.
_LEAST_TABLE = 9
_LONGEST_BAR, _SHORTEST_LABEL = 24, 12


@dataclass(frozen=True)
class Subject:
    """What the tables are drawn for."""

    track: Track
    frame: Frame
    inspected: int | None
    fallback: int
    #: The only step of merges to show.
    step: int | None

    @property
    def position(self) -> int:
        return self.fallback if self.is_free else self.inspected or 0

    @property
    def is_free(self) -> bool:
        return self.inspected is None or self.inspected >= self.track.header.n

    def name(self, position: int) -> str:
        track = self.track
        name = track.name_of(position) if track.letters is None else str(position)
        return f"x{name}" if name.isdigit() else name

    def value(self, position: int, symbol: int) -> str:
        letters = self.track.letters
        return letters[symbol] if letters else self.track.symbol_name(position, symbol)

    def values(self, entries: Sequence[tuple[int, int | None]]) -> str:
        """As 101*0, with * for any symbol; or with spaces, if values may be longer."""
        track = self.track
        tight = track.letters or (track.symbols <= 10 and not track.has_variables)
        return ("" if tight else " ").join(
            "*" if s is None else self.value(p, s) for p, s in entries
        )

    def pattern(self, entries: Sequence[Entry]) -> str:
        """Of bare positions, in the short form [3 7 9]=101."""
        if len(entries) < 3 or self.track.labels:
            return self.equations(entries)
        return f"[{' '.join(str(position) for position, _ in entries)}]={self.values(entries)}"

    def equations(self, entries: Iterable[Entry]) -> str:
        return " ".join(f"{self.name(p)}={self.value(p, s)}" for p, s in entries)


def entries_of(positions: Ints, symbols: Ints) -> list[Entry]:
    pairs = zip(positions.tolist(), symbols.tolist(), strict=True)
    return [(position, symbol) for position, symbol in pairs if position != UNUSED]


class Cell(NamedTuple):
    text: str
    colour: int | None = None
    #: The share of its full length that a bar after the text takes.
    bar: float | None = None


class Row(NamedTuple):
    label: str
    cells: Sequence[Cell] = ()
    colour: int | None = None


def probability(value: float) -> str:
    return f"{value:.3f}" if value >= 0.0005 or value <= 0 else f"{value:.0e}"


def room_for_rows(canvas: Canvas) -> int:
    """Below the title and the headings."""
    return max(canvas.height - 2, 1)


def draw_with_note(canvas: Canvas, draw: Callable[[Canvas], None], note: str) -> None:
    """The note follows the drawing, if that keeps enough room."""
    lines = wrap(note, max(canvas.width, 1))
    if (left := canvas.height - len(lines)) < _LEAST_TABLE:
        lines, left = [], canvas.height
    draw(canvas.part(height=left))
    used = np.flatnonzero((canvas.cells[GLYPH] != ord(" ")).any(axis=1)).max(initial=0)
    for y, line in enumerate(lines, min(int(used) + 2, left)):
        canvas.text(0, y, line, canvas.palette.muted)


def draw_rows(canvas: Canvas, title: str, headings: Sequence[str], rows: list[Row]) -> None:
    """Bars take the width that labels and numbers leave. The first heading is the labels'."""
    palette, room = canvas.palette, room_for_rows(canvas)
    canvas.text(0, 0, title, bold=True)
    if len(rows) > room > 1:
        rows = [*rows[: room - 1], Row(f"… {len(rows) - room + 1:,} more", (), palette.muted)]
    columns = list(zip(*(row.cells for row in rows if row.cells), strict=True))
    digits = [max(len(cell.text) for cell in column) for column in columns]
    barred = [any(cell.bar is not None for cell in column) for column in columns]
    widths = [max(d, cell_len(h)) + 2 for d, h in zip(digits, headings[1:], strict=False)]
    label = max(cell_len(text) for text in [headings[0], *(r.label for r in rows if r.cells)])
    label = min(label, max(canvas.width - sum(widths), _SHORTEST_LABEL))
    spare = max(canvas.width - label - sum(widths), 0) // max(sum(barred), 1)
    # All bars have one scale, so the column with the least room sets it.
    rooms = [w - d - 3 for w, d, has in zip(widths, digits, barred, strict=True) if has]
    bar = max(min(min(rooms, default=0) + spare, _LONGEST_BAR), 0)
    canvas.part(width=label).text(0, 1, headings[0], palette.muted)
    for y, row in enumerate(rows, 2):
        (canvas.part(width=label) if row.cells else canvas).text(0, y, row.label, row.colour)
    x, lines = label + 2, [y for y, row in enumerate(rows, 2) if row.cells]
    for index, column in enumerate(columns):
        heading, width = headings[index + 1], widths[index] - 2
        if x + digits[index] > canvas.width:
            break
        own = digits[index] if barred[index] else width
        canvas.text(x, 1, heading.rjust(own), palette.muted)
        for y, cell in zip(lines, column, strict=True):
            end = canvas.text(x, y, cell.text.rjust(own), cell.colour)
            if cell.bar:
                ink = palette.text if palette.plain else cell.colour
                canvas.text(end + 1, y, _bar(cell.bar * bar), ink)
        x += max(width, own + 1 + bar if barred[index] else 0) + 2


def _bar(cells: float) -> str:
    whole, eighths = divmod(round(cells * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
