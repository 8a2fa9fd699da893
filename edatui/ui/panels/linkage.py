"""Which positions a model treats together, in the model's own shape."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from edatui.core.text import counted
from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.figures import brief, figure
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels import diagrams, shapes
from edatui.ui.panels.spending import spending_lines
from edatui.ui.panels.structure import Structure

Drawing = Callable[[Canvas, Structure], None]
_NAMELESS = (diagrams.draw_dendrogram, diagrams.draw_arcs, shapes.draw_matrix)


class Linkage(Panel):
    title = "Linkage"

    def __init__(self) -> None:
        self._structure_of = lru_cache(2)(Structure)
        #: How many views its last drawing had to choose from.
        self.views = 0

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        structure = self._structure_of(scene.frame, scene.track)
        canvas = canvas.part(1, 0, canvas.width - 2)
        _draw_heading(canvas, structure, scene.settings.position)
        notes = _notes(structure, canvas)[: max((canvas.height - 3) // 3, 0)]
        for y, note in enumerate(notes, canvas.height - len(notes)):
            canvas.spans(0, y, *note)
        gap = int(canvas.height > 12)
        body = canvas.part(
            0, 1 + gap, height=canvas.height - 1 - len(notes) - gap * (1 + bool(notes))
        )
        views = _views(structure)
        side, least = shapes.matrix_width(body.height, structure), 36
        if scene.track.has_variables:
            least = 50
        elif (
            views
            and views[0] in _NAMELESS[:2]
            and (wanted := 2 * scene.track.header.n + 8) < body.width
        ):
            # The matrix must not take the room for the labels of a diagram.
            least = max(least, wanted)
        if structure.has_matrix and body.height >= 8 and body.width >= side + least:
            views = [view for view in views if view is not shapes.draw_matrix]
            shapes.draw_matrix(body.part(body.width - side), structure)
            body = body.part(width=body.width - side - 2)
        views = views or [shapes.draw_true_parts]
        self.views, index = len(views), scene.settings.linkage_view % len(views)
        self.hint = f"v view {index + 1} of {len(views)}" * (len(views) > 1)
        views[index](body, structure)


def _views(structure: Structure) -> list[Drawing]:
    """The drawings that this model allows, its own shape first unless that hides names."""
    picture, linked = structure.picture, structure.groups or structure.edges
    offers: list[tuple[Drawing, object]] = [
        (shapes.draw_grammar, picture.facts.get("grammar")),
        (diagrams.draw_dendrogram, picture.tree is not None and len(picture.tree)),
        (diagrams.draw_arcs, structure.edges),
        (diagrams.draw_edge_list, structure.edges),
        (shapes.draw_groups, structure.groups),
        (shapes.draw_true_parts, structure.track.parts and not linked),
        (shapes.draw_strongest_pairs, structure.has_matrix and structure.track.has_variables),
        (shapes.draw_matrix, structure.has_matrix),
        (shapes.draw_true_parts, structure.track.parts and linked),
    ]
    views = [drawing for drawing, possible in offers if possible]
    if structure.track.has_variables:
        views.sort(key=lambda view: view in _NAMELESS)
    return views


def _draw_heading(canvas: Canvas, structure: Structure, position: int | None) -> None:
    palette, track = canvas.palette, structure.track
    if position is not None and position < track.header.n:
        if structure.picture.directed and position in structure.neighbours:
            _draw_family(canvas, structure, position)
            return
        partners = shapes.listed(structure.partners(position), structure)
        x = canvas.text(0, 0, track.name_of(position), bold=True)
        canvas.spans(x, 0, (" is linked to ", palette.muted), (partners or "none", palette.text))
        return
    if structure.unsought:
        summary = "not looked for yet"
    elif structure.picture.edges is not None:
        summary = counted(len(structure.edges), "edge")
    else:
        summary = counted(len(structure.groups), "group") if structure.groups else "no groups"
    x = canvas.text(0, 0, summary, bold=True)
    if not track.parts or structure.unsought:
        return
    found, total = sum(structure.found_parts), len(track.parts)
    settled = sum(structure.settled_parts)
    # Where parts overlap, a good model need not hold them all; nor need one that has the answer.
    matters = track.separable and structure.falls_short and found + settled < total
    lacking = palette.text if not matters else palette.accent if found else palette.bad
    colour = palette.good if found == total else lacking
    score = f"{found or settled:,} of {total:,}"
    wordings: tuple[str, ...] = " true parts found", " parts found", " parts", ""
    if found and settled:
        wordings = *(f"{w}, {settled:,} settled" for w in (*wordings[:2], " found")), *wordings[1:]
    elif settled:
        wordings = " true parts settled", " parts settled", " settled", ""
    room = canvas.width - x - len(score) - 1
    if room < 1:
        return
    words = next(w for w in wordings if len(w) < room)
    end = canvas.flush_right(0, (score, colour), (words, palette.muted))
    if (length := min(end - x - 4, total, 20)) >= min(total, 8):
        filled = (found or settled) * length // total
        meter = (
            ("■" * filled, colour),
            (("·" if palette.plain else "■") * (length - filled), palette.faint),
        )
        canvas.spans(end - length - 1, 0, *meter)


def _draw_family(canvas: Canvas, structure: Structure, position: int) -> None:
    """The position between its parents and its children."""
    parents = sorted(parent for parent, child in structure.edges if child == position)
    children = sorted(child for parent, child in structure.edges if parent == position)
    x = canvas.text(0, 0, f"{shapes.listed(parents, structure)} → " * bool(parents))
    x = canvas.text(x, 0, structure.track.name_of(position), canvas.palette.accent, bold=True)
    canvas.text(x, 0, f" → {shapes.listed(children, structure)}" * bool(children))


def _notes(structure: Structure, canvas: Canvas) -> list[list[Span]]:
    """Lines for what else the algorithm has to say."""
    palette, picture = canvas.palette, structure.picture
    facts, lines = dict(picture.facts), []
    if isinstance(levels := facts.get("levels"), list) and levels:
        heights = np.ceil(np.array(levels) / max(*levels, 1) * 7).astype(int)
        pyramid = "".join("▁▂▃▄▅▆▇█"[height] for height in heights)
        sizes = " " + " ".join(map(brief, levels)), palette.text
        lines.append([("levels ", palette.muted), (pyramid, palette.text), sizes])
    if isinstance(length := facts.get("description_length"), dict):
        name = "description length " if canvas.width > 50 else ""
        model = f"model {brief(length['model'])}", palette.text
        data = f"data {brief(length['data'])}", palette.text
        lines.append(
            [(name, palette.muted), model, (" + ", palette.muted), data, (" bits", palette.muted)]
        )
    line: list[Span] = []
    gap = "  ", palette.text
    if picture.phase:
        line += [(picture.phase, palette.text), gap]
    for key, value in facts.items():
        if not isinstance(value, list | dict):
            text = figure(value) if isinstance(value, float) else str(value)
            fact = [(f"{key.replace('_', ' ')} ", palette.muted), (text, palette.text)]
            # A number that is cut short would read as another.
            if not line or width_of(line + fact) <= canvas.width:
                line += [*fact, gap]
    return lines + [line[:-1]] * bool(line) + spending_lines(facts, canvas.width, palette)
