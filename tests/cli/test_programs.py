"""A program as the objective, with a space."""

import json
import sys

import pytest

import edatui
from tests.support import command

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a POSIX shell")


@pytest.fixture
def run(tmp_path):
    (tmp_path / "space.toml").write_text('n = {low = 1, high = 40}\nword = ["a", "it\'s $long"]')

    def run(program, *more):
        words = ("--space", "space.toml", "--command", program, "--maximize", "--seed", 1, *more)
        return command("run", *words, "--session", "a.eda", "--json", cwd=tmp_path)

    return run


def test_placeholders_reach_workers_and_evaluate(run, tmp_path):
    program = "printf %s {word} | wc -c | awk -v n={n} '{print n + $1}'"
    result = json.loads(run(program, "--workers", 2, "-a", "random", "--timeout", 60).stdout)
    assert (result["value"], result["config"]) == (50, {"n": 40, "word": "it's $long"})
    given = ("--space", "space.toml", "--command", program, '{"n": 2, "word": "a"}')
    assert command("evaluate", *given, cwd=tmp_path).stdout == "3\n"


def test_a_misspelt_placeholder_runs_nothing(run, tmp_path):
    done = run("touch ran; echo {wrod}")
    assert done.returncode == 2 and "did you mean 'word'" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["space.toml"]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [("exit 3", "status 3"), ("echo done", "not a number"), ("sleep 600", "timed out")],
)
def test_ten_failures_stop_it_with_the_end_of_standard_error(run, tmp_path, ending, reason):
    limit = ("--timeout", 0.5, "--workers", 2, "-a", "random") if "sleep" in ending else ()
    done = run(f"seq 100 >&2; {ending}", "--keep-going", *limit)
    assert done.returncode == 1 and "first 10 trials all failed" in done.stderr
    tail = "".join(f"\n  {line}" for line in range(91, 101))
    assert reason in done.stderr and f":{tail}\n" in done.stderr
    trials = edatui.load(tmp_path / "a.eda").trials
    assert 10 <= len(trials) < 20 and trials[0]["error"].endswith(tail)


def test_a_timeout_alone_does_not_end_the_run(run):
    first = ("--initial", '{"n": 1, "word": "a"}', "--timeout", 2, "--budget", 5)
    result = json.loads(run("[ {n}{word} = 1a ] && sleep 600; echo {n}", *first).stdout)
    assert (result["stop"], result["failed_evaluations"]) == ("budget", 1)
