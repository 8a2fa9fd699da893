"""Named variables, earlier measurements and failures on the command line."""

import json
import sys

import pytest

import edatui
from tests.support import command

SPACE = 'opt = ["O1", "O2"]\ntile = [8, 16, 32]\nrate = {low = 0.0, high = 1.0, steps = 3}\n'
BUILD = """
import json, sys

def size(config):
    if config["tile"] == 32:
        sys.exit("too wide")
    return {"value": config["tile"] + config["rate"] - (config["opt"] == "O2"), "lines": 7}

def small(config):
    return config["tile"] > 8

if __name__ == "__main__":
    print(json.dumps(size(json.load(sys.stdin))))
"""
RUN = ("--space", "space.toml", "--minimize", "-a", "random", "--budget", 99, "--keep-going")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "space.toml").write_text(SPACE)
    (tmp_path / "build.py").write_text(BUILD)
    return tmp_path


@pytest.mark.parametrize(
    "source", [["build.py:size"], ["--command", f"'{sys.executable}' build.py"]]
)
def test_a_function_and_a_program_get_the_configuration(folder, source):
    result = json.loads(command("run", *source, *RUN, "--json", cwd=folder).stdout)
    assert (result["value"], result["config"]) == (7, {"opt": "O2", "tile": 8, "rate": 0.0})
    assert (result["stop"], result["failed_evaluations"]) == ("exhausted", 6)
    for trial in edatui.load(result["session"]).trials:
        assert ("too wide" in trial["error"]) if trial["tile"] == 32 else trial["lines"] == 7


def test_known_allowed_and_initial(folder):
    (folder / "known.csv").write_text("Plate 1\n\nTILE;opt;rate;bytes\n16;O1;0,5;-3,5\n8;O1;0;-9\n")
    options = ("--known", "known.csv", "--value", "bytes", "--allowed", "small")
    initial = ("--initial", '{"opt": "O2", "tile": 16, "rate": 1}', "--session", "a.eda")
    done = command("run", "build.py:size", *RUN, *options, *initial, cwd=folder)
    assert "-3.5 (minimised)" in done.stdout and "opt=O1 tile=16 rate=0.5" in done.stdout
    assert edatui.load(folder / "a.eda").trials[2]["value"] == 16


def test_a_run_with_no_value_fails_until_its_command_is_mended(folder):
    run = ("-n", 6, "--maximize", "--budget", 8, "--keep-going", "--json")
    done = command("run", "--command", "exit 3", *run, "--session", "a.eda", cwd=folder)
    assert done.returncode == 1 and "status 3" in done.stderr
    mended = ("run", "--command", "tr -cd 1 | wc -c", *run, "--resume", "a.eda")
    refused = command(*mended, cwd=folder)
    assert refused.returncode == 2 and "--changed" in refused.stderr
    result = json.loads(command(*mended, "--changed", cwd=folder).stdout)
    assert result["value"] == sum(result["best"]) and result["failed_evaluations"] == 0


def test_a_program_s_whole_number_is_never_rounded(folder):
    done = command("run", "--command", f"echo {2**60 + 1}", "-n", 6, "--maximize", cwd=folder)
    assert done.returncode == 1 and "2**53" in done.stderr
