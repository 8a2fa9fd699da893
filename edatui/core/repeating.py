"""Doing something now and then, beside other work."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def repeating(work: Callable[[], None], first: float, then: float) -> Iterator[None]:
    """Call `work` in another thread after `first` seconds, and every `then` seconds after that."""

    def repeat() -> None:
        wait = first
        while not done.wait(wait):
            work()
            wait = then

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
