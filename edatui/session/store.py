"""The SQLite database behind a session, in a file or in memory."""

import contextlib
import os
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from edatui.core.errors import InputError
from edatui.core.text import printable, shortened
from edatui.session.file_systems import cause_of, has_locks, is_outside_fault, uri_of
from edatui.session.schema import FORMAT_VERSION, TABLES, statements

_APPLICATION_ID = int.from_bytes(b"EDAt")
_DAMAGE = (
    sqlite3.Error,
    zlib.error,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
)


@contextlib.contextmanager
def reporting_damage(path: Path | None) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path} is not an edatui session") from None
        if path and is_outside_fault(error):
            raise InputError(f"cannot read the session {path}: {cause_of(error, path)}") from None
        reason = shortened(printable(" ".join(str(error).split())), 120)
        raise InputError(f"the session {path} is damaged: {reason}") from None


def _connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(target, uri=True, isolation_level=None, check_same_thread=False)


def _start_log(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_mode = WAL").fetchall()


def _copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    def give_up_if_locked(status: int, remaining: int, total: int) -> None:
        # Python would try again for ever.
        if status == sqlite3.SQLITE_BUSY:
            raise sqlite3.OperationalError("another program has locked it")

    source.backup(target, progress=give_up_if_locked)


def _remove_side_files(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _name_anew(draft: Path, path: Path) -> None:
    """Give a file a name in one step; FileExistsError if that is taken."""
    try:
        path.hardlink_to(draft)
    except OSError:
        # Either the name is taken, or the file system has no hard links.
        path.touch(exist_ok=False)
        draft.replace(path)


class Store:
    """One connection, which a writer and readers in other threads may share."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.connection = connection
        #: None while the session lives in memory.
        self.path = path
        self.lock = threading.RLock()
        #: Whether SQLite was told that the file will not change, and so sees no change.
        self.frozen = False
        self._closed = False

    @classmethod
    def in_memory(cls) -> Self:
        connection = _connect(":memory:")
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for statement in statements(FORMAT_VERSION).values():
            connection.execute(statement)
        return cls(connection, None)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a session, refusing any other file."""
        if not os.path.isfile(path):
            raise InputError(f"there is no session file {path}")
        # In a read-only folder SQLite cannot make the side files that a write-ahead log needs,
        # and without locks it reads only a file that it is told will not change.
        usable = os.access(path.parent, os.W_OK) and has_locks(path.parent)
        frozen = not usable and not Path(f"{path}-wal").exists()
        try:
            uri = uri_of(path.resolve()) + ("?immutable=1" if frozen else "?mode=rw")
            store = cls(_connect(uri), path)
            store.frozen = frozen
        except sqlite3.Error as error:
            raise InputError(f"cannot open {path}: {error}") from None
        try:
            store._check_format()
        except InputError:
            store.close()
            raise
        return store

    @property
    def version(self) -> int:
        """The format, which another process may raise at any moment by resuming."""
        return int(self.value("PRAGMA user_version"))

    def _check_format(self) -> None:
        with self.reading():
            if self.value("PRAGMA application_id") != _APPLICATION_ID:
                raise InputError(f"{self.path} is not an edatui session")
            if (version := self.version) > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} is in session format {version}, from a newer edatui; "
                    f"this one reads up to format {FORMAT_VERSION}"
                )
            # Views and triggers are programs: a session has our tables and nothing else.
            schema = self.rows("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")
            if version < 1 or sorted(sql for (sql,) in schema) != sorted(
                statements(version).values()
            ):
                raise ValueError("its tables were altered")
            if self.path and self.path.stat().st_size % self.value("PRAGMA page_size"):
                raise ValueError("it is cut short")
            seal = self.value("SELECT data FROM run WHERE name = 'seal'")
            if seal is not None and seal != self.digest():
                raise ValueError("its content was altered")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """A consistent view, in which any sign of damage becomes one clear error."""
        self.require_open()
        with reporting_damage(self.path), self.transaction("DEFERRED"):
            yield

    def require_open(self) -> None:
        if self._closed:
            raise InputError(
                f"the session {self.path or 'in memory'} was closed, by close() or at the end of "
                "its with block; use it before that"
            )

    @contextlib.contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        with self.lock:
            if self.connection.in_transaction:
                yield
                return
            self.connection.execute(f"BEGIN {mode}")
            with self.connection:
                yield

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        with self.lock:
            return self.connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: Any) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def digest(self) -> bytes:
        """A checksum of all rows, by which a finished session shows that it is as written."""
        total = 0
        for table in TABLES[self.version]:
            for row in self.connection.execute(f"SELECT * FROM {table} ORDER BY 1"):
                if row[0] != "seal":
                    blob = row[-1] if isinstance(row[-1], bytes) else b""
                    scalars = repr(row[:-1] if blob else row).encode()
                    total = zlib.crc32(blob, zlib.crc32(scalars, total))
        return total.to_bytes(4)

    def copy_to(self, path: Path) -> None:
        """Make a new file of it, in one step; FileExistsError if the name is taken."""
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(self.connection.serialize())
            if not os.path.lexists(path):
                # A killed run's log, left when its session was deleted, would be played over ours.
                _remove_side_files(path)
            _name_anew(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    def save_as(self, path: Path) -> None:
        """Move from memory to a new file, which is a whole session from its first moment.

        Its log is started. On failure there is no file, and the session is still in memory.
        """
        self.copy_to(path)
        with contextlib.ExitStack() as undo:
            undo.callback(path.unlink)
            undo.callback(_remove_side_files, path)
            file = undo.enter_context(contextlib.closing(_connect(uri_of(path.resolve()))))
            _start_log(file)
            # The first use of the log shows whether this file system can hold one.
            file.execute("PRAGMA user_version").fetchall()
            undo.pop_all()
        with self.lock:
            self._switch(file, path)

    def start_log(self) -> None:
        """With a write-ahead log, commits are quick, survive a kill and can be read live."""
        with self.lock:
            _start_log(self.connection)

    def checkpoint(self) -> None:
        """Bring the main file up to date, so that a copy of it alone is a session."""
        self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def end_log(self) -> None:
        """Leave one file. While another process reads it, that one tidies up instead."""
        self.checkpoint()
        self.rows("PRAGMA busy_timeout = 0")
        with contextlib.suppress(sqlite3.OperationalError):
            self.rows("PRAGMA journal_mode = DELETE")
        self.rows("PRAGMA busy_timeout = 5000")

    def move_to_memory(self) -> None:
        with self.lock:
            memory = _connect(":memory:")
            _copy(self.connection, memory)
            self._switch(memory, None)

    def move_back_to(self, path: Path) -> None:
        """Replace what the file holds by what is in memory; on failure both stay as they were."""
        with self.lock:
            file = _connect(f"{uri_of(path.resolve())}?mode=rw")
            try:
                _copy(self.connection, file)
            except sqlite3.Error:
                file.close()
                raise
            self._switch(file, path)

    def _switch(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.connection.close()
        self.connection, self.path = connection, path

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self.connection.close()

    def __del__(self) -> None:
        self.connection.close()
