"""The table of trials as users read it: a sequence of dicts, by id."""

import datetime
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from edatui.core.arrays import Ints
from edatui.core.space.space import TRIAL_COLUMNS, Space
from edatui.core.trial_table import UNCOUNTED, Chunk, TrialTable

Row = dict[str, Any]
PENDING, DONE, FAILED, GIVEN_UP = "pending", "done", "failed", "given up"
#: Done, but by an objective that has changed since and no longer gives such values.
OUTDATED = "outdated"


class TrialRows(Sequence[Row]):
    """Each row has the same keys, and None where it has no value. Rows are made when read."""

    def __init__(
        self,
        table: TrialTable | Callable[[], TrialTable],
        space: Space | None,
        sign: float,
        outdated_rows: int = 0,
    ) -> None:
        self._outdated_rows = outdated_rows
        self._source, self._space, self._sign = table, space, sign

    @cached_property
    def _table(self) -> TrialTable:
        return self._source if isinstance(self._source, TrialTable) else self._source()

    @cached_property
    def _chunk(self) -> Chunk:
        chunk, untold = self._table.chunk(), self._table.untold
        return chunk + untold if len(untold) else chunk

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self._chunk.rows["id"], kind="stable")

    @cached_property
    def _variables(self) -> list[str]:
        return list(self._space.names) if self._space else ["string"]

    @cached_property
    def _measured_columns(self) -> dict[str, str]:
        """The column of each other number; it never takes the place of another column."""
        taken = {*self._variables, *TRIAL_COLUMNS}
        names = self._table.measured_names()
        return {name: f"measured_{name}" if name in taken else name for name in names}

    @property
    def columns(self) -> list[str]:
        id, *others = TRIAL_COLUMNS
        return [id, *self._variables, *others, *self._measured_columns.values()]

    def __len__(self) -> int:
        return len(self._table) + len(self._table.untold)

    def finished(self) -> Chunk:
        """Those that are done or failed, in the order in which they finished."""
        return self._table.chunk(self._outdated_rows)

    def states(self) -> Counter[str]:
        """How many trials are in each state."""
        return Counter(map(self._state, range(len(self))))

    def _state(self, at: int) -> str:
        row = self._chunk.rows[at]
        if at >= len(self._table):
            return GIVEN_UP if row["turn"] == UNCOUNTED else PENDING
        if not self._sign * row["value"] > -math.inf:
            return FAILED
        return OUTDATED if at < self._outdated_rows else DONE

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return list(map(self._row, self._order[index].tolist()))
        return self._row(self._order[index])

    def _row(self, at: int) -> Row:
        chunk = self._chunk
        id, _, value, started, seconds, method = chunk.rows[at].item()
        string, state = chunk.strings[at], self._state(at)
        config = self._space.decode(string) if self._space else {"string": string.astype(np.int64)}
        measured = chunk.measured.get(id, {})
        return {
            "id": id,
            **{name: config.get(name) for name in self._variables},
            "value": value if state in (DONE, OUTDATED) else None,
            "state": state,
            "seconds": None if math.isnan(seconds) else seconds,
            "error": chunk.errors.get(id, f"its value was {value}") if state == FAILED else None,
            "started": None if math.isnan(started) else _time_of_day(started),
            "method": chunk.methods[method],
            **{column: measured.get(name) for name, column in self._measured_columns.items()},
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and self[:] == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} trials: {', '.join(self.columns)}>"


def _time_of_day(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).isoformat("T", "milliseconds")
