"""What a session shows of a run while it goes, and what a terminal attached to it can do."""

import contextlib
import os
import sys
import time

import pytest

import edatui
from edatui.engine import trial_output
from edatui.engine.custom import function_problem
from edatui.engine.options import Options
from edatui.engine.plan import make_plan
from edatui.engine.run import Run
from edatui.registry.catalog import default_registry
from edatui.session import requests
from edatui.session.records import NO_TRIAL
from edatui.workers.command import Command

SPACE = {"k": range(1000)}


def until(session, condition):
    deadline = time.monotonic() + 60
    while session.refresh() or True:
        if condition():
            return
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def attached(function, path, **options):
    """A run in a thread, and its session as another terminal has it."""
    options = Options(algorithm="random", seed=1, **{"session": path} | options)
    problem = function_problem(edatui.Objective(function, SPACE))
    run = Run(make_plan(default_registry(), problem, options))
    run.start()
    try:
        with edatui.load(path) as session:
            yield run, session
    finally:
        run.stop()


def gated(gate):
    def function(config):
        print(f"began {config['k']}", flush=True)
        while not gate.exists():
            time.sleep(0.01)
        print(f"ended {config['k']}", file=sys.stderr)
        return config["k"]

    return function


def gated_program(gate):
    script = "k=$(tr -dc 0-9); echo began $k; until [ -e %s ]; do sleep 0.01; done; echo $k"
    return Command(script % gate, 2)


@pytest.mark.parametrize(
    ("make", "workers"), [(gated, 1), (gated, 2), (gated_program, 1), (gated_program, 2)]
)
def test_running_trials_are_seen_then_paused_and_stopped(make, workers, tmp_path):
    gate, path = tmp_path / "gate", tmp_path / "run.eda"
    with attached(make(gate), path, workers=workers, batch=6, budget=10**6) as (run, session):
        ids = list(range(1, workers + 1))
        until(session, lambda: session.progress.busy == workers and all(map(session.output, ids)))
        running = session.unfinished_trials()
        assert sorted(running.rows["id"]) == ids
        for id, string in zip(running.rows["id"], running.strings, strict=True):
            assert session.output(id) == f"began {session.header.space.decode(string)['k']}\n"

        requests.send(session.store, "pause")
        until(session, lambda: session.progress.state == "paused")
        gate.touch()
        until(session, lambda: len(session.trials) >= workers and not session.progress.busy)
        assert len(session.trials) == workers
        for trial in session.trials:
            assert session.output(trial["id"]).split()[-1] == str(trial["k"])

        requests.send(session.store, "stop")
        until(session, lambda: not session.live)
        assert run.stopped_from_outside and session.result.stop == "interrupted"
        assert len(session.trials) == workers and not len(session.unfinished_trials())


@pytest.mark.parametrize("workers", [1, 2])
def test_each_quick_trial_gets_its_own_output_which_still_goes_where_it_did(
    workers, tmp_path, capfd
):
    def chatty(config):
        if config["k"] % 3:
            print(f"out {config['k']}")
        if config["k"] % 2:
            print(f"\x1b[31mhalf\rerr {config['k']}\x1b[0m", file=sys.stderr)
        return config["k"]

    options = {"algorithm": "random", "budget": 200, "batch": 100, "workers": workers}
    result = edatui.maximize(chatty, SPACE, session=tmp_path / "run.eda", **options)
    out, err = capfd.readouterr()
    with edatui.load(result.session) as session:
        for trial in result.trials:
            k = trial["k"]
            assert session.output(trial["id"]) == f"out {k}\n" * (k % 3 > 0) + f"err {k}\n" * (
                k % 2
            )
    assert sorted(out.splitlines()) == sorted(f"out {t['k']}" for t in result.trials if t["k"] % 3)
    assert err.count("err") == sum(trial["k"] % 2 for trial in result.trials)


def test_a_trial_that_is_killed_keeps_its_last_words(tmp_path):
    def hanging(config):
        os.write(2, b"x" * 20_000 + b" stuck")
        time.sleep(60)

    path = tmp_path / "run.eda"
    edatui.maximize(hanging, SPACE, algorithm="random", budget=1, timeout=0.1, session=path)
    with edatui.load(path) as session:
        assert session.output(1) == ("x" * 20_000 + " stuck")[-trial_output.KEPT_CHARACTERS :]


def test_past_their_allowance_trials_share_one_record(monkeypatch):
    monkeypatch.setattr(trial_output, "_FREE_RECORDS", 1.5)
    monkeypatch.setattr(trial_output, "_RECORDS_A_SECOND", 0)
    output = trial_output.TrialOutput()
    for id, text in [(1, "a"), (2, "b"), (3, "c"), (1, "d"), (4, "e")]:
        output.add(id, text)
    assert output.take([]) == {1: "ad", 2: "b", NO_TRIAL: "ce"}
    assert output.take([]) == {}


def test_the_output_of_a_lost_trial_is_not_that_of_the_next_with_its_id(tmp_path):
    def cut_short(config):
        print("lost")
        raise KeyboardInterrupt

    path, options = tmp_path / "run.eda", {"algorithm": "random", "budget": 2}
    edatui.maximize(cut_short, SPACE, session=path, **options)
    with edatui.load(path) as session:
        assert session.output(1) == "lost\n"
        edatui.maximize(lambda config: 1, SPACE, resume=path, changed=True, budget=3)
        session.refresh()
        assert (session.output(1), session.header.budget) == ("", 3)
