"""How quick and how cheap the UI is, measured from outside through a 200x50 pseudo-terminal."""

import argparse
import dataclasses
import itertools
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import edatui
from benchmarks.terminal import Terminal, opened
from edatui.engine.frame_buffer import FrameBuffer
from edatui.session.writer import Update, Writer

#: No run here gets as far as solving it.
PROBLEM = "nk:n=1000,k=7,shuffle=true"
HOME, END, LEFT, DOWN = "\x1b[H", "\x1b[F", "\x1b[D", "\x1b[B"
PAGE_UP, PAGE_DOWN = "\x1b[5~", "\x1b[6~"
#: Keys, each with text that only its answer paints. Those without are sent but not timed.
KEYS = [
    *((" ", "paused"), (END, "● live"), (LEFT, "paused"), (END, "● live"), (HOME, "paused")),
    *((END, "● live"), ("y", "log"), ("y", ""), ("+", "×2"), ("-", "")),
    *((DOWN, "is linked to"), ("\x1b", ""), ("2", ""), ("2", "Strings")),
]
TRIALS = 100_000
SPACE = "\n".join(f"option-{index} = [0, 1, 2, 3]" for index in range(50))
#: It is quick until the table is full, and slow from there on. One trial in 40 fails.
OBJECTIVE = f"""
import itertools, time
calls = itertools.count()

def cost(config):
    values = list(config.values())
    if next(calls) > {TRIALS}:
        print("measuring", values)
        time.sleep(0.1)
    if sum(values) % 40 == 0:
        raise RuntimeError("it did not build")
    return sum(value / (1 + index) for index, value in enumerate(values)) + values[0] * values[1]
"""
TRIAL_KEYS = [
    *(("o", "value▾"), ("O", "value▴"), ("o", "state▾"), ("o", "time▾"), ("o", "method▾")),
    *(("o", "trial▾"), ("o", "value▾"), (DOWN, "◆"), ("y", "log"), ("y", ""), ("5", "esc")),
    *((END, "✗ failed"), ("d", "Error"), ("d", ""), (HOME, "★ best"), (PAGE_DOWN, "▸")),
    *(("5", "Fitness"), *[("o", "")] * 4),
]


def row(what: str, figure: str, target: str) -> None:
    print(f"| {what} | {figure} | {target} |", flush=True)


def milliseconds(seconds: list[float]) -> str:
    middle, high = np.percentile(seconds, [50, 95]) * 1000
    return f"{high:.0f} ms at p95, {middle:.0f} ms median"


def answers(terminal: Terminal, keys: list[tuple[str, str]]) -> list[float]:
    seconds = []
    for key, answer in keys:
        taken = terminal.wait_for(answer, key)
        seconds += [taken] * bool(answer)
        terminal.idle(0.13)
    return seconds


def first_paint(folder: Path) -> None:
    seconds = []
    for _ in range(5):
        with opened(folder, "run", "trap", "-a", "p3", "--no-session") as terminal:
            seconds.append(terminal.wait_for("Linkage"))
    row("First paint of `edatui run trap`", f"{statistics.median(seconds):.2f} s", "1 s")


def keys_and_pause(folder: Path) -> None:
    with opened(folder, "run", PROBLEM, "-a", "p3", "--seed", "1") as terminal:
        terminal.wait_for("entropy")
        terminal.idle(2)
        seconds = answers(terminal, KEYS * 5)
        row("A key is answered, `p3` at n=1000", milliseconds(seconds), "50 ms at p95")
        terminal.wait_for("search paused", " p")
        terminal.idle(1)
        process = psutil.Process(terminal.process.pid)
        process.cpu_percent()
        terminal.idle(4)
        row("CPU while paused", f"{process.cpu_percent():.1f}%", "2%")


def cost_of_watching(folder: Path, algorithm: str, budget: int) -> None:
    """The median of pairs of runs, one of which has no UI and no session."""
    alone, watched = [], []
    for _ in range(7):
        alone.append(edatui.run(PROBLEM, algorithm=algorithm, seed=1, budget=budget).seconds)
        path = Path(tempfile.mkdtemp(dir=folder)) / "watched.eda"
        limits = "--seed", "1", "--budget", str(budget), "--session", str(path)
        with opened(folder, "run", PROBLEM, "-a", algorithm, *limits) as terminal:
            terminal.wait_for("finished")
        watched.append(edatui.load(path).result.seconds)
    low, middle, high = np.percentile(1 - np.divide(alone, watched), [25, 50, 75])
    cost = f"{middle:.0%} (quartiles {low:.0%} and {high:.0%})"
    row(f"Speed lost to watching `{algorithm}` at n=1000", cost, "15%")


