"""Each position's probabilities now, as bars, and over the whole run, as a heat map."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edatui.core.arrays import Array, Ints
from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.figures import brief
from edatui.ui.palette import Palette, blend
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels.columns import GUTTER, Columns
from edatui.ui.panels.variables import PositionRows, are_even, elided
from edatui.ui.track import Track

# With more positions than this in view, a heat map says more than a list of their names.
_MOST_NAMED = 200
_SHORTEST_NAME = 9
_WHOLE_HEADING = len(" the likeliest values  of the kept strings entropy 0.00 bits ")


class Probabilities(Panel):
    title = "Probabilities"
    hint = "↑↓ inspect · z Z zoom"

    def __init__(self) -> None:
        self._width = 0
        #: The colours of the frames in the heat map, by evaluation count, and what they hold for.
        self._rows: dict[int, Ints] = {}
        self._rows_key: object = None
        self._named: PositionRows | None = None

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        self._width = canvas.width
        columns = Columns(scene, canvas.width)
        self._named = None
        if scene.track.has_variables and len(columns.positions) <= _MOST_NAMED:
            # Where only one fits, it matters more what the probabilities are of.
            key = [[("the likeliest values", canvas.palette.text)]]
            _draw_heading(canvas, scene, key if canvas.width >= _WHOLE_HEADING else [], "")
            self._draw_named(canvas.part(1, 1, canvas.width - 2), scene, columns.positions)
            return
        _draw_heading(canvas, scene, _key(scene.track, canvas.palette), columns.caption())
        height = max((canvas.height - 2) // 3, 2) if canvas.height > 5 else canvas.height - 1
        spelt = bool(scene.track.letters) and not columns.binned and height > 1
        _draw_bars(canvas, scene, columns, height - spelt)
        if spelt:
            _spell(canvas.part(0, height), scene.frame.probabilities, scene.track, columns)
        if canvas.height > 5:
            columns.draw_ruler(canvas, 1 + height)
            self._draw_history(canvas.part(0, height + 2), scene, columns)

    def _history(self, scene: Scene, counts: Ints, palette: Palette, view: Columns | Ints) -> Ints:
        """A row of colours for each count. Those that the cursor has not reached are blank."""
        key = view.key if isinstance(view, Columns) else view.tobytes(), palette
        known, self._rows_key = self._rows if self._rows_key == key else {}, key
        reached = counts[: _reached(counts, scene)].tolist()
        self._rows = {
            count: known[count]
            if count in known
            else _colours(scene.track.probabilities(count), scene.track, view, palette)
            for count in dict.fromkeys(counts[counts <= scene.track.counts[-1]].tolist())
        }
        pixels = np.full((len(counts), len(self._rows[counts[0]])), palette.background)
        pixels[: len(reached)] = [self._rows[count] for count in reached]
        return pixels

    def _draw_named(self, canvas: Canvas, scene: Scene, positions: Ints) -> None:
        self._named = rows = PositionRows(canvas, scene, positions)
        counts = _history_counts(scene, rows.history_cells)
        rows.draw(self._history(scene, counts, canvas.palette, rows.positions).T)

    def _draw_history(self, canvas: Canvas, scene: Scene, columns: Columns) -> None:
        palette, track = canvas.palette, scene.track
        if track.letters and not columns.binned:
            counts = _history_counts(scene, canvas.height)
            now = _reached(counts, scene) - 1
            for y, count in enumerate(counts[: now + 1].tolist()):
                _spell(canvas.part(0, y), track.probabilities(count), track, columns)
        else:
            counts = _history_counts(scene, 2 * canvas.height)
            columns.area(canvas, 0, canvas.height).pixels(
                self._history(scene, counts, palette, columns)
            )
            now = (_reached(counts, scene) - 1) // 2
        if now:
            first = _gutter_label(counts[0])
            canvas.part(width=GUTTER).flush_right(0, (f"{first} ", palette.muted))
        canvas.text(0, now + 1 if now < 2 else 1, "eval", palette.muted)
        label = _gutter_label(scene.frame.evaluations)
        canvas.part(width=GUTTER).flush_right(
            now, (f"{label:>4}", palette.text), ("▸", palette.accent)
        )

    def clicked(self, x: int, y: int, scene: Scene) -> None:
        if self._named:
            scene.settings.position = self._named.position_at(x - 1, y - 1)
        else:
            scene.settings.position = Columns(scene, self._width).position_at(x)


def _gutter_label(count: int) -> str:
    return label if len(label := brief(count)) < GUTTER else brief(float(f"{count:.2g}"))


def _history_counts(scene: Scene, rows: int) -> Ints:
    """The frame for each row of the heat map, on a scale of evaluations that compared runs share.

    Rows after the end of a shorter run get a count beyond its last frame's.
    """
    track, longest = scene.track, max(scene.tracks, key=lambda one: one.counts.max(initial=0))
    first = min(int(one.counts[0]) for one in scene.tracks if len(one.counts))
    last, frames = int(longest.counts[-1]), len(longest.counts)
    wanted = np.linspace(first, last + (last - first) / frames, rows, endpoint=False)
    # On a grid that seldom changes, so that a growing run reads few frames anew.
    grid = 1 << (last // min(rows, track.memory // 2)).bit_length() >> 1 or 1
    if frames > min(rows, track.memory):
        wanted = wanted // grid * grid
    wanted[-1] = last
    counts = track.counts[track.index_at(wanted)]
    if (end := track.counts[-1]) < last:
        # Its last frame lasts as long as its others, and has a row at least.
        over = np.searchsorted(
            wanted, end + (end - track.counts[0]) / max(len(track.counts) - 1, 1)
        )
        counts[max(over, np.searchsorted(wanted, end) + 1) :] = last
    return counts


def _reached(counts: Ints, scene: Scene) -> int:
    return max(int(np.searchsorted(counts, scene.frame.evaluations, side="right")), 1)


def _spell(line: Canvas, table: Array, track: Track, columns: Columns) -> None:
    """Each position's likeliest letter, as bright as it is likely."""
    table, palette = table[columns.positions], line.palette
    colours = blend(palette.faded(palette.muted, 0.6), palette.accent, _likeliest(table))
    # Where several letters tie, as at the start, none is the likeliest.
    tied = (table == table.max(1, keepdims=True)).sum(1) > 1
    columns.write(line, f"{track.letters}·", np.where(tied, -1, table.argmax(1)), colours)


