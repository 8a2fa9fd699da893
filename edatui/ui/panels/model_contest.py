"""The compact GA's step: two strings, the winner, and how the vector moves."""

import numpy as np
from rich.cells import cell_len

from edatui.core.explanation import Table
from edatui.ui.canvas import Canvas
from edatui.ui.figures import figure
from edatui.ui.panels.model_rows import Subject, entries_of

#: The columns that a position needs for its probabilities to stand below it.
_WITH_NUMBERS = 6


def draw_contest(canvas: Canvas, table: Table, subject: Subject) -> None:
    palette, track = canvas.palette, subject.track
    canvas.text(0, 0, table.title, bold=True)
    winner, loser = (entries_of(table.positions[row], table.symbols[row]) for row in (0, -1))
    positions, won, lost = np.array([(*w, s) for w, (_, s) in zip(winner, loser, strict=True)]).T
    vector, step, bits = (
        subject.frame.probabilities,
        table.columns["step"][0],
        track.symbols == 2 and not track.has_variables,
    )
    # Of bits, the probability of 1 is followed; of other symbols, that of the winner's.
    followed = np.ones_like(won) if bits else won
    moves = (
        np.minimum(step, vector[positions, lost]) * (won != lost) * np.where(followed == won, 1, -1)
    )
    before = vector[positions, followed]

    heading = f"P({subject.value(int(positions[0]), 1)})" if bits else "P(winner's)"
    labels = ["position", "winner", "loser", "step"]
    for line, score in zip((1, 2), table.columns.get("score", ()), strict=False):
        labels[line] = f"{labels[line]:<6} f={figure(float(score) * track.header.sign)}"
    left = max(*map(len, labels), len(heading)) + 2
    texts = [[subject.value(*entry) for entry in string] for string in (winner, loser)]
    need, room = max(cell_len(text) for row in texts for text in row), canvas.width - left
    pitch = max(min(room // len(positions), _WITH_NUMBERS + 1), need + (need > 1))
    if roomy := pitch >= _WITH_NUMBERS:
        labels += [heading, "after"]
    for y, label in enumerate(labels, 1):
        canvas.text(0, y, label, palette.good if y == 2 else palette.muted)

    asked = (won != lost) if subject.is_free else positions == subject.position
    focus, count = int(asked.argmax()), max(room // pitch, 1)
    start = 0 if subject.is_free else max(min(focus - count // 2, len(positions) - count), 0)
    for i in range(start, min(start + count, len(positions))):
        x, differ = left + (i - start) * pitch, won[i] != lost[i]
        name = track.name_of(int(positions[i])) if track.letters is None else str(positions[i])
        if roomy:
            canvas.part(width=x + pitch - 1).text(x, 1, name, palette.muted)
            canvas.text(x, 5, f"{before[i]:.3f}", palette.muted)
            canvas.text(x, 6, f"{before[i] + moves[i]:.3f}", None if differ else palette.muted)
        elif i % (10 if pitch < 3 else 5) == 0 and x + 3 <= canvas.width:
            canvas.text(x, 1, str(positions[i]), palette.muted)
        canvas.text(x, 2, texts[0][i], palette.good if differ else palette.muted, bold=differ)
        canvas.text(x, 3, texts[1][i], None if differ else palette.muted)
        canvas.text(
            x, 4, "·↑↓"[int(np.sign(moves[i]))], palette.accent if differ else palette.faint
        )
    if asked.any():
        event = subject.equations([(int(positions[focus]), int(followed[focus]))])
        old, move = before[focus], moves[focus]
        digits = min(max(int(-np.log10(step or 1)) + 2, 3), 9)
        change = f"{'+' if move > 0 else '-'} {abs(move):.{digits}f} = {old + move:.{digits}f}"
        text = f"P({event}): {old:.{digits}f} {change if move else 'stays, as both agree'}"
        canvas.text(0, len(labels) + 1 + (canvas.height > len(labels) + 2), text)
