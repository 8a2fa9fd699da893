"""A table of measurements as strings, values and other numbers."""

import math
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.errors import InputError
from edatui.core.measurements.numbers import Numbers, is_missing
from edatui.core.measurements.strings import PositionColumns, VariableColumns, missing_column
from edatui.core.measurements.table import Row, Table, loose, read_table
from edatui.core.space.space import TRIAL_COLUMNS, Space
from edatui.core.text import without_guard

# What pandas calls an index that it saved, and the journal's own count.
_COUNTERS = re.compile(r"|unnamed: [0-9]+|call")


class Measurements(NamedTuple):
    #: Canonical, one to a row.
    strings: Strings
    #: NaN where the measurement failed.
    values: Floats
    #: For each row, its numbers in the other columns that hold only numbers.
    extras: list[dict[str, float]]


def read_measurements(
    source: Any,
    space_or_alphabet: Space | Ints,
    value_column: str = "value",
    labels: Sequence[str] | None = None,
) -> Measurements:
    """From a CSV path, a list of dicts or a DataFrame. Pending trials are left out."""
    columns: VariableColumns | PositionColumns
    if isinstance(space_or_alphabet, Space):
        columns, n = VariableColumns(space_or_alphabet), space_or_alphabet.layout.alphabet.size
    else:
        columns, n = PositionColumns(np.asarray(space_or_alphabet), labels), len(space_or_alphabet)
    if value_column in columns.names:
        raise InputError(f"the column {value_column!r} cannot hold both a variable and the value")
    names = list(dict.fromkeys([*columns.names, value_column, "state"]))
    table = read_table(source, names)
    if not table.columns:
        return Measurements(np.zeros((0, n), np.int8), np.zeros(0), [])
    found, numbers = table.find(names), Numbers(table)
    if value_column not in found:
        raise missing_column(table, value_column, " (--value names another)")

    def state(row: Row) -> str:
        return loose(str(row.cells[found["state"]])) if "state" in found else ""

    rows = [row for row in table.rows if state(row) != "pending" and not _is_empty(row)]
    strings = columns.read(table, found, rows, numbers)
    values = _column(table, rows, numbers, found[value_column])
    values[[state(row) == "failed" for row in rows]] = math.nan
    return Measurements(strings, values, _extras(table, rows, numbers, set(found.values())))


def _is_empty(row: Row) -> bool:
    return not any(c.strip() if isinstance(c, str) else not is_missing(c) for c in row.cells)


def _column(table: Table, rows: Sequence[Row], numbers: Numbers, column: int) -> Floats:
    values = np.full(len(rows), math.nan)
    for at, row in enumerate(rows):
        try:
            if not is_missing(row.cells[column]):
                values[at] = numbers.read(row.cells[column], column)
        except (InputError, OverflowError) as error:
            raise table.fault(row, table.columns[column].strip(), error) from None
    return values


def _extras(
    table: Table, rows: Sequence[Row], numbers: Numbers, taken: Collection[int]
) -> list[dict[str, float]]:
    extras: list[dict[str, float]] = [{} for _ in rows]
    for column, name in enumerate(table.columns):
        if column in taken or loose(name) in TRIAL_COLUMNS or _COUNTERS.fullmatch(loose(name)):
            continue
        cells = (row.cells[column] for row in rows)
        if all(is_missing(cell) or numbers.readings(cell, column) for cell in cells):
            values = _column(table, rows, numbers, column).tolist()
            for extra, value in zip(extras, values, strict=True):
                if not math.isnan(value):
                    extra.setdefault(without_guard(name.strip()), value)
    return extras
