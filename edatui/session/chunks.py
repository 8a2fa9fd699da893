"""Rows of the table of trials, on their way into a blob and back."""

from typing import Any

import numpy as np

from edatui.core.arrays import Ints, Strings
from edatui.core.limits import MAX_CELLS
from edatui.core.trial_table import ROW, Chunk, TrialTable
from edatui.session.codec import pack, unpack
from edatui.session.records import Record, check_strings

#: Trials are stored in pieces of about this size, unpacked.
_PIECE_BYTES = 2**20
#: Stored as the step from the row before, which is nearly always 1.
_COUNTERS = ("id", "turn")
#: The last moment that a date can show.
_LATEST_SECONDS = 253e9


class _Details(Record):
    methods: list[str]
    errors: dict[int, str]
    measured: dict[int, dict[str, int | float]]


def pieces_of(table: TrialTable, first: int, stop: int) -> list[Chunk]:
    """These rows, in pieces that make one blob each."""
    size = max(_PIECE_BYTES // (table.n + ROW.itemsize), 1)
    return [table.chunk(row, min(row + size, stop)) for row in range(first, stop, size)]


def pack_chunk(chunk: Chunk) -> bytes:
    """Each string is stored as its difference from the one before, in bits where it can be."""
    binary = chunk.strings.max(initial=0) <= 1
    rows = np.packbits(chunk.strings.view(np.uint8), axis=1) if binary else chunk.strings
    fields: dict[str, Any] = {name: chunk.rows[name] for name in ROW.names or ()}
    fields |= {name: np.diff(fields[name], prepend=0) for name in _COUNTERS}
    fields["bits" if binary else "symbols"] = np.concatenate([rows[:1], rows[1:] ^ rows[:-1]])
    return pack(fields | {name: getattr(chunk, name) for name in _Details.model_fields})


def unpack_chunk(blob: bytes, alphabet: Ints) -> Chunk:
    fields = unpack(blob)
    details = _Details.model_validate(fields)
    strings = _strings(fields, fields["value"].size, alphabet)
    rows = np.zeros(len(strings), ROW)
    for name in ROW.names or ():
        if fields[name].shape != rows.shape:
            raise ValueError("the columns of its trials differ in length")
        rows[name] = np.cumsum(fields[name]) if name in _COUNTERS else fields[name]
    named = (rows["method"] >= 0) & (rows["method"] < len(details.methods))
    if not named.all() or ((rows["started"] < 0) | (rows["started"] > _LATEST_SECONDS)).any():
        raise ValueError("a trial's method or time is out of range")
    return Chunk(rows, strings, details.methods, details.errors, details.measured)


def unpack_journal_piece(blob: bytes, alphabet: Ints, first_id: int, method: str) -> Chunk:
    """Format 1 kept only strings and values."""
    fields = unpack(blob)
    strings = _strings(fields, fields["values"].size, alphabet)
    rows = np.zeros(len(strings), ROW)
    rows["id"], rows["value"] = first_id + np.arange(len(rows)), fields["values"].ravel()
    rows["started"] = rows["seconds"] = np.nan
    return Chunk(rows, strings, [method])


def _strings(fields: dict[str, Any], count: int, alphabet: Ints) -> Strings:
    if count * alphabet.size > MAX_CELLS:
        raise ValueError("a piece of its trials is too large")
    if "bits" in fields:
        if fields["bits"].shape != (count, (alphabet.size + 7) // 8):
            raise ValueError("its trials do not fit its problem")
        fields["symbols"] = np.unpackbits(fields["bits"], 1, alphabet.size).view(np.int8)
    strings: Strings = np.bitwise_xor.accumulate(fields["symbols"], axis=0, dtype=np.int8)
    check_strings(strings, alphabet)
    if len(strings) != count:
        raise ValueError("its trials' strings do not match their values")
    return strings
