"""One panel as a figure: drawn by the panel itself, on a canvas of the figure's size."""

import copy
from collections.abc import Sequence
from dataclasses import replace

from edatui.core.errors import InputError, PluginError, explain, unknown_name
from edatui.core.text import counted, folded, printable
from edatui.ui.canvas import GLYPH, PAPER, Canvas
from edatui.ui.canvas_widget import strip_of
from edatui.ui.exact import Exact
from edatui.ui.palette import DARK, LIGHT
from edatui.ui.panel import Panel
from edatui.ui.panel_grid import PanelGrid
from edatui.ui.panel_widget import PanelWidget
from edatui.ui.picture_file import PictureFile
from edatui.ui.run_names import letter, run_names, short_problem
from edatui.ui.track import Track

#: Columns and lines: the shape of a slide, with letters that can be read across a page's width.
SIZE = 90, 26
PALETTES = {"light": replace(LIGHT, background=0xFFFFFF), "dark": DARK}
_GAP = 2


def name_of(kind: type[Panel]) -> str:
    return str(getattr(kind, "title", kind.__name__))


def panel_named(name: str, kinds: Sequence[type[Panel]]) -> type[Panel]:
    named = {folded(name_of(kind)): kind for kind in reversed(kinds)}
    if folded(name) not in named:
        raise InputError(printable(unknown_name("panel", name, named)))
    return named[folded(name)]


def figure_of(
    grid: PanelGrid, kind: type[Panel], size: tuple[int, int] = SIZE, theme: str = "light"
) -> PictureFile:
    """Compared runs stand side by side, unless the panel draws them together."""
    palette, widgets = PALETTES[theme], [widget for widget in grid.widgets if widget.kind is kind]
    canvas = Canvas(*size, palette)
    canvas.exact = Exact(*size, palette.background)
    body = canvas.part(0, _draw_heading(canvas, widgets[0]) + 1)
    names = run_names([widget.track for widget in widgets])
    width = (canvas.width + _GAP) // len(widgets)
    for index, widget in enumerate(widgets):
        part = body.part(index * width, 0, width - _GAP)
        if len(widgets) > 1:
            part.palette = palette.for_run(index)
            part.text(1, 0, names[index], palette.run(index), bold=True)
            part = part.part(0, 1)
        try:
            _draw_apart(widget, part)
        except Exception as error:
            raise PluginError(f"the panel {name_of(kind)} failed: {explain(error)}") from error
    used = ((canvas.cells[GLYPH] != ord(" ")) | (canvas.cells[PAPER] != palette.background)).any(1)
    rows = canvas.cells.swapaxes(0, 1)[: None if canvas.exact.marks else used.nonzero()[0][-1] + 1]
    lines = [strip_of(line, "all", palette.background) for line in rows]
    return PictureFile(lines, palette, canvas.exact)


def _draw_apart(widget: PanelWidget, canvas: Canvas) -> None:
    """A panel remembers its last drawing to answer clicks, so a copy of it draws."""
    scene = widget.scene()
    if scene and widget.panel.applies(scene.frame):
        copy.copy(widget.panel).draw(canvas, scene)
    else:
        canvas.message("Nothing to show in this frame.")


def _draw_heading(canvas: Canvas, widget: PanelWidget) -> int:
    """What ran, and how far. Returns the lines that it took."""
    scene, palette = widget.scene(), canvas.palette
    tracks = scene.tracks if scene else [widget.track]
    problems = dict.fromkeys(short_problem(track.header.problem) for track in tracks)
    when = f" after {counted(scene.cursor, 'evaluation')}" if scene else ""
    x = canvas.text(1, 0, name_of(widget.kind), bold=True)
    canvas.text(x, 0, f"{when} of {' and '.join(problems)}", palette.muted)
    for index, track in enumerate(tracks):
        draw_run(canvas.part(1, 1 + index), track, index if len(tracks) > 1 else None)
    return 1 + len(tracks)


def draw_run(line: Canvas, track: Track, index: int | None) -> int:
    """Its letter, if it is compared, its algorithm and its selection. Returns the next column."""
    header, palette = track.header, line.palette
    name = "" if index is None else f"{letter(index)} "
    colour = palette.text if index is None else palette.run(index)
    x = line.text(0, 0, name + header.algorithm, colour, bold=True)
    return line.text(x, 0, f" · {header.selection}" if header.selection else "", palette.muted)
