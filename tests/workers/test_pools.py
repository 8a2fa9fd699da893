import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

import edatui
from edatui.workers.pools import JobFailure, start_workers
from tests.support import ENVIRONMENT, all_ended, wait_until


def call(job):
    return job()


class Gate:
    """Holds a job, in any process, until the test opens it."""

    def __init__(self, folder):
        self.reached, self.opened = folder / "reached", folder / "opened"

    def __call__(self):
        self.reached.touch()
        while not self.opened.exists():
            time.sleep(0.01)
        return "passed"


@pytest.fixture(autouse=True, scope="module")
def _sent_by_value():
    import cloudpickle

    cloudpickle.register_pickle_by_value(sys.modules[__name__])


def gather(workers, count):
    outcomes = {}
    wait_until(lambda: outcomes.update(workers.collect(0.05)) or len(outcomes) >= count)
    return outcomes


def warm_up(workers):
    """Teach the pool that jobs are quick, so that it sends them in chunks."""
    for tag in range(300):
        workers.submit(tag, lambda tag=tag: tag * tag)
    assert gather(workers, 300) == {tag: tag * tag for tag in range(300)}
    assert workers.busy == 0 and workers.idle and workers.ready and not workers.stalled


def test_a_slow_job_holds_back_neither_outcomes_nor_other_jobs(where, tmp_path):
    gate, log = Gate(tmp_path), tmp_path / "log"

    def quick(tag):
        with log.open("a") as stream:
            stream.write(f"{tag}\n")

    with start_workers(call, 2, where) as workers:
        warm_up(workers)
        for tag in range(100):
            workers.submit(tag, gate if tag == 9 else lambda tag=tag: quick(tag))
        others = [tag for tag in range(100) if tag != 9]
        assert sorted(gather(workers, 99)) == others and workers.busy == 1
        gate.opened.touch()
        assert gather(workers, 1) == {9: "passed"}
    assert sorted(map(int, log.read_text().split())) == others


def test_jobs_start_in_order_and_those_not_begun_can_be_dropped(tmp_path):
    gate = Gate(tmp_path)
    with start_workers(call, 1, None) as workers:
        warm_up(workers)
        for tag in range(50):
            workers.submit(tag, gate if tag == 20 else time.monotonic_ns)
        wait_until(gate.reached.exists)
        workers.drop_waiting()
        started = gather(workers, 20)
        assert sorted(started, key=started.get) == list(range(20))
        wait_until(lambda: workers.busy == 1)
        gate.opened.touch()
        assert gather(workers, 1) == {20: "passed"} and workers.busy == 0


def test_collect_does_not_wait_for_a_worker_that_loads(where, tmp_path):
    gate = Gate(tmp_path)

    class Task:
        loads = 0

        def __getstate__(self):
            return {"loads": self.loads}

        def __setstate__(self, state):
            gate()
            time.sleep(0.6)
            self.loads = state["loads"] + 1

        def __call__(self, argument):
            return self.loads

    with start_workers(Task(), 1, where, timeout=0.5) as workers:
        workers.submit("a", bytes(2_000_000))
        wait_until(gate.reached.exists)
        assert workers.collect(0.01) == [] and not workers.ready
        gate.opened.touch()
        assert gather(workers, 1) == {"a": 1} and workers.ready


def test_a_worker_is_kept_though_it_grows_and_has_a_timeout(where):
    def grow():
        if not hasattr(sys, "data_set"):
            sys.data_set = b"x" * 360_000_000
            time.sleep(1.1)
        return os.getpid(), id(sys.data_set)

    with start_workers(call, 1, where, timeout=60) as workers:
        assert len({workers.perform(grow) for _ in range(12)}) <= workers.size


