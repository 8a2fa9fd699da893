"""`edatui export`."""

import contextlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from edatui.cli.options import Plugins
from edatui.cli.output import say
from edatui.cli.writing import writing
from edatui.core.errors import InputError

if TYPE_CHECKING:
    from edatui.session.reader import Session


def export(
    *sessions: Path,
    to: Literal["csv", "json", "ioh", "svg"],
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
    table: Literal["frames", "improvements", "trials", "journal"] | None = None,
    frame: int | None = None,
    size: str | None = None,
    theme: Literal["dark", "light"] | None = None,
    plugins: Plugins = None,
) -> None:
    """Write a session as a table, as data for IOHanalyzer, or as a picture of the screen.

    Args:
        sessions: A session file; for ioh and svg, one or more.
        to: The format.
        output: The file to write; for ioh, a folder. Default: standard output.
        table: For csv and json. Default: frames for csv, and all four for json.
        frame: For svg: which frame, from 0; negative counts from the end. Default: the last.
        size: For svg: columns and lines. Default: 140x40.
        theme: For svg. Default: dark.
    """
    from edatui.session.reader import load

    if not sessions or (len(sessions) > 1 and to in ("csv", "json")):
        raise InputError("name a session file to export; only ioh and svg take several")
    if table and to not in ("csv", "json"):
        raise InputError("--table is for csv and json")
    if to != "svg" and (frame, size, theme) != (None, None, None):
        raise InputError("--frame, --size and --theme are for svg")
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(load(path)) for path in sessions]
        if to == "ioh":
            _write_ioh(opened, output)
        elif to == "svg":
            from edatui.registry.catalog import Registry
            from edatui.ui.screenshot import screenshot

            at, cells = _count_at(opened[0], frame), _size(size or "140x40")
            picture = screenshot(opened, Registry(plugins or ()), at, cells, theme or "dark")
            stack.enter_context(writing(output)).write(picture)
        else:
            from edatui.session.export import TABLES, write_csv, write_json

            is_run = opened[0].progress.state != "open"
            if is_run and table in ("trials", "journal") and not len(opened[0].trials):
                say("warning: the table is empty; a compiled objective's calls are not kept")
            stream = stack.enter_context(writing(output))
            if to == "csv":
                write_csv(opened[0], table or "frames", stream)
            else:
                write_json(opened[0], [table] if table else TABLES, stream)


def _write_ioh(sessions: "list[Session]", folder: Path | None) -> None:
    from edatui.session.ioh import write_sessions

    if folder is None:
        raise InputError("--to ioh needs --output, a folder")
    write_sessions(sessions, folder)


def _count_at(session: "Session", frame: int | None) -> int | None:
    counts = session.timeline["evaluations"]
    if frame is not None and not -len(counts) <= frame < len(counts):
        raise InputError(f"there is no frame {frame}: the session has {len(counts)}, from 0")
    return None if frame is None else int(counts[frame])


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{2,3})x([0-9]{2,3})", text)
    if not (match and 40 <= int(match[1]) <= 400 and 12 <= int(match[2]) <= 200):
        raise InputError(f"--size is columns and lines, from 40x12 to 400x200: not {text!r}")
    return int(match[1]), int(match[2])
