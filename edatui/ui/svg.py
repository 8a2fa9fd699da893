"""A drawing as SVG."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar
from xml.sax.saxutils import escape

from rich.segment import Segment

from edatui.ui.exact import Exact
from edatui.ui.palette import Palette
from edatui.ui.vector import (
    BULLET_SIZE,
    CURVE_WIDTH,
    DOT_SIZE,
    FONT_SIZE,
    Box,
    Drawing,
    Point,
    Text,
)

T = TypeVar("T")

_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def _rectangle(box: Box) -> str:
    x, y, width, height = box
    return f"M{x} {y}h{width}v{height}h-{width}z"


def _line(points: list[Point]) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for x, y in points)


def _dot(point: Point) -> str:
    return f"{_line([point])}h0"


def _paths(attribute: str, shapes: Mapping[str, list[T]], outline: Callable[[T], str]) -> list[str]:
    return [
        f'<path {attribute}="{colour}" d="{"".join(map(outline, each))}"/>'
        for colour, each in shapes.items()
        if each
    ]


def _text(text: Text) -> str:
    place = f'x="{text.x}" y="{text.baseline}" textLength="{text.width}"'
    weight = ' font-weight="bold"' if text.bold else ""
    content = escape(_NOT_IN_XML.sub("\ufffd", text.words))
    return f'<text {place} fill="{text.colour}"{weight}>{content}</text>'


def svg_of(lines: Sequence[Iterable[Segment]], palette: Palette, exact: Exact | None = None) -> str:
    drawing = Drawing(lines, palette, exact)
    width, height = drawing.width, drawing.height
    size = f'width="{width}" height="{height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
        f'<rect {size} rx="8" fill="{drawing.background}"/>',
        *_paths("fill", drawing.areas, _line),
        '<g shape-rendering="crispEdges">',
        *_paths("fill", drawing.papers, _rectangle),
        *_paths("fill", drawing.blocks, _rectangle),
        '</g><g fill="none">',
        *_paths("stroke", drawing.rules, _line),
        f'</g><g fill="none" stroke-width="{CURVE_WIDTH}" stroke-linecap="round" '
        'stroke-linejoin="round">',
        *_paths("stroke", drawing.curves, _line),
        f'</g><g stroke-width="{DOT_SIZE}" stroke-linecap="round">',
        *_paths("stroke", drawing.dots, _dot),
        f'</g><g stroke-width="{BULLET_SIZE}" stroke-linecap="round">',
        *_paths("stroke", drawing.bullets, _dot),
        f'</g><g font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="{FONT_SIZE}" '
        'xml:space="preserve" style="white-space:pre">',
        *map(_text, drawing.texts),
        "</g></svg>\n",
    ]
    return "\n".join(parts)
