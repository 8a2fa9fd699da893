"""A screen as SVG. Blocks, dots and lines are shapes, so that it needs no particular font."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from xml.sax.saxutils import escape

import numpy as np
from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from edatui.ui.canvas import BRAILLE, DOT_BITS
from edatui.ui.palette import Palette

_WIDTH, _HEIGHT, _MARGIN = 8, 16, 12
#: Rectangles within a cell: left, top, width, height.
_BLOCKS = {
    **{glyph: (0, 14 - 2 * index, 8, 2 + 2 * index) for index, glyph in enumerate("▁▂▃▄▅▆▇█")},
    "▀": (0, 0, 8, 8),
    "▔": (0, 0, 8, 2),
    "▌": (0, 0, 4, 16),
    "─": (0, 8, 8, 1),
    "━": (0, 7, 8, 3),
    "│": (4, 0, 1, 16),
}
#: Paths from the middle of a cell.
_JOINTS = {
    "╭": "m4 0q-4 0-4 4v4",
    "╮": "m-5 0h1q4 0 4 4v4",
    "╰": "m4 0q-4 0-4-4v-5",
    "╯": "m-5 0h1q4 0 4-4v-5",
    "┤": "h-5m5-9v17",
    "┬": "v5m-5-5h9",
}
#: Words with single spaces. A browser may close up wider gaps, and spread the letters instead.
_PHRASE = re.compile("[^ ]+(?: [^ ]+)*")
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def _hex(colour: Color | None, default: int) -> str:
    return f"#{default:06x}" if colour is None or colour.is_default else colour.get_truecolor().hex


class _Sheet:
    """Shapes of one colour share a path, which keeps the file small."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self.papers: dict[str, str] = defaultdict(str)
        self.blocks: dict[str, str] = defaultdict(str)
        self.dots: dict[str, str] = defaultdict(str)
        self.joints: dict[str, str] = defaultdict(str)
        self.texts: list[str] = []

    def add(self, x: int, y: int, text: str, style: Style) -> None:
        ink = _hex(style.color, self._palette.text)
        paper = _hex(style.bgcolor, self._palette.background)
        ink, paper = (paper, ink) if style.reverse else (ink, paper)
        if paper != _hex(None, self._palette.background):
            self.papers[paper] += _rectangle(x, y, _WIDTH * cell_len(text), _HEIGHT)
        for shape, glyphs in groupby(text, lambda glyph: glyph if _is_shape(glyph) else ""):
            run = "".join(glyphs)
            if shape:
                self._add_shapes(x, y, shape, len(run), ink)
            elif run.strip():
                self._add_text(x, y, run, ink, bool(style.bold))
            x += _WIDTH * cell_len(run)

    def _add_shapes(self, x: int, y: int, glyph: str, count: int, ink: str) -> None:
        if glyph in _BLOCKS and _BLOCKS[glyph][2] == _WIDTH:
            _, top, _, height = _BLOCKS[glyph]
            self.blocks[ink] += _rectangle(x, y + top, count * _WIDTH, height)
            return
        for start in range(x, x + count * _WIDTH, _WIDTH):
            if glyph in _BLOCKS:
                left, top, width, height = _BLOCKS[glyph]
                self.blocks[ink] += _rectangle(start + left, y + top, width, height)
            elif glyph in _JOINTS:
                self.joints[ink] += f"M{start + 4.5} {y + 8.5}{_JOINTS[glyph]}"
            else:
                for row, column in np.argwhere(DOT_BITS & ord(glyph)).tolist():
                    self.dots[ink] += f"M{start + 2 + 4 * column} {y + 2 + 4 * row}h0"

    def _add_text(self, x: int, y: int, text: str, ink: str, bold: bool) -> None:
        weight = ' font-weight="bold"' if bold else ""
        for phrase in _PHRASE.finditer(text):
            start = x + _WIDTH * cell_len(text[: phrase.start()])
            place = f'x="{start}" y="{y + 12}" textLength="{_WIDTH * cell_len(phrase[0])}"'
            content = escape(_NOT_IN_XML.sub("\ufffd", phrase[0]))
            self.texts.append(f'<text {place} fill="{ink}"{weight}>{content}</text>')


def _is_shape(glyph: str) -> bool:
    return glyph in _BLOCKS or glyph in _JOINTS or ord(glyph) >> 8 == BRAILLE >> 8


def _rectangle(x: int, y: int, width: int, height: int) -> str:
    return f"M{x} {y}h{width}v{height}h-{width}z"


def _paths(attribute: str, shapes: dict[str, str]) -> list[str]:
    return [f'<path {attribute}="{colour}" d="{path}"/>' for colour, path in shapes.items()]


def svg_of(lines: Sequence[Iterable[Segment]], palette: Palette) -> str:
    sheet, widest = _Sheet(palette), 0
    for row, line in enumerate(lines):
        x = _MARGIN
        for segment in Segment.simplify(line):
            sheet.add(x, _MARGIN + row * _HEIGHT, segment.text, segment.style or Style.null())
            x += _WIDTH * segment.cell_length
        widest = max(widest, x)
    width, height = widest + _MARGIN, len(lines) * _HEIGHT + 2 * _MARGIN
    size = f'width="{width}" height="{height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
        f'<rect {size} rx="8" fill="{_hex(None, palette.background)}"/>',
        '<g shape-rendering="crispEdges">',
        *_paths("fill", sheet.papers),
        *_paths("fill", sheet.blocks),
        '</g><g fill="none">',
        *_paths("stroke", sheet.joints),
        '</g><g stroke-width="2.8" stroke-linecap="round">',
        *_paths("stroke", sheet.dots),
        '</g><g font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.29" '
        'xml:space="preserve" style="white-space:pre">',
        *sheet.texts,
        "</g></svg>\n",
    ]
    return "\n".join(parts)
