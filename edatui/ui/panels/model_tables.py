"""Each kind of a model's tables as rows, cut down to those about the inspected position."""

import numpy as np

from edatui.core.arrays import Array, Ints
from edatui.core.explanation import UNUSED, Table
from edatui.ui.canvas import Canvas
from edatui.ui.panels.model_rows import (
    Cell,
    Entry,
    Row,
    Subject,
    draw_rows,
    entries_of,
    probability,
    room_for_rows,
)

#: Stored probabilities have three digits, so a smaller remainder is only their rounding.
_LEAST_REMAINDER = 0.002
#: A title names the positions of a pattern up to this many.
_MOST_NAMED = 12
#: From this width, a merge's bits are also split into the model's and the data's.
_WIDTH_FOR_PARTS = 48


def _patterns(table: Table) -> list[list[Entry]]:
    return list(map(entries_of, table.positions, table.symbols))


def _say_unrecorded(canvas: Canvas, subject: Subject) -> None:
    name = subject.name(subject.position)
    canvas.message(f"A frame has room for the first positions only, and not for {name}.")


def draw_shares(canvas: Canvas, table: Table, subject: Subject) -> None:
    palette = canvas.palette
    table = table.where((table.positions == subject.position).any(axis=1))
    if not len(table.symbols):
        _say_unrecorded(canvas, subject)
        return
    patterns = [sorted(pattern) for pattern in _patterns(table)]
    values = np.column_stack(list(table.columns.values()))
    alike = bool((table.positions == table.positions[0]).all())
    labels = [subject.values(p) if alike else subject.equations(p) for p in patterns]
    room = room_for_rows(canvas)
    if alike and (len(labels) > room or (1 - values.sum(axis=0)).max() > _LEAST_REMAINDER):
        kept = _largest(values[:, 0], room - 1)
        rest = 1 - values[kept].sum(axis=0)
        values = np.vstack((values[kept], np.where(rest > _LEAST_REMAINDER, rest, 0)))
        labels = [*(labels[row] for row in kept), "others"]
    colours = palette.good, palette.group(0), palette.muted
    rows = [
        Row(
            label, [Cell(probability(v), colours[i % 3], min(abs(v), 1)) for i, v in enumerate(row)]
        )
        for label, row in zip(labels, values.tolist(), strict=True)
    ]
    names = " ".join(subject.name(position) for position, _ in patterns[0])
    title = table.title + f": {names}" * (alike and len(patterns[0]) <= _MOST_NAMED)
    draw_rows(canvas, title, ["", *table.columns], rows)


def draw_conditional(canvas: Canvas, table: Table, subject: Subject) -> None:
    """As a decision tree; or as a table, if all rows test the same parents or room is short."""
    palette, child = canvas.palette, subject.position
    table = table.where(table.positions[:, 0] == child)
    if not len(table.symbols):
        _say_unrecorded(canvas, subject)
        return
    patterns, varies = _patterns(table), len(set(table.symbols[:, 0].tolist())) > 1
    colours = palette.group(0), palette.muted
    cells = [
        [Cell(subject.value(*pattern[0]))] * varies
        + [Cell(probability(v), colours[i > 0], min(abs(v), 1)) for i, v in enumerate(row)]
        for pattern, row in zip(patterns, zip(*table.columns.values(), strict=True), strict=True)
    ]
    paths = [pattern[1:] for pattern in patterns]
    parents = list(dict.fromkeys(position for path in paths for position, _ in path))
    rows, room = _tree_rows(paths, cells, subject), room_for_rows(canvas)
    if len(parents) > 1 and (len(rows) > room or (table.positions == table.positions[0]).all()):
        labels = [subject.values([(p, dict(path).get(p)) for p in parents]) for path in paths]
        rows = list(map(Row, labels, cells))
        if len(rows) > room:
            # So that the rarest rows are those that are cut.
            rows = [rows[i] for i in np.argsort(-[*table.columns.values()][-1], kind="stable")]
    asked = subject.name(child) if varies else subject.equations(patterns[0][:1])
    given = " | " * bool(parents) + " ".join(map(subject.name, parents))
    headings = ["parents", *["likeliest"] * varies, *table.columns]
    formula = f"P({asked}{given})"
    title = f"{table.title}: {formula}"
    draw_rows(canvas, title if len(title) <= canvas.width else formula, headings, rows)


