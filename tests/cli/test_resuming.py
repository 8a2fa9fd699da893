"""The command that a stopped run prints, given to a real shell."""

import json
import shlex
import signal
import subprocess
import sys

import pytest

import edatui
from tests.support import COMMAND, ENVIRONMENT, command, comparable, rugged, start, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a POSIX shell")

OWN = """
import os, time

def size(config):
    if os.path.exists("broken") and config["b"] > 30:
        raise OSError("the disk is full")
    open("begun", "w").close()
    time.sleep(600 * os.path.exists("slow"))
    return (config["a"] * 37 + config["b"] * 11) % 101

def even(config):
    return config["a"] % 2 == 0
"""
SPACE = ("--space", "space.toml", "--minimize", "--seed", 1, "-a", "random")
FUNCTION = ("my build.py:size", "--allowed", "even", *SPACE)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my build.py").write_text(OWN)
    (tmp_path / "space.toml").write_text("a = {low = 1, high = 99}\nb = {low = 1, high = 99}")
    return tmp_path


def printed(errors):
    return errors.partition("To go on")[2].partition(":\n  ")[2].strip()


def resumed(errors, folder, more=""):
    (folder / "space.toml").unlink(missing_ok=True)
    line = printed(errors).replace("edatui", shlex.join(COMMAND), 1) + f" --json {more}"
    done = subprocess.run(line, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "problem",
    [
        FUNCTION,
        ("--command", "echo {a} {b} | awk '{print $1 * $2 % 101}' # \"it's\" $HOME!", *SPACE),
        ("--command", "cksum | cut -c 1-4", "-n", 9, "--alphabet", 3, "--maximize", "--seed", 1),
        ("trap:n=60,k=5", "--minimize", "--seed", 1, "--target", -1, "-a", "random"),
    ],
    ids=["function", "program", "string", "spec"],
)
def test_after_its_budget_a_run_goes_on_to_twice_that(folder, problem):
    whole = json.loads(command("run", *problem, "--budget", 40, "--json", cwd=folder).stdout)
    first = command("run", *problem, "--budget", 20, "--session", "it's.eda", cwd=folder)
    result = resumed(first.stderr, folder)
    for key in ("evaluations", "sense", "value", "config", "top"):
        assert result[key] == whole[key]
    assert ("--target=-1" in first.stderr) == ("--target" in problem)


def test_after_a_signal_it_is_short_and_keeps_the_limits(folder):
    (folder / "slow").touch()
    process = start("run", *FUNCTION, "--budget", 30, "--session", "a.eda", cwd=folder)
    wait_until((folder / "begun").exists)
    process.send_signal(signal.SIGTERM)
    errors = process.communicate(timeout=60)[1]
    assert printed(errors) == "edatui run 'my build.py:size' --allowed even --resume a.eda"
    (folder / "slow").unlink()
    assert resumed(errors, folder)["evaluations"] == 30


def test_after_an_error(folder):
    (folder / "broken").touch()
    errors = command("run", *FUNCTION, "--budget", 30, cwd=folder).stderr
    assert "--changed" in errors and "--keep-going" in errors and " --resume sessions/" in errors
    (folder / "broken").unlink()
    assert resumed(errors, folder)["stop"] == "budget"


@pytest.mark.parametrize(("stop", "limit"), [("time", 0.6), ("patience", 500)])
def test_after_another_limit(folder, stop, limit):
    first = command("run", "onemax:n=900", "-a", "random", f"--{stop}", limit, "--json", cwd=folder)
    result = resumed(first.stderr, folder)
    assert result["stop"] == stop
    assert result["evaluations"] > json.loads(first.stdout)["evaluations"]


def test_it_is_not_printed_where_nothing_can_go_on(folder):
    for more in (["onemax:n=9"], ["onemax", "--budget", 5, "--no-session"]):
        assert "--resume" not in command("run", *more, cwd=folder).stderr


def test_the_file_never_says_what_to_run(folder):
    command(
        "run",
        "--command",
        "touch ran; echo 1",
        *SPACE,
        "--budget",
        2,
        "--session",
        "a.eda",
        cwd=folder,
    )
    (folder / "ran").unlink()
    done = command("run", "--resume", "a.eda", "--budget", 9, cwd=folder)
    assert done.returncode == 2 and "name the problem" in done.stderr
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("algorithm", ["umda", "cga"])
def test_python_takes_the_space_and_the_sense_from_the_session(tmp_path, algorithm):
    def f(config):
        return config["a"] * 37 % 101 + config.get("rate", 1) - len(config["some"])

    space = {"a": range(99), "on": [False, True], "some": edatui.Subset(["x", "y", "z"])}
    space["rate"] = edatui.Real(0.01, 1, log=True, when={"on": True})
    path, settings = tmp_path / "a.eda", {"algorithm": algorithm, "seed": 1}
    edatui.minimize(f, space, budget=20, session=path, **settings)
    edatui.minimize(f, resume=path, budget=40)
    with pytest.raises(edatui.InputError, match="minimised"):
        edatui.maximize(f, resume=path, budget=60)
    result = edatui.run(f, resume=path, budget=60)
    assert comparable(result) == comparable(edatui.minimize(f, space, budget=60, **settings))


def test_python_takes_the_alphabet_but_no_objects_from_the_session(tmp_path):
    edatui.maximize(sum, 9, alphabet=5, budget=20, session=tmp_path / "a.eda")
    assert edatui.maximize(sum, resume=tmp_path / "a.eda", budget=900).value == 36
    space = {"pick": [min, max], "a": range(99)}
    edatui.maximize(lambda c: c["pick"](c["a"], 5), space, budget=9, session=tmp_path / "b.eda")
    with pytest.raises(edatui.InputError, match="give the space too"):
        edatui.maximize(lambda c: c["pick"](c["a"], 5), resume=tmp_path / "b.eda", budget=20)
    with pytest.raises(edatui.InputError, match="maximize or minimize"):
        edatui.run(rugged(9))
    with pytest.raises(edatui.InputError, match="give a space"):
        edatui.maximize(rugged(9))
