"""Doing something now and then, beside other work."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator

#: A shorter wait would keep the GIL from the other threads.
_SOONEST_SECONDS = 1e-3


@contextlib.contextmanager
def repeating(work: Callable[[], float | None], first: float, then: float) -> Iterator[None]:
    """Call `work` in another thread after `first` seconds, and every `then` seconds after that.

    It may return the seconds after which it wants to be called sooner.
    """

    def repeat() -> None:
        wait = first
        while not done.wait(wait):
            sooner = work()
            wait = then if sooner is None else min(max(sooner, _SOONEST_SECONDS), then)

    done = threading.Event()
    # Jupyter finds the cell that an output belongs to in the context.
    run = contextvars.copy_context().run
    thread = threading.Thread(target=run, args=(repeat,), name="edatui-repeating", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
