"""Lines of cells as shapes and texts, which every kind of picture file is written from.

Blocks, dots and rules are shapes, so that a picture needs no particular font.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from edatui.ui.canvas import BRAILLE, DOT_BITS
from edatui.ui.exact import Exact
from edatui.ui.palette import Palette

Point = tuple[float, float]
#: Left, top, width, height.
Box = tuple[int, int, int, int]

#: In points: a cell, the space around all, and the step from one braille dot to the next.
_WIDTH, _HEIGHT, _MARGIN, _PITCH = 8, 16, 12, 4
#: At this size a letter of DejaVu Sans Mono is one cell wide.
FONT_SIZE = 13.29
DOT_SIZE, BULLET_SIZE, CURVE_WIDTH = 2.8, 6, 2.2

_LEFT, _RIGHT, _UP, _DOWN = (0, 8, 5, 1), (4, 8, 4, 1), (4, 0, 1, 9), (4, 8, 1, 8)
_BLOCKS: dict[str, list[Box]] = {
    **{glyph: [(0, 14 - 2 * index, 8, 2 + 2 * index)] for index, glyph in enumerate("▁▂▃▄▅▆▇█")},
    **{glyph: [(0, 0, 1 + index, 16)] for index, glyph in enumerate("▏▎▍▌▋▊▉")},
    "▀": [(0, 0, 8, 8)],
    "▔": [(0, 0, 8, 2)],
    "─": [(0, 8, 8, 1)],
    "━": [(0, 7, 8, 3)],
    "│": [(4, 0, 1, 16)],
    "┤": [_UP, _DOWN, _LEFT],
    "├": [_UP, _DOWN, _RIGHT],
    "┬": [_LEFT, _RIGHT, _DOWN],
    "┴": [_LEFT, _RIGHT, _UP],
    "┼": [_LEFT, _RIGHT, _UP, _DOWN],
}
#: A rounded corner, from the middle of its cell; and which way each one faces.
_BEND = ((4.5, 0), (3.5, 0), (1.8, 0.5), (0.5, 1.8), (0, 3.5), (0, 8.5))
_CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}
#: Words with single spaces. A browser may close up wider gaps, and spread the letters instead.
_PHRASE = re.compile("[^ ]+(?: [^ ]+)*")


class Text(NamedTuple):
    x: int
    baseline: int
    width: int
    words: str
    colour: str
    bold: bool


class Drawing:
    """Shapes are kept by colour, which keeps a file small. In a figure, dots make curves."""

    def __init__(
        self, lines: Sequence[Iterable[Segment]], palette: Palette, exact: Exact | None = None
    ) -> None:
        self._palette, self.background = palette, _hex(None, palette.background)
        self.papers: dict[str, list[Box]] = defaultdict(list)
        self.blocks: dict[str, list[Box]] = defaultdict(list)
        self.rules: dict[str, list[list[Point]]] = defaultdict(list)
        self.dots: dict[str, list[Point]] = defaultdict(list)
        self.bullets: dict[str, list[Point]] = defaultdict(list)
        self.areas: dict[str, list[list[Point]]] = defaultdict(list)
        self.curves: dict[str, list[list[Point]]] = defaultdict(list)
        self.texts: list[Text] = []
        widest = 0
        for row, line in enumerate(lines):
            x = _MARGIN
            for segment in Segment.simplify(line):
                self._add(x, _MARGIN + row * _HEIGHT, segment.text, segment.style or Style.null())
                x += _WIDTH * segment.cell_length
            widest = max(widest, x)
        self.width, self.height = widest + _MARGIN, len(lines) * _HEIGHT + 2 * _MARGIN
        if exact:
            self._join_dots()
            self._add_exact(exact)

    def _join_dots(self) -> None:
        for ink, dots in self.dots.items():
            self.curves[ink] = _links(dots)
            linked = {dot for link in self.curves[ink] for dot in link}
            dots[:] = [dot for dot in dots if dot not in linked]

    def _add_exact(self, exact: Exact) -> None:
        lines = {"curve": self.curves, "rule": self.rules, "area": self.areas}
        for kind, cells, colour in exact.marks:
            ink, places = _hex(None, colour), (_MARGIN + cells * (_WIDTH, _HEIGHT)).round(2)
            points = [(x, y) for x, y in places.tolist()]
            if kind in lines:
                lines[kind][ink].append(points)
            else:
                (self.dots if kind == "dots" else self.bullets)[ink] += points
        for x, y, text, colour in exact.labels:
            corner = round(_MARGIN + x * _WIDTH), round(_MARGIN + y * _HEIGHT)
            self._add_text(*corner, text, _hex(None, colour), bold=False)

    def _add(self, x: int, y: int, text: str, style: Style) -> None:
        ink = _hex(style.color, self._palette.text)
        paper = _hex(style.bgcolor, self._palette.background)
        ink, paper = (paper, ink) if style.reverse else (ink, paper)
        if paper != self.background:
            self.papers[paper].append((x, y, _WIDTH * cell_len(text), _HEIGHT))
        for shape, glyphs in groupby(text, lambda glyph: glyph if _is_shape(glyph) else ""):
            run = "".join(glyphs)
            if shape:
                self._add_shapes(x, y, shape, len(run), ink)
            else:
                self._add_text(x, y, run, ink, bool(style.bold))
            x += _WIDTH * cell_len(run)

    def _add_shapes(self, x: int, y: int, glyph: str, count: int, ink: str) -> None:
        starts = range(x, x + count * _WIDTH, _WIDTH)
        if glyph in _BLOCKS:
            for left, top, width, height in _BLOCKS[glyph]:
                apart = [(start + left, y + top, width, height) for start in starts]
                whole = [(x, y + top, count * _WIDTH, height)]
                self.blocks[ink] += whole if width == _WIDTH else apart
        elif glyph in _CORNERS:
            right, down = _CORNERS[glyph]
            self.rules[ink] += [
                [(start + 4.5 + right * dx, y + 8.5 + down * dy) for dx, dy in _BEND]
                for start in starts
            ]
        else:
            for row, column in np.argwhere(DOT_BITS & ord(glyph)).tolist():
                self.dots[ink] += [
                    (at + 2 + _PITCH * column, y + 2 + _PITCH * row) for at in starts
                ]

    def _add_text(self, x: int, y: int, text: str, ink: str, bold: bool) -> None:
        for phrase in _PHRASE.finditer(text):
            start = x + _WIDTH * cell_len(text[: phrase.start()])
            width = _WIDTH * cell_len(phrase[0])
            self.texts.append(Text(start, y + 12, width, phrase[0], ink, bold))


def _hex(colour: Color | None, default: int) -> str:
    return f"#{default:06x}" if colour is None or colour.is_default else colour.get_truecolor().hex


def _is_shape(glyph: str) -> bool:
    return glyph in _BLOCKS or glyph in _CORNERS or ord(glyph) >> 8 == BRAILLE >> 8


def _links(dots: list[Point]) -> list[list[Point]]:
    """From each dot to its neighbours; on the slant only where no other way leads there."""
    lit, links = set(dots), []
    for x, y in dots:
        ends = [(x + _PITCH, y), (x, y + _PITCH)]
        if ends[0] not in lit:
            ends += [(x + _PITCH, y + dy) for dy in (-_PITCH, _PITCH) if (x, y + dy) not in lit]
        links += [[(x, y), end] for end in ends if end in lit]
    return links
