"""What an algorithm with a model to sample needs in order to be asked."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from edatui.core.arrays import Floats, Strings
from edatui.core.component import Selection
from edatui.core.door import FEASIBLE_FLOOR, INFEASIBLE, VALUELESS
from edatui.core.search import Search
from edatui.core.space.layout import Layout, capped_product
from edatui.core.trials import Trials

#: Strings are drawn at least this many at a time.
_LEAST_DRAWS = 16
#: Drawing ends after this many uniform strings in a row that would not do.
_MOST_MISSES = 20_000
#: Up to this many strings, the last ones that are left are found by trying all.
_MOST_LISTED = 2**17


def search_over(trials: Trials, rng: np.random.Generator, default: Selection | None) -> Search:
    """A search for fitting and sampling models. It cannot evaluate."""
    layout = trials.layout
    search = Search(
        trials.door, layout.alphabet, 0, trials.selection or default, layout=layout, trials=trials
    )
    search.rng = rng
    return search


def scores_of(trials: Trials) -> Floats:
    """As `evaluate` gives them: finite, with infeasible strings and then failures at the bottom."""
    broke = trials.cache.get(scores_of, np.zeros(0, np.bool_))
    broke = np.append(broke, trials.violations(trials.strings[len(broke) :]) > 0)
    trials.cache[scores_of] = broke
    scores = np.where(broke, INFEASIBLE, trials.scores.clip(FEASIBLE_FLOOR, -FEASIBLE_FLOOR))
    return np.nan_to_num(scores, nan=VALUELESS)


def tried(trials: Trials) -> set[bytes]:
    """The strings of the finished trials."""
    count, strings = trials.cache.get(tried, (0, set()))
    strings.update(map(bytes, trials.strings[count:]))
    trials.cache[tried] = len(trials), strings
    return strings  # type: ignore[no-any-return]


def new_strings(
    trials: Trials,
    count: int,
    rng: np.random.Generator,
    sample: Callable[[int], Strings] | None = None,
) -> Strings:
    """`count` feasible strings that are neither tried nor pending; fewer if no more are found.

    They come from `sample`, or else are uniform.
    """
    layout, done, seen = trials.layout, tried(trials), set(map(bytes, trials.pending))
    found: list[Strings] = []
    misses = 0
    for batch, is_uniform in _candidates(layout, max(count, _LEAST_DRAWS), rng, sample):
        for string in layout.canonical(batch):
            key = string.tobytes()
            misses += is_uniform
            if key not in done and key not in seen and not trials.violations(string[None])[0]:
                found.append(string)
                misses = 0
            seen.add(key)
            if len(found) == count:
                return np.array(found)
        is_spent = layout.count and len(done) + len(seen) >= layout.count
        if misses > _MOST_MISSES or (is_spent and len(done | seen) == layout.count):
            break
    return np.array(found, np.int8).reshape(-1, layout.alphabet.size)


def _candidates(
    layout: Layout, size: int, rng: np.random.Generator, sample: Callable[[int], Strings] | None
) -> Iterator[tuple[Strings, bool]]:
    """Batches, and whether each is uniform. A model that repeats itself is mutated ever more."""
    alphabet = layout.alphabet
    if sample:
        yield sample(size), False
        for doublings in range(alphabet.size.bit_length()):
            strings = sample(size)
            mutated = rng.random(strings.shape) < 2**doublings / alphabet.size
            yield np.where(mutated, rng.integers(0, alphabet, strings.shape), strings), False
    is_small = capped_product(alphabet) <= _MOST_LISTED
    for _ in range(_LEAST_DRAWS) if is_small else itertools.count():
        yield layout.strings(layout.random_levels(size, rng)), True
    codes = rng.permutation(math.prod(alphabet.tolist()))[:, None]
    yield (codes // (np.cumprod(alphabet) // alphabet) % alphabet).astype(np.int8), False
