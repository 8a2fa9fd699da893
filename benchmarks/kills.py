"""Kills runs at random moments, and checks that each session opens and resumes exactly."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import edatui
from edatui.engine.custom import file_problem

OBJECTIVE = """
import os
import time
import numpy as np

TABLES = np.random.default_rng(0).normal(size=(38, 8))

def fitness(x):
    time.sleep(float(os.environ.get("PAUSE", 0)))
    return TABLES[np.arange(38), 4 * x[:-2] + 2 * x[1:-1] + x[2:]].sum()
"""
ALGORITHMS = ("auto", "p3", "umda", "ecga")
BUDGET = 1500


def survives(folder: Path, algorithm: str, seed: int, delay: float) -> tuple[bool, str]:
    """Whether a run killed `delay` after its session appeared resumes to the unbroken result."""
    session = folder / f"{seed}.eda"
    words = f"run slow.py:fitness -n 40 --maximize -a {algorithm} --seed {seed} --budget {BUDGET}"
    process = subprocess.Popen(
        [sys.executable, "-m", "edatui", *words.split(), "--session", session],
        cwd=folder,
        env=os.environ | {"PAUSE": "0.0002", "PYTHONPATH": str(Path(edatui.__file__).parents[1])},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while not session.exists() and process.poll() is None:
        time.sleep(0.001)
    time.sleep(delay)
    process.kill()
    process.wait()
    with edatui.load(session) as killed:
        stage = killed.progress.state if killed.progress.evaluations else "starting"
        list(killed.frames)
    problem = file_problem(f"{folder}/slow.py:fitness", n=40, sense="max")
    resumed = edatui.run(problem, budget=BUDGET, resume=session)
    whole = edatui.run(problem, algorithm=algorithm, seed=seed, budget=BUDGET)
    facts = [
        (r.value, r.best_at, r.evaluations, [e.value for e in r.top]) for r in (resumed, whole)
    ]
    return facts[0] == facts[1], stage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "slow.py").write_text(OBJECTIVE)
        outcomes = [
            survives(folder, rng.choice(ALGORITHMS), seed, 0.9 * rng.random() ** 2)
            for seed in range(parser.parse_args().kills)
        ]
    print("| Killed while | Kills | Opened, and resumed to the same result |\n|---|---|---|")
    for stage, label in (
        ("starting", "starting"),
        ("abandoned", "searching"),
        ("finished", "exiting"),
    ):
        same = [fine for fine, when in outcomes if when == stage]
        print(f"| {label} | {len(same)} | {sum(same)} |")


if __name__ == "__main__":
    main()
