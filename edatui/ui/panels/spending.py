"""The evaluations that each of an algorithm's methods has spent, and the new bests it found."""

from collections.abc import Mapping
from typing import Any

from edatui.core.text import counted
from edatui.ui.canvas import Span, width_of
from edatui.ui.figures import brief
from edatui.ui.palette import Palette


def spending_lines(facts: Mapping[str, Any], width: int, palette: Palette) -> list[list[Span]]:
    """Most evaluations first. Where words would take more than one line, a star counts the wins."""
    methods = facts.get("methods", {})
    try:
        counts = [(name, int(one["spent"]), int(one["wins"])) for name, one in methods.items()]
    except (AttributeError, KeyError, TypeError, ValueError):
        # A plugin may mean something else by it.
        return []
    counts = sorted((one for one in counts if one[1]), key=lambda one: -one[1])
    lines = _lines(counts, width, palette, in_words=True)
    return lines if len(lines) < 2 else _lines(counts, width, palette, in_words=False)


def _lines(
    counts: list[tuple[str, int, int]], width: int, palette: Palette, in_words: bool
) -> list[list[Span]]:
    lines: list[list[Span]] = []
    for name, spent, wins in counts:
        won = f" ({counted(wins, 'new best')})" if in_words else f" ★{brief(wins)}"
        item = [(f"  {name} ", palette.muted), (brief(spent), palette.text)]
        item += [(won, palette.accent)] * bool(wins)
        if not lines or width_of(lines[-1] + item) > width:
            lines.append([("     " if lines else "spent", palette.muted)])
        lines[-1] += item
    return lines
