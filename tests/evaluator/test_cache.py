import itertools

import numpy as np
import pytest

import edatui
from edatui.evaluator.cache import digest
from edatui.jit.native import address_of


@edatui.kernel
def digests(strings):
    found = np.empty((len(strings), 2), np.uint64)
    for row in range(len(strings)):
        found[row, 0], found[row, 1] = digest(address_of(strings[row]), strings.shape[1])
    return found


@pytest.mark.parametrize("n", [7, 8, 15, 16, 24, 31, 47, 200])
def test_each_half_of_a_digest_tells_close_strings_apart(n):
    pairs = np.array(list(itertools.combinations(range(n), 2)))
    strings = np.zeros((2, len(pairs), n), np.int8)
    for some, symbol in zip(strings, (1, 64), strict=True):
        np.put_along_axis(some, pairs, symbol, axis=1)
    found = digests(strings.reshape(-1, n))
    assert [len(set(half)) for half in found.T] == [2 * len(pairs)] * 2
    # Thrown at random into as many slots as there are strings, they would fill 63% of them.
    assert len(set((found[:, 1] >> 1) % len(found))) > len(found) / 2