def _tree_rows(paths: list[list[Entry]], cells: list[list[Cell]], subject: Subject) -> list[Row]:
    """A line for each test, below the test that leads to it."""
    if paths == [[]]:
        return [Row("none", cells[0])]
    leaves = dict(zip(map(tuple, paths), cells, strict=True))
    nodes = list(dict.fromkeys(path[: end + 1] for path in leaves for end in range(len(path))))
    lasts = set({node[:-1]: node for node in nodes}.values())
    rows = []
    for node in nodes:
        stems = "".join("  " if node[:end] in lasts else "│ " for end in range(2, len(node)))
        twig = ("└ " if node in lasts else "├ ") * (len(node) > 1)
        rows.append(Row(stems + twig + subject.equations(node[-1:]), leaves.get(node, ())))
    return rows


def draw_numbers(canvas: Canvas, table: Table, subject: Subject) -> None:
    palette, title = canvas.palette, table.title
    largest = float(np.abs(next(iter(table.columns.values()))).max()) or 1.0
    holds = (table.positions == subject.position).any(axis=1)
    if not subject.is_free and holds.any() and len(holds) > room_for_rows(canvas):
        table, title = table.where(holds), f"{title}, with {subject.name(subject.position)}"
    rows = []
    for pattern, first, *others in zip(_patterns(table), *table.columns.values(), strict=True):
        bar = Cell(
            f"{first:+.3g}", palette.good if first > 0 else palette.bad, abs(first) / largest
        )
        cells = [bar, *(Cell(f"{value:+.3g}") for value in others)]
        rows.append(Row(subject.pattern(sorted(pattern)), cells))
    draw_rows(canvas, title, ["", *table.columns], rows)


def draw_merges(canvas: Canvas, table: Table, subject: Subject) -> None:
    palette, title, steps = canvas.palette, table.title, table.columns["step"]
    unlisted = 0
    if subject.step is not None:
        step = np.clip(subject.step, steps.min(), steps.max())
        table, title = table.where(steps == step), f"{title}: step {step:.0f}"
    elif len(steps) >= room_for_rows(canvas):
        position = subject.position
        group = next((g for g in subject.frame.groups if position in g), [position])
        holds: Array = np.asarray(np.isin(table.positions, group).any(axis=1))
        if not holds.any():
            canvas.message(f"No merge with {subject.name(position)} was recorded.")
            return
        table, title = table.where(holds), f"{title}, for this group"
        # Those that were made come first, and then the latest.
        keys = table.columns["made"] + table.columns["step"] / (steps.max() + 1)
        if len(keys) >= (room := room_for_rows(canvas)):
            table = table.where(_largest(keys, room - 2))
            unlisted = len(keys) - len(table.symbols)
    parts = ["model", "data"] * (canvas.width >= _WIDTH_FOR_PARTS)
    columns, rows = table.columns, []
    totals = columns["model"] + columns["data"]
    digits = 2 if totals.max(initial=0) < 1000 else 0
    if len(totals) and (subject.step is not None or columns["step"][0] == 1):
        before = Cell(f"{totals[0] - columns['change'][0]:.{digits}f}")
        rows.append(Row("before", [*[Cell("")] * len(parts), before, Cell("")], palette.muted))
    for row, (positions, sides) in enumerate(zip(table.positions, table.symbols, strict=True)):
        made, change = columns["made"][row] > 0, columns["change"][row]
        colour = palette.good if made else palette.text if change < 0 else palette.muted
        groups = (positions[(sides == side) & (positions != UNUSED)].tolist() for side in (0, 1))
        label = "+".join(f"[{' '.join(map(subject.track.name_of, g))}]" for g in groups)
        bits = [*(columns[part][row] for part in parts), totals[row]]
        texts = [*(f"{value:.{digits}f}" for value in bits), f"{change:+.{digits}f}"]
        rows.append(
            Row(f"{'✓' if made else '×'} {label}", [Cell(t, colour) for t in texts], colour)
        )
    rows += [Row(f"… and {unlisted} more", (), palette.muted)] * bool(unlisted)
    draw_rows(canvas, title, ["", *parts, "bits", "change"], rows)


def _largest(keys: Array, count: int) -> Ints:
    """The rows with the largest keys, in their own order."""
    return np.sort(np.argsort(-keys, kind="stable")[: max(count, 1)])
