"""What the user may leave out on resuming, since the session holds it: the space and the sense."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edatui.core.errors import InputError
from edatui.session.reader import Session, load
from edatui.session.records import Header


def load_run(path: Path) -> Session:
    """A session that can be resumed."""
    session = load(path)
    if session.progress.state == "open":
        raise InputError(
            f"{path} is a session of ask and tell, which has no search to resume; "
            "go on with edatui ask, or export its trials and give them to a run as known"
        )
    return session


def header_of(resume: Any) -> Header:
    if not isinstance(resume, str | os.PathLike):
        raise InputError(f"resume is the path of a session, not {resume!r}")
    with load_run(Path(os.path.expanduser(resume))) as session:
        return session.header


def completed(given: Mapping[str, Any], resume: Any) -> dict[str, Any]:
    """An Objective's `n`, `alphabet` and `sense`; each that is None is the session's, if any."""
    facts = {key: value for key, value in given.items() if value is not None}
    if resume is None:
        if "n" not in facts:
            raise InputError("give a space, or a number of positions, after the function")
        return facts
    header = header_of(resume)
    stored: dict[str, Any] = {"sense": header.sense}
    if header.space and not facts.keys() & {"n", "alphabet"}:
        if header.space_has_objects:
            raise InputError(
                f"give the space too: some of its choices are Python objects, and {resume} holds "
                "only their names"
            )
        stored["n"] = header.space
    elif isinstance(n := facts.get("n", header.n), int) and n == header.n:
        stored |= {"n": n, "alphabet": header.alphabet.tolist()}
    return stored | facts
