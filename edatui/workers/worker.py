"""What runs inside a worker process, local or on a cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from typing import Any

import cloudpickle
import psutil

from edatui.workers.command import kill_tree

# For each thread, since Dask workers have several and a task may hold scratch arrays.
_loaded = threading.local()


def start(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        # Out of the terminal's reach, so that a program that the task runs is not ended under it.
        os.setsid()
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _follow(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.Error:
        pass
    kill_tree(os.getpid())


def load(key: str, payload: bytes) -> None:
    if getattr(_loaded, "key", None) != key:
        _loaded.task, _loaded.key = cloudpickle.loads(payload), key


def perform(argument: Any) -> Any:
    return _loaded.task(argument)


def perform_on_cluster(key: str, payload: bytes, argument: Any, timeout: float | None) -> Any:
    load(key, payload)
    if timeout is None:
        return perform(argument)
    # A thread cannot be ended, so a job with a time limit gets a process of its own.
    from edatui.workers.pools import LocalWorkers

    multiprocessing.current_process().daemon = False
    with LocalWorkers(_loaded.task, 1, timeout) as workers:
        return workers.perform(argument)
