"""The table of trials in a session of any format, and the migration to the newest."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from edatui.core.arrays import Ints
from edatui.core.limits import require_memory
from edatui.core.trial_table import ROW, Chunk, TrialTable
from edatui.session import schema
from edatui.session.chunks import pack_chunk, unpack_chunk, unpack_journal_piece
from edatui.session.records import Header
from edatui.session.store import Store, reporting_damage

ADD_CHUNK = "INSERT INTO trials VALUES (NULL, ?, ?)"


@dataclass(frozen=True, eq=False)
class StoredTrials:
    """The trials as they are stored, unpacked only if they are wanted. It needs no open file."""

    path: Path | None
    version: int
    alphabet: Ints
    algorithm: str
    pieces: list[tuple[int, bytes]]
    untold: bytes | None

    @classmethod
    def of(cls, store: Store, header: Header, skipped: int = 0, most: int = -1) -> Self:
        """Without the first `skipped` pieces, for a reader that has those; and `most` at most."""
        with store.reading():
            query = f"SELECT * FROM {_table_of(store)} WHERE id > ? ORDER BY id LIMIT ?"
            pieces = [row[1:] for row in store.rows(query, skipped, most)]
            untold = store.value("SELECT data FROM run WHERE name = 'untold'")
            name = header.algorithm.partition(":")[0]
            return cls(store.path, store.version, header.alphabet, name, pieces, untold)

    def chunks(self, first_id: int = 1) -> Iterator[Chunk]:
        """Format 1 stores no ids, so its trials are numbered from `first_id`."""
        for count, blob in self.pieces:
            with reporting_damage(self.path):
                if self.version == 1:
                    chunk = unpack_journal_piece(blob, self.alphabet, first_id, self.algorithm)
                else:
                    chunk = unpack_chunk(blob, self.alphabet)
                if count != len(chunk.rows):
                    raise ValueError("its trials are miscounted")
            first_id += count
            yield chunk

    def table(self) -> TrialTable:
        return self.add_to(TrialTable(self.alphabet.size))

    def add_to(self, table: TrialTable) -> TrialTable:
        for chunk in self.chunks():
            size = (len(table) + len(chunk.rows)) * (table.n + ROW.itemsize)
            require_memory(size, f"the table of trials in {self.path}", "use a larger machine")
            table.extend(chunk)
        if self.untold is not None:
            with reporting_damage(self.path):
                table.untold = unpack_chunk(self.untold, self.alphabet)
        return table


def _table_of(store: Store) -> str:
    return "journal" if store.version == 1 else "trials"


def count_pieces(store: Store) -> int:
    with store.reading():
        return store.value(f"SELECT max(id) FROM {_table_of(store)}") or 0


def migrate(store: Store, header: Header) -> None:
    """Bring a session to the newest format, inside the caller's transaction: all or nothing."""
    if store.version == 1:
        journal = StoredTrials.of(store, header)
        store.rows(schema.statements(2)["trials"])
        for chunk in journal.chunks():
            store.rows(ADD_CHUNK, len(chunk.rows), pack_chunk(chunk))
        store.rows("DROP TABLE journal")
        store.rows("PRAGMA user_version = 2")
