"""Answering a resumed search from the table, for as long as it asks what it asked before."""

from collections import deque

import numpy as np

from edatui.core.arrays import Strings
from edatui.core.trial_table import REPEAT, TrialTable


class Diverged(Exception):
    """The search has left the path that the table records."""


class Replay:
    """The rows from `first` on, which the search made after it last began from the table."""

    def __init__(self, table: TrialTable, first: int) -> None:
        chunk = table.chunk(first)
        self._first, self._strings = first, chunk.strings
        self._values, turns = chunk.rows["value"].copy(), chunk.rows["turn"]
        #: The search's turns after this one have no row.
        self.last_turn = int(turns.max(initial=0))
        self._by_turn = np.flatnonzero(turns > 0)
        self._by_turn = self._by_turn[np.argsort(turns[self._by_turn], kind="stable")]
        self._turns, self._next = turns[self._by_turn], 0
        self._repeats: dict[bytes, deque[int]] = {}
        for row in np.flatnonzero(chunk.made_by(REPEAT) & (turns == 0)).tolist():
            self._repeats.setdefault(chunk.strings[row].tobytes(), deque()).append(row)

    def turn(self, turn: int, string: Strings) -> tuple[int, float] | None:
        """The row and the value of the search's next call; None if that call never finished."""
        if self._next == len(self._turns) or self._turns[self._next] > turn:
            return None
        row = int(self._by_turn[self._next])
        if self._turns[self._next] < turn or self._strings[row].tobytes() != string.tobytes():
            raise Diverged
        self._next += 1
        return self._first + row, float(self._values[row])

    def repeat(self, string: Strings) -> tuple[int, float] | None:
        """The next stored measurement of a string that is being repeated."""
        if rows := self._repeats.get(string.tobytes()):
            return self._first + rows[0], float(self._values[rows.popleft()])
        return None
