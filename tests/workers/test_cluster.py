import time

import pytest

import edatui
from edatui.workers.pools import start_workers
from tests.support import wait_until


def test_an_adaptive_cluster_grows_from_nothing_with_the_waiting_jobs(start_cluster):
    with start_cluster(0, processes=False, protocol="tcp") as cluster:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", target_duration="100ms")
        with start_workers(lambda _: time.sleep(0.3), 1, cluster.scheduler_address) as workers:
            assert workers.ready and workers.stalled and workers.size == 1
            for tag in range(500):
                workers.submit(tag, None)
            wait_until(lambda: workers.collect(0.1) and workers.size == 2)
            assert not workers.stalled


def test_jobs_wait_while_all_workers_are_away_and_then_go_on(start_cluster, tmp_path):
    def task(path):
        if not path.exists():
            path.touch()
            time.sleep(600)
        return "done"

    with start_cluster(1) as cluster, start_workers(task, 1, cluster.scheduler_address) as workers:
        workers.submit("job", tmp_path / "begun")
        wait_until(lambda: any(sent.attempt for sent in list(workers._sent.values())))
        cluster.scale(0)
        wait_until(lambda: workers.stalled)
        assert workers.collect(0.05) == [] and workers.busy == 1
        cluster.scale(1)
        outcomes = []
        wait_until(lambda: outcomes.extend(workers.collect(0.1)) or outcomes)
        assert outcomes == [("job", "done")] and workers.retries == 1


def test_a_lost_scheduler_is_named(start_cluster):
    import dask

    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        start_cluster(1, processes=False, protocol="tcp") as cluster,
        start_workers(time.sleep, 1, cluster.scheduler_address) as workers,
    ):
        workers.perform(0)
        workers.submit("job", 1)
        cluster.sync(cluster.scheduler.close)
        with pytest.raises(edatui.EdatuiError, match=r"scheduler tcp://127.0.0.1:\d+ was lost"):
            wait_until(lambda: workers.collect(0.1) and False)
