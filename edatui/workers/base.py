"""What every pool of workers offers."""

import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import cloudpickle

from edatui.core.errors import EdatuiError, explain
from edatui.workers.jobs import JobFailure, JobQueue
from edatui.workers.payload import pack
from edatui.workers.printed import Listener
from edatui.workers.process import Setup


class Workers(ABC):
    """`submit` jobs, then `collect` them. A task reports its own failures in what it returns.

    The pool's own threads feed the workers, so jobs go on while the owner does other things.
    """

    #: The number of workers now; at least 1.
    size: int
    #: Whether start-up is over: a first worker has loaded the task, or there is none to load it.
    ready = False
    #: Whether no job can run, as on a cluster with no workers.
    stalled = False

    def __init__(
        self,
        task: Callable[[Any], Any],
        chunk_seconds: float,
        timeout: float | None,
        listener: Listener | None,
    ) -> None:
        self._setup = Setup(pack(task), timeout, listener and listener.echo)
        self._queue = JobQueue(chunk_seconds, listener and listener.hear)

    @property
    def busy(self) -> int:
        """The number of jobs that were submitted, and neither collected nor dropped."""
        return self._queue.busy

    @property
    def idle(self) -> bool:
        return self.busy < self.size

    @property
    def retries(self) -> int:
        """The number of calls that were lost with a worker."""
        return self._queue.retries

    def running(self) -> list[tuple[Any, float]]:
        """The tag of each job that has begun and not ended, and when it began. For any thread."""
        return self._queue.running()

    def hold(self, held: bool) -> None:
        """While it is held, the jobs that have begun go on, and the others wait."""
        self._queue.hold(held)

    def submit(self, tag: Any, argument: Any, urgent: bool = False) -> None:
        """Queue the call `task(argument)`. Jobs start in order, the urgent ones first."""
        self._queue.add(tag, cloudpickle.dumps(argument), urgent)

    def collect(self, wait: float) -> list[tuple[Any, Any]]:
        """The tag and outcome of each job that has ended, waiting up to `wait` for the first.

        After `close`, it gives those that had ended by then.
        """
        return [
            (tag, outcome if isinstance(outcome, JobFailure) else pickle.loads(outcome))
            for tag, outcome in self._queue.collect(wait)
        ]

    def drop_waiting(self) -> None:
        """Forget the jobs that have not begun.

        Quick ones that a worker already holds stay `busy` until it has run or returned them.
        """
        self._queue.drop_waiting()

    def perform(self, argument: Any) -> Any:
        """The outcome of one job, with no other under way."""
        self.submit(None, argument)
        while not (finished := self.collect(1.0)):
            pass
        return finished[0][1]

    @abstractmethod
    def close(self) -> None:
        """End all jobs at once, with the processes that they started."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _set_ready(self) -> None:
        if not self.ready:
            self.ready = True
            self._queue.wake()

    def _start_thread(self, work: Callable[[], None]) -> threading.Thread:
        """Run `work` in the background; what it raises comes out of `collect`."""

        def guarded() -> None:
            try:
                work()
            except (EdatuiError, KeyboardInterrupt) as error:
                self._queue.close(error)
            except Exception as error:
                self._queue.close(EdatuiError(f"the workers failed: {explain(error)}"))

        thread = threading.Thread(target=guarded, name="edatui-workers", daemon=True)
        thread.start()
        return thread
