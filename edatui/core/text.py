"""Strings and values as people type and read them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from edatui.core.arrays import Array, Ints
from edatui.core.errors import InputError

# Control characters but for tab and newline, direction overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[=+\-@\s]")


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text)


def inert(text: str) -> str:
    """`text` for a CSV cell, which no spreadsheet will take for a formula."""
    return f"'{printable(text)}" if _FORMULA.match(text) else printable(text)


def without_guard(cell: str) -> str:
    """A cell's text without the apostrophe that `inert` may have put before it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def folded(text: str) -> str:
    """The same for texts that differ in letter case, outer spaces or how accents are coded."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def shortened(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_value(value: float | None, digits: int = 12) -> str:
    if value is None:
        return "none"
    return (
        f"{int(value)}"
        if float(value).is_integer() and abs(value) < 1e16
        else f"{value:.{digits}g}"
    )


def format_string(string: Array, symbols: int | None = None) -> str:
    """Digits, or numbers with commas where there are more than ten `symbols`."""
    if (symbols or int(string.max(initial=0)) + 1) > 10:
        return ",".join(map(str, string.tolist()))
    return (string.astype(np.uint8) + ord("0")).tobytes().decode()


def symbols_in(typed: str, single: bool = False) -> list[int]:
    """Digits, or numbers with commas; a `single` number needs no comma."""
    text = typed.strip().strip("[]")
    if not re.fullmatch(r"[0-9,\s]*", text):
        raise InputError(f"a string is digits, or numbers with commas: not {shortened(text)!r}")
    return [
        int(piece)
        for piece in re.findall("[0-9]{1,18}" if single or "," in text else "[0-9]", text)
    ]


def parse_string(given: str | Sequence[int] | Array, alphabet: Ints) -> Ints:
    """A string that a user gave, as text or as numbers, checked against the alphabet."""
    if isinstance(given, str):
        given = symbols_in(given, single=alphabet.size == 1 and alphabet[0] > 10)
    try:
        string = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"a string holds whole numbers: not {shortened(repr(given))}") from None
    if string.shape != alphabet.shape:
        raise InputError(f"the string has {string.size} positions; the problem has {alphabet.size}")
    wrong = np.flatnonzero((string < 0) | (string >= alphabet) | (string != np.floor(string)))
    if wrong.size:
        at = wrong[0]
        raise InputError(
            f"position {at} of the string holds {string[at]:g}; "
            f"its symbols are 0 to {alphabet[at] - 1}"
        )
    return string.astype(np.int64)
