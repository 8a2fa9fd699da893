"""Running one task on many arguments, in local processes or on a Dask cluster."""

from collections.abc import Callable
from typing import Any

from edatui.workers.base import Workers
from edatui.workers.cluster import ClusterWorkers
from edatui.workers.jobs import JobFailure
from edatui.workers.local import LocalWorkers
from edatui.workers.printed import Listener

__all__ = ["JobFailure", "Workers", "start_workers"]


def start_workers(
    task: Callable[[Any], Any],
    count: int,
    scheduler: str | None,
    timeout: float | None = None,
    listener: Listener | None = None,
) -> Workers:
    """Workers that each hold `task`: on the cluster at `scheduler`, or else `count` local ones.

    `timeout` is for each job, and counts neither loading the task nor the time in numba's compiler.
    """
    if scheduler:
        return ClusterWorkers(task, scheduler, timeout, listener)
    return LocalWorkers(task, count, timeout, listener)
