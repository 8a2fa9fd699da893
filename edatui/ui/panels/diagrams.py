"""Drawings of a model's linkage in braille lines: a dendrogram, and edges as arcs."""

import numpy as np

from edatui.core.arrays import Ints
from edatui.ui.canvas import GLYPH, INK, Canvas
from edatui.ui.panels.shapes import draw_list, listed, most_items
from edatui.ui.panels.structure import Structure
from edatui.ui.panels.variables import elided

_MOST_ARCS = 1500
#: A drawing keeps this many lines, before its labels take more than one.
_FEWEST_LINES = 4
#: A name needs this many columns; numbers can be written downward in two.
_NAME_CELLS = 6
#: From this height, a dendrogram has a scale.
_SCALED_LINES = 8


def _in_view(positions: int, area: Canvas) -> int:
    """All of them if they can still be told apart, or else one to a column."""
    return positions if positions <= 3.2 * area.width else area.width


def draw_dendrogram(canvas: Canvas, structure: Structure) -> None:
    """Leaves along the bottom, each prominent cluster in its colour. A large tree is cut short."""
    tree, palette, n = structure.picture.tree, canvas.palette, structure.track.header.n
    assert tree is not None
    heights = tree[:, 2] - min(tree[:, 2].min(initial=0), 0)
    if canvas.height >= _SCALED_LINES and len(tree):
        canvas.text(0, 0, "distance at which clusters merge", palette.muted)
        top = f"{tree[:, 2].max():.2g} "
        canvas.text(0, 1, top, palette.muted)
        scale, canvas = canvas.part(0, 1, len(top) - 1), canvas.part(len(top), 1)
    else:
        scale = canvas.part(width=0)
    # Crowded leaves run together, which reads well only where they make clusters of some size.
    blocky = 3 * len(structure.groups) <= len(structure.group_of)
    leaves = structure.leaves[: _in_view(n, canvas) if blocky else canvas.width]
    if not (leaves and len(tree) and canvas.height > 1):
        return
    group = [structure.group_of.get(leaf, -1) for leaf in leaves]
    area, spots = _draw_positions(canvas, structure, leaves, group)
    scale.flush_right(area.height - 1, (f"{min(tree[:, 2].min(), 0):.2g}", palette.muted))
    dots = area.blank_dots()
    rows = len(dots)
    # A node is (column, row, group), with -1 for no group or several.
    nodes = {leaf: (x, rows - 1, g) for leaf, x, g in zip(leaves, spots, group, strict=True)}
    levels = np.rint((1 - heights / (heights.max() or 1)) * max(rows - 3, 0)).astype(int).tolist()
    inks = np.full((area.height, area.width), palette.muted)
    for node, (pair, y) in enumerate(zip(tree[:, :2].astype(int).tolist(), levels, strict=True), n):
        children = [nodes[child] for child in pair if child in nodes]
        if len(children) < 2:
            nodes.update(zip([node], children, strict=False))
            continue
        (left, left_y, left_group), (right, right_y, right_group) = sorted(children)
        y, shared = min(y, left_y, right_y), left_group if left_group == right_group else -1
        dots[y, left : right + 1] = dots[y : left_y + 1, left] = dots[y : right_y + 1, right] = True
        if shared >= 0:
            inks[y // 4 :, left // 2 : right // 2 + 1] = palette.group(shared)
        else:
            for x, _, own in children:
                if own >= 0:
                    inks[y // 4 + 1 :, x // 2] = palette.group(own)
        nodes[node] = (left + right) // 2, y, shared
    area.dots(dots, inks)
    if len(leaves) < n and canvas.height - area.height < 2:
        canvas.flush_right(0, (f" {len(leaves)} of {n:,} leaves", palette.muted))


def _draw_positions(
    canvas: Canvas, structure: Structure, positions: list[int], groups: list[int]
) -> tuple[Canvas, list[int]]:
    """Label the bottom. Returns the area above, and each position's column of dots."""
    palette, count = canvas.palette, len(positions)
    pitch = canvas.width // count
    # Equal gaps, in whole columns where there are labels, and otherwise in dots.
    dots = 2 * pitch if pitch > 1 else 2 * canvas.width // count
    canvas = canvas.part(width=-(-dots * count // 2) or canvas.width)
    spots = [
        i * dots + (dots - 1) // 2 if dots else 2 * canvas.width * i // count for i in range(count)
    ]
    named = bool(structure.track.labels) and pitch >= _NAME_CELLS
    names = structure.track.name_of if named else str
    labels = [elided(names(p), pitch - 1)[: pitch - 1] if named else str(p) for p in positions]
    digits = max(map(len, labels))
    lines = 1 if pitch > digits else digits
    if pitch < 2 or (lines > 1 and canvas.height < _FEWEST_LINES + lines):
        area = canvas.part(height=canvas.height - 1 - (canvas.height > _FEWEST_LINES + 1))
        _draw_feet(canvas.part(0, area.height, height=1), groups)
        n = structure.track.header.n
        which = f"{count} of {n:,} positions" if count < n else "positions, regrouped"
        canvas.text(0, area.height + 1, which, palette.muted)
        return area, spots
    top = canvas.height - lines
    for label, spot, group in zip(labels, spots, groups, strict=True):
        colour = palette.group(group) if group >= 0 else palette.muted
        if lines == 1:
            canvas.text(spot // 2 - (len(label) - 1) // 2, top, label, colour)
        else:
            cells = canvas.cells[:, top:, spot // 2]
            cells[GLYPH], cells[INK] = list(label.rjust(lines).encode()), colour
    return canvas.part(height=top), spots


def _draw_feet(line: Canvas, groups: list[int]) -> None:
    """A strip under the positions, which changes colour from one group to the next."""
    palette = line.palette
    runs = np.cumsum(np.diff(groups, prepend=groups[0]) != 0)
    spots = np.arange(line.width) * len(groups) // line.width
    group = np.array(groups)[spots]
    line.fill("▔" if palette.plain else "▀", palette.faint, (group >= 0) & (runs[spots] % 2 == 0))
    line.fill("▀", palette.faint, group >= 0)
    line.fill("▔", palette.faint)
    line.cells[INK] = np.where(group >= 0, palette.group(group), palette.faint)


def draw_arcs(canvas: Canvas, structure: Structure) -> None:
    """Positions along the bottom. Edges inside a true part are coloured, and others grey."""
    palette, track = canvas.palette, structure.track
    order = structure.edge_order[: _in_view(len(structure.edge_order), canvas)]
    if not (order and canvas.height > 1):
        return
    parts = [min(track.parts_of.get(p, [-1])) if track.separable else 0 for p in order]
    area, spots = _draw_positions(canvas, structure, order, parts)
    rows, spot = 4 * area.height, dict(zip(order, spots, strict=True))
    edges = [edge for edge in structure.edges if edge[0] in spot and edge[1] in spot][:_MOST_ARCS]
    ends = np.array([[spot[first], spot[second]] for first, second in edges]).reshape(-1, 2)
    true = np.array([not track.parts or track.share_a_part(*edge) for edge in edges], bool)
    hues = palette.group(np.maximum(parts, 0))[np.arange(area.width) * len(order) // area.width]
    longest = max(int(np.ptp(ends, axis=1).max(initial=1)), 1)
    turn = np.linspace(0, np.pi, 3 * rows + longest)
    for chosen, colours in ((ends[~true], palette.faded(palette.muted, 0.6)), (ends[true], hues)):
        dots, span = area.blank_dots(), np.ptp(chosen, axis=1, keepdims=True)
        x = chosen.mean(1, keepdims=True) + span / 2 * np.cos(turn)
        y = (rows - 1) * (1 - np.minimum(np.sqrt(span / longest), 4 * span / rows) * np.sin(turn))
        dots[np.rint(y).astype(int), np.rint(x).astype(int)] = True
        area.dots(dots, colours)
        if structure.picture.directed and len(order) <= area.width:
            _draw_arrows(area, chosen, np.rint(y.min(1)).astype(int) // 4)
    if len(order) < len(structure.edge_order) and canvas.height - area.height < 2:
        canvas.flush_right(0, (f" {len(order)} of {track.header.n:,} positions", palette.muted))


def _draw_arrows(area: Canvas, ends: Ints, tops: Ints) -> None:
    """At the top of each arc, pointing from the parent to the child."""
    glyphs = np.where(ends[:, 0] < ends[:, 1], ord("▸"), ord("◂"))
    area.cells[GLYPH, tops, ends.sum(1) // 4] = glyphs


def draw_edge_list(canvas: Canvas, structure: Structure) -> None:
    """Each position after its parents."""
    palette, track = canvas.palette, structure.track
    parents: dict[int, list[int]] = {}
    for parent, child in structure.edges:
        parents.setdefault(child, []).append(parent)
    arrow, items = "→" if structure.picture.directed else "–", []
    children = [position for position in structure.edge_order if position in parents]
    for child in children[: most_items(canvas)]:
        true = all(track.share_a_part(parent, child) for parent in parents[child])
        hue = palette.group(min(track.parts_of[child]) if true and track.separable else 0)
        sides = (listed(side, structure, padded=True) for side in (parents[child], [child]))
        colour = hue if true or not track.parts else palette.muted
        items.append([(f" {arrow} ".join(sides), colour)])
    draw_list(canvas, items, len(children))
