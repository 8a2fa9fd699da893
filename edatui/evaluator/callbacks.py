"""The way from a kernel into Python, on which no exception is lost."""

import ctypes
from collections.abc import Callable, Generator


class Callback:
    """Calls `work` for a kernel, and hands whatever it raises to `on_error`.

    ctypes prints and drops an exception that leaves a callback, and a signal's handler may raise
    one before a function's first line. So ctypes resumes a generator that waits inside its `try`.
    """

    def __init__(self, work: Callable[[], None], on_error: Callable[[BaseException], None]) -> None:
        self._steps = _serve(work, on_error)
        next(self._steps)
        self.call = ctypes.CFUNCTYPE(None)(self._steps.__next__)
        self.address = ctypes.cast(self.call, ctypes.c_void_p).value or 0

    @property
    def running(self) -> bool:
        return bool(getattr(self._steps, "gi_running"))  # noqa: B009


def _serve(
    work: Callable[[], None], on_error: Callable[[BaseException], None]
) -> Generator[None, None, None]:
    while True:
        try:
            while True:
                yield
                work()
        except GeneratorExit:
            return
        except BaseException as error:
            on_error(error)
