"""What runs on a Dask worker: a chunk of jobs, handed on to a worker process of our own.

A thread cannot be ended, and shares its modules and their generators with whatever else the
cluster runs or ran. So each of Dask's threads keeps a process for as long as the pool is open.
"""

import contextlib
import pickle
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator

from edatui.workers.jobs import ChunkReport
from edatui.workers.process import WorkerProcess

#: An unused process is ended after this long, in case its pool was killed and could not close.
_UNUSED_SECONDS = 600.0

_lock = threading.Lock()
#: By pool: all its processes here, and the unused ones with the timers that will end them.
_processes: defaultdict[str, set[WorkerProcess]] = defaultdict(set)
_unused: defaultdict[str, dict[WorkerProcess, threading.Timer]] = defaultdict(dict)
_closed: set[str] = set()


def run_chunk(
    pool: str, setup: bytes, number: int, work: bytes
) -> tuple[str, ChunkReport | BaseException]:
    """A name for this attempt, and its last report. If that is slow, others go as events."""
    import distributed

    arguments, seconds = pickle.loads(work)
    worker, attempt = distributed.get_worker(), uuid.uuid4().hex
    report = ChunkReport([], len(arguments), 0.0)

    def announce() -> None:
        worker.log_event(pool, [number, attempt, pickle.dumps(report)])

    try:
        with _process_of(pool, setup) as process:
            process.start()
            # By then, any job but the running one has ended or been given back.
            (timer := threading.Timer(1.5 * seconds, announce)).start()
            try:
                for report in process.run(arguments, seconds) if arguments else ():
                    if not timer.is_alive() and report.limit > len(report.outcomes):
                        announce()
            finally:
                timer.cancel()
    except BaseException as error:
        # Returned, since Dask would log it, and shut the worker down on a KeyboardInterrupt.
        announce()
        return attempt, error
    return attempt, report


@contextlib.contextmanager
def _process_of(pool: str, setup: bytes) -> Iterator[WorkerProcess]:
    with _lock:
        if _unused[pool]:
            process, timer = _unused[pool].popitem()
            timer.cancel()
        else:
            _processes[pool].add(process := WorkerProcess(pickle.loads(setup)))
    try:
        if pool in _closed:
            process.cancel()
        yield process
    finally:
        wait = 0 if pool in _closed else _UNUSED_SECONDS
        with _lock:
            _unused[pool][process] = timer = threading.Timer(wait, _end_unused, (pool, process))
            timer.daemon = True
            timer.start()


def _end_unused(pool: str, process: WorkerProcess) -> None:
    with _lock:
        if not (timer := _unused[pool].pop(process, None)):
            return
        timer.cancel()
        _processes[pool].remove(process)
    process.stop()


def close_pool(pool: str) -> None:
    with _lock:
        _closed.add(pool)
        processes = list(_processes[pool])
    for process in processes:
        process.cancel()
        _end_unused(pool, process)
