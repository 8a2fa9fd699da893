"""A growing list of strings, in which bits take a bit each."""

import numpy as np

from edatui.core.arrays import Array, Strings

#: Small enough that the allocator hands the same memory out again for each new page.
_PAGE_BYTES = 2**16


class StringPages:
    """One thread appends, and any may read what has been appended."""

    def __init__(self, n: int) -> None:
        self._n, self._rows = n, max(_PAGE_BYTES // n, 1)
        #: Append one string's bytes to this, and call `turn` if it then has `full` bytes.
        self.open = bytearray()
        self.full = self._rows * n
        self._pages: list[bytearray | Array] = [self.open]

    def turn(self) -> None:
        symbols = np.frombuffer(self.open, np.uint8)
        self._pages[-1] = np.packbits(symbols) if symbols.max() <= 1 else symbols.view(np.int8)
        self.open = bytearray()
        self._pages.append(self.open)

    def extend(self, strings: Strings) -> None:
        left = memoryview(strings.tobytes())
        while left:
            room = self.full - len(self.open)
            self.open += left[:room]
            left = left[room:]
            if len(self.open) == self.full:
                self.turn()

    def read(self, start: int, stop: int) -> Strings:
        strings = np.empty((stop - start, self._n), np.int8)
        for first in range(start - start % self._rows, stop, self._rows):
            page = self._page(first // self._rows)[max(start - first, 0) : stop - first]
            strings[max(first - start, 0) :][: len(page)] = page
        return strings

    def _page(self, index: int) -> Strings:
        page = self._pages[index]
        if isinstance(page, bytearray):
            page = np.frombuffer(bytes(page), np.int8)
        elif page.dtype == np.uint8:
            page = np.unpackbits(page, count=self.full).view(np.int8)
        return page.reshape(-1, self._n)