def test_a_timeout_ends_one_job_with_its_children_and_spares_its_chunk(where, tmp_path):
    def hang():
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        (tmp_path / "pid").write_text(str(child.pid))
        child.wait()

    with start_workers(call, 1, where, timeout=1) as workers:
        warm_up(workers)
        for tag in range(10):
            workers.submit(tag, hang if tag == 3 else lambda: "fine")
        assert gather(workers, 10) == dict.fromkeys(range(10), "fine") | {3: JobFailure.TIMED_OUT}
        assert workers.retries == 0
    pid = int((tmp_path / "pid").read_text())
    wait_until(lambda: all_ended(p for p in psutil.process_iter() if p.pid == pid))


def test_only_the_job_that_kills_its_worker_fails(where):
    with start_workers(call, 2, where) as workers:
        warm_up(workers)
        for tag in range(10):
            workers.submit(tag, lambda tag=tag: os._exit(1) if tag == 3 else "fine")
        assert gather(workers, 10) == dict.fromkeys(range(10), "fine") | {3: JobFailure.DIED}
        assert workers.retries == 3


def test_compiling_is_not_charged_and_numba_is_not_imported_for_nothing():
    def compile_slowly():
        import numba
        from numba.extending import overload

        def helper(): ...

        @overload(helper)
        def _():
            time.sleep(4.5)
            return lambda: 7

        return numba.njit(lambda: helper())()

    with start_workers(call, 1, None, timeout=4) as workers:
        assert workers.perform(lambda: "numba" in sys.modules) is False
        assert workers.perform(compile_slowly) == 7


def test_closing_ends_running_jobs_and_keeps_finished_ones(where, tmp_path):
    gate = Gate(tmp_path)
    with start_workers(call, 1, where) as workers:
        process = psutil.Process(workers.perform(os.getpid))
        workers.submit("quick", lambda: 1)
        wait_until(lambda: workers._queue._finished)
        workers.submit("slow", gate)
        wait_until(gate.reached.exists)
    assert workers.collect(0) == [("quick", 1)]
    wait_until(lambda: all_ended([process]))


def test_a_task_that_cannot_travel_or_load_gives_one_message(where):
    lock = threading.Lock()
    with pytest.raises(edatui.InputError, match=r"cannot be sent.*inside the objective"):
        start_workers(lambda job: lock, 1, where)

    class Unloadable:
        def __reduce__(self):
            return __import__, ("a_module_that_is_not_there",)

    refusal = pytest.raises(edatui.InputError, match=r"could not load.*a_module_that_is_not_there")
    with start_workers(Unloadable(), 1, where) as workers, refusal:
        workers.perform(None)


def script(folder, text):
    (folder / "script.py").write_text("from edatui.workers.pools import start_workers\n" + text)
    return subprocess.Popen(
        [sys.executable, "script.py"], cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE
    )


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pools_work_around_and_inside_workers(method, tmp_path):
    (tmp_path / "neighbour.py").write_text("POWER = 2")
    (tmp_path / "offset").write_text("100")
    text = f"""
import functools, multiprocessing, neighbour
@functools.cache
def power(x): return x ** neighbour.POWER
def task(x):
    with multiprocessing.Pool(2) as pool:
        return sum(pool.map(power, range(x))) + int(open("offset").read())
def run(x):
    with start_workers(task, 1, None, timeout=100) as workers:
        return workers.perform(x)
if __name__ == "__main__":
    multiprocessing.set_start_method("{method}")
    with multiprocessing.Pool(1) as pool:
        print(run(4), pool.apply(run, (5,)))
"""
    assert script(tmp_path, text).communicate(timeout=100)[0].split() == [b"114", b"130"]


def test_workers_do_not_outlive_a_killed_parent_even_while_holding_the_gil(tmp_path):
    text = """
import itertools, subprocess
def task(_):
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    print("started")
    sum(itertools.repeat(1))
start_workers(task, 1, None).perform(None)
"""
    with script(tmp_path, text) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        assert "sleep" in [process.name() for process in family]
        parent.send_signal(signal.SIGKILL)
    wait_until(lambda: all_ended(family), 30)
