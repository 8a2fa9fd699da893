"""Telling when a thread enters and leaves numba's compiler."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event

_thread = threading.local()


@contextlib.contextmanager
def on_compiling(tell: Callable[[bool], None]) -> Iterator[None]:
    """Call `tell(True)` when this thread starts to compile, and `tell(False)` when it is done."""
    outer = getattr(_thread, "tell", None), getattr(_thread, "depth", 0)
    _thread.tell, _thread.depth = tell, 0
    try:
        yield
    finally:
        _thread.tell, _thread.depth = outer


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        if tell := getattr(_thread, "tell", None):
            _thread.depth += 1
            if _thread.depth == 1:
                tell(True)

    def on_end(self, _: Any) -> None:
        if tell := getattr(_thread, "tell", None):
            _thread.depth -= 1
            if _thread.depth == 0:
                tell(False)


event.register("numba:compiler_lock", _Listener())
