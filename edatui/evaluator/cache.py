"""The scores of strings already seen, in a hash table of bounded size."""

import mmap

import numpy as np

from edatui.core.arrays import Record
from edatui.core.door import new_record
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import array_at, record_at, word_at

#: The table is emptied when it holds this many strings, which take 48 MB.
CAPACITY = 1_500_000
_MOST_SLOTS = 2**21
#: It is not emptied under a batch, so a batch is claimed in pieces that fit in the spare slots.
MOST_CLAIMS = 2**17

CACHE = np.dtype([(field, np.int64) for field in ("slots", "mask", "count")])
#: A string is known by 128 bits of hash. `low` is odd, so that zero marks an empty slot.
ENTRY = np.dtype([("low", np.uint64), ("high", np.uint64), ("score", np.float64)])
_ENTRY_BYTES = ENTRY.itemsize

_LOW_FACTOR, _HIGH_FACTOR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


@inline_kernel
def _stir(state: np.uint64, word: np.uint64, factor: np.uint64) -> np.uint64:
    state = (state ^ word) * factor
    state = (state ^ (state >> np.uint64(32))) * factor
    return state ^ (state >> np.uint64(29))


@inline_kernel
def digest(string: int, n: int) -> tuple[np.uint64, np.uint64]:
    low, high, tail = _HIGH_FACTOR, _LOW_FACTOR, np.uint64(0)
    for start in range(0, n - 7, 8):
        word = word_at(string + start)
        low, high = _stir(low, word, _LOW_FACTOR), _stir(high, word, _HIGH_FACTOR)
    symbols = array_at(string, n, np.uint8)
    for i in range(n - n % 8, n):
        tail = tail << np.uint64(8) | np.uint64(symbols[i])
    return _stir(low, tail, _LOW_FACTOR) | np.uint64(1), _stir(high, tail, _HIGH_FACTOR)


@inline_kernel
def find(cache: Record, low: np.uint64, high: np.uint64) -> Record:
    """The entry that holds this digest, or the empty one where it belongs."""
    at = np.int64(high >> np.uint64(1))
    while True:
        entry = record_at(cache.slots + (at & cache.mask) * _ENTRY_BYTES, ENTRY)
        if entry.low == 0 or (entry.low == low and entry.high == high):
            return entry
        at += 1


@inline_kernel
def empty_if_full(cache: Record) -> None:
    if cache.count >= CAPACITY:
        words = array_at(cache.slots, (cache.mask + 1) * _ENTRY_BYTES // 8, np.int64)
        for i in range(words.size):
            words[i] = 0
        cache.count = 0


class EvaluationCache:
    """Owns one CACHE record. `strings` is the number of strings there are, if all would fit."""

    def __init__(self, strings: int | None) -> None:
        slots = min(1 << (2 * strings).bit_length(), _MOST_SLOTS) if strings else _MOST_SLOTS
        # Unlike numpy's large zeroed arrays, this costs only the pages that get used. A forked
        # child must not share them.
        pages = mmap.mmap(-1, slots * _ENTRY_BYTES, access=mmap.ACCESS_COPY)
        self._slots = np.frombuffer(pages, ENTRY)
        self.record, self.address = new_record(CACHE)
        self.record["slots"] = self._slots.ctypes.data
        self.record["mask"] = slots - 1
