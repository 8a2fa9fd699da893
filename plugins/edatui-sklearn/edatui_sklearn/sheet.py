"""A CSV file as a table of text, without what spreadsheets put around it."""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd

from edatui import InputError
from edatui.core.files import read_text
from edatui.core.limits import MAX_FILE_BYTES
from edatui.core.measurements.table import SEPARATORS
from edatui_sklearn.header import looks_like_data

_ROWS_TO_TELL_SEPARATOR = 50
_MOST_CELLS = 50_000_000


def read_sheet(path: Path, encoding: str, header: bool | None) -> tuple[pd.DataFrame, str]:
    """The cells under their headings, indexed by row number as in a spreadsheet; the separator."""
    text = _read_text(path, encoding)
    try:
        separator = max(SEPARATORS, key=lambda candidate: _regularity(text, candidate))
        widths = [len(row) for row in csv.reader(io.StringIO(text), delimiter=separator)]
        if max(widths, default=0) < 2:
            raise InputError(f"{path} needs a header and at least two columns")
        if len(widths) * max(widths) > _MOST_CELLS:
            raise InputError(f"{path} has more than the limit of {_MOST_CELLS:,} cells")
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(max(widths)),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"cannot read {path}; is a quote left open? {error}".strip()) from None
    cells = cells.map(tidied)
    cells.index += 1
    return _under_headings(path, cells, pd.Series(widths, cells.index), header), separator


def tidied(text: str) -> str:
    """One spelling for texts that look the same: of accents, and of blanks."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _read_text(path: Path, encoding: str) -> str:
    try:
        text = read_text(path, MAX_FILE_BYTES, encoding)
    except LookupError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except InputError as error:
        if isinstance(error.__cause__, UnicodeError):
            raise InputError(f"{error}, or give its encoding, as in encoding=cp1252") from None
        raise
    text = io.StringIO(text, newline=None).read()
    if "\0" in text:
        raise InputError(f"{path} holds NUL characters: save it as CSV UTF-8")
    return re.sub(r"\Asep=.$", "", text, flags=re.MULTILINE)  # Excel's hint at the separator


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts into equally many cells, and into how many."""
    rows = csv.reader(io.StringIO(text), delimiter=separator)
    widths = Counter(len(row) for row in itertools.islice(rows, _ROWS_TO_TELL_SEPARATOR))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _under_headings(
    path: Path, cells: pd.DataFrame, widths: "pd.Series[int]", header: bool | None
) -> pd.DataFrame:
    filled = (cells != "").sum(axis=1)
    cells = cells[(filled > 0) & ~((filled == 1) & cells[0].str.startswith("#"))]
    # Rows above the header, such as a title, fill fewer than two cells.
    cells = cells[(filled[cells.index] > 1).cummax()]
    if len(cells) < 2:
        raise InputError(f"{path} needs a header and some rows under it")
    headings, rows = cells.iloc[0], cells.iloc[1:]
    where = f"{path}, row {cells.index[0]}"
    if header is None and looks_like_data(headings, rows):
        raise InputError(
            f"{where}: this looks like data, not like the names of columns. If the file has no "
            "header, use --format features:header=false; if this is its header, header=true"
        )
    if header is False:
        used = (cells != "").any()
        headings, rows = pd.Series(cells.columns + 1).astype(str).where(used, ""), cells
    named = headings[headings != ""]
    if named.duplicated().any():
        raise InputError(f"{where}: two columns are named {named[named.duplicated()].iloc[0]!r}")
    # A first column with no heading holds row labels, as pandas and R write them.
    for column in headings.index[1:].difference(named.index):
        for row, cell in rows.loc[rows[column] != "", column].items():
            fault = (
                f"{cell!r} is in column {column + 1}, which has no heading in row {headings.name}"
            )
            raise InputError(f"{path}, row {row}: {fault}")
    for row in rows.index[widths[rows.index] <= named.index[-1]]:
        fault = f"it has {widths[row]} cells for {named.index[-1] + 1} columns"
        raise InputError(f"{path}, row {row}: {fault}")
    return rows[named.index].set_axis(list(named), axis=1)
