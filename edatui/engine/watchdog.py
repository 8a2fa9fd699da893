"""A thread that ends a run on time, even while the search is inside a kernel."""

import contextlib
import threading
from collections.abc import Callable, Iterator

_SOONEST_SECONDS, _LATEST_SECONDS = 1e-3, 0.1


@contextlib.contextmanager
def watchdog(check: Callable[[], float]) -> Iterator[None]:
    """Call `check` again and again; it gives the seconds until it is next needed."""

    def watch() -> None:
        while not done.wait(min(max(check(), _SOONEST_SECONDS), _LATEST_SECONDS)):
            pass

    done = threading.Event()
    thread = threading.Thread(target=watch, name="edatui-watchdog", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
