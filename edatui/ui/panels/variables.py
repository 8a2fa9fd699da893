"""Drawings that name a space's variables and their values."""

from contextlib import suppress

from numpy.typing import ArrayLike
from rich.cells import cell_len, chop_cells

from edatui.core.arrays import Array, Ints
from edatui.ui.canvas import Canvas
from edatui.ui.panel import Scene
from edatui.ui.track import Track

_GAP = 2
# A longer name or value is cut short.
_NAME_CELLS, _VALUE_CELLS = 28, 16
# The least room for a position's history.
_HISTORY_CELLS = 4
_SHARE_CELLS = len(" 100% ")
# Sessions keep three digits of a probability.
_ROUNDING = 2e-3
#: A wide variable's range is narrowed by its next digit once it is this likely.
_DECIDED = 0.9


def draw_config(canvas: Canvas, texts: dict[str, str], changed: list[str]) -> int:
    """Each name=value, as running text. Returns the number of lines used.

    If some must be left out, those that changed come first.
    """
    palette = canvas.palette
    if canvas.width < 2 or not canvas.height:
        return 0
    cells = canvas.width * canvas.height
    items = {name: (f"{name}={text}" if name else text)[:cells] for name, text in texts.items()}
    places = _flow(items, canvas.width, canvas.height)
    if len(places) < len(items):
        items = {name: items[name] for name in [*changed, *items] if name in items}
        places = _flow(items, canvas.width, canvas.height, len(f"+{len(items):,} more") + _GAP)
    y, mark = 0, palette.faded(palette.good, 0.3)
    for name, (x, top) in places.items():
        for y, line in enumerate(chop_cells(items[name], canvas.width), top):
            label = line[: len(name) + 1] if y == top and name else ""
            middle = canvas.text(x, y, label, palette.text if name in changed else palette.muted)
            end = canvas.text(middle, y, line[len(label) :], bold=True)
            if name in changed:
                canvas.part(x, y, end - x, 1).tint(mark)
    if len(places) < len(items):
        y = canvas.height - 1
        canvas.flush_right(y, (f"+{len(items) - len(places):,} more", palette.muted))
    return min(y + 1, canvas.height)


def _flow(
    items: dict[str, str], width: int, height: int, kept: int = 0
) -> dict[str, tuple[int, int]]:
    """Where each item starts, for as many as fit; `kept` cells stay free at the very end."""
    places: dict[str, tuple[int, int]] = {}
    x = y = 0
    for name, item in items.items():
        if x and x + cell_len(item) > width:
            x, y = 0, y + 1
        lines, end = divmod(x + cell_len(item) - 1, width)
        if places and (y + lines, end) >= (height - 1, width - kept):
            break
        places[name] = x, y
        x, y = end + 1 + _GAP, y + lines
    return places


def are_even(shares: Array, symbols: ArrayLike) -> bool:
    """Whether no symbol is favoured, in one row of probabilities or in any of several."""
    return bool((shares.max(-1) * symbols < 1 + _ROUNDING).all())


def elided(name: str, cells: int) -> str:
    """Cut in the middle, since names often start alike."""
    if len(name) <= cells or cells < 5:
        return name
    return f"{name[: cells // 2]}…{name[-((cells - 1) // 2) :]}"


def _likeliest_value(track: Track, position: int, table: Array) -> tuple[str, float]:
    """With its probability. A wide variable has a range, which narrows as it is decided."""
    symbols = [int(table[position].argmax())]
    share = float(table[position].max())
    if not (track.space and position in track.wide):
        return track.symbol_name(position, symbols[0]), share
    for digit in track.wide[position][1:]:
        # A frame has no joint probabilities, but the product is close if one factor is near 1.
        if share < _DECIDED or share * table[digit].max() <= 0.5:
            break
        symbols.append(int(table[digit].argmax()))
        share *= float(table[digit].max())
    return track.space.labels.values_name(position, symbols), share


def _fitted(value: str, cells: int) -> str:
    """A range that is too long loses digits, and not its upper end."""
    if len(value) > cells and ".." in value:
        with suppress(ValueError):
            return "..".join(f"{float(end):.2g}" for end in value.split(".."))
    return value


class PositionRows:
    """A row for each variable, in columns: its name, its likeliest value, and its history."""

    def __init__(self, canvas: Canvas, scene: Scene, positions: Ints) -> None:
        self._canvas, self._scene, track = canvas, scene, scene.track
        names = max(cell_len(track.variable_at(position)) for position in positions.tolist())
        values = max(map(track.value_width, positions.tolist()))
        self._value_cells = min(values, _VALUE_CELLS)
        rest = 1 + self._value_cells + _SHARE_CELLS + _HISTORY_CELLS + _GAP
        self._height = max(canvas.height, 1)
        # Names are cut to half at most, to fit another column.
        most = max((canvas.width + _GAP) // (min(names, _NAME_CELLS // 2) + rest), 1)
        across = min(-(-len(positions) // self._height), most)
        self._width = (canvas.width + _GAP) // across
        self._name_cells = max(min(names, _NAME_CELLS, self._width - rest), 1)
        self.history_cells = max(self._width - self._name_cells - rest + _HISTORY_CELLS, 1)
        room = across * self._height
        if len(positions) > room:
            room = max(room - 1, 1)
        else:
            self._height = -(-len(positions) // across)
        inspected = scene.settings.column(positions) or 0
        start = max(min(inspected - room // 2, len(positions) - room), 0)
        self.positions = positions[start : start + room]
        self._left_out = len(positions) - len(self.positions)

    def position_at(self, x: int, y: int) -> int | None:
        index = x // max(self._width, 1) * self._height + y
        is_row = x >= 0 and 0 <= y < self._height and index < len(self.positions)
        return int(self.positions[index]) if is_row else None

    def _row(self, index: int) -> Canvas:
        column, y = divmod(index, self._height)
        return self._canvas.part(column * self._width, y, self._width - _GAP, 1)

    def draw(self, histories: Ints) -> None:
        """`histories` has the colours for each row, oldest first."""
        scene, palette = self._scene, self._canvas.palette
        for index, position in enumerate(self.positions.tolist()):
            row, shares = self._row(index), scene.frame.probabilities[position]
            value, share = _likeliest_value(scene.track, position, scene.frame.probabilities)
            inspected = position == scene.settings.position
            # A name also has the room that its position's values never need.
            cells = self._name_cells + max(self._value_cells - scene.track.value_width(position), 0)
            name = elided(scene.track.variable_at(position), cells)
            colour = palette.accent if inspected else palette.muted
            row.part(width=cells).text(0, 0, name, colour, bold=inspected)
            row = row.part(self._name_cells + 1)
            is_open = are_even(shares, scene.track.header.alphabet[position]) and share < 1
            value = "?" if is_open else _fitted(value, self._value_cells)
            start = max(self._value_cells - cell_len(value), 0)
            row.part(width=self._value_cells).text(start, 0, value, bold=True)
            if not is_open:
                row.text(self._value_cells, 0, f"{share:5.0%}", palette.muted)
            row.part(self._value_cells + _SHARE_CELLS).pixels(histories[index, None])
        if self._left_out:
            more = f"+{self._left_out:,} more"
            self._row(len(self.positions)).text(0, 0, more, palette.muted)
