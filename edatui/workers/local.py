"""A pool of processes on this machine."""

from collections.abc import Callable
from functools import partial
from typing import Any

from edatui.workers.base import Workers
from edatui.workers.printed import Listener
from edatui.workers.process import WorkerProcess

#: Quick jobs travel together, in chunks that take about this long: a hundred round trips.
_CHUNK_SECONDS = 0.02
#: A killed process is gone at once, unless it hangs in the kernel, as on a dead network share.
_CLOSE_SECONDS = 1.0


class LocalWorkers(Workers):
    """One thread feeds each process, so that one can die or be killed and spare the rest."""

    def __init__(
        self,
        task: Callable[[Any], Any],
        count: int,
        timeout: float | None,
        listener: Listener | None,
    ) -> None:
        super().__init__(task, _CHUNK_SECONDS, timeout, listener)
        self.size = count
        self._processes = [WorkerProcess(self._setup) for _ in range(count)]
        self._threads = [self._start_thread(partial(self._feed, p)) for p in self._processes]

    def _feed(self, process: WorkerProcess) -> None:
        try:
            while True:
                process.start()
                self._set_ready()
                if not (chunk := self._queue.take(self.size, wait=True)):
                    return
                # It may have been killed while it waited, which is no fault of these jobs.
                process.start()
                for report in process.run(chunk.arguments, 2 * _CHUNK_SECONDS):
                    self._queue.settle(chunk, report)
        finally:
            process.stop()

    def close(self) -> None:
        self._queue.close()
        for process in self._processes:
            process.cancel()
        for thread in self._threads:
            thread.join(_CLOSE_SECONDS)
