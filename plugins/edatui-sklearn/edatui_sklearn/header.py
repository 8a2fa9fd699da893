"""Whether a table's first row is data, and so no header."""

import pandas as pd

from edatui_sklearn.kinds import MISSING, NUMBER_LIKE, Column, is_numeric

_ROWS_COMPARED = 1000


def _as_numbers(texts: Column) -> Column:
    return pd.to_numeric(texts.str.replace(",", "."), errors="coerce")


def looks_like_data(first: Column, rows: pd.DataFrame) -> bool:
    """Each cell of the first row counts for or against, by whether it is like those below it."""
    rows = rows.head(_ROWS_COMPARED)
    # Two files that were joined have their header twice.
    rows = rows.drop(rows.index[(rows == first).all(axis=1)][:1])
    first = first[~first.str.lower().isin(MISSING)]
    numbers, is_number = _as_numbers(first), first.str.fullmatch(NUMBER_LIKE)
    if is_number.all():
        return True
    # A program numbers the columns that have no names.
    numbered = numbers.count() > 2 and numbers.dropna().diff().dropna().eq(1).all()
    alike = unlike = 0
    for column, cell in first.items():
        below = rows[column].str.lower()
        below = below[~below.isin(MISSING)]
        if below.empty:
            continue
        if is_numeric(below):
            if not is_number[column]:
                return False
            values = _as_numbers(below)
            span = values.max() - values.min()
            far = numbered or abs(numbers[column] - values.median()) > 2 * span > 0
            alike, unlike = alike + (not far), unlike + far
        elif cell.lower() in set(below):
            alike += 1
        elif 2 * below.nunique() <= len(below):
            unlike += 1
    return alike >= max(unlike, 1)
