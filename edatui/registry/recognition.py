"""Which formats a file may be in. They are named to the user and never chosen: layouts collide."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path

from edatui.core.component import FileProblem
from edatui.core.errors import InputError
from edatui.problems.base import Format
from edatui.problems.number_file import read_text

_PACKED = (".gz", ".xz", ".bz2")
#: Trying every format takes some seconds at this length; a longer file is told by its start.
_MOST_CHARACTERS_TRIED = 3_000_000
_START = 100_000

Formats = Mapping[str, type[FileProblem]]


def formats_by_suffix(path: Path, formats: Formats) -> list[str]:
    suffix = Path(path.stem if path.suffix.lower() in _PACKED else path.name).suffix.lower()
    return [name for name, kind in formats.items() if suffix in kind.suffixes]


def format_advice(path: Path, formats: Formats, tried: str | None = None) -> str:
    """The words that name the formats which fit the file; empty if none does, or `tried` does."""
    try:
        text = read_text(path)
    except InputError:
        return ""
    own = {name: kind for name, kind in formats.items() if issubclass(kind, Format)}
    fitting = [
        name
        for name, kind in own.items()
        if kind.signature and re.search(kind.signature, text[:_START])
    ]
    if not fitting and len(text) <= _MOST_CHARACTERS_TRIED:
        # A plugin's reader may be slow or do more than read, so it is tried only on its own files.
        names = sorted({*own, *formats_by_suffix(path, formats)} - {tried or ""})
        doubts = {name: _doubts(formats[name], path) for name in names}
        least = min((count for count in doubts.values() if count is not None), default=0)
        fitting = [name for name, count in doubts.items() if count == least]
    if not fitting or tried in fitting:
        return ""
    return "it fits " + " or ".join(f"--format {name}" for name in fitting)


def _doubts(kind: type[FileProblem], path: Path) -> int | None:
    """How many warnings the file gives in this format; None if it cannot be read."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            kind(file=path).objective()
        except Exception:
            return None
    return len(caught)
