"""Asking the run that writes a session to pause or stop, through the session's own file.

So the file's permissions decide who may. A request is written only while a run holds the file, and
a run removes all requests as it takes the file over, so none reaches a later run.
"""

import os
import socket
import sqlite3
from typing import Literal, get_args

from edatui.core.errors import InputError
from edatui.session.author import is_writing
from edatui.session.file_systems import cause_of
from edatui.session.records import Progress
from edatui.session.store import Store

Request = Literal["pause", "go on", "stop"]

_PREFIX = "request "
_REQUESTS = f"FROM run WHERE name GLOB '{_PREFIX}*'"
FORGET_REQUESTS = f"DELETE {_REQUESTS}"


def send(store: Store, request: Request) -> None:
    """Raises InputError, which says why, if the run cannot be asked."""
    path = store.path
    if path and not os.access(path, os.W_OK):
        raise InputError(f"only someone who may write {path} can pause or stop its run")
    try:
        with store.transaction():
            stored = store.value("SELECT data FROM run WHERE name = 'progress'")
            author = Progress.unpack(stored).author
            if not (author and is_writing(author, path)):
                raise InputError("the run has ended")
            # SQLite's log must not be written from two hosts.
            if author.host != socket.gethostname():
                raise InputError(f"the run can be paused or stopped only from {author.host}")
            store.rows("INSERT OR REPLACE INTO run VALUES (?, x'')", _PREFIX + request)
    except sqlite3.Error as error:
        cause = cause_of(error, path) if path else error
        raise InputError(f"cannot write to {path} to pause or stop its run: {cause}") from None


def take(store: Store) -> list[Request]:
    """The requests that wait, oldest first. They are removed."""
    if not store.rows(f"SELECT 1 {_REQUESTS}"):
        return []
    with store.transaction():
        names = store.rows(f"SELECT name {_REQUESTS} ORDER BY rowid")
        store.rows(FORGET_REQUESTS)
    known = {_PREFIX + request: request for request in get_args(Request)}
    return [known[name] for (name,) in names if name in known]
