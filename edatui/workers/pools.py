"""Running one task on many arguments, in local processes or on a Dask cluster."""

import contextlib
import enum
import os
import queue
import signal
import sys
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import cloudpickle

from edatui.core.errors import InputError, explain
from edatui.workers import worker

#: How often a job is tried before its worker's death is reported.
ATTEMPTS = 3
_CONNECT_SECONDS = 10


class JobFailure(enum.Enum):
    """Stands in for the outcome of a job that has none."""

    TIMED_OUT = "it timed out"
    DIED = f"its worker died on each of {ATTEMPTS} tries"


@dataclass(eq=False)
class _Job:
    tag: Any
    argument: Any
    attempts: int = 0
    deadline: float = float("inf")
    future: Any = None
    lane: Any = None


class Workers(ABC):
    """Submit while `idle`, then `collect`. A task reports its own failures in what it returns."""

    size: int

    def __init__(self, task: Callable[[Any], Any], timeout: float | None) -> None:
        try:
            self._payload: bytes = cloudpickle.dumps(task)
        except Exception as error:
            raise InputError(f"the objective cannot be sent to workers: {explain(error)}") from None
        self._key = uuid.uuid4().hex
        self.timeout = timeout
        #: The arguments of jobs that were lost with a worker, once for each loss.
        self.retried: list[Any] = []
        self._jobs: set[_Job] = set()
        self._finished: queue.SimpleQueue[tuple[_Job, Any]] = queue.SimpleQueue()

    @property
    def busy(self) -> int:
        return len(self._jobs)

    @property
    def idle(self) -> bool:
        return self.busy < self.size

    def submit(self, tag: Any, argument: Any) -> None:
        self._launch(_Job(tag, argument))

    def perform(self, argument: Any) -> Any:
        """The outcome of one job, with no other under way."""
        self.submit(None, argument)
        while not (finished := self.collect(1.0)):
            pass
        return finished[0][1]

    def _launch(self, job: _Job) -> None:
        job.attempts += 1
        self._jobs.add(job)
        job.future = self._start(job)
        job.future.add_done_callback(lambda future: self._finished.put((job, future)))

    def collect(self, wait: float) -> list[tuple[Any, Any]]:
        """The tag and outcome of each job that has ended, waiting up to `wait` for the first."""
        ended = []
        soonest = min((job.deadline for job in self._jobs), default=0.0) - time.monotonic()
        with contextlib.suppress(queue.Empty):
            job, future = self._finished.get(timeout=max(min(wait, soonest), 0))
            while True:
                if job in self._jobs and future is job.future:
                    ended += self._settle(job)
                job, future = self._finished.get_nowait()
        for job in [j for j in self._jobs if j.deadline < time.monotonic() and not j.future.done()]:
            self._jobs.remove(job)
            self._release(job, broken=True)
            ended.append((job.tag, JobFailure.TIMED_OUT))
        return ended

    def _settle(self, job: _Job) -> list[tuple[Any, Any]]:
        self._jobs.remove(job)
        try:
            outcome = job.future.result()
        except Exception as error:
            if not self._is_death(error):
                raise InputError(f"a worker could not run its job: {explain(error)}") from error
            self._release(job, broken=True)
            self.retried.append(job.argument)
            if job.attempts >= ATTEMPTS:
                return [(job.tag, JobFailure.DIED)]
            self._launch(job)
            return []
        self._release(job, broken=False)
        return [(job.tag, outcome)]

    @abstractmethod
    def _start(self, job: _Job) -> Any:
        """Send the job off, giving its future."""

    @abstractmethod
    def _is_death(self, error: Exception) -> bool: ...

    @abstractmethod
    def _release(self, job: _Job, broken: bool) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """End all jobs at once."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


@contextlib.contextmanager
def _hang_up_blocked() -> Iterator[None]:
    """Processes started in here survive a closed terminal, for us to end them in order."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


class LocalWorkers(Workers):
    """One loky executor for each process, so that one can die or be killed and spare the rest."""

    def __init__(self, task: Callable[[Any], Any], count: int, timeout: float | None) -> None:
        super().__init__(task, timeout)
        self.size = count
        self._lanes: set[Any] = set()
        try:
            self._free = self._open_lanes(count)
        except BaseException:
            self.close()
            raise

    def _open_lanes(self, count: int) -> list[Any]:
        import loky

        with _hang_up_blocked():
            lanes = [
                loky.ProcessPoolExecutor(1, initializer=worker.start, initargs=(os.getpid(),))
                for _ in range(count)
            ]
            self._lanes.update(lanes)
            # Loading comes before any job's clock starts.
            loadings = [lane.submit(worker.load, self._key, self._payload) for lane in lanes]
        for loading in loadings:
            if error := loading.exception():
                raise InputError(f"a worker could not load its job: {explain(error)}") from error
        return lanes

    def _start(self, job: _Job) -> Any:
        while True:
            job.lane = self._free.pop() if self._free else self._open_lanes(1)[0]
            job.deadline = time.monotonic() + (self.timeout or float("inf"))
            try:
                return job.lane.submit(worker.perform, job.argument)
            except Exception as error:
                if not self._is_death(error):
                    raise
                self._release(job, broken=True)

    def _is_death(self, error: Exception) -> bool:
        from loky.process_executor import TerminatedWorkerError

        return isinstance(error, TerminatedWorkerError)

    def _release(self, job: _Job, broken: bool) -> None:
        if broken:
            self._lanes.discard(job.lane)
            job.lane.shutdown(kill_workers=True)
        else:
            self._free.append(job.lane)

    def close(self) -> None:
        while self._lanes:
            self._lanes.pop().shutdown(kill_workers=True)


class ClusterWorkers(Workers):
    def __init__(self, task: Callable[[Any], Any], address: str, timeout: float | None) -> None:
        super().__init__(task, timeout)
        try:
            import distributed
        except ImportError:
            raise InputError("a scheduler needs Dask: install the extra edatui[dask]") from None
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the scheduler {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(f"the scheduler {address} has no workers") from None
        # A task's result, unlike scattered data, is made again if its worker dies.
        self._shared = self._client.submit(bytes, self._payload, pure=False)
        self._count_threads()

    def _count_threads(self) -> None:
        self.size = max(sum(self._client.nthreads().values()), 1)
        self._counted = time.monotonic()

    def _start(self, job: _Job) -> Any:
        if time.monotonic() > self._counted + 1:
            self._count_threads()
        arguments = (self._key, self._shared, job.argument, self.timeout)
        return self._client.submit(worker.perform_on_cluster, *arguments, pure=False)

    def _is_death(self, error: Exception) -> bool:
        return type(error).__name__ == "KilledWorker"

    def _release(self, job: _Job, broken: bool) -> None:
        # The scheduler has retried it already.
        job.attempts = ATTEMPTS

    def close(self) -> None:
        self._client.close()


def start_workers(
    task: Callable[[Any], Any], count: int, scheduler: str | None, timeout: float | None = None
) -> Workers:
    """Workers that each hold `task`: on the cluster at `scheduler`, or else `count` local ones."""
    if scheduler:
        return ClusterWorkers(task, scheduler, timeout)
    return LocalWorkers(task, count, timeout)
