"""Which positions a model treats together, in the model's own shape."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from edatui.ui.canvas import Canvas, Span, width_of
from edatui.ui.figures import brief, counted, figure
from edatui.ui.panel import Panel, Scene
from edatui.ui.panels import diagrams, shapes
from edatui.ui.panels.spending import spending_lines
from edatui.ui.panels.structure import Structure

Drawing = Callable[[Canvas, Structure], None]
_NAMELESS = (diagrams.draw_dendrogram, diagrams.draw_arcs, shapes.draw_matrix)


class Linkage(Panel):
    title = "Linkage"
    hint = "v another view"

    def __init__(self) -> None:
        self._structure_of = lru_cache(2)(Structure)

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
        drawing = views[scene.settings.linkage_view % len(views)]
        side = 2 * body.height
        least = 50 if structure.track.has_variables else 36
        if structure.has_matrix and side >= 16 and body.width >= side + least:
            views = [view for view in views if view is not shapes.draw_matrix] or [
                shapes.draw_missed_parts
            ]
            drawing = views[scene.settings.linkage_view % len(views)]
            shapes.draw_matrix(body.part(body.width - side), structure)
            body = body.part(width=body.width - side - 2)
        drawing(body, structure)


def _views(structure: Structure) -> list[Drawing]:
    """The drawings that this model allows, its own shape first unless that hides names."""
    picture = structure.picture
    offers: list[tuple[Drawing, object]] = [
        (shapes.draw_grammar, picture.facts.get("grammar")),
        (diagrams.draw_dendrogram, picture.tree is not None and len(picture.tree)),
        (diagrams.draw_arcs, structure.edges),
        (diagrams.draw_edge_list, structure.edges),
        (shapes.draw_groups, structure.groups),
        (shapes.draw_strongest_pairs, structure.has_matrix and structure.track.has_variables),
        (shapes.draw_matrix, structure.has_matrix),
    ]
    views = [drawing for drawing, possible in offers if possible]
    if structure.track.has_variables:
        views.sort(key=lambda view: view in _NAMELESS)
    return views or [shapes.draw_missed_parts]


def _draw_heading(canvas: Canvas, structure: Structure, position: int | None) -> None:
    palette, track = canvas.palette, structure.track
    if position is not None and position < track.header.n:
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
    # Where parts overlap, a good model need not hold them all.
    lacking = palette.text if not track.separable else palette.accent if found else palette.bad
    colour = palette.good if found == total else lacking
    score = f"{found:,} of {total:,}"
    room = canvas.width - x - len(score) - 1
    if room < 1:
        return
    words = next(w for w in (" true parts found", " parts found", " parts", "") if len(w) < room)
    end = canvas.flush_right(0, (score, colour), (words, palette.muted))
    if (length := min(end - x - 4, total, 20)) >= min(total, 8):
        filled = found * length // total
        meter = (
            ("■" * filled, colour),
            (("·" if palette.plain else "■") * (length - filled), palette.faint),
        )
        canvas.spans(end - length - 1, 0, *meter)


def _notes(structure: Structure, canvas: Canvas) -> list[list[Span]]:
    """Lines for what else the algorithm has to say."""
    palette, picture = canvas.palette, structure.picture
    facts, lines = dict(picture.facts), []
    if isinstance(levels := facts.get("levels"), list) and levels:
        heights = np.ceil(np.array(levels) / max(*levels, 1) * 7).astype(int)
        pyramid = "".join("▁▂▃▄▅▆▇█"[height] for height in heights)
        sizes = " " + " ".join(map(brief, levels)), palette.text
        lines.append([("levels ", palette.muted), (pyramid, palette.hues[0]), sizes])
    if isinstance(length := facts.get("description_length"), dict):
        name = "description length " if canvas.width > 50 else ""
        model = f"model {brief(length['model'])}", palette.hues[3]
        data = f"data {brief(length['data'])}", palette.hues[0]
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
