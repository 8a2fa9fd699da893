"""The best string so far, and a sample of the population."""

from collections.abc import Sequence

import numpy as np

from edatui.core.arrays import Array, Ints
from edatui.core.picture import SAMPLE_COLUMNS
from edatui.core.text import counted, format_value
from edatui.ui.canvas import BOLD, GLYPH, INK, PAPER, Canvas, stretched
from edatui.ui.figures import brief
from edatui.ui.palette import Palette
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels.columns import GUTTER, Columns
from edatui.ui.panels.variables import draw_config


class Strings(Panel):
    title = "Strings"
    hint = "c copy the best"
    needs_model = False

    def __init__(self) -> None:
        self._width = 0

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        self._width = canvas.width
        best, value = scene.track.leader_at(scene.cursor)
        if best is None:
            canvas.message("No string has had a value.")
            return
        track, columns = scene.track, Columns(scene, canvas.width)
        before = _earlier_best(scene, best, value)
        if track.space and track.has_variables:
            texts, earlier = track.space.texts(best), track.space.texts(before)
            names = [name for name, text in texts.items() if earlier.get(name) != text]
            _draw_heading(canvas, scene, value, len(names), [])
            y = 1 + draw_config(canvas.part(1, 1, canvas.width - 2), texts, names)
        else:
            changed = np.asarray(best != before)
            named = track.labels and not track.letters
            names = track.names_of(np.flatnonzero(changed)[:20].tolist()) if named else []
            _draw_heading(canvas, scene, value, int(changed.sum()), names)
            y = 1 + _draw_best(canvas.part(0, 1), scene, best, changed, columns)
        rest = canvas.part(0, y + (canvas.height > 14))
        if (sample := scene.frame.picture.sample) is not None and rest.height > 1:
            _draw_sample(rest, scene, columns, best)
            rest = rest.part(0, len(sample) + 2)
        if rest.height > 2:
            _draw_leaders(rest, scene, columns, best)

    def clicked(self, x: int, y: int, scene: Scene) -> None:
        scene.settings.position = Columns(scene, self._width).position_at(x)


def _past(scene: Scene) -> Array:
    """The timeline's rows up to the cursor that have a best value."""
    rows = scene.session.timeline
    return rows.compress(np.isfinite(rows["best"]) & (rows["evaluations"] <= scene.cursor))


def _earlier_best(scene: Scene, best: Array, value: float | None) -> Array:
    """The best string of the last frame that had another value, or else `best`."""
    past = _past(scene)
    worse = past["evaluations"][past["best"] != value]
    before = scene.track.best_string(int(worse[-1])) if worse.size else None
    return best if before is None else before


def _draw_heading(
    canvas: Canvas, scene: Scene, value: float | None, changes: int, names: list[str]
) -> None:
    palette = canvas.palette
    x = canvas.text(1, 0, "best ", palette.muted)
    x = canvas.text(x, 0, "infeasible" if value is None else format_value(value), bold=True)
    if value != scene.track.best_at(scene.cursor):
        x = canvas.text(x, 0, f" at {brief(scene.frame.evaluations)}", palette.muted)
    if changes:
        x = canvas.text(x + 2, 0, f"{changes:,} changed", palette.good, bold=True)
    if names:
        canvas.text(x, 0, f": {', '.join(names)}", palette.muted)


