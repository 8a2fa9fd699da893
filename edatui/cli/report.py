"""`edatui report`."""

import shutil
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from edatui.cli.output import reserve_stdout, say
from edatui.cli.writing import writing
from edatui.core.errors import InputError

#: Longer lines are hard to read, and shorter ones have no room for the tables.
_WIDEST, _NARROWEST = 100, 60


def report(
    session: Path,
    /,
    *,
    json: bool = False,
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
) -> None:
    """Say which variables mattered, which interact, and the least that must be changed.

    It reads the trials of a session, finished or not, and evaluates nothing.

    Args:
        session: A session file.
        json: Print one JSON object in place of the text.
        output: Write the report with plots to this HTML file, in place of the text.
    """
    from edatui.report.report import require_plots
    from edatui.session.reader import load

    if output:
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--output is for an HTML file, such as report.html: not {output}")
        require_plots()
    with load(session) as opened:
        found = opened.result.report()
    if output:
        with writing(output) as stream:
            stream.write(found.to_html())
        say(f"Wrote {output}.")
    width = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    if json or not output:
        print(found.to_json() if json else found.to_text(width), file=reserve_stdout(), flush=True)
