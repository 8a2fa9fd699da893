"""A session's trials as the player reads them: a few at a time, so that no key has to wait."""

import math
import time
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Strings
from edatui.core.trial_rows import DONE, FAILED, GIVEN_UP, OUTDATED, PENDING
from edatui.core.trial_table import KNOWN, ROW, UNCOUNTED, Chunk, Measured, TrialTable
from edatui.session.reader import Session
from edatui.session.records import Progress
from edatui.session.stored_trials import StoredTrials, count_pieces

RUNNING = "running"
#: Pieces are fetched in groups of about this many trials, and of at most so many pieces.
_GROUP_TRIALS, _GROUP_PIECES = 2000, 32
#: Beside a trial's own row: the count of evaluations at which it finished, and if it failed.
_MORE = np.dtype([("count", np.int64), ("failed", np.bool_)])


class Trial(NamedTuple):
    id: int
    state: str
    value: float | None
    #: So far, if it has not finished. None if that is not known.
    seconds: float | None
    method: str
    string: Strings
    error: str
    measured: Measured


class TrialList:
    """Finished trials have the rows 0, 1, 2 and so on. Unfinished ones have -1, -2 and so on."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._table = TrialTable(session.header.n)
        self._rows, self._more = np.zeros(0, ROW), np.zeros(0, _MORE)
        self._pieces = self._stored_pieces = 0
        self._group = 1
        self._progress: Progress | None = None
        self.unfinished = Chunk.empty(session.header.n)

    def __len__(self) -> int:
        return len(self._table)

    @property
    def rows(self) -> Array:
        return self._rows[: len(self)]

    @property
    def counts(self) -> Ints:
        return self._more["count"][: len(self)]

    @property
    def failed(self) -> Array:
        return self._more["failed"][: len(self)]

    @property
    def share_read(self) -> float:
        return self._pieces / self._stored_pieces if self._pieces < self._stored_pieces else 1.0

    def read(self, seconds: float) -> None:
        """Take in what is new, for about that long."""
        session, deadline = self._session, time.perf_counter() + seconds
        if session.progress is self._progress and self.share_read == 1:
            return
        self._progress = session.progress
        with session.store.reading():
            self._stored_pieces = count_pieces(session.store)
            unfinished = session.unfinished_trials()
        chunks: list[Chunk] = []
        first_id = len(self) + 1
        while self.share_read < 1 and (not chunks or time.perf_counter() < deadline):
            stored = StoredTrials.of(session.store, session.header, self._pieces, self._group)
            if not stored.pieces:
                break
            chunks += stored.chunks(first_id)
            count = sum(count for count, _ in stored.pieces)
            self._pieces, first_id = self._pieces + len(stored.pieces), first_id + count
            each = max(count // len(stored.pieces), 1)
            self._group = min(max(_GROUP_TRIALS // each, 1), _GROUP_PIECES)
        if chunks:
            self._add(Chunk.joined(chunks))
        # The list of those under way may be a moment older than the table.
        latest = self.rows["id"][-len(unfinished) - _GROUP_TRIALS :]
        self.unfinished = unfinished.only(~np.isin(unfinished.rows["id"], latest))

    def _add(self, chunk: Chunk) -> None:
        start, stop = len(self), len(self) + len(chunk)
        if stop > len(self._rows):
            self._rows, self._more = _grown(self._rows, 2 * stop), _grown(self._more, 2 * stop)
        counted = ~chunk.made_by(KNOWN) & (chunk.rows["turn"] != UNCOUNTED)
        self._more["count"][start:stop] = counted.cumsum() + self.counts[-1:].sum()
        sign = self._session.header.sign
        self._more["failed"][start:stop] = ~(sign * chunk.rows["value"] > -np.inf)
        self._rows[start:stop] = chunk.rows
        methods = np.array(list(map(self._table.method_index, chunk.methods)), np.int64)
        self._rows["method"][start:stop] = methods[chunk.rows["method"]]
        self._table.extend(chunk)

    def finished_by(self, evaluations: int) -> int:
        """How many of the rows had finished at that count."""
        return int(np.searchsorted(self.counts, evaluations, side="right"))

    def row_of(self, id: int) -> int | None:
        if (found := np.flatnonzero(self.unfinished.rows["id"] == id)).size:
            return -1 - int(found[0])
        return int(found[0]) if (found := np.flatnonzero(self.rows["id"] == id)).size else None

    def trial(self, row: int) -> Trial:
        chunk, at = (
            (self._table.chunk(row, row + 1), 0) if row >= 0 else (self.unfinished, -1 - row)
        )
        id, turn, value, started, seconds, method = chunk.rows[at].item()
        progress, error = self._session.progress, ""
        if row < 0:
            waiting = PENDING if progress.state == "open" else RUNNING
            state = GIVEN_UP if turn == UNCOUNTED else waiting
            seconds = math.nan if state == GIVEN_UP else max(time.time() - started, 0)
        elif self.failed[row]:
            state, error = FAILED, chunk.errors.get(id, f"its value was {value}")
        else:
            state = OUTDATED if row < progress.start.outdated_rows else DONE
        return Trial(
            id,
            state,
            value if state in (DONE, OUTDATED) else None,
            seconds if 0 <= seconds < math.inf else None,
            chunk.methods[method],
            chunk.strings[at],
            error,
            chunk.measured.get(id, {}),
        )

    def strings_and_values(self, start: int, stop: int) -> tuple[Strings, Floats]:
        return self._table.strings(start, stop), self.rows["value"][start:stop]


def _grown(array: Array, length: int) -> Array:
    # As bytes, since numpy copies records field by field.
    grown = np.zeros(length, array.dtype)
    grown.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return grown