def _draw_best(canvas: Canvas, scene: Scene, best: Array, changed: Array, columns: Columns) -> int:
    """In figures if they fit, or else as a ribbon. Returns the number of lines used."""
    palette, symbols = canvas.palette, scene.track.symbols
    best, changed = best[columns.positions], changed[columns.positions]
    digits = 1 if scene.track.letters else len(str(symbols - 1))
    texts = scene.track.letters or [f"{symbol:>{digits}}" for symbol in range(symbols)]
    pitch = digits + (digits > 1)
    lines = -(-len(best) // max((canvas.width - GUTTER - 1) // pitch, 1))
    if lines > max(min(canvas.height // 2, canvas.height // 3 + 1), 1):
        columns.area(canvas, 0, 1).pixels(_shades(best[None], None, columns, palette, symbols))
        marks = columns.area(canvas, 1, 1)
        marks.fill("▴", palette.good, stretched(columns.mean(changed) > 0, marks.width))
        return 2
    across = -(-len(best) // lines)
    for y in range(lines):
        piece = slice(y * across, (y + 1) * across)
        spots = pitch * np.arange(len(best[piece]))
        if lines == 1 and columns.width >= pitch * len(best):
            spots = columns.middles - (digits - 1) // 2
        if lines > 1:
            _label(canvas, y, brief(columns.start + y * across))
        _write(canvas.part(GUTTER, y, height=1), spots, best[piece], changed[piece], texts)
    return lines


def _write(line: Canvas, spots: Ints, symbols: Array, changed: Array, texts: Sequence[str]) -> None:
    palette, digits = line.palette, len(texts[0])
    if not line.height or spots.max(initial=0) + digits > line.width:
        return
    text = "".join(texts[symbol] for symbol in symbols.tolist())
    cells, marked = (spots[:, None] + np.arange(digits)).ravel(), changed.repeat(digits)
    line.cells[GLYPH, 0, cells], line.cells[BOLD, 0, cells] = list(map(ord, text)), marked
    hues = palette.hue(symbols) if len(texts) <= 10 else palette.text
    line.cells[INK, 0, cells] = np.where(marked, palette.text, hues)
    line.cells[PAPER, 0, cells[marked]] = palette.faded(palette.good, 0.4)


def _label(canvas: Canvas, y: int, text: str) -> None:
    canvas.part(width=GUTTER - 1).flush_right(y, (text, canvas.palette.muted))


def _shades(
    strings: Array, best: Array | None, columns: Columns, palette: Palette, symbols: int
) -> Ints:
    """For strings of the positions in view: their symbols, or if many, where they equal `best`."""
    shown = columns.first(strings.T).T
    if symbols == 2:
        return np.where(shown, palette.hues[1], palette.faded(palette.hues[0], 0.25))
    if best is None or symbols <= len(palette.hues):
        return np.asarray(palette.hue(shown))
    return np.where(shown == columns.first(best[columns.positions]), palette.hues[1], palette.faint)


def _is_spelt(scene: Scene, columns: Columns) -> bool:
    """Whether strings are written in their letters."""
    fits = not columns.binned and columns.positions.max() < SAMPLE_COLUMNS
    return bool(scene.track.letters and fits)


def _spell(line: Canvas, scene: Scene, columns: Columns, string: Array, best: Array) -> None:
    lit = np.where(string == best[columns.positions], line.palette.accent, line.palette.muted)
    columns.write(line, scene.track.letters or "", string, lit)


def _draw_sample(canvas: Canvas, scene: Scene, columns: Columns, best: Array) -> None:
    palette, picture, symbols = canvas.palette, scene.frame.picture, scene.track.symbols
    assert picture.sample is not None
    room, kept = canvas.height - 1, picture.sample.shape[1]
    spelt = _is_spelt(scene, columns)
    rows = min(len(picture.sample), room if palette.plain or spelt else 2 * room)
    # Half a line to a string, or else a whole one.
    rows, height = (rows, rows) if rows <= room else (rows // 2 * 2, rows // 2)
    chosen = np.ones(len(picture.sample), bool) if picture.selected is None else picture.selected
    order = stretched(np.argsort(~chosen, kind="stable"), rows)
    cut = columns.positions.max() >= kept
    notes = [[(f"{rows} of {counted(picture.population_size, 'string')}", palette.muted)]]
    notes += [[(f"first {kept} positions", palette.accent)]] * int(cut)
    notes += [[("▌", palette.good), ("selected", palette.muted)]] * (picture.selected is not None)
    notes += [[("the first position of each column", palette.muted)]] * columns.binned
    if spelt or symbols > len(palette.hues):
        notes.insert(1, [("as in the best", palette.accent if spelt else palette.hues[1])])
    canvas.items(1, 0, notes)
    if columns.positions.min() >= kept or not rows:
        return
    strings = picture.sample[order][:, np.minimum(columns.positions, kept - 1)]
    if spelt:
        for y, string in enumerate(strings, 1):
            _spell(canvas.part(0, y), scene, columns, string, best)
    else:
        pixels = _shades(strings, best, columns, palette, symbols)
        if not palette.plain:
            pixels = palette.faded(pixels, np.where(chosen[order], 0.9, 0.4)[:, None])
        # Each position stays under the best string's, so those that were not kept are blank.
        area, missing = columns.area(canvas, 1, height), columns.first(columns.positions) >= kept
        area.pixels(np.where(missing, palette.background, pixels))
        if missing.any() and not scene.settings.by_part:
            area.part(int(stretched(missing, area.width).argmax())).message("not recorded")
    if picture.selected is not None:
        marks = stretched(chosen[order], height)[:, None]
        canvas.part(GUTTER - 1, 1, 1, height).fill("▌", palette.good, marks)


def _draw_leaders(canvas: Canvas, scene: Scene, columns: Columns, best: Array) -> None:
    """In the room that the population leaves: the best strings of earlier frames."""
    palette, track, past = canvas.palette, scene.track, _past(scene)
    firsts = past[np.diff(past["best"], prepend=np.nan) != 0][::-1]
    if len(firsts):
        canvas.text(1, 0, "the bests so far", palette.muted)
    for y, row in enumerate(firsts[: min(max(canvas.height - 1, 0), track.memory // 2)], 1):
        if (string := track.best_string(int(row["evaluations"]))) is not None:
            string = string[columns.positions]
            if _is_spelt(scene, columns):
                _spell(canvas.part(0, y), scene, columns, string, best)
            else:
                shades = _shades(string[None], best, columns, palette, track.symbols)
                columns.area(canvas, y, 1).pixels(shades)
            _label(canvas, y, brief(row["best"]))
