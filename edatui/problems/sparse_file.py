"""The layout `n entries`, then lines `i j weight`, which three formats share.

They differ in meaning alone, so a file is checked for signs that it is in one of the other two.
"""

import re
import warnings
from pathlib import Path

from edatui.core.arrays import Floats, Ints
from edatui.core.errors import EdatuiWarning, InputError
from edatui.problems.number_file import NumberFile, read_with_comments, without_comments

_MEANINGS = {"maxcut": "a graph", "biqmac": "a QUBO to minimise", "mqlib": "a QUBO to maximise"}


def read_entries(file: NumberFile) -> tuple[int, Ints, Floats]:
    """The next matrix: its size, its pairs of indices from 0, and their weights."""
    header = file.line("variables entries")
    n, count = file.size(header[0]), file.count(header[1], "entries")
    return n, *file.pairs(count, n, 1, "i j weight")


def read_sparse(path: Path, format: str) -> tuple[int, Ints, Floats]:
    text = read_with_comments(path)
    file = NumberFile(path, without_comments(text, "#"))
    n, pairs, weights = read_entries(file)
    file.finish(f"{weights.size:,} entries")
    comments = " ".join(re.findall("#.*", text)).lower()
    has_diagonal = bool((pairs[:, 0] == pairs[:, 1]).any())
    stated = _stated_format(comments, has_diagonal)
    if stated and stated != format:
        raise InputError(f"{path}: its comments show that it is {_offer(stated)}")
    if stated is None and (doubt := _doubt(path, format, comments, has_diagonal, weights.size > n)):
        message = f"{path} is read as {_MEANINGS[format]}, but {doubt}"
        warnings.warn(message, EdatuiWarning, stacklevel=2)
    return n, pairs, weights


def _offer(format: str) -> str:
    return f"{_MEANINGS[format]}: give --format {format}"


def _stated_format(comments: str, has_diagonal: bool) -> str | None:
    """The format that a file's comments leave no doubt of."""
    says_cut, says_qubo = re.search("max.?cut", comments), re.search(r"qubo|bqp|q_\{i", comments)
    if says_cut:
        # One may have been converted into the other.
        return None if says_qubo or has_diagonal else "maxcut"
    if not (says_qubo or has_diagonal):
        return None
    minimised, maximised = "minimi" in comments, "maximi" in comments
    if minimised != maximised:
        return "biqmac" if minimised else "mqlib"
    # MQLib's own files explain their lines as terms Q_{ij}.
    return "mqlib" if not minimised and re.search(r"mqlib|q_\{i", comments) else None


def _doubt(path: Path, format: str, comments: str, has_diagonal: bool, has_cycle: bool) -> str:
    if format == "maxcut":
        qubos = f"{_offer('biqmac')}, or {_offer('mqlib')}"
        return f"it has entries 'i i', which no cut holds. It may be {qubos}" * has_diagonal
    if has_cycle and not has_diagonal:
        return f"it has no entry 'i i'. It may be {_offer('maxcut')}"
    if format == "biqmac" and comments:
        return f"it has comments, as MQLib's files do. It may be {_offer('mqlib')}"
    if format == "mqlib" and ".sparse" in path.suffixes:
        return f"it is named as Biq Mac's files are. It may be {_offer('biqmac')}"
    return ""
