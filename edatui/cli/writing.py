"""Writing the file that `--output` names."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from edatui.core.errors import InputError

_SQLITE = b"SQLite format 3\0"


@contextlib.contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """A file that is replaced only once all is written, and never if it is a session."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    try:
        _refuse_session(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        # A device, pipe or link, such as /dev/stdout, is written to and not replaced.
        direct = path.is_symlink() or (path.exists() and not path.is_file())
        draft = path if direct else path.with_name(f".edatui-{os.getpid()}.part")
        with contextlib.ExitStack() as stack:
            if not direct:
                stack.callback(draft.unlink, missing_ok=True)
            with draft.open("w", encoding="utf-8", newline="") as stream:
                yield stream
            if not direct:
                draft.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _refuse_session(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as stream:
            if stream.read(len(_SQLITE)) == _SQLITE or re.search(r"\.eda(-wal|-shm)?$", path.name):
                raise InputError(f"{path} is a session or another database; name another file")
