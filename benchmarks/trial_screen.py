"""How quickly keys are answered with 100,000 trials, through a 200x50 pseudo-terminal."""

import tempfile
import time
from pathlib import Path

import edatui
from benchmarks.terminal import Terminal, opened
from benchmarks.ui import DOWN, END, HOME, milliseconds, row
from edatui.session.writer import Update, Writer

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
PAGE_DOWN = "\x1b[6~"
#: Keys, each with text that only its answer paints. Those without are sent but not timed.
KEYS = [
    *(("o", "value▾"), ("O", "value▴"), ("o", "state▾"), ("o", "time▾"), ("o", "method▾")),
    *(("o", "trial▾"), ("o", "value▾"), (DOWN, "◆"), ("y", "log"), ("y", ""), ("5", "esc")),
    *((END, "✗ failed"), ("d", "Error"), ("d", ""), (HOME, "★ best"), (PAGE_DOWN, "▸")),
    *(("5", "Fitness"), *[("o", "")] * 4),
]


def answers(terminal: Terminal, rounds: int) -> list[float]:
    seconds = []
    for key, answer in KEYS * rounds:
        taken = terminal.wait_for(answer, key)
        seconds += [taken] * bool(answer)
        terminal.idle(0.13)
    return seconds


def live(folder: Path) -> Path:
    (folder / "own.py").write_text(OBJECTIVE)
    (folder / "space.toml").write_text(SPACE)
    problem = "own.py:cost", "--space", "space.toml", "--minimize", "--keep-going"
    options = "-a", "random", "--batch", "1", "--seed", "1", "--session", "live.eda"
    with opened(folder, "run", *problem, *options) as terminal:
        terminal.wait_for("measuring")
        terminal.wait_for("among 100,")
        row("A key, in a live run", milliseconds(answers(terminal, 3)), "50 ms at p95")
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


def replayed(folder: Path, path: Path) -> None:
    started = time.perf_counter()
    with opened(folder, "replay", str(path)) as terminal:
        first = terminal.wait_for("trial▾")
        terminal.wait_for("■ end", END)
        reading = []
        while b"among 100," not in terminal.painted:
            reading += [terminal.wait_for("trial▴", "O"), terminal.wait_for("trial▾", "O")]
            terminal.idle(0.2)
        whole = f"{first:.1f} s, and {time.perf_counter() - started:.0f} s"
        row("Replay: the first trials, and all with their effects", whole, "")
        row("A key, while they are read", milliseconds(reading), "50 ms at p95")
        row("A key, after that", milliseconds(answers(terminal, 2)), "50 ms at p95")


def main() -> None:
    print(f"| With {TRIALS:,} trials of 50 variables | Figure | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        replayed(Path(name), one_by_one(live(Path(name))))


if __name__ == "__main__":
    main()
