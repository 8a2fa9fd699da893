"""Seeing what Python writes to sys.stdout and sys.stderr."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO

#: Is given the real stream and the text, and writes it.
Write = Callable[[TextIO, str], int]


class _StandIn:
    def __init__(self, stream: TextIO, write: Write) -> None:
        self.stream = stream
        #: None once it has been let go of. A logging handler, for one, may still hold it.
        self.through: Write | None = write

    def write(self, text: str) -> int:
        write = self.through
        return write(self.stream, text) if write else self.stream.write(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextlib.contextmanager
def intercepting(write: Write, wanted: Callable[[Any], object] = bool) -> Iterator[None]:
    """Pass all that is written to the `wanted` ones of the two streams through `write`."""
    stand_ins = {
        name: _StandIn(stream, write)
        for name in ("stdout", "stderr")
        if wanted(stream := getattr(sys, name))
    }
    for name, stand_in in stand_ins.items():
        setattr(sys, name, stand_in)
    try:
        yield
    finally:
        for name, stand_in in stand_ins.items():
            stand_in.through = None
            # The program may have set a stream of its own since, and threads end in any order.
            while isinstance(stream := getattr(sys, name), _StandIn) and not stream.through:
                setattr(sys, name, stream.stream)
