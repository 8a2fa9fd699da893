"""The parts of the benchmark `importance` that need no measured tables."""

import itertools
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.fft import dctn

import edatui
from benchmarks.landscape_tables import Table
from edatui.report.analysis import Analysis, analyse

#: A table with this share of all its rows counts as complete.
COMPLETE = 0.99
#: The report gives shares to a tenth of a per cent.
ROUNDING = 0.0005
TRIALS = 200
MIXED = {
    **{f"switch{at}": [False, True] for at in range(4)},
    **{f"choice{at}": list("abcd"[: 3 + at]) for at in range(2)},
    **{f"scale{at}": list(range(4 + 2 * at)) for at in range(3)},
}


def exact_shares(table: Table) -> dict[str, np.ndarray]:
    """Each variable's share of the variance over all rows.

    That is alone, with all of its interactions, and with an equal part of each. The last is left
    out for a table that is not complete.
    """
    scores = np.array(list(table.scores.values()))
    columns = zip(*table.scores, strict=True)
    levels = np.array([np.unique(column, return_inverse=True)[1] for column in columns])

    def explained(by: np.ndarray) -> float:
        cells = np.unique(np.ravel_multi_index(by, by.max(axis=1) + 1), return_inverse=True)[1]
        return float((np.bincount(cells, scores) / np.bincount(cells))[cells].var() / scores.var())

    places = range(len(levels))
    shares = {
        "first order": np.array([explained(levels[[at]]) for at in places]),
        "total": np.array([1 - explained(np.delete(levels, at, axis=0)) for at in places]),
    }
    grid = np.full(levels.max(axis=1) + 1, scores.mean())
    if len(scores) >= COMPLETE * grid.size:
        grid[tuple(levels)] = scores
        # In the cosine transform, a coefficient belongs to the variables whose index is not 0.
        powers, within = dctn(grid - grid.mean(), norm="ortho") ** 2, np.indices(grid.shape) > 0
        parts = within * powers / within.sum(axis=0).clip(1)
        shares["shared"] = parts.reshape(len(levels), -1).sum(axis=1) / powers.sum()
    return shares


def covered(found: Analysis, names: list[str], shares: np.ndarray) -> list[bool]:
    """For each interval that is given, whether it holds the exact share."""
    exact = dict(zip(names, shares.tolist(), strict=True))
    return [f.low - ROUNDING <= exact[f.name] <= f.high + ROUNDING for f in found.factors]


def analysed(function: Callable[..., float], space: Any, source: str, seed: int) -> Analysis:
    """Of the trials of `auto`, or of random ones."""
    if source == "auto":
        return edatui.maximize(function, space, budget=TRIALS, seed=seed, progress=False).report()
    space = edatui.Space.of(space)
    strings = space.layout.strings(space.layout.random_levels(TRIALS, np.random.default_rng(seed)))
    return analyse(strings, np.array([function(space.decode(x)) for x in strings]), space)


def on_noise(seeds: int) -> None:
    """How often an interaction is named where there is none."""
    spaces = {"mixed": MIXED, "30 switches": {f"x{at}": [False, True] for at in range(30)}}
    for source, kind in itertools.product(("random", "auto"), ("normal", "skewed", "additive")):
        found = []
        for seed, space in itertools.product(range(1, seeds + 1), spaces.values()):
            found.append(analysed(_no_interaction(kind, space, seed), space, source, seed))
        named, claims = sum(bool(f.interactions) for f in found), sum(not f.doubt for f in found)
        print(f"{source:<8}{kind:<10}of {len(found)}: {named} name one, {claims} claim anything")


def _no_interaction(kind: str, space: dict[str, list[Any]], seed: int) -> Callable[..., float]:
    rng = np.random.default_rng([seed, 2])
    effects = {(name, value): rng.normal() for name, values in space.items() for value in values}
    return {
        "normal": lambda _: rng.normal(),
        "skewed": lambda _: rng.lognormal(),
        "additive": lambda config: sum(map(effects.get, config.items())) + rng.standard_t(3),
    }[kind]


def random_table(seed: int) -> Table:
    """A bent sum of random parts of one to three variables. Two variables are idle."""
    rng, shape = np.random.default_rng([seed, 3]), np.array(list(map(len, MIXED.values())))
    used, values = rng.permutation(len(shape))[2:], np.zeros(shape)
    for order in (1, 1, 1, 1, 1, 1, 2, 2, 2, 3):
        within = np.isin(range(len(shape)), rng.choice(used, order, replace=False))
        values += rng.lognormal(0, 0.7) / order * rng.normal(size=np.where(within, shape, 1))
    values = np.exp(0.3 * (values - values.mean()) / values.std())
    scores = zip(itertools.product(*MIXED.values()), values.ravel() / values.std(), strict=True)
    return Table(f"random {seed}", list(MIXED), dict(scores))


