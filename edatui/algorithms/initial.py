"""Starting from the user's initial strings and from earlier measurements, which may be many."""

import numpy as np

from edatui.core.arrays import Floats, Strings
from edatui.core.search import Search
from edatui.numerics.frequencies import uniform_frequencies, weighted_frequencies

#: Strings that differ in fewer positions than this share mostly climb to the same optimum.
_NEAR = 1 / 8
#: A table of initial strings counts this many uniform ones too, so that no symbol is ruled out.
_UNIFORM_STRINGS = 2


def take_initial(search: Search) -> tuple[Strings, Floats]:
    """The initial strings and their scores, best first.

    Only the first call gets any, so that a restart is independent of them.
    """
    strings, search.initial = search.initial, search.initial[:0]
    scores = search.evaluate(strings) if len(strings) else np.zeros(0)
    order = np.argsort(-scores, kind="stable")
    return strings[order], scores[order]


def first_population(search: Search, size: int) -> tuple[Strings, Floats]:
    """The best `size` initial strings, filled up with random ones, and their scores."""
    given, given_scores = take_initial(search)
    drawn = search.random_strings(max(size - len(given), 0))
    if not len(given):
        return drawn, search.evaluate(drawn)
    scores = search.evaluate(drawn) if len(drawn) else np.zeros(0)
    return np.concatenate((given[:size], drawn)), np.append(given_scores[:size], scores)


def best_apart(strings: Strings, scores: Floats, count: int) -> tuple[Strings, Floats]:
    """The first `count` of these strings, leaving out each that is near an earlier one."""
    kept: list[int] = []
    for row, string in enumerate(strings):
        if len(kept) == count:
            break
        if all(np.count_nonzero(string != strings[k]) >= _NEAR * string.size for k in kept):
            kept.append(row)
    return strings[kept], scores[kept]


def table_toward(strings: Strings, search: Search) -> Floats:
    """Each position's probabilities, leaning toward these strings the more, the more they are."""
    uniform = uniform_frequencies(search.alphabet)
    if not len(strings):
        return uniform
    shares = weighted_frequencies(strings, np.ones(len(strings)), search.symbols)
    return shares + (uniform - shares) * (_UNIFORM_STRINGS / (len(strings) + _UNIFORM_STRINGS))
