"""Graphs as adjacency matrices in Matrix Market files, as in the SuiteSparse collection."""

import re

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.core.errors import InputError
from edatui.core.objective import Objective
from edatui.problems.base import Format
from edatui.problems.maxcut import cut
from edatui.problems.number_file import NumberFile, read_text, without_comments

#: Some collections write the banner with one percent sign.
_BANNER = r"(?i)\A\s*+%%?[^\S\n]*MatrixMarket\b(.*)"
_KINDS = (
    r"matrix (coordinate|array) (pattern|real|double|(?:unsigned-)?integer) (general|symmetric)"
)


def _listed(file: NumberFile, n: int, count: int, field: str) -> tuple[Ints, Floats, Ints]:
    """The coordinate layout: each entry's indices, its weight and its place in the file."""
    places = file.rows(count, "i j" if field == "pattern" else "i j weight")
    pairs = file.whole(places[:, :2], 1, n, "an index") - 1
    if field != "pattern":
        return pairs, file.values[places[:, 2]], places[:, 0]
    # A pattern says only where entries are, so a repeated one adds nothing.
    once = np.sort(np.unique(pairs @ (n, 1), return_index=True)[1])
    return pairs[once], np.ones(once.size), places[once, 0]


def _dense(file: NumberFile, n: int, symmetric: bool) -> tuple[Ints, Floats, Ints]:
    """The array layout, column by column; of a symmetric matrix, from the diagonal down."""
    places = file.take(n * (n + 1) // 2 if symmetric else n * n, "the matrix")
    columns, rows = np.triu_indices(n) if symmetric else np.divmod(np.arange(n * n), n)
    return np.column_stack((rows, columns)), file.values[places], places


def _edges(
    file: NumberFile, n: int, pairs: Ints, weights: Floats, places: Ints
) -> tuple[Ints, Floats]:
    """Entries `i j` and `j i` are one edge. Zeros are no edges, and no cut holds a loop."""
    real = (weights != 0) & (pairs[:, 0] != pairs[:, 1])
    pairs, weights, places = pairs[real], weights[real], places[real]
    edge = np.unique(np.sort(pairs) @ (n, 1), return_inverse=True)[1]
    upper = pairs[:, 0] < pairs[:, 1]
    above, below = (np.bincount(edge, weights * side)[edge] for side in (upper, ~upper))
    twice = (above != 0) & (below != 0)
    for at in np.flatnonzero(twice & (above != below))[:1]:
        i, j = np.sort(pairs[at]) + 1
        fault = f"the entry {i} {j} is {above[at]}, but {j} {i} is {below[at]}"
        raise file.error(places[at], f"{fault}; a cut needs one weight for each edge")
    return pairs[~(twice & upper)], weights[~(twice & upper)]


class MatrixMarket(Format):
    """The weight of a cut in the graph whose adjacency matrix a Matrix Market file holds."""

    name = "mtx"
    suffixes = (".mtx",)
    signature = _BANNER
    example = "%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 5\n3 2 -1\n"

    def objective(self) -> Objective:
        text = read_text(self.file)
        layout, field, symmetry = self._kind(text)
        file = NumberFile(self.file, without_comments(text, "%"))
        header = file.line("rows columns" if layout == "array" else "rows columns entries")
        n = file.size(header[0])
        if (columns := file.count(header[1], "columns")) != n:
            raise file.error(0, f"a graph's matrix is square, not {n:,} by {columns:,}")
        if layout == "array":
            entries = _dense(file, n, symmetry == "symmetric")
        else:
            entries = _listed(file, n, file.count(header[2], "entries"), field)
        file.finish("entries")
        return cut(*_edges(file, n, *entries)).objective(n, partial=self.partial)

    def _kind(self, text: str) -> tuple[str, ...]:
        banner = re.match(_BANNER, text)
        if kind := banner and re.fullmatch(_KINDS, " ".join(banner[1].lower().split())):
            return kind.groups()
        line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
        raise InputError(
            f"{self.file}, line {line}: expected '%%MatrixMarket matrix', then coordinate or "
            "array; pattern, integer or real; and general or symmetric"
        )
