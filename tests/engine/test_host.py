"""A run leaves the program around it alone: its signals, its children and its event loop."""

import asyncio
import os
import signal
import subprocess
import sys
import textwrap

import pytest

import edatui
from tests.support import ENVIRONMENT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")


def script(code, folder):
    head = "import asyncio, multiprocessing, os, signal, sys, threading, time\nimport edatui\n"
    (folder / "script.py").write_text(head + textwrap.dedent(code))
    words = [sys.executable, "script.py"]
    return subprocess.run(
        words, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, timeout=200
    )


def test_an_objective_may_end_its_own_children(tmp_path):
    done = script(
        """
        def f(x):
            child = multiprocessing.Process(target=time.sleep, args=(600,))
            child.start()
            child.terminate()
            child.join()
            assert child.exitcode == -signal.SIGTERM
            with multiprocessing.Pool(2) as pool:
                return sum(pool.map(int, x))

        if __name__ == "__main__":
            print(edatui.maximize(f, 9, algorithm="umda", budget=12, session="a.eda").stop)
        """,
        tmp_path,
    )
    assert (done.stdout, done.stderr) == ("budget\n", "")


def test_a_run_takes_no_wake_up_socket_and_sigterm_only_for_a_session(tmp_path):
    def look(x):
        seen.append((signal.getsignal(signal.SIGTERM), signal.set_wakeup_fd(-1)))
        return 0

    before, seen = signal.getsignal(signal.SIGINT), []
    edatui.maximize(look, 9, budget=1)
    edatui.maximize(look, 9, budget=1, session=tmp_path / "a.eda")
    assert seen[0] == (signal.SIG_DFL, -1) and seen[1][1] == -1
    assert (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)) == (
        before,
        signal.SIG_DFL,
    )


def test_an_event_loop_hears_its_signal(tmp_path):
    done = script(
        """
        async def main():
            heard = asyncio.Event()
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, heard.set)
            f = lambda x: os.kill(os.getpid(), signal.SIGTERM) or 0
            edatui.maximize(f, 9, budget=3, session="a.eda")
            await asyncio.wait_for(heard.wait(), 20)
            print("heard")

        asyncio.run(main())
        """,
        tmp_path,
    )
    assert (done.stdout, done.stderr) == ("heard\n", "")


@pytest.mark.parametrize(
    "problem", ["edatui.Objective(len, 400)", "'trap:n=400', target=999"], ids=["python", "kernel"]
)
def test_a_program_s_own_handler_can_end_it(tmp_path, problem):
    done = script(
        f"""
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
        edatui.run({problem}, algorithm="hillclimb", budget=9)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGTERM)).start()
        edatui.run({problem}, algorithm="hillclimb", time=150, session="a.eda")
        """,
        tmp_path,
    )
    assert (done.returncode, done.stderr) == (7, "")
    assert edatui.load(tmp_path / "a.eda").progress.stop == "interrupted"


def test_ctrl_c_reaches_a_kernel_that_never_returns(tmp_path):
    done = script(
        """
        @edatui.kernel
        def spin(door):
            while not edatui.stopped(door):
                pass

        class Spinner(edatui.Algorithm):
            def steps(self, search):
                spin.compile((__import__("numba").typeof(search.door),))
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
                spin(search.door)
                yield None

        print(edatui.run("onemax", algorithm=Spinner(), time=150).stop)
        """,
        tmp_path,
    )
    assert done.stdout == "interrupted\n"


def test_each_run_that_is_cut_short_warns(tmp_path):
    done = script(
        """
        for _ in range(3):
            edatui.maximize(lambda x: signal.raise_signal(signal.SIGINT), 9, budget=9)
        """,
        tmp_path,
    )
    assert done.stderr.count("script.py:5: EdatuiWarning: interrupted") == 3


def test_the_ui_inside_an_event_loop_gets_advice(tmp_path, monkeypatch):
    async def main():
        edatui.run("onemax", watch=True, session=tmp_path / "a.eda")

    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    with pytest.raises(edatui.InputError, match="running event loop"):
        asyncio.run(main())
    assert not list(tmp_path.iterdir())


def test_ctrl_c_keeps_all_that_workers_have_finished(tmp_path):
    done = script(
        """
        def f(x):
            with open("calls", "ab", buffering=0) as calls:
                calls.write(b".")
                number = calls.tell()
            if number > 9:
                open(f"stuck{number}", "w").close()
                time.sleep(600)
            return x.sum()

        def interrupt():
            while not (os.path.exists("stuck10") and os.path.exists("stuck11")):
                time.sleep(0.05)
            time.sleep(1)
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt).start()
        result = edatui.maximize(f, 30, algorithm="umda:population=99", workers=2, budget=500)
        values = [trial["value"] for trial in result.trials]
        print(len(values), result.evaluations, result.value == max(values))
        """,
        tmp_path,
    )
    assert done.stdout == "9 9 True\n"


def test_ctrl_c_ends_the_wait_for_a_worker_after_the_time_limit(tmp_path):
    done = script(
        """
        def f(x):
            time.sleep(1.5)
            os.kill(PARENT, signal.SIGINT)
            time.sleep(600)

        PARENT = os.getpid()
        print(edatui.maximize(f, 30, algorithm="umda", workers=2, time=0.2).evaluations)
        """,
        tmp_path,
    )
    assert done.stdout == "0\n" and "interrupted" in done.stderr
