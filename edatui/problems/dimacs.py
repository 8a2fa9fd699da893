"""What the formats of the DIMACS family share: comments, the `p` line, and clauses."""

import re
from pathlib import Path

import numpy as np

from edatui.core.arrays import Ints
from edatui.core.errors import InputError
from edatui.core.text import shortened
from edatui.problems.number_file import NumberFile, read_text, without_comments


def read_dimacs(path: Path) -> str:
    """The text without its comments, up to the `%` that may end it."""
    text = without_comments(read_text(path), "c")
    end = re.search(r"(?m)^[^\S\n]*%", text) if "%" in text else None
    return text[: end.start()] if end else text


def has_header(text: str) -> bool:
    return re.match(r"\s*p", text) is not None


def after_header(path: Path, text: str, header: str, exact: bool = True) -> NumberFile:
    """The file's numbers, starting with those of the line `header`, such as "p cnf n m"."""
    start = len(text) - len(text.lstrip())
    opening = re.compile(rf"p[^\S\n]+{header.split()[1]}(?=[^\S\n])").match(text, start)
    if not opening:
        line, first = text.count("\n", 0, start) + 1, text[start : start + 99].partition("\n")[0]
        found = repr(shortened(first, 40)) if first else "the end of the file"
        raise InputError(f"{path}, line {line}: expected '{header}', found {found}")
    return NumberFile(path, text[:start] + text[opening.end() :], exact=exact)


def check_clause_count(file: NumberFile, starts: Ints, announced: int) -> None:
    """`starts` holds the place of each clause's first number."""
    if starts.size != announced:
        place = np.append(starts, file.values.size)[min(announced, starts.size)]
        fault = f"the header announces {announced:,} clauses, but the file has {starts.size:,}"
        raise file.error(place, f"{fault}; each must end with 0")