def on_known_shares(seeds: int) -> None:
    """How often the 90% intervals hold the exact share, with and without noise."""
    tables = [(table := random_table(s), exact_shares(table)["shared"]) for s in range(seeds)]
    for source, noise in itertools.product(("random", "auto"), (0.0, 0.3)):
        held = []
        for seed, (table, exact) in enumerate(tables):
            found = analysed(_noisy(table, noise, seed), MIXED, source, seed)
            held += covered(found, table.variables, exact)
        print(f"{source:<8}noise {noise}: {sum(held)} of {len(held)}, {np.mean(held):.0%}")


def _noisy(table: Table, noise: float, seed: int) -> Callable[..., float]:
    rng = np.random.default_rng([seed, 4])
    return lambda config: table.score(config) + rng.normal(0, noise)


def on_sums(seeds: int) -> None:
    """How many parts of a sum are named, and how many named interactions lie in no part."""
    cases = (("trap", 4, 40, 2000), ("trap", 5, 50, 3000), ("NK", 3, 40, 1500), ("NK", 3, 20, 400))
    for kind, size, n, budget in cases:
        counts = np.zeros(4, int)
        for seed in range(1, seeds + 1):
            function, parts = _sum_of_parts(kind, size, n, seed)
            report = edatui.maximize(function, n, budget=budget, seed=seed, progress=False).report()
            named = [set(map(int, one.variables)) for one in report.interactions]
            false = sum(not any(one <= part for part in parts) for one in named)
            counts += sum(part in named for part in parts), len(parts), false, len(named)
        said = "{} of {} parts are named; {} of {} named are false".format(*counts)
        print(f"{kind}, k = {size}, n = {n}, {budget} trials: {said}", flush=True)


def _sum_of_parts(kind: str, size: int, n: int, seed: int) -> tuple[Any, list[set[int]]]:
    rng = np.random.default_rng([seed, 5])
    starts = np.arange(0, n, size if kind == "trap" else 1)
    parts = rng.permutation(n)[(starts[:, None] + np.arange(size)) % n]
    tables = rng.normal(size=(len(parts), 2**size))
    if kind == "trap":
        ones = np.bitwise_count(np.arange(2**size)).astype(int)
        tables[:] = np.where(ones == size, size, size - 1 - ones)
    rows, powers = np.arange(len(parts)), 2 ** np.arange(size)
    return lambda x: tables[rows, x[parts] @ powers].sum(), list(map(set, parts.tolist()))


def on_the_clock(seeds: int) -> None:
    """The least time of the command, with its start, on 1,000 noisy trials of 50 variables."""
    kinds = {
        "switches": [[0, 1]],
        "mixed": [[0, 1], [0, 1], [0, 1, 2, 3], range(20), edatui.Real(0, 1)],
        "reals": [edatui.Real(0, 1)],
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind, variables in kinds.items():
            path = Path(folder, f"{kind}.eda")
            _write_session(path, {f"x{at}": variables[at % len(variables)] for at in range(50)})
            for words in (["--json"], ["--output", str(path.with_suffix(".html"))]):
                command = [sys.executable, "-m", "edatui", "report", str(path), *words]
                wall, cpu = np.min([_seconds(command) for _ in range(seeds)], axis=0)
                print(f"{kind:<10}{words[0]:<10}{wall:.2f} s ({cpu:.2f} s of CPU)", flush=True)


def _write_session(path: Path, variables: dict[str, Any]) -> None:
    space, rng = edatui.Space.of(variables), np.random.default_rng(1)
    levels = space.layout.random_levels(1000, rng)
    x = levels / (space.layout.sizes - 1)
    values = x @ 0.85 ** np.arange(50) + 2 * x[:, 0] * x[:, 7] + np.sin(4 * x[:, 3] * x[:, 4])
    rows = zip(space.layout.strings(levels), values + rng.normal(0, 0.1, len(x)), strict=True)
    lab = edatui.Optimizer(variables, sense="max", seed=1, session=path)
    lab.add([space.decode(string) | {"value": value} for string, value in rows])


def _seconds(command: list[str]) -> tuple[float, float]:
    def clocks() -> np.ndarray:
        return np.array(
            [time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
        )

    before = clocks()
    subprocess.run(command, check=True, capture_output=True)
    return tuple(clocks() - before)
