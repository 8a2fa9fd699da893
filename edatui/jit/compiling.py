"""Telling when a thread enters and leaves numba's compiler, without importing numba."""

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

_thread = threading.local()


@contextlib.contextmanager
def on_compiling(tell: Callable[[bool], None]) -> Iterator[None]:
    """Call `tell(True)` when this thread starts to compile, and `tell(False)` when it is done."""
    if "numba" in sys.modules:
        _listen()
    elif _ImportWatcher not in sys.meta_path:
        sys.meta_path.insert(0, _ImportWatcher)
    outer = getattr(_thread, "tell", None), getattr(_thread, "depth", 0)
    _thread.tell, _thread.depth = tell, 0
    try:
        yield
    finally:
        _thread.tell, _thread.depth = outer


class _ImportWatcher:
    """Finds no module, but sees when numba's import has come as far as its dispatcher."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name == "numba.core.dispatcher":
            _listen()


@functools.cache
def _listen() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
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

    event.register("numba:compiler_lock", Listener())
