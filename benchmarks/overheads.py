"""What edatui itself costs: starting, calling Python, recording, and sharing work."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import edatui

README_RUN = ("run", "trap:n=100,k=5,shuffle=true", "-a", "ecga", "--json")


def command_seconds(arguments: tuple[str, ...], folder: Path, **variables: str) -> float:
    started = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(Path(edatui.__file__).parents[1])} | variables
    words = [sys.executable, "-m", "edatui", *arguments]
    subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def start_up(folder: Path) -> None:
    for arguments in (README_RUN, ("run", "trap", "--json")):
        cold = command_seconds(arguments, folder, EDATUI_CACHE_DIR=tempfile.mkdtemp(dir=folder))
        print(f"| First run ever, `edatui {' '.join(arguments)}` | {cold:.1f} s |")
    for arguments in (("run", "onemax", "--json"), ("--help",)):
        warm = statistics.median([command_seconds(arguments, folder) for _ in range(8)][1:])
        print(f"| Warm `edatui {' '.join(arguments)}` | {warm:.2f} s |")


def with_and_without(
    search: Callable[..., edatui.Result], folder: Path, repeats: int
) -> tuple[float, float]:
    """Median seconds of a whole call without a session and with one, taken in turns."""
    search()
    seconds: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(repeats):
        for recorded, taken in seconds.items():
            path = Path(tempfile.mkdtemp(dir=folder)) / "a.eda" if recorded else None
            started = time.perf_counter()
            search(session=path)
            taken.append(time.perf_counter() - started)
    return statistics.median(seconds[False]), statistics.median(seconds[True])


def python_calls(folder: Path, calls: int = 200_000) -> None:
    for n in (100, 1000):

        def search(n: int = n, **settings: Any) -> edatui.Result:
            return edatui.maximize(len, n, algorithm="hillclimb", budget=calls, seed=1, **settings)

        plain, recorded = (1e6 * seconds / calls for seconds in with_and_without(search, folder, 3))
        print(f"| A Python call, n={n} | {plain:.1f} µs; {recorded:.1f} µs recorded |")
    kinds = ([False, True], list("abc"), range(1, 65), edatui.Real(0, 1))
    space = {f"v{i}": kinds[i % 4] for i in range(19)} | {
        "w": edatui.Int(1, 500, when={"v0": True})
    }

    def named(**settings: Any) -> edatui.Result:
        return edatui.maximize(len, space, algorithm="random", budget=calls, seed=1, **settings)

    plain, recorded = (1e6 * seconds / calls for seconds in with_and_without(named, folder, 3))
    print(f"| The same, in a space of 20 variables | {plain:.1f} µs; {recorded:.1f} µs recorded |")


def recording(folder: Path) -> None:
    cases = (
        ("p3", "ising:n=784", 4_000_000),
        ("umda", "trap:n=1000", 1_500_000),
        ("ecga", "nk:n=200,k=6", 600_000),
    )
    for algorithm, problem, budget in cases:

        def search(case: Any = (algorithm, problem, budget), **settings: Any) -> edatui.Result:
            return edatui.run(
                case[1], algorithm=case[0], budget=case[2], target=None, seed=1, **settings
            )

        plain, recorded = with_and_without(search, folder, 5)
        print(f"| Recording {algorithm}, {problem} ({plain:.1f} s) | {recorded / plain - 1:+.1%} |")


def workers(pause: float = 0.05) -> None:
    def sleepy(x: Any) -> float:
        time.sleep(pause)
        ones = x.reshape(-1, 5).sum(axis=1)
        return float((4 - ones + 6 * (ones == 5)).sum())

    edatui.maximize(len, 50, algorithm="ecga", budget=100)
    alone = edatui.maximize(sleepy, 50, algorithm="ecga", budget=60, seed=1)
    shared = edatui.maximize(sleepy, 50, algorithm="ecga", budget=2000, seed=1, workers=8)
    ratio = (alone.seconds / alone.evaluations) / (shared.seconds / shared.evaluations)
    print(f"| 8 workers against none, `ecga` on an objective that sleeps 50 ms | {ratio:.1f}x |")


def main() -> None:
    warnings.simplefilter("ignore", edatui.EdatuiWarning)
    print("| Work | Figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for measure in (start_up, python_calls, recording):
            measure(Path(folder))
    workers()


if __name__ == "__main__":
    main()
