"""The file in a study's folder that holds each finished run, so that the study can go on."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from edatui.core.errors import InputError, explain
from edatui.studies.runs import Outcome, RunKey

NAME = "study.sqlite"


class StudyStore:
    """Holds the file's lock until it is closed, so two studies cannot share a folder."""

    def __init__(self, folder: Path, identity: dict[str, Any], outputs: Iterable[str]) -> None:
        """`outputs` are the names that the study will write, which must not be someone else's."""
        self.folder = folder
        with self._reporting():
            if not (folder / NAME).exists():
                for name in outputs:
                    if (folder / name).exists():
                        raise InputError(
                            f"{folder} holds a {name} that no study made; name another folder"
                        )
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(folder / NAME, timeout=0, check_same_thread=False)
            try:
                self._claim(identity)
            except BaseException:
                self._database.close()
                raise

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (OSError, sqlite3.Error, zlib.error, ValueError, TypeError, KeyError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise InputError(f"another study is running in {self.folder}") from None
            reason = getattr(error, "strerror", None) or explain(error).partition("\n")[0]
            raise InputError(f"cannot keep a study in {self.folder}: {reason}") from error

    def _claim(self, identity: dict[str, Any]) -> None:
        database = self._database
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            stored = {k: json.loads(v) for k, v in database.execute("SELECT * FROM design")}
            for key, value in identity.items():
                # An earlier release stored fewer facts.
                if stored.get(key, value) != value:
                    raise InputError(
                        f"{self.folder} holds a different study, which differs in its {key}; "
                        "repeat that study's command to continue it, or name another folder"
                    )
        else:
            database.execute("CREATE TABLE design (name TEXT, value TEXT)")
            database.execute("CREATE TABLE runs (cell, population, seed, outcome BLOB)")
            rows = [(key, json.dumps(value)) for key, value in identity.items()]
            database.executemany("INSERT INTO design VALUES (?, ?)", rows)
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")

    def read(self) -> dict[RunKey, Outcome]:
        with self._reporting():
            rows = self._database.execute("SELECT * FROM runs")
            return {RunKey(*key): Outcome.unpack(blob) for *key, blob in rows}

    def write(self, runs: Iterable[tuple[RunKey, Outcome]]) -> None:
        """Runs that ended in an error are left out, to be tried again when the study goes on."""
        rows = [(*key, outcome.pack()) for key, outcome in runs if not outcome.error]
        with self._reporting(), self._database:
            self._database.executemany("INSERT INTO runs VALUES (?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()
