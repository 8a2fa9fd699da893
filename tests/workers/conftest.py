import pytest


@pytest.fixture(scope="session")
def start_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    return lambda workers, **more: distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, **options, **more
    )


@pytest.fixture(scope="module")
def scheduler(start_cluster):
    with start_cluster(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["local", "cluster"])
def where(request):
    """The `scheduler` of a pool of two workers."""
    return request.getfixturevalue("scheduler") if request.param == "cluster" else None
