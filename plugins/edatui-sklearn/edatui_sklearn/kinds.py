"""What a column of text holds: numbers, numbers with units, row ids or labels."""

import re
from typing import TypeAlias

import pandas as pd

Column: TypeAlias = pd.Series

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"]
#: The rarest labels of a column with more than this many are taken as one.
MOST_LABELS = 20

#: Digits among signs, units and punctuation alone: meant as a number or a date, not as a label.
NUMBER_LIKE = r"[\W_]*\d[\d\W_]*(?:[eE][-+]?\d+)?"
_QUANTITY = re.compile(
    r"\W*(?P<before>[^\W\d]{1,6}[^\w]{0,3})?(?P<number>\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)"
    r" ?(?P<after>[^\d–-].{0,24})?"
)
_CURRENCY = r"(?i)[$€£¥]|^(usd|eur|gbp|chf|jpy|cny|inr|[cn]ad|aud|[sn][eo]k|dkk|pln|brl|rs|kr)\b"
#: A column may mix units, as in k and M; with more endings than this they are not units.
_MOST_UNITS = 8
_ID_HEADING = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no|nr|number)\.?$|^id[\W_]|^(index|idx|row|#|unnamed: 0)$)"
    r"|[a-z]I[dD]$"
)
#: In fewer rows, any column's values may all differ.
_LEAST_ROWS_FOR_IDS = 10
#: Real ids are sometimes entered twice.
_DISTINCT_SHARE_OF_IDS = 0.9


def is_numeric(column: Column) -> bool:
    """Whether it is mostly numbers; a few words among them are then faults, not labels."""
    return bool(2 * column.dropna().str.fullmatch(NUMBER_LIKE).sum() >= column.count())


def has_units(texts: Column) -> bool:
    """Whether it is mostly amounts such as 73.12 kg or EUR 5, and not codes such as A11 or 2nd."""
    if is_numeric(texts):
        return False
    found = [match for match in map(_QUANTITY.fullmatch, texts.unique()) if match]
    if 2 * len(found) < texts.nunique():
        return False
    before, after = (
        {re.sub(r"\d+", "0", m[side].casefold()) for m in found if m[side]}
        for side in ("before", "after")
    )
    numbers = {match["number"] for match in found}
    if len(before) + len(after) > _MOST_UNITS or not (before or after):
        return False
    if any(re.search("[.,]", number) for number in numbers):
        return True
    if before:
        return all(re.search(_CURRENCY, unit) for unit in before)
    return len(numbers) > (2 if len(after) == 1 else MOST_LABELS)


def is_identifier(column: Column) -> bool:
    texts = column.dropna()
    if len(texts) < _LEAST_ROWS_FOR_IDS or texts.nunique() < _DISTINCT_SHARE_OF_IDS * len(column):
        return False
    if not is_numeric(texts):
        return True
    if _ID_HEADING.search(str(column.name)):
        return not texts.str.contains(r"[.,]\d*[1-9]").any()
    if not texts.str.fullmatch("[0-9]{1,18}").all():
        return False
    numbers = texts.astype("int64")
    return bool(numbers.is_unique and numbers.max() - numbers.min() == len(numbers) - 1)
