"""A report as plain text."""

import io

from rich.bar import Bar
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from edatui.core.text import printable
from edatui.report.forms.sections import Section, Table

_BAR_CELLS = 20


def as_text(sections: list[Section], width: int) -> str:
    stream = io.StringIO()
    console = Console(file=stream, width=width, color_system=None, force_jupyter=False)
    for section in sections:
        console.print(f"\n{section.title}\n{'─' * len(section.title)}")
        for place, part in enumerate(section.parts):
            if place and section.key != "summary":
                console.print()
            if isinstance(part, Table):
                console.print(Padding.indent(_table(part), 2))
            elif section.key == "summary":
                console.print(_table(Table([["•", part]])))
            else:
                console.print(Text(printable(part)))
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines()[1:])


def _table(table: Table) -> RichTable:
    laid = RichTable(box=None, show_header=bool(table.header), pad_edge=False)
    for place, title in enumerate(table.header or [""] * len(table.rows[0])):
        numeric = place in table.numeric
        laid.add_column(
            title, justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    if table.bars:
        laid.add_column(max_width=_BAR_CELLS)
    for place, row in enumerate(table.rows):
        cells: list[RenderableType] = [Text(printable(cell)) for cell in row]
        laid.add_row(*cells, *(Bar(1, 0, bar.length) for bar in table.bars[place : place + 1]))
    return laid
