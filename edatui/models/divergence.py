"""The selected distribution p beside a fitted model q."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Strings
from edatui.core.explanation import Explanation, Table

#: D(p, q) takes a few passes over the selected strings, so they may hold this many symbols.
_MOST_SYMBOLS = 2**20
#: So many whole strings are listed, up to this length: q of a longer one is all but 0.
_STRINGS_SHOWN, _LONGEST_SHOWN = 16, 64


def explain_fit(
    tables: Sequence[Table],
    strings: Strings,
    weights: Floats,
    cross_entropy: Callable[[], float],
    chances: Callable[[Strings], Floats],
) -> Explanation:
    """A model's own tables, then p and q of the likeliest strings, and D(p, q).

    `cross_entropy` gives the mean of -log2 q under p, and `chances` gives q of each string.
    """
    chosen, n = weights > 0, strings.shape[1]
    if np.count_nonzero(chosen) * n > _MOST_SYMBOLS:
        return Explanation(tables)
    strings = np.ascontiguousarray(strings[chosen])
    _, first, alike = np.unique(strings.view(f"V{n}")[:, 0], True, True)
    p = np.bincount(alike, weights[chosen])
    if n <= _LONGEST_SHOWN:
        top = np.lexsort((first, -p))[:_STRINGS_SHOWN]
        shown = strings[first[top]]
        columns = {"selected p": p[top], "model q": chances(shown)}
        note = f"Different strings among the selected: {len(p):,}. The model q also makes others."
        tables = [*tables, Table("Whole strings", np.arange(n), shown, columns, "shares", note)]
    divergence = cross_entropy() - mean_bits(p, p)
    return Explanation(tables, max(divergence, 0.0) if math.isfinite(divergence) else None)


def mean_bits(p: Array, q: Array) -> float:
    """The sum of -p log2 q, over the cells in which p is not 0."""
    with np.errstate(divide="ignore"):
        return -float((p[p > 0] * np.log2(q[p > 0])).sum())


def heaviest_of_each(owners: Array, weights: Floats, most: int) -> Ints:
    """The indices of each owner's `most` largest weights above 0: by owner, the largest first."""
    order = np.lexsort((-weights, owners))
    ranked = owners[order]
    ranks = np.arange(order.size) - np.searchsorted(ranked, ranked)
    return order[(ranks < most) & (weights[order] > 0)]