def _colours(table: Array, track: Track, view: Columns | Ints, palette: Palette) -> Ints:
    """For each bin or position: the colour of its likeliest symbol, as strong as it is decided."""
    positions = view.positions if isinstance(view, Columns) else view
    mean: Callable[[Array], Array] = view.mean if isinstance(view, Columns) else np.asarray
    decided = _decided(table, track, positions)
    for index, position in enumerate(
        positions.tolist() if track.wide and view is positions else []
    ):
        if digits := track.wide.get(position):
            decided[index] = _decided(table, track, np.array(digits)).mean()
    hues = palette.hue(mean(table[positions]).argmax(1) if _has_hues(track, palette) else 1)
    return np.asarray(blend(palette.neutral, hues, mean(decided).clip(0) ** 0.8))


def _decided(table: Array, track: Track, positions: Ints) -> Array:
    """From 0, where all of a position's symbols are as likely, to 1."""
    sizes, likeliest = track.header.alphabet[positions].astype(int), _likeliest(table[positions])
    return np.where(sizes > 1, (likeliest * sizes - 1) / np.maximum(sizes - 1, 1), 1)


def _likeliest(table: Array) -> Array:
    # Much quicker than a maximum along the short axis.
    return np.asarray(np.maximum.reduce(list(table.T)))


def _has_hues(track: Track, palette: Palette) -> bool:
    """Whether each symbol can have a colour of its own."""
    return track.symbols <= len(palette.hues)


def _draw_bars(canvas: Canvas, scene: Scene, columns: Columns, height: int) -> None:
    palette, table, track = canvas.palette, scene.frame.probabilities, scene.track
    area, shares = columns.area(canvas, 1, height), columns.mean(table[columns.positions])
    if track.symbols > 2 and _has_hues(track, palette):
        levels = (np.arange(2 * height)[::-1, None, None] + 0.5) / (2 * height)
        area.pixels(palette.hue((shares.cumsum(1)[:, :-1] < levels).sum(2)))
    else:
        visible = replace(palette, neutral=palette.faded(palette.muted, 0.6))
        bits = track.symbols == 2
        heights = shares[:, 1] if bits else columns.mean(_likeliest(table[columns.positions]))
        # A floor, so that a position decided for 0 still shows its colour.
        floor = 1 / (8 * max(height, 1))
        area.bars(np.maximum(heights, floor), _colours(table, track, columns, visible))
    if height > 1:
        canvas.text(GUTTER - 2, 1, "1", palette.muted)
        canvas.text(GUTTER - 2, height, "0", palette.muted)


def _draw_heading(canvas: Canvas, scene: Scene, key: list[list[Span]], caption: str) -> None:
    palette, track, position = canvas.palette, scene.track, scene.settings.position
    if position is not None and position < track.header.n:
        row = scene.frame.probabilities[position, : track.header.alphabet[position]]
        shares: list[Span] = [
            (f"  P({track.symbol_name(position, symbol)}) {row[symbol]:.2f}", palette.hue(symbol))
            for symbol in sorted(np.argsort(-row, kind="stable")[:8].tolist())
        ]
        name = track.variable_at(position)
        if track.space:
            name = elided(name, max(canvas.width - 1 - width_of(shares), _SHORTEST_NAME))
        else:
            name = f"position {position}" + f" {name}" * bool(track.labels)
        canvas.spans(canvas.text(1, 0, name, bold=True), 0, *shares)
        return
    picture = scene.frame.picture
    if not picture.linkage_sought and are_even(picture.probabilities, track.header.alphabet):
        canvas.text(1, 0, "not looked for yet", bold=True)
        return
    entropy = scene.session.timeline["entropy"][track.index_at(scene.frame.evaluations)]
    source, rest = [(f"of the {picture.source}", palette.muted)], [(caption, palette.muted)]
    # What is not the model's must say so, even at the cost of the entropy.
    first = [] if picture.source == "model" else [*key[:1], source, *key[1:]]
    reading = ("entropy ", palette.muted), (f"{entropy:.2f} bits ", palette.text)
    if sum(width_of(item) + 2 for item in first) + width_of(reading) <= canvas.width:
        canvas = canvas.part(width=canvas.flush_right(0, *reading) - 1)
    canvas.items(1, 0, [*(first or [*key, source]), rest])


def _key(track: Track, palette: Palette) -> list[list[Span]]:
    """What the bars show, and each symbol's colour."""
    if not _has_hues(track, palette):
        return [[(f"P(likeliest {'letter' if track.letters else 'symbol'})", palette.text)]]
    names = track.letters or range(track.symbols)
    swatches = " █░▓" if palette.plain else "■" * len(palette.hues)
    return [
        [(f"P({names[1]})" if track.symbols == 2 else "P", palette.text)],
        [(f"{swatches[symbol]}{name} ", palette.hue(symbol)) for symbol, name in enumerate(names)],
    ]