def write_hour(folder: Path) -> Path:
    """Real frames of `p3`, kept as they would be over an hour at 2M evaluations a second.

    Taking them is counted as free, so this is the most that an hour can keep.
    """
    edatui.run(PROBLEM, algorithm="p3", seed=1, budget=1_500_000, session=folder / "short.eda")
    short, path = edatui.load(folder / "short.eda"), folder / "hour.eda"
    real = itertools.cycle([f for f in short.frames if f.picture.dependency is not None][-5:])
    frames, writer = FrameBuffer(-1, -1, None, watched=True), Writer.create(short.header, path)
    curve = []
    for count in np.unique(np.geomspace(1, 3600 * 2e6, 20_000).astype(int)).tolist():
        if frames.wants(count, count / 2e6):
            best = float(np.log(count))
            scalars = {"evaluations": count, "seconds": count / 2e6, "best": best, "mean": best - 1}
            frames.add(dataclasses.replace(next(real), **scalars), is_best=False)
            frames.charge(0, 0, count / 2e6)
            curve.append((count, best))
    ending = {"evaluations": count, "seconds": 3600.0, "best_frame": None}
    progress = short.progress.model_copy(update=ending)
    writer.write(Update(progress, short.standing, curve, frames.take()[0]))
    writer.store.close()
    return path


def an_hour(folder: Path) -> None:
    path = write_hour(folder)
    size = f"{path.stat().st_size / 1e6:.0f} MB in {len(edatui.load(path).frames):,} frames"
    row("An hour's session at n=1000", size, "100 MB")
    openings, seeks = [], []
    for _ in range(3):
        with opened(folder, "replay", str(path)) as terminal:
            openings.append(terminal.wait_for("entropy"))
            terminal.wait_for("■ end", END)
            for key in [*[PAGE_UP] * 9, END] * 2:
                terminal.idle(0.1)
                seeks.append(terminal.wait_for("●", key))
    row("`edatui replay` of it, to the first paint", f"{statistics.median(openings):.2f} s", "1 s")
    row("A seek in it", milliseconds(seeks), "50 ms")


def live_trials(folder: Path) -> Path:
    (folder / "own.py").write_text(OBJECTIVE)
    (folder / "space.toml").write_text(SPACE)
    problem = "own.py:cost", "--space", "space.toml", "--minimize", "--keep-going"
    options = "-a", "random", "--batch", "1", "--seed", "1", "--session", "live.eda"
    with opened(folder, "run", *problem, *options) as terminal:
        terminal.wait_for("measuring")
        terminal.wait_for("among 100,")
        seconds = answers(terminal, TRIAL_KEYS * 2)
        row(f"A key, in a live run with {TRIALS:,} trials", milliseconds(seconds), "50 ms at p95")
        terminal.wait_for("Stop the run?", "q")
        terminal.wait_for("--resume", "y")
    return folder / "live.eda"


def one_by_one(source: Path) -> Path:
    """A copy in which each trial is a piece of its own, as in a run that takes days."""
    path = source.with_name("slow.eda")
    with edatui.load(source) as session:
        table, writer = session.trial_table(), Writer.create(session.header, path)
        pieces = [table.chunk(at, at + 1) for at in range(len(table))]
        frames, curve = list(session.frames), session.curve.tolist()
        writer.write(Update(session.progress, session.standing, curve, frames, trials=pieces))
    writer.store.close()
    return path


def many_trials(folder: Path) -> None:
    path, started = one_by_one(live_trials(folder)), time.perf_counter()
    with opened(folder, "replay", str(path)) as terminal:
        terminal.wait_for("trial▾")
        terminal.wait_for("■ end", END)
        process, reading, analysing = psutil.Process(terminal.process.pid), [], []
        while b"among 100," not in terminal.painted:
            is_analysing = any(one.status() == psutil.STATUS_RUNNING for one in process.children())
            seconds = answers(terminal, [("O", "trial▴"), ("O", "trial▾")])
            reading += seconds
            analysing += seconds * is_analysing
        whole = f"{time.perf_counter() - started:.0f} s"
        row("Replaying them, until all are read and analysed", whole, "")
        row("A key, in that time", milliseconds(reading), "50 ms at p95")
        row("Those of them during an analysis", milliseconds(analysing), "50 ms at p95")
        row("A key, after that", milliseconds(answers(terminal, TRIAL_KEYS * 2)), "50 ms at p95")


PARTS = {
    "paint": first_paint,
    "keys": keys_and_pause,
    "watch-p3": lambda folder: cost_of_watching(folder, "p3", 4_000_000),
    "watch-umda": lambda folder: cost_of_watching(folder, "umda", 400_000),
    "hour": an_hour,
    "trials": many_trials,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parts = parser.parse_args().only
    print("| Measure | Figure | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for part in parts:
            PARTS[part](Path(name))


if __name__ == "__main__":
    main()
